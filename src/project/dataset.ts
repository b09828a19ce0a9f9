import { once } from 'node:events';
import { statSync } from 'node:fs';
import { basename, extname, join, resolve, sep } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../errors.ts';
import { readSource, sourceName } from '../formats/read.ts';
import type { SourceProblem } from '../formats/source.ts';
import { isCancellation, type Job } from '../jobs/job-board.ts';
import { oneAtATime } from '../jobs/one-at-a-time.ts';
import type { Runtime } from '../jobs/runtime.ts';
import type { Recipe } from '../recipes/schema.ts';
import { Catalogue, type ClipRow } from './catalogue.ts';
import type { Condition } from './filter.ts';
import type { Clip } from './clip.ts';
import { findProjects, type OpenOptions } from './find-projects.ts';
import { Editor } from './editor.ts';
import { EditFollower } from './follow-edits.ts';
import { stampOf } from './stamp.ts';
import { measureClips } from './measure.ts';
import type { Project } from './project.ts';
import { relocated } from './relocate.ts';

/** The number in the name changes whenever measuring would give another result. */
const MEASUREMENTS_FILE = 'measurements-1.parquet';

/** How many of a source's files are watched for changes. */
const MOST_WATCHED = 100;

/**
 * One or more sources, open: their clips with edits applied. Each source keeps its own project, so an edit holds
 * whether the source is opened alone or with others. The first project's recipe applies.
 */
export class Dataset {
  /** Rows and files that did not become clips. */
  readonly badRows: SourceProblem[] = [];
  /** Settles when every row is in. It rejects if a source could not be read to its end. */
  readonly read: Promise<void>;
  phase: 'reading' | 'measuring' | 'ready' = 'reading';
  readonly editor: Editor;
  readonly edits: EditFollower;
  /** What a command's --recipe and --set make of the project's recipe. The audit goes by it, and it is not saved. */
  trialRecipe: Recipe | null = null;
  private readonly firstRows: Promise<void>;
  private measured: Promise<void> | null = null;
  /** The size and time that each manifest had when it was read. */
  private readonly watched = new Map<string, string | null>();
  private isReadOtherwise = false;
  private savingCache: Promise<void> | null = null;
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
    this.editor = new Editor({
      projects,
      catalogue,
      exclusively: async (work) => {
        await this.read;
        const catchUp = () => this.catchUpNow();
        return this.inTurn(() => catchUp().then(() => work(catchUp)));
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
      const cacheFile = join(this.projects[0].cacheFolder, MEASUREMENTS_FILE);
      this.phase = 'measuring';
      try {
        await this.run('Measuring audio', 'files', (job) =>
          measureClips(this.catalogue, this.runtime.background, cacheFile, job, (save) => this.saveCacheSoon(save)),
        );
        await this.inTurn(() => this.edits.rowsAreMeasured());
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
    const hasSettled = (path: string) =>
      Math.abs(Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now())) > 500;
    return (
      this.isReadOtherwise || [...this.watched].some(([path, stamp]) => stampOf(path) !== stamp && hasSettled(path))
    );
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
  async projectProblems(): Promise<SourceProblem[]> {
    const problems: SourceProblem[] = this.failure
      ? [{ file: this.projects[0].source.path, line: null, message: this.failure }]
      : [];
    return problems.concat(await this.edits.problems(this.phase !== 'reading'));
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
  present(row: ClipRow): Clip {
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
    await this.savingCache;
    await this.inTurn(() => this.catalogue.database.close());
  }

  private async readSources(job: Job, onRows: () => void): Promise<void> {
    let rows = 0;
    let adding = Promise.resolve();
    try {
      for (const [index, { source, relocations }] of this.projects.entries()) {
        this.watch(source.path);
        for await (const { clips, problems } of readSource(source)) {
          job.signal.throwIfAborted();
          for (const clip of clips) {
            if (clip.file) this.watch(clip.file);
            if (clip.audio !== null) clip.audio = relocated(clip.audio, relocations);
          }
          for (const problem of problems) this.badRows.push(problem);
          // DuckDB takes in one batch on its own thread while the next is being read.
          await adding;
          adding = this.catalogue.add(index, clips);
          adding.catch(() => {});
          if (rows === 0 && clips.length > 0) {
            await adding;
            await this.catchUp();
            onRows();
          }
          job.progress((rows += clips.length), null);
        }
      }
      await adding;
      await this.inTurn(async () => {
        await this.catalogue.separateDuplicates();
        await this.edits.rowsAreIn();
      });
    } catch (error) {
      this.failure = `Reading stopped after ${rows} rows: ${messageOf(error)}`;
      throw error;
    } finally {
      this.phase = 'ready';
    }
  }

  /** Whoever waited for the measurements goes first. Closing saves at once. */
  private saveCacheSoon(save: () => Promise<void>): void {
    this.savingCache = sleep(500, null, { signal: this.closing.signal }).then(save, save);
  }

  private watch(path: string): void {
    if (this.watched.size < MOST_WATCHED && !this.watched.has(path)) this.watched.set(path, stampOf(path));
  }

  private async catchUpNow(): Promise<void> {
    for (const project of this.projects) if (await project.catchUp()) this.isReadOtherwise = true;
    await this.edits.catchUp();
  }
}
