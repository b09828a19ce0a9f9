import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { downsampleLabels, fixedCrop, frameLabelProblem, hubertCrop } from '../../../src/batching/crop.ts';
import { seededRandom } from '../../../src/random.ts';

const hubert = { windowSamples: 400, hopSamples: 320 };
const framesIn = (samples, hop) => Math.floor((samples - 400) / hop) + 1;
const distinct = (draw) =>
  [...new Set(Array.from({ length: 200 }, (_, seed) => draw(seededRandom(seed))))].sort((a, b) => a - b);

describe('hubertCrop', () => {
  test("each kept label covers the samples that it did before, and stays inside the clip's labels", () => {
    const samples = fc.integer({ min: 400, max: 100_000 });
    const property = fc.property(samples, samples, fc.nat(), (sampleCount, targetSamples, seed) => {
      const crop = hubertCrop({ ...hubert, sampleCount, targetSamples, random: seededRandom(seed) });
      expect(crop.startSample).toBe(crop.firstLabel * 320);
      expect(crop.sampleCount).toBe(Math.min(sampleCount, targetSamples));
      expect(crop.labelCount).toBe(framesIn(crop.sampleCount, 320));
      expect(crop.startSample + crop.sampleCount).toBeLessThanOrEqual(sampleCount);
      expect(crop.firstLabel + crop.labelCount).toBeLessThanOrEqual(framesIn(sampleCount, 320));
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });

  test('draws every start, the last included', () => {
    const start = (random) => hubertCrop({ ...hubert, sampleCount: 1960, targetSamples: 1000, random }).startSample;
    expect(distinct(start)).toEqual([0, 320, 640, 960]);
    expect(start(null)).toBe(0);
  });

  test('refuses a crop too short to have a label', () => {
    expect(() => hubertCrop({ ...hubert, sampleCount: 16_000, targetSamples: 399, random: null })).toThrow(
      /399 samples is shorter than one frame of 400/,
    );
  });
});

test('downsampling keeps the first label and the kind of array', () => {
  expect(downsampleLabels(['a', 'b', 'c', 'd', 'e'], 2)).toEqual(['a', 'c', 'e']);
  expect(downsampleLabels(Int32Array.of(5, 6, 7, 8), 3)).toEqual(Int32Array.of(5, 8));
});

describe('frameLabelProblem', () => {
  const problem = (sampleCount, labelCount, downsampling) =>
    frameLabelProblem({ ...hubert, sampleCount, labelCount, downsampling });

  test('accepts 20 ms labels, and 10 ms labels with or without padded edges, at every length across two frames', () => {
    for (let samples = 16_000; samples <= 16_640; samples++) {
      expect(problem(samples, framesIn(samples, 320), 1)).toBeNull();
      expect(problem(samples, framesIn(samples, 160), 2)).toBeNull();
      expect(problem(samples, Math.round(samples / 160), 2)).toBeNull();
    }
  });

  test('suggests the downsampling that would fit', () => {
    expect(problem(48_000, 298, 1)).toBe(
      'The clip has 298 labels, but its audio makes 149 frames. A label downsampling of 2 would fit.',
    );
    expect(problem(48_000, 149, 2)).toMatch(/149 labels \(75 after downsampling by 2\).*downsampling of 1 would fit/);
  });

  test("suggests nothing for another clip's labels", () => {
    expect(problem(48_000, 151, 1)).toBe('The clip has 151 labels, but its audio makes 149 frames.');
    expect(problem(400, 0, 1)).toBe('The clip has 0 labels, but its audio makes 1 frame.');
    expect(problem(399, 1, 1)).toMatch(/shorter than one frame/);
  });
});

describe('fixedCrop', () => {
  test("centres on the clip's own length", () => {
    const centre = (sampleCount) => fixedCrop({ sampleCount, lengthSamples: 16_000, random: null });
    expect(centre(40_000)).toEqual({ startSample: 12_000, sampleCount: 16_000, padBefore: 0, padAfter: 0 });
    expect(centre(80_001).startSample).toBe(32_000);
    expect(centre(15_995)).toEqual({ startSample: 0, sampleCount: 15_995, padBefore: 2, padAfter: 3 });
  });

  test('draws every place for a long clip and for a short one', () => {
    expect(distinct((random) => fixedCrop({ sampleCount: 13, lengthSamples: 10, random }).startSample)).toEqual([
      0, 1, 2, 3,
    ]);
    const short = (random) => fixedCrop({ sampleCount: 8, lengthSamples: 10, random });
    expect(distinct((random) => short(random).padBefore)).toEqual([0, 1, 2]);
    expect(distinct((random) => Object.values(short(random)).reduce((sum, part) => sum + part))).toEqual([10]);
  });
});
