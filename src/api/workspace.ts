import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { checkerOf } from '../align/checker.ts';
import { auditorOf } from '../audit/auditor.ts';
import { textTableOf, type tableUnits } from '../audit/text-table.ts';
import type { TextTableRow } from '../audit/text/tables.ts';
import { messageOf, UserError } from '../errors.ts';
import { withBatchedCopies, withoutIdleChain } from '../export/copies.ts';
import type { ExportRequest } from '../export/settings.ts';
import { runExport } from '../export/run.ts';
import { sourceFormats } from '../formats/source.ts';
import { isCancellation } from '../jobs/job-board.ts';
import type { ClipTotals } from '../project/clip.ts';
import type { Dataset } from '../project/dataset.ts';
import type { Condition } from '../project/filter.ts';
import { overviewOf, type Overview } from '../project/overview.ts';
import { LARGE_CLIPS } from '../project/sizes.ts';
import { BlockMemory } from '../recipes/block-memory.ts';
import { planAndSummarise, type PlannedEpoch } from '../recipes/epoch-views.ts';
import { withBatching } from '../recipes/parse.ts';
import type { Recipe } from '../recipes/schema.ts';
import { Vocabulary } from '../recipes/targets.ts';
import { trainingSetOf, type TrainingSet } from '../recipes/training-set.ts';
import { doneState } from './export-state.ts';
import { rememberLatest } from './latest.ts';
import type { ArgumentsOf } from './requests.ts';
import type { DatasetStatus, ExportState } from './responses.ts';

const FIRST_SCREEN_MS = 800;
const BUSY_SUMMARY_MS = 5000;
const PREPARE_AFTER_MS = 700;
const REHEARSED_FILTER: Condition[] = [{ field: 'search', op: '~', values: ['10'] }];
/** Redrawing the page costs about a millisecond for every 3,000 clips, and may take a tenth of the time of loading them. */
const CLIPS_PER_MS_UNSHOWN = 300;

/** The dataset that a window shows, with the results that its views share. */
export class Workspace {
  readonly key: string;
  lastExport: ExportState | null;
  /** Where all the rows of a large dataset are there at once, work that can wait for this lets them be drawn first. */
  private readonly firstScreen: Promise<void>;
  /** Revisions go on from those of the workspace that this one took over from. */
  private readonly before: { revision: number; readRevision: number };
  private exporting: Promise<void> | null = null;
  private recipeSeen: { recipe: Recipe; revision: number };
  private readonly totals = rememberLatest<{ totals: ClipTotals; projectProblems: number; missing: number }>(1);
  private shown = { revision: 0, editRevision: -1, untilMs: 0 };
  private prepared: { editRevision: number; timer?: NodeJS.Timeout } = { editRevision: -1 };
  private readonly wholeOverview = rememberLatest<Overview>(1);
  private readonly overviews = rememberLatest<Overview>(2);
  private readonly vocabularies = rememberLatest<Vocabulary>(1);
  private readonly sets = rememberLatest<TrainingSet>(1);
  private readonly blocks: BlockMemory;
  private readonly tables = rememberLatest<TextTableRow[]>(2);
  /** They go when their set does. */
  private readonly epochs = new WeakMap<TrainingSet, ReturnType<typeof rememberLatest<PlannedEpoch>>>();

  /** With `previous`, it is the same dataset read again, and the page keeps its place. */
  constructor(
    readonly dataset: Dataset,
    previous?: Workspace,
  ) {
    this.key = previous?.key ?? randomUUID();
    this.lastExport = previous?.lastExport ?? null;
    this.blocks = new BlockMemory(dataset);
    this.before = {
      revision: previous ? previous.revision + 1000 : 0,
      readRevision: previous ? previous.before.readRevision + 1 : 0,
    };
    this.recipeSeen = { recipe: dataset.recipe, revision: previous ? previous.recipeSeen.revision + 1 : 0 };
    const isLarge = dataset.catalogue.count >= LARGE_CLIPS;
    this.firstScreen = isLarge ? sleep(FIRST_SCREEN_MS, undefined, { ref: false }) : Promise.resolve();
    // A failure here is listed among the dataset's problems.
    (isLarge ? this.firstScreen.then(() => dataset.measure()) : dataset.measure()).catch(() => {});
    checkerOf(dataset)
      .current()
      .catch(() => {});
  }

