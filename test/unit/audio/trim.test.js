import { expect, test } from 'vitest';
import { trimSilence } from '../../../src/audio/trim.ts';
import references from '../../fixtures/features/index.json';
import { fixtureSamples } from './helpers.js';

const speech = fixtureSamples('speech-22050.wav');
const tacotron = { topDb: 60, frameSamples: 2048, hopSamples: 512 };

test.each(references.trim)(
  'matches librosa with $silenceSamples silent samples at each end',
  ({ silenceSamples, options, expected }) => {
    const samples = new Float32Array(speech.length + 2 * silenceSamples);
    samples.set(speech, silenceSamples);
    expect(trimSilence(samples, options)).toEqual(expected);
  },
);

test.each([0, 1, 100, 5000])('keeps %i samples of digital silence or of a steady level whole', (length) => {
  for (const level of [0, 0.5]) {
    expect(trimSilence(new Float32Array(length).fill(level), tacotron)).toEqual({ startSample: 0, endSample: length });
  }
});
