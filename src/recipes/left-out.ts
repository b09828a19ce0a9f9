import { AudioError } from '../audio/errors.ts';
import type { SourceProblem } from '../formats/source.ts';
import type { ClipProblemCode } from '../project/clip.ts';

export const leftOutTitles = {
  'bad-row': 'Unreadable row',
  excluded: 'Excluded by you',
  missing: 'Audio is missing',
  unreadable: 'Audio cannot be read',
  'empty-file': 'Empty audio file',
  'no-samples': 'Audio with no samples',
  truncated: 'Audio is cut off',
  undecodable: 'Audio cannot be decoded',
  'segment-out-of-range': 'Segment outside its audio',
  'audio-changed': 'Audio changed under an edit',
  'duration-mismatch': 'Audio shorter than stated',
  'too-long': 'Too long',
  'non-finite': 'Audio holds NaN or infinity',
  crashed: 'Audio crashes the decoder',
  'too-short': 'Too short',
  'no-text': 'No transcript',
  'outside-alphabet': 'Characters outside the alphabet',
  'other-language': 'In another language',
  'too-many-tokens': 'Too many tokens',
  'too-few-frames': 'Too few frames for CTC',
  'no-label': 'No label',
  'labels-do-not-fit': 'Frame labels do not fit the audio',
  'over-full-scale': 'Audio is far over full scale',
  silent: 'Audio is silent',
  'channels-cancel': 'Channels mix to silence',
  'no-audio': 'Only features are stored',
  'cannot-hold': 'The format cannot hold it',
  'last-batch': 'Short last batch',
  'over-limit': 'Past the limit on clips',
} satisfies Record<ClipProblemCode, string> & Record<string, string>;

export type LeftOutCode = keyof typeof leftOutTitles;

export interface Reason {
  code: LeftOutCode;
  /** A sentence with what was observed and what was expected. */
  message: string;
  /** The same two on their own, and the seconds into the clip that they concern, for the audit. */
  observed?: string;
  expected?: string;
  span?: { startSeconds: number; endSeconds: number };
}

export const EXCLUDED: Reason = { code: 'excluded', message: 'You excluded it.' };

/** A clip that training would not get. `id` is null for a row that never became a clip. */
export interface LeftOut extends Reason {
  id: string | null;
  /** For an augmented copy, the id of its original. */
  copyOf?: string;
  file: string;
  line: number | null;
}

export interface LeftOutGroup {
  code: LeftOutCode;
  title: string;
  count: number;
  /** The first thousand. */
  clips: LeftOut[];
}

/** The rows that never became clips. */
export function rowsLeftOut(problems: SourceProblem[]): LeftOut[] {
  return problems
    .filter(({ hasClip }) => !hasClip)
    .map(({ file, line, message }) => ({ id: null, code: 'bad-row', message, file, line }));
}

/** Largest group first. */
export function groupLeftOut(leftOut: LeftOut[]): LeftOutGroup[] {
  const groups = new Map<LeftOutCode, LeftOutGroup>();
  for (const clip of leftOut) {
    const group = groups.get(clip.code) ?? { code: clip.code, title: leftOutTitles[clip.code], count: 0, clips: [] };
    groups.set(clip.code, group);
    if (group.count++ < 1000) group.clips.push(clip);
  }
  return [...groups.values()].sort((a, b) => b.count - a.count);
}

/** True when the data is at fault, and not a choice that the user or the recipe's batching made. */
export function isFault({ code }: Reason): boolean {
  return code !== 'excluded' && code !== 'last-batch' && code !== 'over-limit';
}

/** Turns bad audio into a reason. Anything else is a bug, and is thrown on. */
export function audioReason(error: unknown): Reason {
  if (error instanceof AudioError) return { code: error.code, message: error.message };
  throw error;
}
