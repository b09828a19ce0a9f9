import { hashKey } from '@tanstack/react-query';
import { useEffect, useMemo, useState } from 'react';
import { useEngine, type QuestionOf } from '../engine/use-engine.ts';
import { moveCursor, useClipList, useFilter } from '../state/clip-list.ts';

type Request = QuestionOf<'copyThumbnail'>;

/** How long a slider rests before the slower pictures and the resynthesis are made. */
const REST_MS = 200;

/** The most of the window's width that one side's pictures take. */
const PLOT_SHARE = 0.4;

/** The clip under the cursor of the Clips view, and a way to move it through the same list. */
export function useCurrentClip() {
  const filter = useFilter();
  const { cursor, sort } = useClipList();
  const row = cursor.row ?? 0;
  const page = useEngine('clips', { filter, sort, offset: row, limit: 1 });
  const total = page.data?.total;
  const named = useEngine('clip', cursor.id === null ? null : { id: cursor.id });
  const first = useEngine('clips', total && row >= total ? { filter, sort, offset: 0, limit: 1 } : null);
  const from = total && row < total ? row : 0;
  return {
    clip: (cursor.id === null || named.error ? undefined : named.data) ?? page.data?.clips[0] ?? first.data?.clips[0],
    total,
    error: page.error,
    canStep: (by: number) => from + by >= 0 && from + by < (total ?? 0),
    step: (by: number) => moveCursor({ id: null, row: Math.max(0, Math.min(from + by, (total ?? 1) - 1)) }),
  };
}

/** One preview is asked for at a time, so a slider that is dragged never builds up a queue. */
export function usePreview(wanted: Request) {
  const [columns] = useState(() => Math.ceil(Math.max(innerWidth, screen.width) * PLOT_SHARE * devicePixelRatio));
  const [asked, setAsked] = useState(wanted);
  const after = useEngine('previewCopy', { ...asked, columns });
  const isAnswered = after.error !== null || (after.data !== undefined && !after.stale);
  const isBehind = hashKey([asked]) !== hashKey([wanted]);
  if (isBehind && isAnswered) setAsked(wanted);

  const { id, epoch, seed } = asked;
  const before = useEngine('previewCopy', { id, epoch, seed, augment: [], copy: 0, columns });
  const [rested, setRested] = useState(asked);
  const [overdue, setOverdue] = useState<Request | null>(null);
  useEffect(() => {
    const timer = setTimeout(() => (isAnswered ? setRested : setOverdue)(asked), REST_MS);
    return () => clearTimeout(timer);
  }, [asked, isAnswered]);
  const resynthesis = useEngine('resynthesiseCopy', after.data?.needsResynthesis && rested === asked ? asked : null);
  const resynthesised = resynthesis.stale || after.stale ? undefined : resynthesis.data;
  return {
    before,
    after,
    rested,
    /** Only once the wait can be noticed: marking the pictures for each quick answer would have them painted twice. */
    isBusy: after.stale && overdue === asked,
    resynthesis: useMemo(() => resynthesised && new Float32Array(resynthesised.data.buffer), [resynthesised]),
    error: before.error ?? after.error ?? resynthesis.error,
  };
}
