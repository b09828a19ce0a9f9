import { hashKey, useMutation } from '@tanstack/react-query';
import { useEffect, useRef } from 'react';
import type { FixInput } from '../../src/fixes/schema.ts';
import type { Condition } from '../../src/project/filter.ts';
import { api } from '../engine/client.ts';
import { inTurn } from '../engine/edits.ts';
import { useDataset } from '../engine/status.ts';
import { useEngine } from '../engine/use-engine.ts';
import { notify } from '../state/notices.ts';
import { useSettled } from '../ui/hooks.ts';
import { withModifier } from '../ui/keyboard.ts';

const TYPING_PAUSE_MS = 200;

interface Proposal {
  filter: Condition[];
  fix: FixInput;
}

/** The live preview of a fix, and the way to apply it. Only a fix whose preview has arrived is ever applied. */
export function useFix(proposal: Proposal | null, onApplied: () => void) {
  const { key: dataset } = useDataset();
  const key = hashKey([proposal]);
  const settledKey = useSettled(key, TYPING_PAUSE_MS);
  const [settled] = JSON.parse(settledKey) as [Proposal | null];
  const { data, error, stale, retry } = useEngine('previewFix', settled);
  const isBusy = proposal !== null && (key !== settledKey || stale || (!data && !error));
  const applying = useMutation({
    mutationFn: (confirmed: Proposal) => inTurn(() => api('applyFix', { dataset, ...confirmed })),
    onSuccess({ description, count }) {
      notify(count === 0 ? description : `${description}\n${withModifier('Z')} undoes it in one step.`);
    },
  });
  const canApply = proposal !== null && !isBusy && !error && !!data?.changed && !applying.isPending;

  // Enter straight after typing waits for the preview of what was typed.
  const confirmedKey = useRef<string | null>(null);
  function applyOncePreviewed() {
    if (isBusy && confirmedKey.current === key) return;
    if (confirmedKey.current === key && canApply) applying.mutate(proposal, { onSuccess: onApplied });
    confirmedKey.current = null;
  }
  useEffect(applyOncePreviewed);

  return {
    preview: proposal && !error ? data : undefined,
    error: proposal && (error ?? (hashKey([applying.variables]) === key ? applying.error : null)),
    retry,
    isBusy,
    isApplying: applying.isPending,
    /** False once it is known that there is nothing to apply. */
    mayApply: canApply || isBusy,
    apply: () => {
      confirmedKey.current = key;
      applyOncePreviewed();
    },
  };
}

export type FixState = ReturnType<typeof useFix>;
