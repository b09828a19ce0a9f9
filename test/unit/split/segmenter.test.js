import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CERTAIN } from '../../../src/vad/scan.ts';
import { findSegments, noiseAdvice } from '../../../src/vad/segmenter.ts';
import { defaultSplitSettings } from '../../../src/vad/settings.ts';

const ruleAlone = {
  ...defaultSplitSettings,
  minSpeechSeconds: 0,
  minSilenceSeconds: 0,
  padSeconds: 0,
  targetSeconds: 0,
  maxSeconds: 36_000,
};

/** `runs` are [frames, speech from 0 to 1, dB below full scale]. */
function curveOf(runs, vad = 'webrtc') {
  const frames = runs.flatMap(([count, speech, quietness = speech ? 20 : 60]) =>
    Array(count).fill([speech, quietness]),
  );
  const arrays = {
    speech: Uint16Array.from(frames, ([speech]) => (vad === 'webrtc' ? 15 * Math.round(speech) : speech * CERTAIN)),
    quietness: Uint8Array.from(frames, ([, quietness]) => quietness),
  };
  return { layout: { vad }, frameMs: vad === 'webrtc' ? 30 : 32, frames: frames.length, arrays };
}

const whole = ({ frames, frameMs }) => ({ start: 0, end: (frames * frameMs) / 1000 });
const msOf = (curve, settings) =>
  findSegments(curve, { ...ruleAlone, ...settings }, whole(curve))
    .map(({ start, end }) => `${Math.round(start * 1000)}-${Math.round(end * 1000)}`)
    .join(' ');

test("the ring rule gives the true spans, where Coqui STT's are a frame early", () => {
  expect(
    msOf(
      curveOf([
        [20, 0],
        [20, 1],
        [20, 0],
      ]),
    ),
  ).toBe('480-1380');
  expect(
    msOf(
      curveOf([
        [20, 1],
        [10, 0],
      ]),
    ),
  ).toBe('0-780');
  expect(msOf(curveOf([[20, 1]]))).toBe('0-600');
  expect(
    msOf(
      curveOf([
        [20, 0],
        [5, 1],
        [20, 0],
      ]),
    ),
  ).toBe('');
});

test('each setting has its effect', () => {
  const curve = curveOf(
    [
      [25, 0],
      [50, 0.9],
      [10, 0],
      [25, 0.9],
      [25, 0.25],
      [50, 0],
      [3, 0.5],
      [25, 0],
    ],
    'silero',
  );
  expect(msOf(curve)).toBe('800-2400 2720-4320 5920-6016');
  expect(msOf(curve, { threshold: 0.6 })).toBe('800-2400 2720-3520');
  expect(msOf(curve, { minSpeechSeconds: 0.1 })).toBe('800-2400 2720-4320');
  expect(msOf(curve, { minSilenceSeconds: 0.33 })).toBe('800-4320 5920-6016');
  expect(msOf(curve, { padSeconds: 0.5 })).toBe('300-2560 2560-4820 5420-6516');
  expect(msOf(curve, { targetSeconds: 2 })).toBe(msOf(curve));
  expect(msOf(curve, { targetSeconds: 9 })).toBe('800-4320 5920-6016');
});

test('the maximum cuts in the longest pause, and padding gives way before speech is cut', () => {
  const talk = curveOf([
    [100, 1],
    [2, 1, 60],
    [60, 1],
    [5, 0],
    [100, 1],
    [2, 0],
    [100, 1],
  ]);
  const [first] = findSegments(talk, { ...ruleAlone, maxSeconds: 10 }, whole(talk));
  expect(first.end / 0.03).toBeGreaterThan(162);
  expect(first.end / 0.03).toBeLessThan(167);
  expect(
    msOf(
      curveOf(
        [
          [50, 0],
          [50, 1],
          [50, 0],
        ],
        'silero',
      ),
      { padSeconds: 1, maxSeconds: 2 },
    ),
  ).toBe('1401-3399');
});

test('whatever the curve, segments are in order, inside the scope, under the maximum, and hold all that was heard', () => {
  const hundredths = (min, max) => fc.integer({ min: min * 100, max: max * 100 }).map((value) => value / 100);
  const runs = fc.array(fc.tuple(fc.integer({ min: 1, max: 200 }), hundredths(0, 1), fc.nat(120)), {
    minLength: 1,
    maxLength: 30,
  });
  const settings = fc.record({
    minSilenceSeconds: hundredths(0, 3),
    padSeconds: hundredths(0, 3),
    targetSeconds: hundredths(0, 30),
    maxSeconds: hundredths(0.5, 12),
  });
  const property = fc.property(
    runs,
    fc.constantFrom('webrtc', 'silero'),
    settings,
    fc.nat(999),
    (runs, vad, settings, inset) => {
      const curve = curveOf(runs, vad);
      const scope = { start: (whole(curve).end * inset) / 4410, end: whole(curve).end * (1 - inset / 4410) };
      const segments = findSegments(curve, { ...ruleAlone, ...settings }, scope);
      const edges = [scope.start, ...segments.flatMap(({ start, end }) => [start, end]), scope.end];
      expect(edges).toEqual([...edges].sort((a, b) => a - b));
      expect(segments.filter(({ start, end }) => end <= start || end - start > settings.maxSeconds)).toEqual([]);
      for (const heard of findSegments(curve, ruleAlone, scope)) {
        const shared = segments.map(({ start, end }) =>
          Math.max(0, Math.min(end, heard.end) - Math.max(start, heard.start)),
        );
        expect(shared.reduce((sum, each) => sum + each, 0)).toBeCloseTo(heard.end - heard.start, 6);
      }
    },
  );
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a recording in which WebRTC hears no pause gets advice', () => {
  expect(noiseAdvice(curveOf([[3000, 1]]), ruleAlone)).toContain('raise the aggressiveness');
  expect(
    noiseAdvice(
      curveOf([
        [2700, 1],
        [300, 0],
      ]),
      ruleAlone,
    ),
  ).toBeNull();
});
