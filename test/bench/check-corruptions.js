// Spoils some of a corpus's transcripts as people and pipelines do, and measures how well a ranking finds them.
import { align } from '../../src/text/alignment.ts';
import { tokensOf } from '../../src/text/compare.ts';

export { seededRandom } from '../../src/random.ts';
export { errorRate } from '../../src/text/compare.ts';

/**
 * Wrong words are real words of the corpus, drawn as often as it uses them;
 * a similar word is one of the three that are spelled most like the true one.
 */
export function corrupter(texts, random) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const wordsOf = (text) => tokensOf(text, 'word');
  const keysOf = (text) =>
    wordsOf(text)
      .map(({ key }) => key)
      .join(' ');
  const pool = texts.flatMap((text) => wordsOf(text).map(({ key }) => key));
  const vocabulary = [...new Set(pool)];
  const distance = (a, b) => align(a, b).filter(({ isSame }) => !isSame).length / Math.max(a.length, b.length);
  const nearest = new Map();
  const similarTo = (word) => {
    if (!nearest.has(word)) {
      const others = vocabulary.filter((each) => each !== word).map((each) => [distance(word, each), each]);
      nearest.set(
        word,
        others
          .sort((a, b) => a[0] - b[0])
          .slice(0, 3)
          .map(([, each]) => each),
      );
    }
    return pick(nearest.get(word));
  };
  const attempt = (text, kind) => {
    const words = wordsOf(text);
    const { start, end, key } = pick(words);
    if (kind === 'swapped') return pick(texts);
    if (kind === 'wrong word') return text.slice(0, start) + pick(pool) + text.slice(end);
    if (kind === 'similar word') return text.slice(0, start) + similarTo(key) + text.slice(end);
    if (kind === 'extra word') return `${text.slice(0, start)}${pick(pool)} ${text.slice(start)}`;
    if (words.length < 2) return null;
    if (kind === 'missing word') return text.slice(0, start) + text.slice(end);
    return text.slice(0, words[Math.max(1, Math.floor(words.length * (0.4 + 0.3 * random()))) - 1].end);
  };
  /** Null where the text is too short for that kind. */
  return (text, kind) => {
    for (;;) {
      const spoilt = attempt(text, kind);
      if (spoilt === null || keysOf(spoilt) !== keysOf(text)) return spoilt;
    }
  };
}

/**
 * Over many draws of 5% of the clips, the share of each kind that lands in the worst tenth. `clean` has a score for
 * each clip, and `spoilt[kind]` a list of scores for each clip. Ties are broken at random.
 */
export function shareFound(clean, spoilt, kinds, random, draws = 1000) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const tally = Object.fromEntries(kinds.map((kind) => [kind, { found: 0, planted: 0 }]));
  for (let draw = 0, turn = 0; draw < draws; draw++) {
    const clips = clean.map((score) => ({ score, kind: null, tie: random() }));
    for (let left = Math.round(clean.length * 0.05); left > 0;) {
      const [index, kind] = [Math.floor(random() * clean.length), kinds[turn % kinds.length]];
      if (clips[index].kind || spoilt[kind][index].length === 0) continue;
      Object.assign(clips[index], { kind, score: pick(spoilt[kind][index]) });
      tally[kind].planted++;
      turn++;
      left--;
    }
    clips.sort((a, b) => b.score - a.score || a.tie - b.tie);
    for (const { kind } of clips.slice(0, Math.round(clean.length / 10))) if (kind) tally[kind].found++;
  }
  return Object.fromEntries(kinds.map((kind) => [kind, tally[kind].found / tally[kind].planted]));
}
