import { createHash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MOST_LOOKS, notingLooks, type Looks } from '../../formats/disk.ts';
import { readSource } from '../../formats/read.ts';
import type { SourceProblem } from '../../formats/source.ts';
import type { Job } from '../../jobs/job-board.ts';
import type { Pool } from '../../jobs/pool.ts';
import type { Catalogue } from '../catalogue.ts';
import { MOST_CLIPS, refuseLongManifest, tooManyClips } from './limit.ts';
import { Measurer, writeMeasurements } from './measure.ts';
import type { Project } from '../project.ts';
import { relocated } from '../relocate.ts';
import { LARGE_CLIPS } from '../sizes.ts';
import type { Snapshot } from './snapshot.ts';
import { stampOf } from '../stamp.ts';

/** The number in the name changes whenever measuring would give another result. */
const MEASUREMENTS_FILE = 'measurements-2.parquet';

/** How many of a source's files are watched for changes. */
const MOST_WATCHED = 100;

/** Fills a catalogue with the sources' rows and their measurements, and keeps both in the first project's cache. */
export class Loader {
  badRows: SourceProblem[] = [];
  /** The rows came from a snapshot, with the measurements that they had then. */
  isRestored = false;
  readonly measurer: Measurer;
  /** The size and time that each manifest had when it was read. */
  private watched = new Map<string, string | null>();
  private looks: Looks = new Map();
  /** As they were when the rows were read. */
  private readonly sources: Pick<Project, 'source' | 'relocations'>[];
  private readonly measurementsFile: string;
  private readonly snapshotFolder: string;
  private snapshot: Snapshot | undefined;
  private keeping: Promise<void> = Promise.resolve();

  constructor(
    projects: [Project, ...Project[]],
    private readonly catalogue: Catalogue,
    pool: Pool,
    private readonly closing: AbortSignal,
  ) {
    this.sources = projects.map(({ source, relocations }) => ({ source, relocations }));
    this.measurer = new Measurer(catalogue, pool);
    const { cacheFolder } = projects[0];
    const together = createHash('sha256').update(projects.map(({ source }) => source.path).join('\0'));
    this.measurementsFile = join(cacheFolder, MEASUREMENTS_FILE);
    this.snapshotFolder = join(cacheFolder, `snapshot-${together.digest('hex').slice(0, 8)}`);
  }

  /** True if a snapshot has given all the rows. */
  async restore(): Promise<boolean> {
    const reading = existsSync(this.snapshotFolder) && (await (await this.openSnapshot()).restore());
    if (!reading) return false;
    this.badRows = reading.badRows;
    this.looks = new Map(reading.looks);
    this.watched = new Map(reading.watched);
    return (this.isRestored = true);
  }

  /** `onFirstRows` is awaited once the first are in the catalogue. */
  async read(job: Job, onFirstRows: () => Promise<void>): Promise<void> {
    for (const { source } of this.sources) await refuseLongManifest(source);
    let rows = 0;
    let adding = Promise.resolve();
    for (const [index, { source, relocations }] of this.sources.entries()) {
      this.watch(source.path);
      for await (const { clips, problems } of notingLooks(readSource(source), this.looks)) {
        job.signal.throwIfAborted();
        if (rows + clips.length > MOST_CLIPS) throw tooManyClips(source, 'brings the clips past the limit');
        for (const clip of clips) {
          if (clip.file) this.watch(clip.file);
          if (clip.audio !== null) clip.audio = relocated(clip.audio, relocations);
        }
        for (const problem of problems) this.badRows.push(problem);
        // DuckDB takes in one batch on its own thread while the next is being read.
        await adding;
        adding = this.catalogue.add(index, clips);
        adding.catch(() => {});
        await this.catalogue.database.underWay();
        if (rows === 0 && clips.length > 0) await adding.then(onFirstRows);
        job.progress((rows += clips.length), null);
      }
    }
    await adding;
  }

  /** Moves a large dataset's indexes to its cache. Call it once every row is in. */
  async holdIndexes(): Promise<void> {
    if (this.catalogue.count >= LARGE_CLIPS) await (await this.openSnapshot()).holdIndexes();
  }

  /** Looks at every file, also where the rows came with measurements. */
  async measure(job: Job): Promise<void> {
    if (!this.isRestored) await this.measurer.readCache(this.measurementsFile);
    try {
      await this.measurer.measure(job);
    } catch (error) {
      this.keepSoon('files');
      throw error;
    }
  }

  /** Saves what is new. Whoever waited for the measurements goes first, but closing saves at once. */
  keepSoon(what: 'files' | 'all' = 'all'): void {
    const pause = sleep(500, null, { signal: this.closing }).catch(() => {});
    this.keeping = Promise.all([this.keeping, pause])
      .then(() => this.keep(what))
      .catch(() => {});
  }

  /** True once a manifest has changed on disk and been left alone for a moment. */
  get hasManifestChanged(): boolean {
    const hasSettled = (path: string) =>
      Math.abs(Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? Date.now())) > 500;
    return [...this.watched].some(([path, stamp]) => stampOf(path) !== stamp && hasSettled(path));
  }

  async close(closeCatalogue: () => Promise<void>): Promise<void> {
    await this.keeping;
    await closeCatalogue();
    await this.snapshot?.close();
  }

  private async keep(what: 'files' | 'all'): Promise<void> {
    const { catalogue, measurer, badRows } = this;
    if (catalogue.count < LARGE_CLIPS) {
      if (measurer.hasMeasuredFiles) await writeMeasurements(catalogue.database, this.measurementsFile);
      return;
    }
    const database = await catalogue.database.beside();
    try {
      if (measurer.hasMeasuredFiles) await writeMeasurements(database, this.measurementsFile);
      if (what === 'files' || !measurer.hasChangedRows || this.looks.size > MOST_LOOKS) return;
      await (await this.openSnapshot()).save(database, { looks: [...this.looks], watched: [...this.watched], badRows });
    } finally {
      await database.close();
    }
  }

  private async openSnapshot(): Promise<Snapshot> {
    const { Snapshot } = await import('./snapshot.ts');
    return (this.snapshot ??= new Snapshot(this.snapshotFolder, this.sources, this.catalogue));
  }

  private watch(path: string): void {
    if (this.watched.size < MOST_WATCHED && !this.watched.has(path)) this.watched.set(path, stampOf(path));
  }
}
