import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { newStep, withRange } from '../../../renderer/augment/step-edits.ts';
import { drawChain } from '../../../src/augment/draw.ts';
import { chainNotes } from '../../../src/augment/rules.ts';
import { formatSpec, parseChain, parseSpec } from '../../../src/augment/spec.ts';
import { augmentationNames, augmentations } from '../../../src/augment/table.ts';
import { fastestTempo } from '../../../src/augment/tempo.ts';
import { parseRecipe } from '../../../src/recipes/parse.ts';
import { presets } from '../../../src/recipes/presets.ts';

const draws = (specs, count, key = {}) =>
  Array.from({ length: count }, (_, n) =>
    drawChain(specs, { seed: 0, epoch: 0, id: 'a.wav', copy: n + 1, clock: 0, ...key }),
  );
const shareOf = (items, holds) => items.filter(holds).length / items.length;

describe('specs', () => {
  test("a shell script's flags are read, with warp's short keys", () => {
    const script = String.raw`--augment "overlay[p=0.5, source = noise.sdb,layers=10:1,snr=50:20~10]" \
      --augment reverb[delay=50.0~30.0,decay=10.0:2.0~1.0] volume[dbfs=-10:-40,dbfs=-3] \
      --augment 'warp[nt=4,nf=1,wt=0.5:1.0,wf=0.1:0.2]' add[domain=signal,stddev=0~0.5] dropout`;
    expect(parseChain(script).map(formatSpec)).toEqual([
      'overlay[p=0.5,source=noise.sdb,layers=10:1,snr=50:20~10]',
      'reverb[delay=50.0~30.0,decay=10.0:2.0~1.0]',
      'volume[dbfs=-3]',
      'warp[num_t=4,num_f=1,warp_t=0.5:1.0,warp_f=0.1:0.2]',
      'add[domain=signal,stddev=0~0.5]',
      'dropout',
    ]);
  });

  test.each([
    ['echo[p=1]', 1, /no augmentation "echo".* reverb,/],
    ['reverb[p=1, dealy=3]', 13, /no key "dealy". The keys of reverb are p, delay, decay\./],
    ['reverb[constructor=3]', 8, /no key "constructor"/],
    ['reverb[]', 8, /Expected key=value/],
    ['reverb[20]', 8, /Expected key=value, not "20"/],
    ['reverb[delay=2,]', 16, /Expected key=value/],
    ['reverb[delay=2', 15, /end with "]"/],
    ['reverb[delay=]', 14, /no value/],
    ['reverb[p=0.5~0.1]', 10, /one number/],
    ['reverb[p=2]', 10, /from 0 to 1/],
    ['codec[bitrate=3200.0]', 15, /whole numbers/],
    ['tempo[factor=1~1]', 14, /reaches 0\./],
    ['gain[db=1e999]', 9, /reaches Infinity/],
    ['gain[db=1:2:3]', 9, /a number or a range/],
    ['add[domain=time]', 12, /one of features, signal, spectrogram/],
    ['overlay[snr=3]', 8, /needs a source/],
    ['rir[source=hall.wav,rt60=1]', 21, /only the generated room/],
  ])('%s is refused at character %i', (spec, column, message) => {
    expect(parseSpec(spec)).toEqual({ column, message: expect.stringMatching(message) });
  });

  test('any path survives being written and read', () => {
    const path = fc.string({ unit: fc.constantFrom(...'a /\\,="[]\'~é'), minLength: 1 });
    const survives = (source) => {
      const step = { name: 'noise', given: { source, snr: '3' } };
      expect(parseChain(`${formatSpec(step)} gain`)).toEqual([step, { name: 'gain', given: {} }]);
    };
    fc.assert(fc.property(path, survives), { seed: 1, numRuns: 1000 });
  });

  test('no position of the sliders makes a spec that is refused', () => {
    const share = fc.double({ min: 0, max: 1, noNaN: true });
    const isValid = (name, shares) => {
      const step = Object.entries(augmentations[name].keys).reduce((changed, [key, { kind, slider }]) => {
        const [least, most, size] = slider;
        const [start, end, spread] = shares.map((each) => Math.floor((each * (most - least)) / size) * size);
        const range = kind === 'plain' ? { end: least + start, spread: 0 } : { end: least + end, spread };
        return withRange(changed, key, { start: least + start, ...range });
      }, newStep(name));
      expect(parseSpec(formatSpec(step))).toEqual(step);
    };
    fc.assert(fc.property(fc.constantFrom(...augmentationNames), fc.tuple(share, share, share), isValid), {
      seed: 1,
      numRuns: 1000,
    });
  });
});

