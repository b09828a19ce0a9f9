import { readFileSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { DeviceChoice } from '../devices/names.ts';
import { UserError } from '../errors.ts';
import type { Job } from '../jobs/job-board.ts';
import { oneAtATime } from '../jobs/one-at-a-time.ts';
import type { Dataset } from '../project/dataset.ts';
import { filterSql } from '../project/rows/filter-sql.ts';
import { NOT_EXCLUDED, type Condition } from '../project/filter.ts';
import { groupLeftOut, type LeftOut, type Reason } from '../recipes/left-out.ts';
import { isEnglish } from './alphabet.ts';
import { Doubts, type Keyed } from './doubts.ts';
import { asKept, isKept } from './kept.ts';
import { prepareCtcModel, type CtcModel } from './model.ts';
import { DOUBTFUL, type CheckOutcome, type CheckSummary, type ClipScore, type TimedWord } from './results.ts';
import { Speller } from './spelling.ts';
import {
  CHECKABLE_SQL,
  checkColumns,
  inOtherLanguage,
  otherLanguageSql,
  refuseOtherLanguage,
  sampleOf,
  UNSPELLABLE,
  warningFor,
  whyUncheckable,
  type CheckRow,
} from './suitability.ts';

/** How often the table learns of new doubts during a check. */
const SHOW_EVERY_MS = 1500;
/** Up to so many edited clips are scored again without a job on the board. */
const FEW_EDITS = 100;
const SAMPLED_CLIPS = 100;
const unlisted: Job = { id: 0, signal: new AbortController().signal, progress() {} };

interface LastCheck {
  model: CtcModel;
  warning: string | null;
}

export interface CheckRequest {
  filter: Condition[];
  /** A name on Hugging Face or a folder. The default is the model of the last check, or else Earmark's. */
  source?: string | null;
  /** Goes on even if the transcripts seem to be in another language than the model's. */
  anyLanguage?: boolean;
  device?: DeviceChoice;
  /** Cancels the check along with the work that it is part of. */
  signal?: AbortSignal;
}

/** A dataset's doubts. Once it has been used, they follow every edit. */
class Checker {
  private doubts: Doubts | null = null;
  private restored: Promise<void> | undefined;
  private warning: string | null = null;
  private isChecking = false;
  private readonly folder: string;
  /** Rows are read and their doubts written in one turn, so the last doubt written is of the latest transcript. */
  private readonly inTurn = oneAtATime();

  constructor(private readonly dataset: Dataset) {
    this.folder = join(dataset.projects[0].cacheFolder, 'check');
    dataset.edits.listeners.push((source, keys) => {
      if (this.doubts) this.refresh(keys && new Map([[source, keys]])).catch(() => {});
    });
  }

  /** Resolves when the catalogue has the doubts of earlier checks, and of every edit so far. It needs no model. */
  async current(): Promise<void> {
    await (this.restored ??= this.restore().catch((error: unknown) => {
      this.restored = undefined;
      throw error;
    }));
    await this.inTurn(() => Promise.resolve());
  }

  async check(request: CheckRequest): Promise<CheckOutcome> {
    if (this.isChecking) throw new UserError('refused', 'A check is already running.');
    this.isChecking = true;
    try {
      return await this.dataset.run('Checking transcripts', 'clips', (job) => {
        request.signal?.throwIfAborted();
        request.signal?.addEventListener('abort', () => this.dataset.runtime.jobs.cancel(job.id));
        return this.checkNow(request, job);
      });
    } finally {
      this.isChecking = false;
    }
  }

  async summary(filter: Condition[] = []): Promise<CheckSummary> {
    await this.current();
    const model = this.doubts?.model;
    const { where, parameters } = filterSql(filter);
    const unspellable = `SELECT unnest('[${[...(this.doubts?.unspellable ?? [])].join()}]'::INTEGER[])`;
    const database = await this.dataset.catalogue.aside();
    const { checked, unchecked, doubtful, withDigits } = await database.one<
      Record<'checked' | 'unchecked' | 'doubtful' | 'withDigits', number>
    >(
      `SELECT count(doubt)::INTEGER AS checked,
         count(*) FILTER (doubt IS NULL AND ${otherLanguageSql(model)} IS NULL)::INTEGER AS unchecked,
         count(*) FILTER (doubt >= ${DOUBTFUL})::INTEGER AS doubtful,
         count(*) FILTER (CASE WHEN doubt IS NOT NULL THEN regexp_matches(text, '[0-9]') END)::INTEGER AS withDigits
       FROM clips WHERE NOT excluded AND ${CHECKABLE_SQL} AND n NOT IN (${unspellable}) AND (${where})`,
      parameters,
    );
    const { warning } = this;
    return {
      model: model ? { name: model.name, provider: model.provider } : null,
      checked,
      unchecked,
      doubtful,
      withDigits: model && isEnglish(model.alphabet) ? withDigits : 0,
      warning,
    };
  }

  /** Null for a clip that has not been checked. */
  async scoreOf(id: string): Promise<ClipScore | null> {
    await this.current();
    for await (const [first] of this.scores([await this.dataset.catalogue.get(id)])) return first?.score ?? null;
    return null;
  }

  /** Of those among `rows` that have been checked, in their order, a run at a time. */
  async *scores(rows: CheckRow[]): AsyncGenerator<{ row: CheckRow; score: ClipScore }[]> {
    const { doubts } = this;
    if (!doubts) return;
    for await (const chunk of doubts.scores(await doubts.keyed(rows, unlisted), unlisted))
      yield chunk.flatMap(({ row, score }) => (score ? { row, score: isKept(row) ? asKept(score) : score } : []));
  }

  /** By id. The model runs only on clips that it has not heard. */
  async wordTimes(
    filter: Condition[],
    source?: string | null,
    signal?: AbortSignal,
  ): Promise<Map<string, TimedWord[]>> {
    await this.check({ filter, source, signal });
    const times = new Map<string, TimedWord[]>();
    for await (const chunk of this.scores(await this.dataset.catalogue.select(checkColumns, filter)))
      for (const { row, score } of chunk) times.set(row.id, score.words);
    return times;
  }

  private async restore(): Promise<void> {
    try {
      const { model, warning } = JSON.parse(readFileSync(join(this.folder, 'last.json'), 'utf8')) as LastCheck;
      if (!/^\w+$/.test(model.key) || !model.alphabet.symbols.length) return;
      this.doubts = new Doubts(this.dataset, model, this.folder);
      this.warning = warning;
    } catch {
      return;
    }
    await this.dataset.measure();
    await this.refresh(null);
  }

  /** Of the clips with these keys, by source, or of all. Returns those that the model has yet to hear. */
  private refresh(keys: Map<number, string[]> | null): Promise<Keyed[]> {
    const { catalogue } = this.dataset;
    return this.inTurn(async () => {
      const lists = keys
        ? [...keys].map(([source, each]) => catalogue.withKeys(checkColumns, source, each))
        : [catalogue.select(checkColumns)];
      const rows = (await Promise.all(lists)).flat();
      const work = (job: Job) => this.doubts?.fromCache(rows, job) ?? Promise.resolve([]);
      return rows.length <= FEW_EDITS ? work(unlisted) : this.dataset.run('Scoring transcripts', 'clips', work);
    });
  }

  private async foreignClips(model: CtcModel): Promise<Map<number, Reason>> {
    const rows = await this.dataset.catalogue.database.manyRows<{ n: number; language: string }>(
      ['n', 'language'],
      `(SELECT n, ${otherLanguageSql(model)} AS language FROM clips) WHERE language IS NOT NULL`,
    );
    return new Map(rows.map(({ n, language }) => [n, inOtherLanguage(language)]));
  }

  private async checkNow({ filter, source, anyLanguage, device }: CheckRequest, job: Job): Promise<CheckOutcome> {
    const { dataset } = this;
    await dataset.measure(job.signal);
    await this.current();
    const model = await prepareCtcModel(dataset.runtime, source ?? this.doubts?.model.name, device);
    const rows = await dataset.catalogue.select(checkColumns, [...filter, NOT_EXCLUDED]);
    const leftOut: LeftOut[] = [];
    const leaveOut = (row: CheckRow, reason: Reason | null) =>
      reason !== null && leftOut.push({ id: row.id, file: dataset.fileOf(row), line: row.line, ...reason }) > 0;
    const foreign = anyLanguage ? new Map<number, Reason>() : await this.foreignClips(model);
    const fit = rows.filter((row) => !leaveOut(row, whyUncheckable(row)));
    const native = fit.filter((row) => !leaveOut(row, foreign.get(row.n) ?? null));
    const speller = new Speller(model.alphabet);
    const wanted = native.filter((row) => !leaveOut(row, speller.cannotSpell(row.text!) ? UNSPELLABLE : null));
    // A few clips in another script do not make it the dataset's.
    if (!anyLanguage) refuseOtherLanguage(model, wanted.length > native.length / 2 ? wanted : native);
    if (wanted.length === 0 && fit.length > 0)
      throw new UserError(
        'other-language',
        `No clip suits ${model.name}. ${(foreign.get(fit[0]!.n) ?? UNSPELLABLE).message}`,
      );

    const previous = this.doubts;
    const doubts = (this.doubts = new Doubts(dataset, model, this.folder));
    const numbers = new Set(wanted.map(({ n }) => n));
    const unheard = (await this.refresh(null)).filter(({ row }) => numbers.has(row.n));

    const fresh = new Map<number, string[]>();
    let [done, shownMs] = [0, performance.now()];
    const show = async () => {
      await this.refresh(fresh);
      fresh.clear();
      shownMs = performance.now();
    };
    try {
      job.progress(0, unheard.length);
      for await (const { row, failure } of doubts.listen(unheard, job)) {
        if (done === 0) await this.remember(model, null);
        if (!leaveOut(row, failure) && !fresh.get(row.source)?.push(row.key)) fresh.set(row.source, [row.key]);
        job.progress(++done, unheard.length);
        if (performance.now() - shownMs > SHOW_EVERY_MS) await show();
      }
    } finally {
      // A model that could not hear one clip leaves the earlier model's doubts in place.
      if (done === 0 && unheard.length > 0) this.doubts = previous;
      await (this.doubts === doubts ? show() : this.refresh(null));
    }
    const sample: ClipScore[] = [];
    for await (const chunk of this.scores(sampleOf(wanted, SAMPLED_CLIPS)))
      sample.push(...chunk.map(({ score }) => score));
    await this.remember(model, warningFor(model, sample));
    return { ...(await this.summary(filter)), listened: unheard.length, leftOut: groupLeftOut(leftOut) };
  }

  private async remember(model: CtcModel, warning: string | null): Promise<void> {
    this.warning = warning;
    this.dataset.catalogue.revision++;
    await mkdir(this.folder, { recursive: true });
    await writeFileAtomic(join(this.folder, 'last.json'), JSON.stringify({ model, warning }), { fsync: false });
  }
}

const checkers = new WeakMap<Dataset, Checker>();

export function checkerOf(dataset: Dataset): Checker {
  if (!checkers.has(dataset)) checkers.set(dataset, new Checker(dataset));
  return checkers.get(dataset)!;
}
