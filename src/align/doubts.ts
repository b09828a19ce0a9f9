// Brings clips' doubts up to date for one model: from the cache, by scoring stored emissions, or by listening.
import { statSync } from 'node:fs';
import { totalmem } from 'node:os';
import { join } from 'node:path';
import { stampsOf } from '../audit/analyses.ts';
import { CRASH_MESSAGE, runInOrder } from '../jobs/in-order.ts';
import type { Job } from '../jobs/job-board.ts';
import { Pool } from '../jobs/pool.ts';
import { spanOf } from '../project/catalogue.ts';
import type { Dataset } from '../project/dataset.ts';
import type { Reason } from '../recipes/left-out.ts';
import { GPU_WORKERS } from './device.ts';
import { isKept } from './kept.ts';
import type { CtcModel } from './model.ts';
import type { ClipScore } from './results.ts';
import { Speller } from './spelling.ts';
import { audioKey, CheckStore, textKey, type Entry } from './store.ts';
import { whyUncheckable, type CheckRow } from './suitability.ts';

/** So few clips are scored by the worker that is kept for whoever waits. */
const FEW_CLIPS = 16;
const ROWS_AT_ONCE = 50_000;
/** What a worker needs beside the weights, for a window of audio. */
const WORKING_BYTES = 700e6;

export interface Keyed {
  row: CheckRow;
  key: string;
}

type Stored = Keyed & { entry: Entry };

export class Doubts {
  readonly store: CheckStore;
  /** The numbers of the clips that have no doubt because the model cannot spell their text. */
  readonly unspellable = new Set<number>();
  private readonly speller: Speller;

  constructor(
    private readonly dataset: Dataset,
    readonly model: CtcModel,
    folder: string,
  ) {
    this.store = new CheckStore(join(folder, model.key));
    this.speller = new Speller(model.alphabet);
  }

  /** The rows that can be checked, with the keys of their audio as it is on disk now. */
  async keyed(rows: CheckRow[], job: Job): Promise<Keyed[]> {
    for (const { n, text } of rows) this.unspellable[text && this.speller.cannotSpell(text) ? 'add' : 'delete'](n);
    const fit = rows.filter((row) => !whyUncheckable(row) && !this.unspellable.has(row.n));
    const stamps = await stampsOf([...new Set(fit.map(({ audio }) => audio!))], this.dataset.runtime.background, job);
    return fit.map((row) => ({ row, key: audioKey(spanOf(row), stamps.get(row.audio!) ?? null) }));
  }

  /** In order, from stored emissions. A clip without any has no score. */
  async *scores(clips: Keyed[], { signal }: Job): AsyncGenerator<(Stored & { score: ClipScore | null })[]> {
    const { model, store } = this;
    const { foreground, background } = this.dataset.runtime;
    const pool = clips.length <= FEW_CLIPS ? foreground : background;
    const known = clips.flatMap((clip) => {
      const entry = store.get(clip.key);
      return entry ? { ...clip, entry } : [];
    });
    const orderOf = ({ row, entry }: Stored) => ({ text: row.text!, stored: store.placeOf(entry) });
    const chunks = runInOrder(known, {
      chunkSize: 256,
      workers: pool.size,
      signal,
      run: (chunk) => pool.run('scoreStored', { model, clips: chunk.map(orderOf) }),
      countOf: (output) => output.length,
    });
    for await (const { items, output } of chunks) {
      for (const [index, { key }] of items.entries()) if (output?.[index] === null) store.forget(key);
      yield items.map((clip, index) => ({ ...clip, score: output?.[index] ?? null }));
    }
  }

  /** Fills in every doubt that needs no model, and returns the clips that the model has yet to hear. */
  async fromCache(rows: CheckRow[], job: Job): Promise<Keyed[]> {
    await this.store.catchUp();
    const doubts = new Map<CheckRow, number | null>(rows.map((row) => [row, null]));
    const clips = await this.keyed(rows, job);
    const reworded = clips.filter(({ row, key }) => {
      const entry = this.store.get(key);
      if (entry?.text !== textKey(row.text!)) return entry !== undefined;
      doubts.set(row, entry.doubt);
      return false;
    });
    let done = 0;
    for await (const chunk of this.scores(reworded, job)) {
      const scored = chunk.flatMap(({ score, ...clip }) => (score ? { ...clip, doubt: score.doubt } : []));
      for (const { row, doubt } of scored) doubts.set(row, doubt);
      this.store.add(scored.map(({ row, key, entry, doubt }) => [key, { ...entry, text: textKey(row.text!), doubt }]));
      job.progress((done += chunk.length), reworded.length);
    }
    for (const [row, doubt] of doubts) if (doubt && isKept(row)) doubts.set(row, 0);
    await this.show([...doubts].filter(([row, doubt]) => row.doubt !== doubt));
    return clips.filter(({ row }) => doubts.get(row) === null);
  }

  /** Each clip is stored as soon as it has been heard, so a check that is cancelled loses nothing. */
  async *listen(clips: Keyed[], job: Job): AsyncGenerator<{ row: CheckRow; failure: Reason | null }> {
    const { model, store } = this;
    // Workers of its own give the model's memory back at the end, and can be stopped in the middle of a clip.
    const pool = new Pool(this.workersFor(clips.length));
    const stop = () => pool.close();
    job.signal.addEventListener('abort', stop);
    const hear = async ({ row, key }: Keyed): Promise<Reason | null> => {
      const text = row.text!;
      const heard = await pool.run('listenAndScore', { model, span: spanOf(row), seconds: row.duration!, text });
      if ('code' in heard) return heard;
      store.add([[key, { ...store.addEmissions(heard.packed), text: textKey(text), doubt: heard.doubt }]]);
      return null;
    };
    try {
      const chunks = runInOrder(clips, {
        chunkSize: 1,
        workers: pool.size,
        signal: job.signal,
        run: async ([clip]) => ({ failure: await hear(clip!) }),
        countOf: () => 1,
      });
      for await (const { items, output } of chunks) {
        job.signal.throwIfAborted();
        yield { row: items[0]!.row, failure: output ? output.failure : { code: 'crashed', message: CRASH_MESSAGE } };
      }
    } finally {
      job.signal.removeEventListener('abort', stop);
      stop();
    }
  }

  /** Each holds a copy of the model. */
  private workersFor(clips: number): number {
    const { graph, provider } = this.model;
    const memory = Math.min(totalmem(), process.constrainedMemory?.() || Infinity);
    const affordable = Math.floor(memory / 2 / (2 * statSync(graph).size + WORKING_BYTES));
    return Math.max(
      1,
      Math.min(this.dataset.runtime.background.size, clips, provider === 'cpu' ? affordable : GPU_WORKERS),
    );
  }

  private async show(doubts: [CheckRow, number | null][]): Promise<void> {
    const { catalogue } = this.dataset;
    for (let start = 0; start < doubts.length; start += ROWS_AT_ONCE) {
      await catalogue.database.withRows(
        'UPDATE listed SET doubt = incoming.doubt FROM incoming WHERE listed.n = incoming.n',
        { n: 'INTEGER', doubt: 'DOUBLE' },
        doubts.slice(start, start + ROWS_AT_ONCE).map(([{ n }, doubt]) => ({ n, doubt })),
      );
      catalogue.revision++;
    }
  }
}
