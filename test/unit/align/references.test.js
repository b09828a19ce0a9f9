// Against torchaudio's forced_align. test/interop/alignment_references.py writes the references.
import { expect, test } from 'vitest';
import { readAlphabet } from '../../../src/align/alphabet.ts';
import { unpackEmissions } from '../../../src/align/emissions.ts';
import { forcedAlign } from '../../../src/align/forced-align.ts';
import { Scorer } from '../../../src/align/score.ts';
import references from '../../fixtures/align/references.json';

const unpack = (packed, width) => unpackEmissions(Buffer.from(packed, 'base64'), width, 0.02);

function alignments({ packed, ids, path: theirs }) {
  const emissions = unpack(packed, 5);
  const ours = Array.from(forcedAlign(emissions, Array.from(ids, Number), 0), (token) => ids[token] ?? 0).join('');
  const likelihood = (path) =>
    path.replace(/(.)\1*/g, '$1').replaceAll('0', '') === ids
      ? [...path].reduce((sum, id, frame) => sum + emissions.values[frame * 5 + Number(id)], 0)
      : -Infinity;
  return { ours, theirs, gain: likelihood(ours) - likelihood(theirs) };
}

test('paths are equal on random emissions, also with no frame to spare', () => {
  const results = references.random.filter((_, index) => index % 2 === 0).map(alignments);
  expect(results.map(({ ours }) => ours)).toEqual(results.map(({ theirs }) => theirs));
});

// Where its two ways forward tie exactly, torchaudio takes neither, and may miss the best path.
test('on emissions that are full of ties, the path is never less likely', () => {
  for (const { gain } of references.random.filter((_, index) => index % 2).map(alignments))
    expect(gain).toBeGreaterThanOrEqual(0);
});

test.each(references.speech)('the words of $clip lie on the same frames', ({ text, packed, frames }) => {
  const alphabet = readAlphabet(references.vocabulary, 0, 'wav2vec2');
  const { words } = new Scorer(alphabet).score(text, unpack(packed, alphabet.symbols.length));
  const spans = words.map((word) => `${Math.round(word.startSeconds * 50)}-${Math.round(word.endSeconds * 50)}`);
  expect(spans.join(' ')).toBe(frames);
});
