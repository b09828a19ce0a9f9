import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { planEpoch } from '../../../src/batching/epoch.ts';
import { samplers } from '../../../src/batching/settings.ts';
import { batchesOf, corpusOf, lengthsOf, settingsOf } from './clips.js';

const plan = (lengths, settings, options) =>
  planEpoch(lengths, settingsOf(settings), { seed: 0, epoch: 0, evaluation: false, ...options });
const batches = (...args) => batchesOf(plan(...args));
const range = (count) => Array.from({ length: count }, (_, at) => at);
const rising = (values) => [...values].sort((a, b) => a - b);
const longest = (column, batch) => Math.max(...batch.map((clip) => column[clip]));
const between = (min, max) => fc.integer({ min, max });
const check = (...args) => fc.assert(fc.property(...args), { seed: 1, numRuns: 500 });

const anyLengths = fc
  .array(fc.tuple(between(0, 12), between(0, 40), between(0, 2)), { maxLength: 40, size: 'max' })
  .map((clips) =>
    lengthsOf({
      samples: clips.map(([seconds]) => seconds * 16_000),
      frames: clips.map(([seconds]) => seconds * 100),
      tokens: clips.map(([, tokens]) => tokens),
      source: clips.map(([, , source]) => source),
    }),
  );

const anySettings = fc.record({
  sampler: fc.constantFrom(...samplers),
  batchSize: between(1, 9),
  dropLast: fc.boolean(),
  limit: fc.option(between(1, 40), { freq: 2 }),
  limitTo: fc.constantFrom('first', 'random'),
  reverse: fc.boolean(),
  maxSeconds: between(5, 60),
  bucketCount: between(1, 6),
  bucketOvershoot: fc.boolean(),
  batchBins: between(1, 5000),
  hardCap: fc.boolean(),
  minBatchSize: between(1, 5),
  sortInBatch: fc.constantFrom('ascending', 'descending'),
  sortBatches: fc.constantFrom('ascending', 'descending'),
  shuffleClips: fc.boolean(),
  clipBuffer: between(1, 50),
  repeat: fc.boolean(),
  shuffleBatches: fc.boolean(),
  batchBuffer: fc.option(between(1, 5)),
});

describe('every sampler', () => {
  test('puts each clip in one batch or gives a reason, and makes no empty batch', () => {
    check(anyLengths, anySettings, between(0, 3), (lengths, settings, epoch) => {
      const result = plan(lengths, settings, { epoch });
      const batched = settings.repeat ? new Set(result.order) : result.order;
      expect(rising([...batched, ...result.dropped.map(({ index }) => index)])).toEqual(range(lengths.count));
      expect(batchesOf(result).flat()).toEqual([...result.order]);
      expect(batchesOf(result)).not.toContainEqual([]);

      const overLimit = result.dropped.filter(({ code }) => code === 'over-limit').length;
      expect(overLimit).toBe(Math.max(0, lengths.count - (settings.limit ?? Infinity)));
      if (!settings.dropLast && !settings.repeat) expect(result.dropped).toHaveLength(overLimit);
    });
  });

  test('keeps every clip once, in one order, for evaluation', () => {
    check(anyLengths, anySettings, (lengths, settings) => {
      const first = batches(lengths, { ...settings, limit: null }, { evaluation: true });
      expect(rising(first.flat())).toEqual(range(lengths.count));
      expect(batches(lengths, { ...settings, limit: null }, { evaluation: true, seed: 5, epoch: 3 })).toEqual(first);
    });
  });

  test('keeps clips together when batches are shuffled', () => {
    check(anyLengths, anySettings, (lengths, settings) => {
      const [shuffled, plain] = [true, false].map((shuffleBatches) =>
        batches(lengths, { ...settings, shuffleBatches }),
      );
      expect(shuffled.sort()).toEqual(plain.sort());
    });
  });
});

