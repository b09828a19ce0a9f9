// Which parts of a text to mark.
import { diffArrays } from 'diff';

export interface Piece {
  text: string;
  isMarked: boolean;
}

/** Past this many changed words, two texts are simply unlike. */
const MOST_CHANGES = 300;
/** Words, but single characters in the scripts that have no spaces between theirs. Marks stay with their letter. */
const TOKEN = /(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}])[\p{L}\p{N}]\p{M}*)+|.\p{M}*/gsu;

const tokensOf = (text: string): string[] => text.match(TOKEN) ?? [];
const piece = (text: string, isMarked: boolean) => (text === '' ? [] : [{ text, isMarked }]);

/** Both texts, with what only one of them has marked. */
export function markChanges(before: string, after: string): { before: Piece[]; after: Piece[] } {
  const runs = diffArrays(tokensOf(before), tokensOf(after), { maxEditLength: MOST_CHANGES });
  if (!runs) return { before: piece(before, true), after: piece(after, true) };
  const without = (other: 'added' | 'removed') =>
    runs.flatMap((run) => (run[other] ? [] : piece(run.value.join(''), run.added || run.removed)));
  return { before: without('added'), after: without('removed') };
}

export function markRange(text: string, { start, end }: { start: number; end: number }): Piece[] {
  return [
    ...piece(text.slice(0, start), false),
    ...piece(text.slice(start, end), true),
    ...piece(text.slice(end), false),
  ];
}

/** With `wholeWord`, only where no letter or digit touches it. */
export function markEvery(text: string, sought: string, wholeWord: boolean): Piece[] {
  const literal = sought.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
  const pattern = wholeWord ? `(?<![\\p{L}\\p{M}\\p{N}])(${literal})(?![\\p{L}\\p{M}\\p{N}])` : `(${literal})`;
  const parts = text.split(new RegExp(pattern, 'u'));
  // In a script without spaces, every word is touched by the next.
  if (wholeWord && parts.length === 1) return markEvery(text, sought, false);
  return parts.flatMap((part, index) => piece(part, index % 2 === 1));
}

/** Shortens the unmarked stretches to about `context` characters beside each mark, so that a long text shows its marks. */
export function aroundMarks(pieces: Piece[], context: number): Piece[] {
  return pieces.map(({ text, isMarked }, index) => {
    const characters = Array.from(text);
    if (isMarked || characters.length <= 2 * context + 1) return { text, isMarked };
    const head = pieces.length === 1 ? 2 * context : index > 0 ? context : 0;
    const tail = index < pieces.length - 1 ? characters.slice(-context) : [];
    return { text: [...characters.slice(0, head), '…', ...tail].join(''), isMarked };
  });
}