  /** When a summary that reads every row may run. While rows or lengths pour in, the page would ask for it without pause. */
  lull(): Promise<void> {
    const { phase, catalogue } = this.dataset;
    const isBusy = phase !== 'ready' && catalogue.count >= LARGE_CLIPS;
    return isBusy ? sleep(BUSY_SUMMARY_MS, undefined, { ref: false }) : this.firstScreen;
  }

  get revision(): number {
    return this.before.revision + this.dataset.catalogue.revision;
  }

  async status(): Promise<DatasetStatus> {
    const { dataset } = this;
    await dataset.catchUp();
    this.prepareIndexes();
    const { phase, recipe, name } = dataset;
    const revision = this.revisionToShow();
    if (recipe !== this.recipeSeen.recipe) this.recipeSeen = { recipe, revision: this.recipeSeen.revision + 1 };
    const { totals, projectProblems, missing } = await this.totals([revision, phase], async () => ({
      totals: await dataset.catalogue.totals(),
      missing: await dataset.catalogue.countMissing(),
      projectProblems: dataset.projectProblems().length,
    }));
    return {
      key: this.key,
      name,
      sources: dataset.projects.map(({ source: { path, format, mapping } }) => ({
        path,
        format: sourceFormats[format],
        canMapColumns: /\.(csv|tsv|psv|txt|jsonl?)$/i.test(path) && !['lhotse', 'nemo-tarred'].includes(format),
        mapping: mapping ?? null,
      })),
      paths: dataset.pathsToOpen,
      relocations: dataset.projects[0].relocations,
      missing,
      readRevision: this.before.readRevision,
      projectFolder: dataset.projects[0].folder,
      suggestedExportFolder: unusedFolder(`${name}-${recipe.name}`),
      phase,
      revision,
      recipeRevision: this.recipeSeen.revision,
      recipe,
      totals,
      badRows: dataset.badRows.length + projectProblems,
      findings: this.countFindings(),
      undo: dataset.editor.describeNext('undo'),
      redo: dataset.editor.describeNext('redo'),
    };
  }

  /** While rows or lengths pour in, the page hears of them less often the more there are. It hears of an edit at once. */
  private revisionToShow(): number {
    const { phase, editRevision, catalogue } = this.dataset;
    const nowMs = performance.now();
    if (phase === 'ready' || editRevision !== this.shown.editRevision || nowMs >= this.shown.untilMs)
      this.shown = { revision: this.revision, editRevision, untilMs: nowMs + catalogue.count / CLIPS_PER_MS_UNSHOWN };
    return this.shown.revision;
  }

  /** Keeps search and Overview ready in a large dataset. It waits for a pause in the edits, and for the first screen. */
  private prepareIndexes(): void {
    const { catalogue, editRevision } = this.dataset;
    if (!catalogue.isComplete || catalogue.count < LARGE_CLIPS || editRevision === this.prepared.editRevision) return;
    clearTimeout(this.prepared.timer);
    const isFirst = !this.prepared.timer;
    const prepare = async () => {
      for (const index of [catalogue.searched, catalogue.characters]) await index.refresh();
      await catalogue.list.selection([]);
      // Asking once checks the indexes' files and has V8 compile the loops, which would double the first wait.
      if (isFirst) for (const filter of [REHEARSED_FILTER, []]) await this.overview(filter);
      await (isFirst ? catalogue.words.forEach(() => {}) : catalogue.words.refresh());
    };
    this.prepared = { editRevision, timer: setTimeout(() => void prepare().catch(() => {}), PREPARE_AFTER_MS).unref() };
  }