describe('shuffling', () => {
  const lengths = corpusOf('mixed', 400);
  const idsIn = (clips, settings, options) =>
    batches(clips, settings, options).map((batch) => batch.map((clip) => clips.ids[clip]));
  const shufflers = [{ sampler: 'random' }, { sampler: 'buckets' }, { sampler: 'in-order', shuffleClips: true }];

  test.each(shufflers)(
    '$sampler depends on the seed and the epoch, and not on the order of the manifest',
    (settings) => {
      const reversed = lengthsOf({ samples: lengths.samples.slice().reverse(), ids: [...lengths.ids].reverse() });
      const first = idsIn(lengths, settings);
      expect(idsIn(reversed, settings)).toEqual(first);
      expect(idsIn(lengths, settings, { seed: 1 })).not.toEqual(first);
      expect(idsIn(lengths, settings, { epoch: 1 })).not.toEqual(first);
    },
  );

  test('excluding a clip leaves the others in their order', () => {
    const rest = lengthsOf({ samples: lengths.samples.slice(1), ids: lengths.ids.slice(1) });
    const others = idsIn(lengths, { sampler: 'random' })
      .flat()
      .filter((id) => id !== lengths.ids[0]);
    expect(idsIn(rest, { sampler: 'random' }).flat()).toEqual(others);
  });

  test.each([{ sampler: 'random' }, { sampler: 'in-order', batchSize: 1, shuffleBatches: true }])(
    '$sampler makes every order equally likely',
    (settings) => {
      const counts = new Map();
      for (const epoch of range(4800)) {
        const order = plan(lengthsOf({ frames: [1, 1, 1, 1] }), settings, { epoch }).order.join();
        counts.set(order, (counts.get(order) ?? 0) + 1);
      }
      const chiSquared = [...counts.values()].reduce((sum, count) => sum + (count - 200) ** 2 / 200, 0);
      expect(counts.size).toBe(24);
      // The 99.9th percentile for 23 degrees of freedom.
      expect(chiSquared).toBeLessThan(49.7);
    },
  );

  test('batches stay in order until the start epoch, then move no further forward than the buffer allows', () => {
    const settings = { sampler: 'in-order', batchSize: 1, shuffleBatches: true, shuffleStartEpoch: 2, batchBuffer: 5 };
    expect(batches(lengths, settings, { epoch: 1 }).flat()).toEqual(range(400));
    const gains = batches(lengths, settings, { epoch: 2 }).map(([clip], place) => clip - place);
    expect(Math.max(...gains)).toBe(4);
  });

  test('a clip buffer stirs one fixed shuffle of the rows', () => {
    const order = (clipBuffer, epoch) =>
      batches(lengths, { sampler: 'in-order', shuffleClips: true, clipBuffer }, { epoch }).flat();
    const rows = order(1, 0);
    expect(rows).not.toEqual(range(400));
    expect(order(1, 7)).toEqual(rows);
    expect(Math.max(...order(10, 7).map((clip, place) => rows.indexOf(clip) - place))).toBe(9);
  });
});

describe('repeat', () => {
  const lengths = lengthsOf({ frames: [1, 1, 1, 1, 1] });
  const epochs = (settings) =>
    range(3).map((epoch) =>
      batches(lengths, { sampler: 'in-order', batchSize: 2, repeat: true, ...settings }, { epoch }).join(' '),
    );

  test('runs batches across passes, with steps rounded down under dropLast and else up', () => {
    expect(epochs({ dropLast: true })).toEqual(['0,1 2,3', '4,0 1,2', '3,4 0,1']);
    expect(epochs({ dropLast: false })).toEqual(['0,1 2,3 4,0', '1,2 3,4 0,1', '2,3 4,0 1,2']);
  });

  test('shows each clip once in each shuffled pass', () => {
    const stream = range(5).flatMap((epoch) => [
      ...plan(lengths, { sampler: 'random', batchSize: 2, repeat: true }, { epoch }).order,
    ]);
    expect(range(6).map((pass) => rising(stream.slice(pass * 5, pass * 5 + 5)))).toEqual(Array(6).fill(range(5)));
  });
});

describe('duration', () => {
  const lengths = lengthsOf({ samples: [3, 4, 1, 5, 3, 3], source: [1, 1, 0, 0, 0, 0] });
  const settings = { sampler: 'duration', batchSize: 4 };

  test('merges sources by length, with ties to the first source and then the first row, in either direction', () => {
    expect(batches(lengths, settings).join(' ')).toBe('2,4,5,0 1,3');
    expect(batches(lengths, { ...settings, reverse: true }).join(' ')).toBe('3,1,4,5 0,2');
  });

  test('names the clips lost to the limit and to the last batch', () => {
    expect(plan(lengths, { ...settings, limit: 5, dropLast: true }).dropped).toEqual([
      { index: 1, code: 'last-batch' },
      { index: 3, code: 'over-limit' },
    ]);
  });

  test('a random limit keeps long clips too, still sorted, and the same ones in each epoch', () => {
    const many = lengthsOf({ samples: range(1000) });
    const kept = (epoch) => batches(many, { ...settings, limit: 100, limitTo: 'random' }, { epoch }).flat();
    expect(kept(0)).toEqual(rising(kept(3)));
    expect(kept(0).filter((clip) => clip >= 500).length).toBeGreaterThan(35);
  });
});

