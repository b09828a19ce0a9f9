// A doubtful transcript that a person has found right. The mark is an edit, and lapses when the words or the span change.
import { digest } from '../audit/audited-clip.ts';
import type { Change } from '../project/changes.ts';
import { DOUBTFUL, type ClipScore } from './results.ts';
import type { CheckRow } from './suitability.ts';

/** Its place among the clip's accepted findings. */
const CODE = 'doubt';

const digestOf = ({ text, start, duration, channel }: CheckRow) => digest([text, start, duration, channel]);

export function isKept(row: CheckRow): boolean {
  return row.accepted !== null && (JSON.parse(row.accepted) as Record<string, string>)[CODE] === digestOf(row);
}

export function keepChange(row: CheckRow, keeps: boolean): Change {
  return { clip: row.key, field: 'accepted', code: CODE, to: keeps ? digestOf(row) : null };
}

export function asKept(score: ClipScore): ClipScore {
  // A number that the model heard otherwise still has no known reading.
  const words = score.words.map(({ spoken, ...word }) => ({
    ...word,
    ...(word.doubt < DOUBTFUL && { spoken }),
    doubt: 0,
  }));
  return { ...score, doubt: 0, words, differences: [], isKept: true };
}
