import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SetFindings } from '../../../src/audit/set-findings.ts';
import { DEFAULT_RECIPE, parseRecipe } from '../../../src/recipes/parse.ts';

const CLIPS = 24;
const recipe = parseRecipe({ extends: DEFAULT_RECIPE });
const row = fc.record({
  split: fc.constantFrom('train', 'train', 'test', 'dev', 'validated', null),
  speaker: fc.constantFrom('anna', 'ben', 'carla', null),
  label: fc.constantFrom('dog', 'dog', 'dog', 'cat', 'owl', null),
  text: fc.nat(14).map((number) => `the sentence of number ${number}`),
  audio: fc.nat(9).map((number) => `${number}.wav`),
  start: fc.nat(4),
});
const clipOf = (n, fields) => ({
  row: { ...fields, n, place: n, id: `#${n}`, duration: 2, spanSeconds: 2, channel: null },
});

// Clips 0 to 2 are the same audio, and the first of them that is in the set is kept.
const twins = [0, 1, 2].map((n) => ({ n, isWhole: true, startSeconds: 0, endSeconds: 2 }));
function copiesIn(clips) {
  const [first, ...others] = twins
    .filter(({ n }) => clips.has(n))
    .map((twin) => ({ ...twin, clip: clips.get(twin.n) }));
  return new Map([[twins, others.length > 0 ? [{ kept: first.clip, keptHasError: false, others }] : []]]);
}

test('findings that follow edits are those of a fresh look, and every clip whose findings changed is named', () => {
  const codes = new Set();
  const edit = fc.tuple(fc.nat(CLIPS - 1), fc.option(row, { freq: 3 }));
  const property = fc.property(
    fc.array(fc.array(edit, { minLength: 1, maxLength: 4 }), { minLength: 20, maxLength: 40 }),
    (rounds) => {
      const clips = new Map();
      const followed = new SetFindings(clips, recipe, 2);
      const shown = Array.from({ length: CLIPS }, () => []);
      for (const round of rounds) {
        const formerly = new Map(round.map(([n]) => [n, clips.get(n)]));
        for (const [n, fields] of round) {
          if (fields) clips.set(n, clipOf(n, fields));
          else clips.delete(n);
        }
        const copies = round.some(([n]) => n < 3) ? copiesIn(clips) : new Map();
        for (const n of followed.update(formerly, copies)) shown[n] = followed.of(n);

        const fresh = new SetFindings(clips, recipe, 2);
        fresh.update(new Map([...clips.keys()].map((n) => [n, undefined])), copiesIn(clips));
        expect(JSON.stringify([shown, followed.whole])).toBe(
          JSON.stringify([shown.map((_, n) => fresh.of(n)), fresh.whole]),
        );
        for (const { code } of [...shown.flat(), ...fresh.whole]) codes.add(code);
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 40 });
  expect(codes.size).toBe(7);
});