test('text-length sorts by token count, then by path', () => {
  const lengths = lengthsOf({
    frames: [1, 2, 3, 4, 5],
    tokens: [7, 3, 7, 3, 7],
    paths: ['b', 'z', 'a/2', 'c', 'a/10'],
  });
  expect(batches(lengths, { sampler: 'text-length', batchSize: 2 }).join(' ')).toBe('3,1 4,2 0');
});

describe("ESPnet's traps", () => {
  const folded = { sampler: 'folded', sortInBatch: 'ascending', sortBatches: 'ascending' };

  test('folded honours dropLast', () => {
    const result = plan(lengthsOf({ frames: [1, 2, 3, 4, 5] }), { ...folded, batchSize: 2, dropLast: true });
    expect(result.dropped).toEqual([{ index: 4, code: 'last-batch' }]);
  });

  test('folded deals a short last batch out to a single other batch', () => {
    expect(batches(lengthsOf({ frames: [1, 2, 3, 4, 5] }), { ...folded, batchSize: 3, minBatchSize: 3 })).toEqual([
      range(5),
    ]);
  });

  test('a hard cap holds for the padded cost, and gives way only to minBatchSize', () => {
    check(anyLengths, anySettings, fc.constantFrom('length', 'numel'), (clips, others, sampler) => {
      const lengths = { ...clips, frameWidth: 2, vocabularySize: 5 };
      const { batchBins, minBatchSize } = others;
      const [frameBins, tokenBins] = sampler === 'numel' ? [2, 5] : [1, 1];
      const all = batches(lengths, { ...others, sampler, hardCap: true });
      const over = all.filter(
        (batch) =>
          batch.length > minBatchSize &&
          batch.length * (longest(lengths.frames, batch) * frameBins + longest(lengths.tokens, batch) * tokenBins) >
            batchBins,
      );
      // Clips that cannot all be dealt into batches of the minimum leave one batch with the remainder.
      const remainder = over.length === 1 && all.every((batch) => batch === over[0] || batch.length === minBatchSize);
      if (minBatchSize === 1 || !remainder) expect(over).toEqual([]);
      if (all.length > 1) expect(all.filter((batch) => batch.length < minBatchSize)).toEqual([]);
    });
  });

  test('a hard cap fills batches up to it', () => {
    const settings = { ...folded, sampler: 'length', batchBins: 800, hardCap: true };
    expect(batches(lengthsOf({ frames: [100, 200, 200, 200, 400, 400, 900] }), settings).join(' ')).toBe(
      '0,1,2,3 4,5 6',
    );
  });
});

describe('buckets', () => {
  test('only a clip on its own passes the cap', () => {
    check(anyLengths, anySettings, (lengths, settings) => {
      const over = batches(lengths, { ...settings, sampler: 'buckets', bucketOvershoot: false }).filter(
        (batch) => batch.length > 1 && batch.length * longest(lengths.samples, batch) > settings.maxSeconds * 16_000,
      );
      expect(over).toEqual([]);
    });
  });

  test("dropLast drops each bucket's unfilled batch and keeps its full one", () => {
    const lengths = lengthsOf({ samples: [1, 1, 1, 3, 3, 3, 3].map((seconds) => seconds * 16_000) });
    const result = plan(lengths, { sampler: 'buckets', bucketEdgesSeconds: [1], maxSeconds: 6, dropLast: true });
    expect(batchesOf(result).map((batch) => batch.length)).toEqual([2, 2]);
    expect(result.dropped.map(({ index }) => index)).toEqual([0, 1, 2]);
  });
});

test('segments keep their order, outliers come last in their own batch size, and none is dropped', () => {
  const lengths = lengthsOf({ samples: [3, 11, 10, 1, 12, 2, 30, 4].map((seconds) => seconds * 16_000) });
  const settings = { sampler: 'segments', batchSize: 3, outlierBatchSize: 2, dropLast: true };
  expect(batches(lengths, settings)).toEqual([[0, 2, 3], [5, 7], [1, 4], [6]]);
});
