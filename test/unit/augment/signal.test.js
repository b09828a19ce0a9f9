import fc from 'fast-check';
import { expect, test } from 'vitest';
import { convolveInto } from '../../../src/augment/signal.ts';
import { drawChain } from '../../../src/augment/draw.ts';
import { spectrogramEdit } from '../../../src/augment/spectrogram.ts';
import { hopMsOf, samplesAfter, samplesUnderTempo } from '../../../src/augment/tempo.ts';
import { augmentWaveform } from '../../../src/augment/waveform.ts';
import { frameCount } from '../../../src/features/plan.ts';
import { featurePresets } from '../../../src/features/presets.ts';
import { computeFeatures } from '../../../src/features/simd.ts';
import { Scratch } from '../../../src/kernels/memory.ts';
import { seededRandom } from '../../../src/random.ts';
import { planFor } from '../../../src/recipes/shapes.ts';

const key = { seed: 0, epoch: 0, id: 'a', copy: 1, clock: 0 };
const noise = (count, seed = 0) => Float32Array.from({ length: count }, seededRandom(seed)).map((value) => value - 0.5);
const isSame = (a, b) => a.length === b.length && a.every((value, at) => value === b[at]);
const augmented = (specs, samples, rate = 16_000) => augmentWaveform(samples, rate, drawChain(specs, key), key, {});

test('convolution by FFT is the plain sum, for any lengths', () => {
  const scratch = new Scratch();
  const agrees = (count, taps, first) => {
    const [samples, filter] = [noise(count, 1), noise(taps, 2)];
    const result = convolveInto(scratch, samples, filter, { first: first % taps, count });
    for (let n = count - 1; n >= 0; n -= 61) {
      const expected = filter.reduce((sum, tap, k) => sum + tap * (samples[n + (first % taps) - k] ?? 0), 0);
      expect(Math.abs(result[n] - expected)).toBeLessThan(1e-4);
    }
  };
  const upTo = (max) => fc.integer({ min: 1, max });
  fc.assert(fc.property(upTo(9000), upTo(4000), upTo(4000), agrees), { seed: 1, numRuns: 40 });
});

test('a chain gives the planned length within full scale, whatever ran before, also for tiny and silent clips', async () => {
  const specs = 'speed stretch gain[db=20] volume noise overlay[source=brown] rir reverb resample codec'.split(' ');
  specs.push(...['time_mask', 'dropout', 'add', 'multiply'].map((name) => `${name}[domain=signal]`));
  const holds = async (chain, count, rate, isSilent) => {
    const samples = isSilent ? new Float32Array(count) : noise(count);
    const first = (await augmented(chain, samples, rate)).samples.slice();
    expect(first.length).toBe(drawChain(chain, key).reduce(samplesAfter, count));
    expect(first.every((value) => Math.abs(value) <= 1)).toBe(true);
    await augmented(['noise', 'rir', 'speed'], noise(5000, 9));
    expect(isSame((await augmented(chain, samples, rate)).samples, first)).toBe(true);
  };
  const chains = fc.shuffledSubarray(specs, { minLength: 1, maxLength: 4 });
  const counts = fc.oneof(fc.integer({ min: 1, max: 20 }), fc.integer({ min: 1, max: 4000 }));
  const rates = fc.constantFrom(8000, 16_000, 22_050, 96_000);
  await fc.assert(fc.asyncProperty(chains, counts, rates, fc.boolean(), holds), { seed: 1, numRuns: 100 });
});

test('a copy that would clip is turned down whole, and says so', async () => {
  const samples = noise(1000);
  const peak = Math.max(...samples.map(Math.abs));
  const loud = await augmented(['gain[db=18]'], samples);
  expect(loud.clipping).toMatch(/12\.0 dB over full scale/);
  expect(loud.samples.every((value, n) => Math.abs(value - samples[n] / peak) < 1e-6)).toBe(true);
  expect((await augmented(['gain[db=18]', 'gain[db=-18]'], samples)).clipping).toBeNull();
  expect((await augmented(['volume'], samples)).clipping).toBeNull();
  expect((await augmented(['volume[dbfs=9.03]'], samples)).clipping).toMatch(/volume clips [45]\d\.\d% of/);
});

test.each(Object.keys(featurePresets))(
  '%s: an edit that changes nothing gives the same bits, and tempo the planned frames',
  (name) => {
    const plan = planFor(featurePresets[name], 16_000);
    const samples = noise(12_345);
    const plain = computeFeatures(plan, samples).values.slice();
    expect(isSame(computeFeatures(plan, samples, (powers) => powers).values, plain)).toBe(true);
    for (const spec of ['tempo[factor=0.7]', 'tempo[factor=1.9]']) {
      const draws = drawChain([spec], key);
      const { frames, values } = computeFeatures(plan, samples, spectrogramEdit(draws, key, hopMsOf(plan)));
      expect(frames).toBe(frameCount(plan, samplesUnderTempo(samples.length, draws, plan)));
      expect(values.every(Number.isFinite)).toBe(true);
    }
  },
);

test("under Whisper's fixed length, tempo moves the clip's end and the rest stays silence", () => {
  const plan = planFor(featurePresets.whisper, 16_000);
  const { values } = computeFeatures(
    plan,
    noise(16_000),
    spectrogramEdit(drawChain(['tempo[factor=2]'], key), key, 10),
  );
  const silence = values.at(-1);
  expect(Math.floor(values.findLastIndex((value) => value !== silence) / plan.width)).toBe(51);
});