describe('draws', () => {
  test('a range moves with the clock, and fills its spread', () => {
    const values = draws(['noise[snr=50:20~10]'], 2000, { clock: 0.5 }).map(([{ values }]) => values.snr);
    expect([Math.floor(Math.min(...values)), Math.ceil(Math.max(...values))]).toEqual([25, 45]);
    expect(shareOf(values, (value) => value < 30)).toBeCloseTo(0.25, 1);
  });

  test('whole numbers round halves to even', () => {
    const at = (spec) => draws([spec], 1, { clock: 0.5 })[0][0].values.n;
    expect([at('time_mask[n=2:3]'), at('time_mask[n=3:4]')]).toEqual([2, 4]);
  });

  test('steps with the same chance fire independently', () => {
    const all = draws(['pitch[p=0.3]', 'pitch[p=0.3]'], 20_000);
    expect(shareOf(all, ([first]) => first.applied)).toBeCloseTo(0.3, 1.7);
    expect(shareOf(all, (both) => both.every(({ applied }) => applied))).toBeCloseTo(0.09, 2);
  });

  test("Kaldi's three speeds are equally likely, also for copies in a row, and ESC's stretch is even in its logarithm", () => {
    const factors = draws(['speed[step=0.1]'], 30_000).map(([{ values }]) => values.factor);
    for (const factor of [0.9, 1, 1.1]) expect(shareOf(factors, (each) => each === factor)).toBeCloseTo(1 / 3, 1.7);
    expect(shareOf(factors, (each, at) => each === factors[at + 1])).toBeCloseTo(1 / 3, 1.7);
    const powers = draws(['stretch'], 5000).map(([{ values }]) => Math.log(values.factor) / Math.log(1.25));
    for (const edge of [-1, -0.5, 0, 1])
      expect(shareOf(powers, (power) => power < edge)).toBeCloseTo((edge + 1) / 2, 1.3);
  });

  test('seed, epoch, clip and copy each change a draw, and other steps do not', () => {
    const gainWith = (key, others = []) => draws(['gain', ...others], 1, key)[0][0].values.db;
    expect(new Set([{}, { seed: 1 }, { epoch: 1 }, { id: 'b' }, { copy: 2 }].map((key) => gainWith(key))).size).toBe(5);
    expect(gainWith({}, ['noise', 'pitch'])).toBe(gainWith({}));
  });

  test('domains run in order, and steps within one as written', () => {
    const [chain] = draws(['add', 'pitch', 'add[domain=signal]', 'reverb', 'gain'], 1);
    expect(chain.map(({ position }) => position)).toEqual([3, 4, 2, 1, 0]);
  });
});

describe('a chain in a recipe', () => {
  const recipe = (augment, base = 'coqui-stt') => parseRecipe({ extends: base, augment }, '/recipes');

  test('no preset augments, and sources start from the recipe', () => {
    for (const name of Object.keys(presets)) expect(parseRecipe({ extends: name }).augment).toEqual([]);
    expect(recipe(['noise[source=../musan]', 'noise[source=pink]']).augment).toEqual([
      'noise[source=/musan]',
      'noise[source=pink]',
    ]);
    expect(() => recipe(['gain', 'gain[dB=3]'])).toThrow(/augment\.1: gain\[dB=3\], at character 6/);
  });

  test('the fastest tempo is that of every step at its worst', () => {
    expect(fastestTempo(recipe(['speed', 'tempo[factor=1:1.5~0.1]', 'stretch', 'gain']))).toBeCloseTo(1.1 * 1.6 * 1.25);
    expect(fastestTempo(recipe(['tempo[factor=2]', 'speed[factor=0.5,p=0.5]', 'tempo[p=0]']))).toBe(2);
    expect(fastestTempo(recipe(['tempo[factor=0.5]']))).toBe(1);
  });

  test('what would break frame labels or equal crops is refused', () => {
    for (const spec of ['speed', 'stretch', 'warp']) expect(() => recipe([spec], 'hubert')).toThrow(/frame labels/);
    expect(recipe(['rir', 'codec', 'warp[warp_t=0,warp_f=0.2]'], 'hubert').augment).toHaveLength(3);
    expect(() => recipe(['tempo'], 'esc')).toThrow(/cropped/);
  });

  test('differences from Coqui STT are pointed out', () => {
    expect(chainNotes(recipe(['dropout', 'dropout', 'add', 'add[domain=spectrogram]']))).toEqual([
      expect.stringContaining('1 − rate'),
      expect.stringContaining('negative'),
    ]);
  });
});
