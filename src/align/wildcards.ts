// A note or a word that cannot be spelled matches any sound, but must not hide a sentence that the text lacks.
import { WILDCARD } from './forced-align.ts';
import type { Match } from './match.ts';
import type { HeardWord } from './reading.ts';
import type { Part, SpelledWord } from './spelling.ts';

const USUAL_WORDS = 2;
const isWildcard = (part: Part) => part[0]![0] === WILDCARD;

/** How many spoken words it may stand for. "97" is "quatre vingt dix sept". */
function allowanceOf(written: string): number {
  if (/^[[<{]/.test(written)) return USUAL_WORDS;
  return /\p{N}/u.test(written) ? USUAL_WORDS + 2 * written.length : Math.max(USUAL_WORDS, written.length / 3);
}

/** The words, less the wildcards that took too many of the clearly heard words `sure`. Null if none did. */
export function withoutGreedyWildcards(text: string, words: SpelledWord[], match: Match, sure: HeardWord[]) {
  const greedy = new Set<SpelledWord>();
  for (let first = 0, end = 1; first < words.length; first = end++) {
    if (!words[first]!.parts.some(isWildcard)) continue;
    // Of several in a row, any one may take the speech of all.
    while (words[end]?.parts.some(isWildcard)) end++;
    const run = words.slice(first, end);
    const allowed = run.reduce((sum, word) => sum + allowanceOf(text.slice(word.start, word.end)), 0);
    const [from, to] = [match.words[first]!.firstFrame, match.words[end - 1]!.endFrame];
    const taken = sure.filter(({ firstFrame, endFrame }) => firstFrame < to && endFrame > from);
    if (taken.length > allowed) for (const word of run) greedy.add(word);
  }
  if (greedy.size === 0) return null;
  const silenced = (part: Part): Part => (isWildcard(part) ? [[]] : part);
  return words.map((word) => (greedy.has(word) ? { ...word, parts: word.parts.map(silenced) } : word));
}
