import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { planEpoch } from '../../../src/batching/epoch.ts';
import { planBuckets } from '../../../src/batching/planner.ts';
import { batchingProblems } from '../../../src/batching/settings.ts';
import { summariseEpoch } from '../../../src/batching/summary.ts';
import { corpusOf, distributions, lengthsOf, settingsOf } from './clips.js';

const ofSeconds = (durations) => lengthsOf({ samples: durations.map((seconds) => Math.round(seconds * 16_000)) });

/** The padding of one real epoch under Lhotse's rule. */
function sampledPadding(lengths, changes) {
  const settings = settingsOf({ sampler: 'buckets', bucketOvershoot: true, ...changes });
  const epoch = planEpoch(lengths, settings, { seed: 0, epoch: 0, evaluation: false });
  return summariseEpoch({ ...lengths, frames: lengths.samples }, settings, epoch).totals.padding;
}

describe.each(Object.keys(distributions))('%s durations', (distribution) => {
  const lengths = corpusOf(distribution, 30_000);

  test.each([60, 300])('under %i s, each bucket helps, and the plan beats equal durations', (maxSeconds) => {
    const plans = planBuckets(lengths, settingsOf({ maxSeconds }), 30);
    for (const plan of plans.slice(1)) {
      expect(plan.edgesSeconds).toHaveLength(plan.buckets - 1);
      expect(plan.padding).toBeLessThan(plans[plan.buckets - 2].padding);
      expect(plan.padding).toBeLessThanOrEqual(plan.equalDurationPadding);
    }
    expect(plans[29].padding).toBeLessThan(0.9 * plans[29].equalDurationPadding);
  });

  test.each([60, 300])('under %i s, moving an edge saves no more than noise', (maxSeconds) => {
    const { edgesSeconds } = planBuckets(lengths, settingsOf({ maxSeconds }), 4)[3];
    const planned = sampledPadding(lengths, { maxSeconds, bucketEdgesSeconds: edgesSeconds });
    for (const moved of edgesSeconds) {
      for (const factor of [0.5, 0.8, 0.9, 1.1, 1.25, 2]) {
        const bucketEdgesSeconds = edgesSeconds
          .map((edge) => (edge === moved ? edge * factor : edge))
          .sort((a, b) => a - b);
        expect(sampledPadding(lengths, { maxSeconds, bucketEdgesSeconds })).toBeGreaterThan(planned - 0.003);
      }
    }
  });
});

test('the prediction holds for a set that is too large to simulate whole', () => {
  const lengths = corpusOf('mixed', 450_000);
  const plan = planBuckets(lengths, settingsOf({}), 12)[11];
  expect(Math.abs(sampledPadding(lengths, { bucketEdgesSeconds: plan.edgesSeconds }) - plan.padding)).toBeLessThan(
    0.002,
  );
});

test('where each bucket is one batch, the edges are the best of all that are possible', () => {
  const tenths = fc.array(fc.integer({ min: 1, max: 300 }), { minLength: 1, maxLength: 12, size: 'max' });
  const leastPadded = (sorted, buckets) =>
    Math.min(
      sorted.length * sorted.at(-1),
      ...(buckets > 1 ? sorted.slice(1) : []).map(
        (_, at) => (at + 1) * sorted[at] + leastPadded(sorted.slice(at + 1), buckets - 1),
      ),
    );
  const property = fc.property(tenths, (clips) => {
    const sorted = clips.map((length) => length / 10).sort((a, b) => a - b);
    const real = sorted.reduce((sum, seconds) => sum + seconds);
    for (const plan of planBuckets(ofSeconds(sorted), settingsOf({ maxSeconds: 1000 }), 4)) {
      expect(plan.padding).toBeCloseTo(1 - real / leastPadded(sorted, plan.buckets), 9);
    }
  });
  fc.assert(property, { seed: 1 });
});

test('edges sit just past spikes of equal lengths, and no more are used than help', () => {
  const lengths = ofSeconds(Array.from({ length: 3000 }, (_, clip) => [1, 5, 30][clip % 3]));
  expect(planBuckets(lengths, settingsOf({}), 6)[5]).toMatchObject({
    buckets: 6,
    edgesSeconds: [1.001, 5.001],
    padding: 0,
  });
});

test('any set of clips gets plans whose edges a recipe accepts', () => {
  const length = fc.oneof(fc.nat(3), fc.nat(500_000), fc.nat(2 ** 31 - 1));
  const property = fc.property(fc.array(length), fc.constantFrom(0.001, 30, 1e9), (samples, maxSeconds) => {
    const plans = planBuckets(lengthsOf({ samples, sampleRateHz: 22_050 }), settingsOf({ maxSeconds }), 5);
    expect(plans.map((plan) => plan.buckets)).toEqual([1, 2, 3, 4, 5]);
    for (const { buckets, edgesSeconds, padding } of plans) {
      expect(edgesSeconds.length).toBeLessThan(buckets);
      expect(batchingProblems(settingsOf({ bucketEdgesSeconds: edgesSeconds }))).toEqual([]);
      expect(padding >= 0 && padding < 1).toBe(true);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test('the settings to paste carry the edges and the cap, and a buffer that fills every bucket', () => {
  const lengths = ofSeconds(Array.from({ length: 60_000 }, (_, clip) => [0.1, 0.2][clip % 2]));
  const [one, two] = planBuckets(lengths, settingsOf({ maxSeconds: 900 }), 2);
  expect(two.lhotse).toMatch(/max_duration=900,\s+duration_bins=\[0\.101\],\s+buffer_size=30000,/);
  expect(two.nemo).toMatch(/batch_duration: 900\n.*num_buckets: 2\n +bucket_duration_bins: \[0\.101\]/s);
  expect(one.lhotse).toContain('DynamicCutSampler(');
  expect(one.nemo).toContain('use_bucketing: false');
});
