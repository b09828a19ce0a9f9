// Which clips are the same audio, and which of each group is worth keeping.
import type { Recipe } from '../recipes/schema.ts';
import { isEvaluationSplit } from '../recipes/training-set.ts';
import type { AuditedClip } from './audited-clip.ts';
import { findDuplicates } from './duplicates/find.ts';
import type { Observation } from './finding.ts';

/** A clip, by its `n`, and the part of it that the group shares. The first of a group holds all the others. */
interface Member {
  n: number;
  span: NonNullable<Observation['span']>;
}
export type Twins = Member[];

export interface CopyGroup {
  kept: AuditedClip;
  others: { clip: AuditedClip; span: Member['span'] }[];
}

/** A copy of at least this share of the longest can stand in for it. */
const NEARLY_WHOLE = 0.95;

/** Rows that name the same span are twins whatever they hold, even where a fingerprint could not tell. */
export async function findTwins(clips: AuditedClip[], signal: AbortSignal): Promise<Twins[]> {
  const bySpan = new Map<string, AuditedClip[]>();
  for (const clip of clips) {
    const { audio, start, duration, channel } = clip.row;
    const key = `${start} ${duration} ${channel} ${audio}`;
    if (clip.analysis && !bySpan.get(key)?.push(clip)) bySpan.set(key, [clip]);
  }
  const rows = [...bySpan.values()];
  const groups = await findDuplicates(
    rows.map(([clip]) => clip!.analysis!.fingerprint),
    signal,
  );
  const grouped = new Set(groups.flat().map(({ index }) => index));
  rows.forEach(([clip, twin], index) => {
    if (twin && !grouped.has(index)) groups.push([{ index, startSeconds: 0, endSeconds: clip!.row.duration! }]);
  });
  return groups.map((group) =>
    group.flatMap(({ index, startSeconds, endSeconds }) =>
      rows[index]!.map(({ row }) => ({ n: row.n, span: { startSeconds, endSeconds } })),
    ),
  );
}

/** After clips have left the dataset. Parts of a clip that has gone need not be copies of each other, so they are compared again. */
export async function remainingTwins(
  groups: Twins[],
  clips: Map<number, AuditedClip>,
  signal: AbortSignal,
): Promise<Twins[]> {
  const remaining = [];
  for (const group of groups) {
    const members = group.filter(({ n }) => clips.has(n));
    if (members.length < 2) continue;
    if (members[0] === group[0]) remaining.push(members);
    else
      remaining.push(
        ...(await findTwins(
          members.map(({ n }) => clips.get(n)!),
          signal,
        )),
      );
  }
  return remaining;
}

/** Of the whole copies: one without errors, then a held-out one, so that tests stay as published, then the best kept, then the first. */
export function chooseKept(
  twins: Twins,
  clips: Map<number, AuditedClip>,
  recipe: Recipe,
  hasError: (clip: AuditedClip) => boolean,
): CopyGroup {
  const members = twins.map(({ n, span }) => ({ clip: clips.get(n)!, span }));
  const lengthOf = ({ span }: (typeof members)[number]) => span.endSeconds - span.startSeconds;
  const merits = ({ clip }: (typeof members)[number]) => {
    const { split, encoding, sampleRate, place } = clip.row;
    const isLossless = /flac|pcm_[sf]|alac|wavpack/.test(encoding!);
    const rateHz = Math.min(sampleRate!, recipe.audio.sampleRateHz);
    return [!hasError(clip), isEvaluationSplit(recipe, split), isLossless, rateHz, -place].map(Number);
  };
  const kept = members
    .filter((member) => lengthOf(member) >= lengthOf(members[0]!) * NEARLY_WHOLE)
    .reduce((best, member) => {
      const [ours, theirs] = [merits(member), merits(best)];
      const at = ours.findIndex((merit, index) => merit !== theirs[index]);
      return at >= 0 && ours[at]! > theirs[at]! ? member : best;
    });
  return { kept: kept.clip, others: members.filter((member) => member !== kept) };
}
