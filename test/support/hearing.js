// What a CTC model might make of a reading, without a model.
import { seededRandom } from '../../src/random.ts';

const LETTERS = 'eeeetttaaaooiinnsshhrrddllcumwfgypbvk';
const FRAME_SECONDS = 0.02;

/** Of six to fourteen words. */
export function madeUpSentences(seed, count) {
  const random = seededRandom(seed, 'sentences');
  const upTo = (most) => Math.floor(random() * most);
  const word = () => Array.from({ length: 4 + upTo(5) }, () => LETTERS[upTo(LETTERS.length)]).join('');
  const sentence = () => Array.from({ length: 6 + upTo(9) }, word).join(' ');
  return Array.from({ length: count }, () => `${sentence().replace(/^./, (first) => first.toUpperCase())}.`);
}

/** A letter lasts 60 ms, and a pause follows each utterance. `errorRate` of the letters are changed or lost. */
export function hearingOf(utterances, { errorRate = 0 } = {}) {
  const random = seededRandom(0, 'hearing');
  const [tokens, spans, levels] = [[], [], []];
  const now = () => levels.length * FRAME_SECONDS;
  const add = (frames, levelDb) => levels.push(...Array(frames).fill(levelDb));
  add(40, -70);
  for (const utterance of utterances) {
    const start = now();
    for (const word of utterance.toLowerCase().match(/\p{sc=Han}|[a-z]+/gu)) {
      let startsWord = true;
      for (const letter of word) {
        const luck = random();
        const text = luck < errorRate ? LETTERS[Math.floor(random() * LETTERS.length)] : letter;
        if (luck >= errorRate / 2) tokens.push({ text, startsWord, start: now(), end: now() + FRAME_SECONDS });
        startsWord &&= luck < errorRate / 2;
        add(3, -20);
      }
    }
    spans.push({ start, end: now() });
    add(20 + Math.floor(random() * 30), -70);
  }
  return { start: 0, end: now(), tokens, levels: Float32Array.from(levels), spans };
}
