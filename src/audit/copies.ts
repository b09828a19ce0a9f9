// Which clips are the same audio, and which of each group is worth keeping.
import { UserError } from '../errors.ts';
import type { Recipe } from '../recipes/schema.ts';
import { isEvaluationSplit } from '../recipes/training-set.ts';
import type { AuditedClip } from './audited-clip.ts';
import { findDuplicates, type Copy } from './duplicates/find.ts';

/** A clip, by its `n`, and the part of it that the group shares. The first of a group holds all the others. */
type Member = Omit<Copy, 'index'> & { n: number };
export type Twins = Member[];

export interface CopyGroup {
  kept: AuditedClip;
  keptHasError: boolean;
  others: (Member & { clip: AuditedClip })[];
}

/**
 * Rows that name the same span are twins whatever they hold, even where a fingerprint could not tell. They are all that is
 * found in a dataset that is too large to search, and `refusal` then says so.
 */
export async function findTwins(
  clips: AuditedClip[],
  signal: AbortSignal,
): Promise<{ groups: Twins[]; refusal: string | null }> {
  const bySpan = new Map<string, AuditedClip[]>();
  for (const clip of clips) {
    const { audio, start, duration, channel } = clip.row;
    const key = `${start} ${duration} ${channel} ${audio}`;
    if (clip.analysis && !bySpan.get(key)?.push(clip)) bySpan.set(key, [clip]);
  }
  const rows = [...bySpan.values()];
  let refusal: string | null = null;
  const groups = await findDuplicates(
    rows.map(([clip]) => clip!.analysis!.fingerprint),
    signal,
  ).catch((error: unknown): Copy[][] => {
    if (!(error instanceof UserError)) throw error;
    refusal = error.message;
    return [];
  });
  const grouped = new Set(groups.flat().map(({ index }) => index));
  rows.forEach(([clip, twin], index) => {
    if (twin && !grouped.has(index))
      groups.push([{ index, startSeconds: 0, endSeconds: clip!.row.duration!, offsetSeconds: 0, isWhole: true }]);
  });
  const twinsOf = (group: Copy[]) =>
    group.flatMap(({ index, ...copy }) => rows[index]!.map(({ row }) => ({ ...copy, n: row.n })));
  return { groups: groups.map(twinsOf), refusal };
}

/** After clips have left the dataset. Parts of a clip that has gone need not be copies of each other, so they are compared again. */
export async function remainingTwins(
  twins: Twins,
  clipOf: (n: number) => AuditedClip | null | undefined,
  signal: AbortSignal,
): Promise<Twins[]> {
  const members = twins.filter(({ n }) => clipOf(n));
  if (members.length < 2) return [];
  if (members[0] === twins[0]) return [members];
  const left = members.map(({ n }) => clipOf(n)!);
  return (await findTwins(left, signal)).groups;
}

/** Of the whole copies: one without errors, then a held-out one, so that tests stay as published, then the best kept, then the first. */
export function chooseKept(
  twins: Twins,
  clipOf: (n: number) => AuditedClip | null | undefined,
  recipe: Recipe,
  hasError: (clip: AuditedClip) => boolean,
): CopyGroup {
  const members = twins.map((member) => ({ ...member, clip: clipOf(member.n)! }));
  const merits = ({ clip }: (typeof members)[number]) => {
    const { split, encoding, sampleRate, place } = clip.row;
    const isLossless = /flac|pcm_[sf]|alac|wavpack/.test(encoding!);
    const rateHz = Math.min(sampleRate!, recipe.audio.sampleRateHz);
    return [!hasError(clip), isEvaluationSplit(recipe, split), isLossless, rateHz, -place].map(Number);
  };
  const kept = members
    .filter(({ isWhole }) => isWhole)
    .reduce((best, member) => {
      const [ours, theirs] = [merits(member), merits(best)];
      const at = ours.findIndex((merit, index) => merit !== theirs[index]);
      return at >= 0 && ours[at]! > theirs[at]! ? member : best;
    });
  return { kept: kept.clip, keptHasError: hasError(kept.clip), others: members.filter((member) => member !== kept) };
}