  overview(filter: Condition[]): Promise<Overview> {
    const remember = filter.length === 0 ? this.wholeOverview : this.overviews;
    return remember([this.revision, filter], () => overviewOf(this.dataset.catalogue, filter));
  }

  /** Once there has been an audit, it is kept up to date, so that the count follows edits made in any view. */
  private countFindings(): DatasetStatus['findings'] {
    const auditor = auditorOf(this.dataset);
    if (auditor.last) auditor.followEdits();
    return auditor.last?.open ?? null;
  }

  /** Changes whenever the clips that a filter selects may have. */
  private stateFor(filter: Condition[]): unknown[] {
    const { editRevision, catalogue } = this.dataset;
    return [
      filter.some(({ field }) => field === 'finding' || field === 'doubt') ? catalogue.revision : null,
      editRevision,
      filter,
    ];
  }

  async textTable(unit: (typeof tableUnits)[number], filter: Condition[]): Promise<TextTableRow[]> {
    await this.dataset.read;
    return this.tables([this.dataset.phase, ...this.stateFor(filter), unit], () =>
      textTableOf(this.dataset.catalogue, unit, filter),
    );
  }

  async vocabulary(recipe: Recipe): Promise<Vocabulary> {
    await this.dataset.read;
    return this.vocabularies([this.dataset.editRevision, { ...recipe, batching: null }], () =>
      Vocabulary.load(this.dataset, recipe),
    );
  }

  /** Trying another sampler reuses the set, since of all the batching settings only fixed padding leaves clips out. */
  async trainingSet(recipe: Recipe, filter: Condition[]): Promise<TrainingSet> {
    await this.dataset.measure();
    const { padToFrames, padToTokens } = recipe.batching;
    return this.sets([...this.stateFor(filter), { ...recipe, batching: [padToFrames, padToTokens] }], async () =>
      trainingSetOf(this.dataset, recipe, await this.vocabulary(recipe), filter, this.blocks),
    );
  }

  async epoch({ filter, batching, epoch, evaluation, copies }: ArgumentsOf<'batches'>): Promise<PlannedEpoch> {
    const request = withoutIdleChain({
      recipe: withBatching(this.dataset.recipe, batching),
      copies,
      epoch,
      evaluation,
    });
    const { recipe } = request;
    const originals = await this.trainingSet(recipe, filter);
    if (!this.epochs.has(originals)) this.epochs.set(originals, rememberLatest(2));
    return this.epochs.get(originals)!([request], async () => {
      const set = await withBatchedCopies(this.dataset, await this.vocabulary(this.dataset.recipe), originals, request);
      return planAndSummarise(set, recipe, request);
    });
  }

  startExport(request: ExportRequest): ExportState {
    if (this.lastExport?.state === 'running') throw new UserError('refused', 'An export is already running.');
    const { folder } = request;
    const startedMs = performance.now();
    this.exporting = this.dataset.run('Exporting', 'clips', async (job) => {
      this.lastExport = { state: 'running', folder, jobId: job.id };
      try {
        const result = await runExport(this.dataset, request, job, this.blocks);
        this.lastExport = doneState(folder, result, (performance.now() - startedMs) / 1000);
      } catch (error) {
        this.lastExport = isCancellation(error)
          ? { state: 'cancelled', folder }
          : { state: 'failed', folder, message: messageOf(error) };
      }
    });
    return this.lastExport!;
  }

  /** Cancels what is running, and waits until a cancelled export has cleared up. */
  async close(): Promise<void> {
    await Promise.all([this.dataset.close(), this.exporting]);
  }
}

function unusedFolder(name: string): string {
  const base = join(homedir(), 'Earmark exports', name.replace(/[^\p{L}\p{N}_-]+/gu, '-').slice(0, 80));
  let folder = base;
  for (let number = 2; existsSync(folder); number++) folder = `${base}-${number}`;
  return folder;
}
