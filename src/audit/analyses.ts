import { createHash } from 'node:crypto';
import { join } from 'node:path';
import type { AudioSpan } from '../audio/decode.ts';
import { CRASH_MESSAGE, runInOrder } from '../jobs/in-order.ts';
import type { Job } from '../jobs/job-board.ts';
import type { Pool } from '../jobs/pool.ts';
import { stampOf } from '../project/stamp.ts';
import type { Reason } from '../recipes/left-out.ts';
import type { Recipe } from '../recipes/schema.ts';
import { AnalysisCache } from './analysis-cache.ts';
import type { TimeRange } from './signal/frames.ts';
import type { SignalMeasures } from './signal/measures.ts';
import type { RecipeNeeds, StampedResult } from './tasks.ts';

/** All that one decode of a span tells the audit. It is of the audio with the span's gain and offset applied. */
export interface Analysis {
  measures: SignalMeasures;
  fingerprint: Uint8Array;
  /** From `levelProblem`. */
  problem: Reason | null;
  /** Samples at the recipe's rate after its trimming. Null unless the recipe trims. */
  trimmedSamples: number | null;
  /** The share of feature values that the recipe's upper limit flattens. Null unless it has one. */
  saturatedShare: number | null;
}

/** `span` is where in the clip, for a fault that has a place. */
export type DecodeFailure = Reason & { span?: TimeRange };

/** So few files are stamped at once, without waiting for a worker. */
const FEW_FILES = 32;

/** Null if the file's own samples tell everything. */
function needsOf({ audio, features }: Recipe): RecipeNeeds | null {
  const hasLimit = features !== null && (features.rescale?.max ?? null) !== null;
  if (!hasLimit && !audio.trimSilence && !audio.trimZeros) return null;
  return { audio: { ...audio, cropSamples: null }, features: hasLimit ? { ...features, normalize: 'none' } : null };
}

function keyOf(
  { path, startSeconds, durationSeconds, channel, gainDb, dcOffset }: AudioSpan,
  recipeKey: string,
): string {
  return `${recipeKey} ${startSeconds} ${durationSeconds} ${channel ?? null} ${gainDb ?? 0} ${dcOffset ?? 0} ${path}`;
}

/** The machine may be to blame for these, so the next process tries them again. */
function isPassing({ stamp, result }: StampedResult): boolean {
  return stamp === null || ('code' in result && (result.code === 'crashed' || result.code === 'unreadable'));
}

export async function stampsOf(paths: string[], pool: Pool, { signal }: Job): Promise<Map<string, string | null>> {
  if (paths.length <= FEW_FILES) return new Map(paths.map((path) => [path, stampOf(path)]));
  const stamps = new Map<string, string | null>();
  const chunks = runInOrder(paths, {
    chunkSize: 2048,
    workers: pool.size,
    signal,
    run: (chunk) => pool.run('stampFiles', chunk),
    countOf: (output) => output.length,
  });
  for await (const { items, output } of chunks)
    items.forEach((path, index) => stamps.set(path, output?.[index] ?? null));
  return stamps;
}

/** Decodes spans in the workers, each once, and remembers the results in the project's cache. */
export class Analyses {
  /** How many spans this object has had to decode. */
  decoded = 0;
  private cache: Promise<AnalysisCache<StampedResult>> | undefined;
  private readonly passing = new Map<string, StampedResult>();

  constructor(readonly cacheFolder: string) {}

  /** In the order of `spans`, with a reason where decoding failed. An unchanged span gives the very same object again. */
  async of(spans: AudioSpan[], recipe: Recipe, pool: Pool, job: Job): Promise<(Analysis | DecodeFailure)[]> {
    const cache = await (this.cache ??= AnalysisCache.open(join(this.cacheFolder, 'analyses.log')));
    const needs = needsOf(recipe);
    const recipeKey = needs ? createHash('sha1').update(JSON.stringify(needs)).digest('base64').slice(0, 12) : '';
    const keys = spans.map((span) => keyOf(span, recipeKey));
    cache.want(keys);

    const known = keys.map((key) => this.passing.get(key) ?? cache.get(key));
    const knownPaths = new Set(spans.filter((_, index) => known[index]).map(({ path }) => path));
    const stamps = await stampsOf([...knownPaths], pool, job);
    const unknown = new Map<string, AudioSpan>();
    spans.forEach((span, index) => {
      if (!known[index] || known[index].stamp !== stamps.get(span.path)) unknown.set(keys[index]!, span);
    });

    const fresh = new Map<string, StampedResult>();
    const chunks = runInOrder([...unknown], {
      chunkSize: 128,
      workers: pool.size,
      signal: job.signal,
      run: (chunk) => pool.run('analyseSpans', { spans: chunk.map(([, span]) => span), needs }),
      countOf: (output) => output.length,
    });
    for await (const { items, output } of chunks) {
      const lasting: [string, StampedResult][] = [];
      items.forEach(([key, { path }], index) => {
        const stamped = output?.[index] ?? {
          stamp: stampOf(path),
          result: { code: 'crashed', message: CRASH_MESSAGE },
        };
        fresh.set(key, stamped);
        if (isPassing(stamped)) return void this.passing.set(key, stamped);
        this.passing.delete(key);
        lasting.push([key, stamped]);
      });
      cache.add(lasting);
      this.decoded += items.length;
      job.progress(fresh.size, unknown.size);
    }
    return keys.map((key, index) => (fresh.get(key) ?? known[index]!).result);
  }
}
