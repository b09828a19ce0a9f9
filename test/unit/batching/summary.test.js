import { expect, test } from 'vitest';
import { planEpoch } from '../../../src/batching/epoch.ts';
import { samplers } from '../../../src/batching/settings.ts';
import { summariseEpoch } from '../../../src/batching/summary.ts';
import { lengthsOf, settingsOf } from './clips.js';

function summarise(lengths, changes) {
  const settings = settingsOf({ sampler: 'in-order', batchSize: 2, ...changes });
  return summariseEpoch(lengths, settings, planEpoch(lengths, settings, { seed: 0, epoch: 0, evaluation: false }));
}

const features = lengthsOf({ frames: [100, 300, 400, 400, 50], tokens: [10, 30, 5, 15, 1], frameWidth: 80 });

test('measures each batch against its padded rectangle, and totals by frames rather than by batch', () => {
  const { totals, batches } = summarise(features, { dropLast: true });
  expect(batches[0]).toEqual({
    index: 0,
    clips: 2,
    realFrames: 400,
    paddedFrames: 600,
    frameLength: 300,
    realTokens: 40,
    paddedTokens: 60,
    tokenLength: 30,
    padding: expect.closeTo(1 / 3, 9),
    croppedSeconds: 0,
  });
  expect(totals).toEqual({
    clips: 4,
    steps: 2,
    padding: expect.closeTo(200 / 1400, 9),
    tokenPadding: expect.closeTo(30 / 90, 9),
    realFrames: 1200,
    paddedFrames: 1400,
    largestFrames: 800,
    largestBytes: 256_000,
    largestBatch: 1,
    croppedSeconds: 0,
    dropped: 1,
  });
});

test('fixed padding sets the width of every batch', () => {
  const { totals } = summarise(features, { padToFrames: 3300, padToTokens: 530 });
  expect(totals).toMatchObject({ paddedFrames: 5 * 3300, tokenPadding: expect.closeTo(1 - 61 / (5 * 530), 9) });
});

test('cropping to the shortest loses audio and labels, and pads nothing', () => {
  const waveforms = lengthsOf({ samples: [48_000, 32_000, 16_000, 24_000], tokens: [149, 99, 49, 74] });
  const { totals, batches } = summarise(waveforms, { crop: 'shortest' });
  expect(batches).toMatchObject([
    { frameLength: 32_000, realFrames: 64_000, tokenLength: 99, realTokens: 198, croppedSeconds: 1 },
    { frameLength: 16_000, realFrames: 32_000, tokenLength: 49, realTokens: 98, croppedSeconds: 0.5 },
  ]);
  expect(totals).toMatchObject({ padding: 0, tokenPadding: 0, croppedSeconds: 1.5 });
});

test('counts past 32 bits', () => {
  const hours = lengthsOf({ samples: [2e9, 2e9, 1e9] });
  expect(summarise(hours, { batchSize: 3 }).totals).toMatchObject({ realFrames: 5e9, paddedFrames: 6e9 });
});

test.each(samplers)('%s: no clips give totals of zero', (sampler) => {
  expect(new Set(Object.values(summarise(lengthsOf({ frames: [] }), { sampler }).totals))).toEqual(new Set([0]));
});
