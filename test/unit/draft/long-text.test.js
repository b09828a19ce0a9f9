import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { cutByText } from '../../../src/draft/long/cut.ts';
import { transcriptsLost } from '../../../src/draft/long/replaced.ts';
import { readScript } from '../../../src/draft/long/script.ts';
import { seededRandom } from '../../../src/random.ts';
import { hearingOf, madeUpSentences } from '../../support/hearing.js';

const sentencesOf = (text) =>
  readScript(text)
    .map(({ text, breakBefore }) => (breakBefore === 'sentence' ? `\n${text}` : ` ${text}`))
    .join('')
    .trim()
    .split('\n');

describe('a text', () => {
  test('has its sentences found through wraps, headings and abbreviations', () => {
    const text = [
      '# The visit',
      '',
      'CHAPTER I',
      '',
      'Mr. J. Smith came at 9.30, e.g. with a well-',
      'known friend and an example. "Who is it?" asked',
      'Dr. Jones — who gave, as ever, a second exam-',
      'ple. « Entrez ! » Nobody did.',
      '* * *',
      'The end',
    ];
    expect(sentencesOf(text.join('\r\n'))).toEqual([
      'The visit',
      'CHAPTER I',
      'Mr. J. Smith came at 9.30, e.g. with a well-known friend and an example.',
      '"Who is it?" asked Dr. Jones — who gave, as ever, a second example.',
      '« Entrez ! »',
      'Nobody did.',
      'The end',
    ]);
  });

  test('without punctuation has an utterance on each line', () => {
    const lines = ['turn left at the second light and then go on', 'stop', 'go back to the start', 'no'];
    expect(sentencesOf(lines.join('\n'))).toEqual(lines);
  });
});

const split = (text, spoken, { maxSeconds = 12, ...options } = {}) => {
  const hearing = hearingOf(spoken, options);
  return { ...cutByText(readScript(text), hearing, { maxSeconds, targetSeconds: 8 }), spans: hearing.spans };
};

/** Each clip's text is that of the utterances inside it, and it cuts none. */
function expectWholeUtterances({ clips, spans }, spoken) {
  for (const { start, end, text } of clips) {
    const inside = spans.flatMap((span, at) =>
      span.end > start && span.start < end ? { ...span, text: spoken[at] } : [],
    );
    expect(text).toBe(inside.map((span) => span.text).join(' '));
    expect([start <= inside[0].start, end >= inside.at(-1).end]).toEqual([true, true]);
  }
}

test('a preamble, a false start and a skipped paragraph are left out and listed, through misheard letters', () => {
  const [preamble, ...text] = madeUpSentences(1, 200);
  const falseStart = text[40].split(' ').slice(0, 5).join(' ');
  const spoken = [preamble, ...text.slice(0, 40), falseStart, ...text.slice(40, 100), ...text.slice(130)];
  const result = split(text.join('\n'), spoken, { errorRate: 0.1 });
  expectWholeUtterances(result, spoken);
  expect(result.clips.map((clip) => clip.text).join(' ')).toBe([...text.slice(0, 100), ...text.slice(130)].join(' '));
  expect(result.unspokenText).toMatchObject([{ line: 101, text: text.slice(100, 130).join(' ') }]);
  expect(result.extraSpeech).toHaveLength(2);
  expect(result.extraSpeech[1].start).toBeCloseTo(result.spans[41].start - 0.25, 0);
});

test('of two takes, the last is kept', () => {
  const text = madeUpSentences(2, 3);
  const { extraSpeech, spans } = split(text.join(' '), [text[0], text[1], text[1], text[2]]);
  expect(extraSpeech).toHaveLength(1);
  expect(extraSpeech[0].end).toBeLessThan(spans[2].start);
});

test('a text that repeats itself twenty times keeps step', () => {
  const spoken = Array(20).fill(madeUpSentences(3, 8)).flat();
  const result = split(spoken.join(' '), spoken, { errorRate: 0.05 });
  expectWholeUtterances(result, spoken);
  expect([result.extraSpeech, result.unspokenText]).toEqual([[], []]);
});

test('numbers stay with their sentence however they are read, and a page number is not spoken', () => {
  const text = ['It was printed in 1455.', '12', '$20 is what the book costs today.'];
  const spoken = ['it was printed in fourteen fifty five', 'twenty dollars is what the book costs today'];
  const { clips, spans, unspokenText } = split(text.join('\n\n'), spoken, { maxSeconds: 4 });
  expect(clips.map((clip) => clip.text)).toEqual([text[0], text[2]]);
  expect(clips[0].end).toBeGreaterThan(spans[0].end);
  expect(clips[1].start).toBeLessThan(spans[1].start);
  expect(unspokenText).toMatchObject([{ text: '12', line: 3 }]);
});

test('a script without spaces is cut at its own full stops, and gains no spaces', () => {
  const text = ['今天天气很好，我们一起去公园散步吧。', '明天可能会下雨，所以别忘了带上雨伞。'];
  expect(split(text.join(''), text, { maxSeconds: 2 }).clips.map((clip) => clip.text)).toEqual(text);
});

test("another recording's text gives no clips", () => {
  const { clips, extraSpeech, unspokenText } = split(madeUpSentences(4, 60).join(' '), madeUpSentences(5, 60));
  expect([clips.length, extraSpeech.length, unspokenText.length]).toEqual([0, 1, 1]);
});

test('whatever was said, clips are in order and under the maximum, and each word is in one clip or listed', () => {
  const property = fc.property(
    fc.nat(1e6),
    fc.nat(12),
    fc.double({ min: 0.5, max: 20, noNaN: true }),
    (seed, count, maxSeconds) => {
      const random = seededRandom(seed);
      const all = madeUpSentences(seed, count);
      const [text, spoken] = [0, 1].map(() => all.filter(() => random() < 0.8));
      const { clips, unspokenText } = split(text.join(' '), spoken, { maxSeconds, errorRate: random() * 0.4 });
      clips.forEach(({ start, end }, at) => {
        expect(start).toBeGreaterThanOrEqual(clips[at - 1]?.end ?? 0);
        expect(end - start).toBeGreaterThan(0);
        expect(end - start).toBeLessThanOrEqual(maxSeconds);
      });
      const words = (texts) => texts.flatMap((each) => each.split(' ')).sort();
      expect(words([...clips, ...unspokenText].map((part) => part.text))).toEqual(words(text));
    },
  );
  fc.assert(property, { seed: 7, numRuns: 40 });
});

test('words that an unrelated text shares with the speech make no clip', () => {
  const spoken = madeUpSentences(6, 9).flatMap((each, at) => (at === 4 ? [each, 'in the first place'] : each));
  const text = 'It was, in the first place, the Dover road that lay before the persons of this history.';
  expect(split(text, spoken).clips).toEqual([]);
});

test('a number on its own line gets only speech that reads it', () => {
  const [before, after] = madeUpSentences(7, 2);
  const read = (middle) => split([before, '18', after].join('\n\n'), [before, middle, after]);
  expect(read('and so on')).toMatchObject({ unspokenText: [{ text: '18' }], extraSpeech: [{ heard: 'and so on' }] });
  expect(read('eighteen')).toMatchObject({ unspokenText: [], extraSpeech: [] });
});

test('only a transcript of the whole recording may be replaced unasked', () => {
  const lost = (start, end) => transcriptsLost([{ start, end, text: 'words' }], 60);
  expect([lost(0, 60), lost(9, 12), lost(0, 12)]).toEqual([0, 1, 1]);
});
