import fc from 'fast-check';
import { expect, test } from 'vitest';
import { withAccepted } from '../../../src/align/accept.ts';
import { bestPath, packEmissions, unpackEmissions } from '../../../src/align/emissions.ts';
import { DOUBTFUL } from '../../../src/align/results.ts';
import { Scorer } from '../../../src/align/score.ts';
import { alphabetOf, emissionsOf } from '../../support/toy-ctc.js';

const score = (text, spoken, letters) => new Scorer(alphabetOf(letters)).score(text, emissionsOf(spoken, letters));

test.each([
  ['“Well—it’s DONE,” she said... (Twice!)', "well it's done she said twice"],
  ['wood-cutters, a part, U.S.A.', 'woodcutters apart u s a'],
  ['A naïve café', 'a naive cafe'],
  ['15 of 1,204', 'fifteen of one thousand two hundred and four'],
  ['In 1984, 1905 and 2007.', 'in nineteen eighty four nineteen oh five and two thousand seven'],
  ["the 21st, the 3rd, the 1990s, the '80s", 'the twenty first the third the nineteen nineties the eighties'],
  ['3.14 or 0.5 or .25', 'three point one four or zero point five or point two five'],
  ['$5.50, $1, £0.20, $2 million', 'five dollars and fifty cents one dollar twenty pence two million dollars'],
  ['$19.99 or €3k', 'nineteen ninety nine or three thousand euros'],
  ['call 1-800-555-0199', 'call one eight hundred five five five oh one double nine'],
  ['at 3:05pm or 12:00', "at three oh five p m or twelve o'clock"],
  ['50% of 100 & -4°', 'fifty percent of a hundred and minus four degrees'],
  ['pages 10-12, 1/2, May 5', 'pages ten to twelve a half may fifth'],
  ['Mr. and Dr. Li of the FBI', 'mister and doctor li of the ef be eye'],
  ['Henry VIII, B-52s', 'henry the eighth be fifty twos'],
  ['the XLII line Bible of MCDLV', 'the forty two line bible of fourteen fifty five'],
  ['about 1,455', 'about fourteen fifty five'],
  ['C U R Y', 'see you are why'],
  ['press # at example.com', 'press pound at example dot com'],
  ['so [laughter] yes <unk>', 'so ha ha yes'],
  ['he said 你好 twice', 'he said nee how twice'],
])('no alarm for %s', (text, spoken) => {
  expect(score(text, spoken)).toMatchObject({ doubt: 0, differences: [] });
});

test.each([
  ['the right weight', 'the write wait'],
  ['to their son', 'two there sun'],
  ['Ask Catherine', 'ask katherin'],
])("the model's own spelling of %s costs little", (text, spoken) => {
  expect(score(text, spoken).doubt).toBeLessThan(DOUBTFUL);
});

test.each([
  ['It costs fifteen pounds.', 'it costs fifty pounds', 'It costs fifty pounds.'],
  ['It costs 15, I think.', 'it costs fifty i think', 'It costs 50, I think.'],
  ['About 1465, then.', 'about fourteen fifty five then', 'About 1455, then.'],
  ['The book <unk>.', 'the book was printed with types', 'The book was printed with types.'],
  ['Call me now, please!', 'text me now please', 'Text me now, please!'],
  ['WE MET ON MONDAY', 'we met on friday', 'WE MET ON FRIDAY'],
  ['We met on Monday.', 'we met on friday', 'We met on Friday.'],
  ['Do press it.', 'do not press it', 'Do not press it.'],
  ['The door is shut.', 'now the door is shut', 'Now the door is shut.'],
  ['Stop. We left.', 'stop ____ then we left', 'Stop. Then we left.'],
  ['Stop. Go home.', 'stop there ____ go home', 'Stop there. Go home.'],
  ['Please hold.', 'please hold while i try', 'Please hold while I try.'],
  ['It is not, sadly, here.', 'it is not here', 'It is not, here.'],
  ['Well, we left.', 'we left', 'We left.'],
  ['We left early.', 'we left', 'We left.'],
  ['Something else entirely.', 'good morning', 'Good morning.'],
])('"%s" is doubted when "%s" is heard, and accepting keeps its style', (text, spoken, corrected) => {
  const { doubt, differences } = score(text, spoken);
  expect(doubt).toBeGreaterThan(DOUBTFUL);
  expect(withAccepted(text, differences)).toBe(corrected);
});

test('only the wrong word is marked, and every word lies where it was spoken', () => {
  const { words } = score('One, ten; three.', 'one seven three');
  expect(words.map(({ text, doubt }) => [text, doubt > DOUBTFUL])).toEqual([
    ['One', false],
    ['ten', true],
    ['three', false],
  ]);
  expect([words[0], words[2]]).toMatchObject([
    { startSeconds: 0.1, endSeconds: 0.24 },
    { startSeconds: 0.7, endSeconds: 0.96 },
  ]);
});

test('other alphabets are checked too, and their numbers match anything', () => {
  const french = "abcdefghijklmnopqrstuvwxyzéèà'";
  expect(score('Le 1er mai, 3,5% déjà !', 'le premier mai trois virgule cinq pour cent déjà', french).doubt).toBe(0);
  expect(score('Appuyez sur dièse', 'appuyez sur étoile', french).doubt).toBeGreaterThan(DOUBTFUL);
  const { doubt, differences } = score('今天，天气很好。', '今天天气不好', '今天气很好不');
  expect([doubt > DOUBTFUL, withAccepted('今天，天气很好。', differences)]).toEqual([true, '今天，天气不好。']);
});

const sentence = fc
  .array(fc.stringMatching(/^[a-z]{2,7}$/), { minLength: 1, maxLength: 8 })
  .map((words) => words.join(' '));

test('accepting the whole line leaves nothing to doubt', () => {
  const property = fc.property(sentence, sentence, (text, spoken) => {
    const corrected = withAccepted(`${text}.`, score(`${text}.`, spoken).differences);
    expect(score(corrected, spoken).doubt).toBe(0);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('any text gets a score, with its words and differences in order', () => {
  const text = fc.oneof(fc.string({ unit: 'binary' }), fc.stringMatching(/^[\d$£.,:/%a-z '[\]-]{0,40}$/));
  const property = fc.property(text, fc.oneof(sentence, fc.constant('')), (text, spoken) => {
    const { doubt, words, differences } = score(text, spoken);
    expect(doubt >= 0 && doubt <= 1).toBe(true);
    for (const list of [words, differences])
      for (const edges of [
        list.flatMap((each) => [each.start, each.end]),
        list.flatMap((each) => [each.startSeconds, each.endSeconds]),
      ])
        expect(edges).toEqual(edges.toSorted((a, b) => a - b));
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test('packing keeps the best path of a large alphabet, in little room', () => {
  const [frames, width] = [20, 3000];
  const values = Float32Array.from({ length: frames * width }, (_, at) =>
    at % 3007 ? -5 - ((at * 7919) % 1000) / 50 : -0.1,
  );
  const emissions = { frames, width, frameSeconds: 0.02, values };
  const packed = packEmissions(emissions);
  expect(bestPath(unpackEmissions(packed, width, 0.02))).toEqual(bestPath(emissions));
  expect(packed.length / frames).toBeLessThan(200);
});

test.each([
  ['the book [noise]', 'the book was printed with types'],
  ['да was printed', 'the earliest of books was printed'],
  ['a', '____'],
  ['room sixty', 'room sixth'],
])('"%s" is strongly doubted when "%s" is heard', (text, spoken) => {
  expect(score(text, spoken).doubt).toBeGreaterThan(0.85);
});
