import { once } from 'node:events';
import { basename, extname, resolve, sep } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { messageOf } from '../errors.ts';
import { sourceName } from '../formats/read.ts';
import type { SourceProblem } from '../formats/source.ts';
import { isCancellation, type Job } from '../jobs/job-board.ts';
import { oneAtATime } from '../jobs/one-at-a-time.ts';
import type { Runtime } from '../jobs/runtime.ts';
import type { Recipe } from '../recipes/schema.ts';
import { Catalogue, spanColumns, type ClipRow } from './catalogue.ts';
import type { Condition } from './filter.ts';
import type { Clip } from './clip.ts';
import { findProjects, type OpenOptions } from './find-projects.ts';
import { Editor } from './editor.ts';
import { EditFollower } from './follow/follow-edits.ts';
import { Loader } from './rows/loader.ts';
import type { Project } from './project.ts';
import { MANY_ROWS } from './sizes.ts';

/**
 * V8 lets the heap grow to four times what is alive, which for a million clips is half a gigabyte of garbage. A small
 * dataset leaves this alone, because code that was cached under other flags is not used.
 */
const collectGarbageSooner = () => setFlagsFromString('--heap-growing-percent=50');

/** What `present` needs. */
export const presentedColumns = [
  ...spanColumns,
  ...(['id', 'duration', 'sampleRate', 'channels', 'encoding', 'text', 'sourceText', 'speaker', 'split'] as const),
  ...(['label', 'excluded', 'conflict', 'adjusted', 'draftBy', 'doubt', 'problem', 'problemCode'] as const),
  ...(['features', 'extra', 'source', 'file', 'line'] as const),
] as const;

/**
 * One or more sources, open: their clips with edits applied. Each source keeps its own project, so an edit holds
 * whether the source is opened alone or with others. The first project's recipe applies.
 */
export class Dataset {
  /** Settles when every row is in. It rejects if a source could not be read to its end. */
  readonly read: Promise<void>;
  phase: 'reading' | 'measuring' | 'ready' = 'reading';
  readonly editor: Editor;
  readonly edits: EditFollower;
  /** What a command's --recipe and --set make of the project's recipe. The audit goes by it, and it is not saved. */
  trialRecipe: Recipe | null = null;
  private readonly firstRows: Promise<void>;
  private measured: Promise<void> | null = null;
  private readonly loader: Loader;
  private isReadOtherwise = false;
  private holds = 0;
  private failure: string | null = null;
  private readonly inTurn = oneAtATime();
  private readonly closing = new AbortController();

  private constructor(
    readonly runtime: Runtime,
    readonly projects: [Project, ...Project[]],
    readonly catalogue: Catalogue,
    /** What opens the same projects again. */
    readonly pathsToOpen: string[],
  ) {
    this.edits = new EditFollower(projects, catalogue);
    this.loader = new Loader(projects, catalogue, runtime.background, this.closing.signal);
    this.editor = new Editor({
      projects,
      catalogue,
      edits: this.edits,
      exclusively: async (work) => {
        await this.read;
        const catchUp = () => this.catchUpNow();
        return this.inTurn(async () => {
          await catchUp();
          catalogue.isBeingEdited = true;
          return work(catchUp).finally(() => (catalogue.isBeingEdited = false));
        });
      },
    });
    let onRows = () => {};
    const someRows = new Promise<void>((resolve) => (onRows = resolve));
    this.read = this.run('Reading', 'rows', (job) => this.readSources(job, onRows));
    this.firstRows = Promise.race([someRows, this.read]);
  }

  /** Resolves once the first rows are in. */
  static async open(runtime: Runtime, paths: string[], options: OpenOptions = {}): Promise<Dataset> {
    const [projects, catalogue] = await Promise.all([findProjects(runtime.home, paths, options), Catalogue.create()]);
    const pathsToOpen = (options.projectFolder ? [options.projectFolder] : paths).map((path) => resolve(path));
    const dataset = new Dataset(runtime, projects as [Project], catalogue, pathsToOpen);
    await dataset.firstRows.catch(async (error: unknown) => {
      await dataset.close();
      throw error;
    });
    return dataset;
  }

  /** Rows and files that did not become clips. */
  get badRows(): SourceProblem[] {
    return this.loader.badRows;
  }

  get name(): string {
    const names = this.projects.map(({ source }) => sourceName(source));
    const [opened, ...others] = this.pathsToOpen as [string];
    // A folder whose sources lie further down, as an export's do, is what the user knows the dataset by.
    const isAbove = this.projects.every(
      ({ source }) => source.path.startsWith(opened + sep) && (names.length > 1 || !extname(source.path)),
    );
    return isAbove && others.length === 0 ? basename(opened) : names.join(' + ');
  }

  /** Rises with every edit, but not while measuring. */
  get editRevision(): number {
    return this.edits.revision;
  }

  get recipe(): Recipe {
    return this.projects[0].recipe;
  }

  setRecipe(recipe: Recipe): Promise<void> {
    return this.inTurn(() => this.projects[0].update({ recipe }));
  }

