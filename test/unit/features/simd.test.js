import fc from 'fast-check';
import { expect, test } from 'vitest';
import { decodeMono } from '../../../src/audio/decode.ts';
import { isSupportedFftSize, MAX_FFT_SIZE } from '../../../src/features/framing.ts';
import { buildFeaturePlan } from '../../../src/features/plan.ts';
import { featurePresets } from '../../../src/features/presets.ts';
import { featureSettingsProblems, featureSettingsSchema } from '../../../src/features/settings.ts';
import { computeFeatures } from '../../../src/features/simd.ts';
import { kernels } from '../../../src/kernels/kernels.ts';
import { addressOf } from '../../../src/kernels/memory.ts';
import { fixture, fixtureSamples, largestDifference, span } from '../audio/helpers.js';
import { applyPlainly, dftPower, normalizePlainly } from './plain-executor.js';

/** At this rate, milliseconds are samples. */
const RATE_HZ = 1000;

function noise(length, seed = 1) {
  let state = seed;
  return Float32Array.from({ length }, () => (state = (state * 48_271) % 2_147_483_647) / 2 ** 31 - 0.4);
}

test('every supported FFT size agrees with a direct DFT', () => {
  const sizes = Array.from({ length: MAX_FFT_SIZE + 1 }, (_, size) => size).filter(isSupportedFftSize);
  expect(sizes).toEqual(expect.arrayContaining([256, 400, 480, 512, 800, 1024, 1200, 2048]));
  for (const fftSize of sizes) {
    const settings = {
      type: 'spectrogram',
      windowMs: fftSize,
      hopMs: 1,
      fftSize,
      window: 'rectangular',
      log: { unit: 'ln', floor: 1e-20 },
    };
    const samples = noise(fftSize + 4);
    const { width, values } = computeFeatures(
      buildFeaturePlan(featureSettingsSchema.parse(settings), RATE_HZ),
      samples,
    );
    const errors = [];
    for (let bin = width - 1; bin >= 0; bin -= bin > 260 ? 61 : 1) {
      const frame = bin % 5;
      const magnitude = Math.sqrt(dftPower(samples.subarray(frame, frame + fftSize), fftSize, bin));
      errors.push(Math.abs(Math.exp(values[frame * width + bin] / 2) - magnitude) / (magnitude + Math.sqrt(fftSize)));
    }
    expect(Math.max(...errors), `size ${fftSize}`).toBeLessThan(2e-6);
  }
});

test('any valid settings give what the plan says, at any length', () => {
  const between = (min, max) => fc.integer({ min, max });
  const shared = {
    normalizePeak: fc.boolean(),
    gain: fc.constantFrom(1, 3),
    fixedSeconds: fc.option(
      between(150, 400).map((ms) => ms / 1000),
      { freq: 2 },
    ),
    preemphasis: fc.constantFrom(0, 0.5),
    preemphasisPer: fc.constantFrom('clip', 'frame'),
    removeDcOffset: fc.boolean(),
    windowMs: between(9, 48),
    hopMs: between(3, 30),
    window: fc.constantFrom('hann', 'hann-tensorflow', 'hamming', 'povey', 'rectangular'),
    fftSize: fc.constantFrom(null, 48, 64, 80),
    framing: fc.constantFrom('window', 'fft', 'centred', 'centred-zeros'),
    dropLastFrame: fc.boolean(),
    spectrum: fc.constantFrom('power', 'magnitude'),
    log: fc.record({
      unit: fc.constantFrom('ln', 'log10', 'db'),
      floor: fc.constant(1e-3),
      range: fc.constantFrom(null, 20),
    }),
    rescale: fc.constantFrom(null, { add: 2, divideBy: 4, min: -3, max: 3 }),
    normalize: fc.constantFrom('none', 'clip', 'frame', 'band'),
  };
  const mel = fc.record({
    bands: between(1, 22),
    lowHz: between(0, 100),
    filters: fc.constantFrom('htk', 'kaldi', 'slaney', 'tensorflow-mfcc'),
  });
  const anySettings = fc
    .oneof(
      fc.record({ type: fc.constant('spectrogram'), ...shared, bins: fc.option(between(1, 25), { freq: 2 }) }),
      fc.record({ type: fc.constant('log-mel'), ...shared, mel }),
      fc.record({ type: fc.constant('mfcc'), ...shared, mel, coefficients: between(1, 20) }),
    )
    .map((settings) => featureSettingsSchema.parse(settings))
    .filter((settings) => featureSettingsProblems(settings, RATE_HZ).length === 0);

  fc.assert(
    fc.property(fc.noBias(anySettings), between(0, 450), (settings, length) => {
      const samples = noise(length, length + 1);
      const plan = buildFeaturePlan(settings, RATE_HZ);
      const plain = { ...plan, normalize: 'none' };
      const unnormalized = computeFeatures(plain, samples).values.slice();
      expect(largestDifference(unnormalized, applyPlainly(plain, samples))).toBeLessThan(2e-3);
      // Normalising nearly equal values magnifies float32's rounding without bound, so it starts from the same values.
      const expected = normalizePlainly(plan, unnormalized);
      expect(largestDifference(computeFeatures(plan, samples).values, expected)).toBeLessThan(2e-3);
    }),
    { seed: 6, numRuns: 400 },
  );
});

test('repeating the silent frames of a padded clip gives what computing them does', () => {
  const plan = buildFeaturePlan(featurePresets.whisper, 16_000);
  for (const length of [0, 1, 16_119, 16_120, 16_121, 479_600, 479_900, 500_000]) {
    const samples = noise(length);
    const padded = new Float32Array(480_000);
    padded.set(samples.subarray(0, padded.length));
    expect(largestDifference(computeFeatures(plan, samples).values.slice(), computeFeatures(plan, padded).values)).toBe(
      0,
    );
  }
});

test('decoded samples are read in place, and stay valid while kernel memory grows', async () => {
  const plan = buildFeaturePlan(featurePresets['log-mel'], 16_000);
  const speech = fixtureSamples('speech.wav');
  const expected = computeFeatures(plan, speech).values.slice();
  const { samples } = await decodeMono(span(fixture('speech.wav')));

  const bytesBefore = kernels().memory.buffer.byteLength;
  computeFeatures(plan, new Float32Array(bytesBefore / 4));
  expect(kernels().memory.buffer.byteLength).toBeGreaterThan(bytesBefore);

  expect(addressOf(samples)).toBe(samples.byteOffset);
  expect(largestDifference(computeFeatures(plan, samples).values, expected)).toBe(0);
  expect(largestDifference(samples, speech)).toBe(0);
});

test('features too large for memory are refused', () => {
  const plan = buildFeaturePlan({ ...featurePresets['tacotron-linear'], hopMs: 0.05 }, 22_050);
  expect(() => computeFeatures(plan, new Float32Array(300_000))).toThrow(expect.objectContaining({ code: 'too-long' }));
});
