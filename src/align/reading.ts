import type { Alphabet } from './alphabet.ts';
import { bestPath, type Emissions } from './emissions.ts';
import { IDEOGRAPH } from './ideographs.ts';

export interface HeardWord {
  /** In lower case. */
  text: string;
  firstFrame: number;
  endFrame: number;
}

export { IDEOGRAPH };

/** What the model heard: the likeliest symbol of each frame, less repeats and blanks. */
export function greedyWords(emissions: Emissions, alphabet: Alphabet, path = bestPath(emissions)): HeardWord[] {
  const words: HeardWord[] = [];
  let word: HeardWord | null = null;
  for (const [frame, id] of path.entries()) {
    const symbol = alphabet.symbols[id];
    if (id === alphabet.separator) word = null;
    if (!symbol) continue;
    if (id !== path[frame - 1]) {
      if (!word || IDEOGRAPH.test(symbol) || IDEOGRAPH.test(word.text))
        words.push((word = { text: '', firstFrame: frame, endFrame: frame }));
      word.text += symbol.toLowerCase();
    }
    word!.endFrame = frame + 1;
  }
  return words.map((each) => ({ ...each, text: each.text.normalize() }));
}

export function joinWords(words: string[]): string {
  const needsSpace = (index: number) =>
    index > 0 && !(IDEOGRAPH.test(words[index]!) && IDEOGRAPH.test(words[index - 1]!));
  return words.map((word, index) => (needsSpace(index) ? ` ${word}` : word)).join('');
}
