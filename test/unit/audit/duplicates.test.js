import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, describe, expect, test } from 'vitest';
import { decodeMono } from '../../../src/audio/decode.ts';
import { resample } from '../../../src/audio/resample.ts';
import { findDuplicates } from '../../../src/audit/duplicates/find.ts';
import { fingerprintOf } from '../../../src/audit/duplicates/fingerprint.ts';
import { seededRandom } from '../../../src/random.ts';
import { demoPath } from '../../support/fixtures.js';
import { fixture, span } from '../audio/helpers.js';

const RATE = 16000;
const print = (samples, rate = RATE) => fingerprintOf(samples, rate);
const find = (fingerprints) => findDuplicates(fingerprints, new AbortController().signal);
const indices = async (fingerprints) => (await find(fingerprints)).map((group) => group.map(({ index }) => index));
const silence = (seconds) => new Float32Array(Math.round(seconds * RATE));
const sound = (seconds, at) => silence(seconds).map((_, n) => at(n / RATE));

function joined(...parts) {
  const whole = new Float32Array(parts.reduce((sum, part) => sum + part.length, 0));
  parts.reduce((at, part) => (whole.set(part, at), at + part.length), 0);
  return whole;
}

/** One speaker's prompts, no two of them the same recording. Many share their words. */
const speech = [];
let prints;
beforeAll(async () => {
  const folder = join(demoPath, 'allison');
  for (const name of readdirSync(folder).filter((each) => /^(conf|vm-).*flac$/.test(each))) {
    // A few of the demo's files are broken on purpose.
    const audio = await decodeMono(span(join(folder, name))).catch(() => null);
    if (audio?.sampleRateHz === RATE && audio.samples.some((value) => value > 0.05)) speech.push(audio.samples.slice());
  }
  prints = speech.map((samples) => print(samples));
  expect(speech.length).toBeGreaterThan(35);
});

describe('copies', () => {
  const random = seededRandom('copies');
  const cut = (samples) => samples.subarray(random() * 0.2 * samples.length, (1 - random() * 0.2) * samples.length);
  function loudestHalfSecond(samples) {
    const peak = samples.reduce((best, value, n) => (value > samples[best] ? n : best), 0);
    return samples.subarray(Math.max(0, peak - RATE / 4)).subarray(0, RATE / 2);
  }

  test.each([
    ['quieter and inverted', (samples) => print(samples.map((value) => Math.round(-value * 3000) / 32768))],
    ['trimmed', (samples) => print(cut(samples))],
    ['padded', (samples) => print(joined(silence(random()), samples, silence(random())))],
    ['at 8 kHz', (samples) => print(resample(samples, RATE, 8000), 8000)],
    ['trimmed, at 44.1 kHz', (samples) => print(resample(cut(samples), RATE, 44100), 44100)],
    ['with noise', (samples) => print(samples.map((value) => value + 0.01 * (random() - 0.5)))],
    ['half a second long', (samples) => print(loudestHalfSecond(samples))],
  ])('are found %s', async (_, change) => {
    const groups = await indices([...prints, ...speech.map(change)]);
    for (const [a, b, ...rest] of groups) expect([Math.abs(a - b), ...rest]).toEqual([speech.length]);
    expect(groups.length / speech.length).toBeGreaterThan(0.92);
  });

  test.each(['long.mp3', 'long.opus', 'long.ogg', 'long.m4a'])('are found in %s', async (name) => {
    const printOf = async (file) => {
      const { samples, sampleRateHz } = await decodeMono(span(fixture(file)));
      return print(samples, sampleRateHz);
    };
    const groups = await indices([await printOf('long.flac'), await printOf(name)]);
    expect(groups.map((group) => group.sort())).toEqual([[0, 1]]);
  });

  test('an excerpt is placed within 3 ms, at any sample offset', async () => {
    const long = joined(...speech.slice(0, 6));
    const whole = print(long);
    const property = fc.asyncProperty(fc.nat(long.length - 2 * RATE), async (start) => {
      const [[first, excerpt]] = await find([print(long.subarray(start, start + 2 * RATE)), whole]);
      expect(first).toMatchObject({ index: 1, isWhole: true, offsetSeconds: 0 });
      expect(excerpt).toMatchObject({ index: 0, isWhole: false });
      expect(Math.abs(excerpt.offsetSeconds - start / RATE)).toBeLessThan(0.003);
      expect(excerpt.endSeconds - excerpt.startSeconds).toBeCloseTo(2, 1);
    });
    await fc.assert(property, { seed: 5, numRuns: 40 });
  });

  test('two halves are copies of the whole, and not of each other', async () => {
    const long = joined(...speech.slice(0, 4));
    const parts = [long.subarray(0, long.length / 2), long.subarray(long.length / 2), long.subarray(RATE, -RATE)];
    expect(await indices(parts.slice(0, 2).map((part) => print(part)))).toEqual([]);

    const [group, ...others] = await find([...parts, long].map((part) => print(part)));
    expect([group[0].index, others]).toEqual([3, []]);
    const [early, late, middle] = group.sort((a, b) => a.index - b.index);
    expect(group.map(({ isWhole }) => isWhole)).toEqual([false, false, false, true]);
    expect([early, late, middle].map(({ offsetSeconds }) => offsetSeconds)).toEqual(
      [0, long.length / 2 / RATE, 1].map((at) => expect.closeTo(at, 1)),
    );
  });

  test('thousands of one recording are one group, and silence is in none', async () => {
    const variants = Array.from({ length: 200 }, (_, n) => print(joined(silence(n / RATE), speech[0])));
    const copies = Array.from({ length: 20_000 }, (_, n) => variants[n % variants.length]);
    const groups = await find([...copies, ...Array(20_000).fill(print(silence(1)))]);
    expect(groups.map((group) => group.length)).toEqual([20_000]);
    expect(groups[0].every(({ isWhole }) => isWhole)).toBe(true);
  });
});

