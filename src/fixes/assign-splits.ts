// Gives the split planner what the audit knows of each clip, and turns its answer into changes.
import type { Audit } from '../audit/audit.ts';
import type { AuditedClip } from '../audit/audited-clip.ts';
import { sentenceOf } from '../audit/set-checks.ts';
import { countChanges } from '../project/changes.ts';
import type { Dataset } from '../project/dataset.ts';
import { formatCount } from '../units.ts';
import type { ClipToFix, Outcome } from './outcome.ts';
import type { FixOf } from './schema.ts';
import { planSplits } from './splits.ts';

export function assignSplits(fix: FixOf<'splits'>, clips: AuditedClip[], audit: Audit) {
  const twinOf = new Map<AuditedClip, string>();
  for (const { kept, others } of audit.copies)
    for (const clip of [kept, ...others.map((other) => other.clip)]) twinOf.set(clip, kept.row.id);
  // The pieces of a recording stay together, unless it is the only one.
  const recordings = new Set(clips.map(({ row }) => row.audio));
  const tiesRecordings = fix.recordingsApart && recordings.size > 1;
  const { splitOf, plan } = planSplits(
    clips.map((clip) => {
      const { id, duration, speaker, label, audio } = clip.row;
      const ties = [
        tiesRecordings && audio !== null && `recording ${audio}`,
        twinOf.has(clip) && `copy of ${twinOf.get(clip)}`,
      ];
      // A clip that an export leaves out adds no hours to its split.
      const hasError = audit.of(clip.row.n).some(({ severity }) => severity === 'error');
      return {
        id,
        seconds: hasError ? 0 : (duration ?? 0),
        speaker,
        label,
        sentence: sentenceOf(clip),
        ties: ties.filter((tie) => tie !== false),
      };
    }),
    fix,
  );
  const byClip = new Map(clips.map(({ row }, index) => [row.n, splitOf[index]]));

  const outcomeOf = ({ n, key, split: from }: ClipToFix): Outcome => {
    const to = byClip.get(n);
    if (to === undefined || (to !== null && to === from)) return null;
    const before = from ?? 'none';
    if (to === null)
      return { changes: [{ clip: key, field: 'excluded', from: false, to: true }], before, after: 'excluded' };
    return { changes: [{ clip: key, field: 'split', from, to }], before, after: to };
  };
  return { plan, outcomeOf };
}

/** Clips that earlier splits had to drop are excluded, so a new plan does not see them. */
export function earlierSplitCosts({ projects }: Dataset): string[] {
  const edits = projects
    .flatMap(({ journal }) => journal.allEdits())
    .filter(({ fix, undone }) => fix?.kind === 'splits' && !undone);
  const dropped = edits.reduce((sum, edit) => sum + countChanges(edit, (field) => field === 'excluded'), 0);
  if (dropped === 0) return [];
  return [
    `Earlier splits excluded ${formatCount(dropped, 'clip')}, which this does not count. To plan with them, first revert that edit in the history.`,
  ];
}
