import { describe, expect, test } from 'vitest';
import { buildFeaturePlan } from '../../../src/features/plan.ts';
import { featurePresets } from '../../../src/features/presets.ts';
import { featureSettingsProblems, featureSettingsSchema } from '../../../src/features/settings.ts';
import { computeFeatures } from '../../../src/features/simd.ts';
import { indexOfLargest, sine } from '../audio/helpers.js';
import { rateOf } from './cases.js';

describe('settings', () => {
  const logMel = featurePresets['log-mel'];

  test.each(Object.keys(featurePresets))('the preset %s is valid, complete JSON', (name) => {
    const preset = featurePresets[name];
    expect(featureSettingsSchema.parse(JSON.parse(JSON.stringify(preset)))).toEqual(preset);
    expect(featureSettingsProblems(preset, rateOf(name))).toEqual([]);
  });

  test('fields that are left out take the defaults that the presets assume', () => {
    const brief = {
      type: 'log-mel',
      windowMs: 25,
      hopMs: 10,
      framing: 'centred',
      mel: { bands: 80, filters: 'htk' },
      log: { unit: 'ln', floor: 1e-10 },
    };
    expect(featureSettingsSchema.parse(brief)).toEqual(logMel);
  });

  test.each([
    { hopMS: 10 },
    { coefficients: 13 },
    { hopMs: 0 },
    { mel: { ...logMel.mel, nMels: 80 } },
    { log: { unit: 'ln', floor: 0 } },
  ])('the schema refuses %j', (change) => {
    expect(featureSettingsSchema.safeParse({ ...logMel, ...change }).success).toBe(false);
  });

  test.each([
    [{ windowMs: 0.1 }, /less than two samples/],
    [{ hopMs: 0.01 }, /less than one sample/],
    [{ fftSize: 448 }, /FFT size is 448/],
    [{ windowMs: 1000 }, /FFT size is 16384/],
    [{ fftSize: 256 }, /400 samples at 16000 Hz/],
    [{ fixedSeconds: 0.01 }, /fixedSeconds/],
    [{ rescale: { add: 0, divideBy: 1, min: 1, max: 0 } }, /rescale.min/],
    [{ mel: { ...logMel.mel, highHz: 11_025 } }, /above half the rate/],
    [{ mel: { ...logMel.mel, lowHz: 8000 } }, /lowHz/],
    [{ mel: { ...logMel.mel, bands: 300 } }, /only 257 bins/],
    [{ type: 'mfcc', coefficients: 81 }, /only 80 mel bands/],
    [{ type: 'spectrogram', bins: 258 }, /only 257/],
  ])('%j is a problem', (change, message) => {
    expect(featureSettingsProblems({ ...logMel, ...change }, 16_000)).toContainEqual(expect.stringMatching(message));
  });
});

describe.each(['kaldi-fbank', 'log-mel', 'tacotron', 'tacotron-linear', 'whisper'])('the axes of %s', (name) => {
  const plan = buildFeaturePlan(featurePresets[name], rateOf(name));

  test('a click is loudest in the frame that is centred on it', () => {
    const samples = new Float32Array(8000);
    samples[Math.round(plan.firstFrameCentreSample + 12 * plan.hopSamples)] = 0.5;
    const { width, values } = computeFeatures(plan, samples);
    const loudness = Array.from({ length: 25 }, (_, frame) => values[frame * width + 40]);
    expect(indexOfLargest(loudness)).toBe(12);
    expect(loudness[11]).toBeCloseTo(loudness[13], 0);
  });

  test('a tone is loudest in the band that is centred on it', () => {
    expect(plan.bandCentresHz).toHaveLength(plan.width);
    const tone = sine(plan.bandCentresHz[50], rateOf(name), 8000).map((value) => value / 100);
    const { width, values } = computeFeatures(plan, tone);
    expect(indexOfLargest(values.subarray(10 * width, 11 * width))).toBe(50);
  });
});

test('a plan is plain data, and cepstral coefficients have no frequencies', () => {
  const plan = buildFeaturePlan(featurePresets['coqui-stt'], 16_000);
  expect(structuredClone(plan)).toEqual(plan);
  expect(plan).toMatchObject({ width: 26, hopSamples: 320, firstFrameCentreSample: 256, bandCentresHz: null });
});
