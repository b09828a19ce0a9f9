import { CRASH_MESSAGE, runInOrder } from '../jobs/in-order.ts';
import { spanColumns, spanOf } from '../project/catalogue.ts';
import type { Dataset } from '../project/dataset.ts';
import { NOT_EXCLUDED, type Condition } from '../project/filter.ts';
import type { Reason } from './left-out.ts';
import type { Recipe } from './schema.ts';

const cache = new WeakMap<Dataset, { key: string; bySpan: Map<string, number | Reason> }>();

/**
 * Each chosen clip's samples after trimming, by its `n`; null if the recipe does not trim. It costs a decode, so
 * the lengths are kept while the dataset is open.
 */
export async function trimmedLengths(
  dataset: Dataset,
  recipe: Recipe,
  filter: Condition[],
  signal?: AbortSignal,
): Promise<Map<number, number | Reason> | null> {
  if (!recipe.audio.trimSilence && !recipe.audio.trimZeros) return null;
  const key = JSON.stringify({ ...recipe.audio, cropSamples: null });
  if (cache.get(dataset)?.key !== key) cache.set(dataset, { key, bySpan: new Map() });
  const { bySpan } = cache.get(dataset)!;
  const clips = await dataset.catalogue.select([...spanColumns, 'problemCode'], [...filter, NOT_EXCLUDED]);
  const usable = clips.filter(({ audio, problemCode }) => audio !== null && !problemCode);
  const spanKey = (clip: (typeof clips)[number]) => JSON.stringify(spanOf(clip));
  const lengths = () => new Map(usable.map((clip) => [clip.n, bySpan.get(spanKey(clip))!]));
  const unknown = usable.filter((clip) => !bySpan.has(spanKey(clip)));
  if (unknown.length === 0) return lengths();

  const pool = dataset.runtime.background;
  await dataset.run('Trimming silence', 'clips', async (job) => {
    const chunks = runInOrder(unknown, {
      chunkSize: 32,
      workers: pool.size,
      signal: job.signal,
      run: (chunk) => pool.run('trimmedLengths', { recipe, spans: chunk.map(spanOf) }),
      countOf: (results) => results.length,
    });
    let done = 0;
    for await (const { items, output } of chunks) {
      signal?.throwIfAborted();
      items.forEach((clip, index) =>
        bySpan.set(spanKey(clip), output?.[index] ?? { code: 'crashed', message: CRASH_MESSAGE }),
      );
      job.progress((done += items.length), unknown.length);
    }
  });
  return lengths();
}
