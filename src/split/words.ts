// Sharing a transcript between two clips, and joining two. Pure.

/** Scripts that are written without spaces, and their punctuation. */
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\u3001-\u303f\u30fc\uff01-\uff65]/u;

/** The text in pieces that each begin with a word. Joined, they are the text, so nothing can be lost between them. */
export function wordsOf(text: string): string[] {
  return (text.match(/\s*\S+\s*/g) ?? []).flatMap((token) => {
    if (!UNSPACED.test(token)) return token;
    const words = [''];
    let hasWord = false;
    const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' });
    // Its time grows with the square of its input, and a whole book may be one line.
    for (const part of token.match(/.{1,4000}/gsu)!) {
      for (const { segment, isWordLike } of segmenter.segment(part)) {
        if (isWordLike && hasWord) words.push('');
        words[words.length - 1] += segment;
        hasWord ||= isWordLike!;
      }
    }
    return words;
  });
}

/** The first `count` words, and the rest. */
export function shareWords(text: string, count: number): [string, string] {
  const words = wordsOf(text);
  return [words.slice(0, count).join('').trim(), words.slice(count).join('').trim()];
}

/** How many words would have been said after `share` of a clip, at an even pace. It is only a suggestion. */
export function likelyWordCount(text: string, share: number): number {
  let reached = 0;
  return wordsOf(text).filter(({ length }) => (reached += length) - length / 2 < share * text.length).length;
}

export function joinTexts(first: string | null, second: string | null): string {
  const [before, after] = [first?.trim() ?? '', second?.trim() ?? ''];
  const touch = UNSPACED.test([...before].at(-1) ?? '') && UNSPACED.test([...after][0] ?? '');
  return `${before}${touch ? '' : ' '}${after}`.trim();
}