describe('not copies', () => {
  test('other prompts by the same speaker', async () => {
    expect(await indices(prints)).toEqual([]);
  });

  test('the same words 2% faster', async () => {
    expect(await indices([...prints, ...speech.map((samples) => print(samples, 1.02 * RATE))])).toEqual([]);
  });

  test.each([
    ['before', (jingle, own) => [jingle, own]],
    ['after', (jingle, own) => [own, jingle]],
    ['around', (jingle, own) => [jingle, own, jingle]],
  ])('clips with one jingle %s them', async (_, arrange) => {
    const jingle = joined(...speech.slice(0, 2));
    expect(await indices(speech.slice(2).map((own) => print(joined(...arrange(jingle, own)))))).toEqual([]);
  });

  const sine = (hz, time) => Math.sin(2 * Math.PI * hz * time);
  test.each([
    ['silence', () => 0],
    ['an offset', () => 0.2],
    ['a tone', (time) => sine(1000, time)],
    ['a dial tone', (time) => sine(697, time) + sine(1209, time)],
    ['beeps', (time) => (time % 0.4 < 0.2 ? sine(440, time) : 0)],
    ['hum', (time) => [1, 3, 5, 7, 9, 11, 13].reduce((sum, harmonic) => sum + sine(50 * harmonic, time) / harmonic, 0)],
    ['NaN', () => NaN],
  ])('%s', async (_, at) => {
    const clips = [sound(2, at), sound(2, at), sound(3, at), joined(silence(0.3), sound(2, at), silence(0.3))];
    expect(await indices([...clips, ...speech].map((samples) => print(samples)))).toEqual([]);
  });

  test('separate stretches of noise', async () => {
    const random = seededRandom('noise');
    expect(await indices(Array.from({ length: 100 }, () => print(sound(1, () => random() - 0.5))))).toEqual([]);
  });
});

test('a fingerprint depends on nothing but its samples, and leaves them alone', () => {
  const rates = fc.constantFrom(1000, 4000, 8000, 11025, 16000, 22051, 96000);
  const property = fc.property(fc.nat(9000), rates, (length, rate) => {
    const samples = speech[0].slice(0, length);
    const first = print(samples, rate);
    print(sound(1, () => Infinity));
    expect(print(samples, rate)).toEqual(first);
    expect(samples.every((value, n) => value === speech[0][n])).toBe(true);
  });
  fc.assert(property, {
    seed: 5,
    numRuns: 60,
    examples: [
      [0, 16000],
      [1, 16000],
    ],
  });
});

test('fingerprints may be empty, or lie at any alignment', async () => {
  const shifted = new Uint8Array([0, ...prints[0]]).subarray(1);
  expect(await indices([new Uint8Array(), prints[0], shifted])).toEqual([[1, 2]]);
  expect(await indices([])).toEqual([]);
});

test('a search lets other work run, and can be cancelled', async () => {
  const controller = new AbortController();
  setImmediate(() => controller.abort(new Error('stopped')));
  await expect(findDuplicates(Array(200_000).fill(prints[0]), controller.signal)).rejects.toThrow('stopped');
});

test('too much audio is refused', async () => {
  await expect(find(Array(1000).fill(new Uint8Array(2_000_000)))).rejects.toThrow(/too much audio/);
});