  /** A job that is cancelled if the dataset closes. */
  run<T>(title: string, unit: string, work: (job: Job) => Promise<T>): Promise<T> {
    return this.runtime.jobs.run(title, unit, work, this.closing.signal);
  }

  /** Measures every clip, once. After a cancellation, the next call starts again. `signal` ends only the wait. */
  async measure(signal?: AbortSignal): Promise<void> {
    await Promise.race([this.startMeasuring(), ...(signal ? [once(signal, 'abort')] : [])]);
    signal?.throwIfAborted();
  }

  private startMeasuring(): Promise<void> {
    return (this.measured ??= this.read.then(async () => {
      const { loader } = this;
      this.phase = 'measuring';
      try {
        await this.run(loader.isRestored ? 'Checking audio for changes' : 'Measuring audio', 'clips', (job) =>
          loader.measure(job),
        );
        await this.inTurn(async () => {
          await loader.measurer.markEditedSpans();
          await this.edits.rowsAreMeasured();
        });
        loader.keepSoon();
      } catch (error) {
        this.measured = null;
        if (!isCancellation(error)) this.failure = `Measuring stopped: ${messageOf(error)}`;
        throw error;
      } finally {
        this.phase = 'ready';
      }
    }));
  }

  /** True once a manifest has changed on disk and been left alone for a moment, or its columns or paths were set anew. */
  get isStale(): boolean {
    return this.isReadOtherwise || this.loader.hasManifestChanged;
  }

  /** Takes up edits and recipes that other processes have saved. */
  catchUp(): Promise<void> {
    return this.holds > 0 ? Promise.resolve() : this.inTurn(() => this.catchUpNow());
  }

  /** Runs `work` on the latest edits, and keeps further ones waiting until it is done. */
  async holdingEdits<T>(work: () => Promise<T>): Promise<T> {
    this.holds++;
    return this.inTurn(() => this.catchUpNow().then(work)).finally(() => this.holds--);
  }

  /** What is wrong with the projects themselves: damaged journal lines, and edits whose clip has gone. */
  projectProblems(): SourceProblem[] {
    const problems: SourceProblem[] = this.failure
      ? [{ file: this.projects[0].source.path, line: null, message: this.failure }]
      : [];
    return problems.concat(this.edits.problems());
  }

  /** Clips whose audio cannot be used, each at the place that lists it. */
  async brokenClips(filter: Condition[] = []): Promise<(SourceProblem & { id: string; excluded: boolean })[]> {
    const columns = ['id', 'source', 'file', 'line', 'audio', 'problem', 'excluded'] as const;
    const clips = await this.catalogue.select(columns, [...filter, { field: 'is', op: '=', values: ['broken'] }]);
    return clips.map((clip) => {
      const { id, line, problem, excluded } = clip;
      return { id, file: line === null ? clip.audio! : this.fileOf(clip), line, message: problem!, excluded };
    });
  }

  fileOf({ source, file }: Pick<ClipRow, 'source' | 'file'>): string {
    return file ?? this.projects[source]!.source.path;
  }

  /** A row as users see it. */
  present(row: Pick<ClipRow, (typeof presentedColumns)[number]>): Clip {
    const { id, audio, start, duration, sampleRate, channels, text, speaker, split, label, excluded } = row;
    const { encoding, sourceText, conflict, problem, problemCode, line } = row;
    const extra = row.extra === null ? null : (JSON.parse(row.extra) as Clip['extra']);
    const details = {
      channel: row.channel,
      gainDb: row.gainDb,
      dcOffset: row.dcOffset,
      adjusted: row.adjusted,
      draftBy: row.draftBy,
      doubt: row.doubt,
      hasStoredFeatures: row.features !== null,
      encoding,
      sourceText,
      conflict,
      problem,
      problemCode,
      file: this.fileOf(row),
      line,
      extra,
    };
    return { id, audio, start, duration, sampleRate, channels, text, speaker, split, label, excluded, ...details };
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.allSettled([this.read, this.measured]);
    await this.loader.close(() => this.inTurn(() => this.edits.idle().then(() => this.catalogue.close())));
  }

  private async readSources(job: Job, onRows: () => void): Promise<void> {
    const { loader, catalogue, edits } = this;
    edits.readAhead();
    try {
      if (!(await loader.restore())) await loader.read(job, () => this.catchUp().then(onRows));
      await this.inTurn(async () => {
        if (!loader.isRestored) await catalogue.separateDuplicates();
        await loader.holdIndexes();
        catalogue.isComplete = true;
        await edits.rowsAreIn();
        if (loader.isRestored) await edits.rowsAreMeasured();
        if (catalogue.count >= MANY_ROWS) collectGarbageSooner();
      });
    } catch (error) {
      this.failure = `Reading stopped after ${catalogue.count} rows: ${messageOf(error)}`;
      throw error;
    } finally {
      this.phase = 'ready';
    }
  }

  private async catchUpNow(): Promise<void> {
    for (const project of this.projects) if (await project.catchUp()) this.isReadOtherwise = true;
    await this.edits.catchUp();
  }
}
