import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { buildFeaturePlan, frameCount } from '../../../src/features/plan.ts';
import { computeFeatures } from '../../../src/features/simd.ts';
import references from '../../fixtures/features/index.json';
import { fixtureSamples } from '../audio/helpers.js';
import { rateOf, referenceCases } from './cases.js';

function referenceValues(name) {
  const bytes = readFileSync(new URL(`../../fixtures/features/${name}.f32`, import.meta.url));
  return new Float32Array(new Uint8Array(bytes).buffer);
}

describe.each(Object.keys(referenceCases))('%s', (name) => {
  const plan = buildFeaturePlan(referenceCases[name], rateOf(name));
  const speech = fixtureSamples(rateOf(name) === 16_000 ? 'speech.wav' : 'speech-22050.wav');
  const reference = references.cases[name];

  test('matches its library on speech', () => {
    const { frames, width, values } = computeFeatures(plan, speech);
    expect({ frames, width }).toEqual({ frames: reference.frames, width: reference.width });
    const actual = reference.rows.flatMap((row) => [...values.subarray(row * width, (row + 1) * width)]);
    const errors = referenceValues(name).map((value, n) => Math.abs(value - actual[n]));
    expect(errors).toHaveLength(actual.length);
    expect(errors.reduce((sum, error) => sum + error) / errors.length).toBeLessThan(1e-4);
    expect(errors.filter((error) => error <= 1e-3).length / errors.length).toBeGreaterThanOrEqual(0.999);
  });

  test('has as many frames as its library at every length across frame boundaries', () => {
    for (let length = reference.frameSteps[0][0]; length < references.sweepEnd; length++) {
      const [, frames] = reference.frameSteps.findLast(([firstLength]) => firstLength <= length);
      expect(frameCount(plan, length), `${length} samples`).toBe(frames);
    }
  });

  test('is finite for digital silence, one frame, and samples far beyond full scale', () => {
    let shortest = 1;
    while (frameCount(plan, shortest) === 0) shortest++;
    const clips = [new Float32Array(8000), speech.subarray(4000, 4000 + shortest), speech.map((value) => value * 1e30)];
    for (const samples of clips) {
      const { values } = computeFeatures(plan, samples);
      expect(values.length > 0 && values.every(Number.isFinite)).toBe(true);
    }
  });
});

test.each([
  ['coqui-stt', 512],
  ['kaldi-fbank', 400],
  ['log-mel', 257],
  ['tacotron', 1025],
])('%s needs %i samples for its first frame', (name, shortest) => {
  const plan = buildFeaturePlan(referenceCases[name], rateOf(name));
  expect(computeFeatures(plan, new Float32Array(shortest - 1))).toMatchObject({ frames: 0, values: { length: 0 } });
  expect(computeFeatures(plan, new Float32Array(shortest)).frames).toBeGreaterThan(0);
});
