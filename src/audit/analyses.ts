// PLACEHOLDER
import type { AudioSpan } from '../audio/decode.ts';
import type { Job } from '../jobs/job-board.ts';
import type { Pool } from '../jobs/pool.ts';
import type { Reason } from '../recipes/left-out.ts';
import type { Recipe } from '../recipes/schema.ts';
import type { SignalMeasures } from './signal/measures.ts';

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

/** Decodes spans in the workers, each once, and remembers the results in the project's cache. */
export class Analyses {
  /** How many spans this object has had to decode. */
  decoded = 0;

  constructor(readonly cacheFolder: string) {}

  /** In the order of `spans`, with a reason where decoding failed. An unchanged span gives the very same object again. */
  of(spans: AudioSpan[], recipe: Recipe, pool: Pool, job: Job): Promise<(Analysis | Reason)[]> {
    void [recipe, pool, job];
    const measures = { lufs: -20, peak: 0.5, rms: 0.1, dcOffset: 0, sound: null, loudestChannel: 0 };
    const analysis = { measures, fingerprint: new Uint8Array(), problem: null };
    return Promise.resolve(spans.map(() => ({ ...analysis, trimmedSamples: null, saturatedShare: null })));
  }
}
