import { existsSync } from 'node:fs';
import type { AudioInfo } from '../audio/decode.ts';
import { CRASH_MESSAGE, runInOrder } from '../jobs/in-order.ts';
import type { Job } from '../jobs/job-board.ts';
import type { Pool } from '../jobs/pool.ts';
import { replaceCacheFile } from './cache-files.ts';
import { measuredColumns, ROW_GROUP } from './catalogue-tables.ts';
import type { Catalogue, ClipMeasurement, ClipRow } from './catalogue.ts';
import type { Database } from './database.ts';
import { clipColumns, measureSpan, type FileFormat } from './measure-spans.ts';
import type { FileMeasurement } from './measure-task.ts';

const PUBLISH_EVERY_MS = 250;
/** Rows are taken a run at a time, so that memory does not grow with the dataset. */
const RUN_PLACES = ROW_GROUP / 8;

const fileColumns = ['stamp', 'sampleRate', 'channels', 'encoding', 'fileSamples'] as const;
const publishedColumns = { n: 'INTEGER', stamp: 'DOUBLE', ...measuredColumns };

type Row = Pick<ClipRow, 'n' | (typeof clipColumns)[number] | keyof typeof measuredColumns> & { stamp: number | null };
/** A row with only what is needed to see that its file has not changed. */
type Listed = Pick<Row, 'n' | 'audio' | 'stamp'> & { isMeasured: boolean; isSegment: boolean };
type Published = ClipMeasurement & { stamp?: number | null };

/**
 * Finds what every clip's audio really holds, and writes it into the catalogue as it goes. A file that still has the
 * stamp in its row is not opened.
 */
export class Measurer {
  /** A file was measured, so the cache of files is out of date. */
  hasMeasuredFiles = false;
  /** Some row has changed. */
  hasChangedRows = false;
  /** The places of rows that had been measured otherwise. */
  private remeasured: number[] = [];
  /** The segments of a recording may be spread over many runs, and it is measured once. */
  private readonly recordings = new Map<string, FileMeasurement>();
  private publishing = Promise.resolve();

  constructor(
    private readonly catalogue: Catalogue,
    private readonly pool: Pool,
  ) {}

  /** Gives each row what an earlier run knew of its file. The cache is disposable: a damaged one is an empty one. */
  async readCache(file: string): Promise<void> {
    if (!existsSync(file)) return;
    const sql = `UPDATE listed SET ${fileColumns.map((name) => `${name} = known.${name}`).join(', ')}
      FROM read_parquet($1, hive_partitioning = false) known
      WHERE listed.audio = known.audio AND listed.n >= 0 AND listed.stamp IS NULL`;
    await this.catalogue.database.all(sql, [file]).catch(() => {});
  }

  async measure(job: Job): Promise<void> {
    const { catalogue } = this;
    let next = this.listRun(0);
    try {
      for (let first = 0; first < catalogue.count; first += RUN_PLACES) {
        const listed = await next;
        if (first + RUN_PLACES < catalogue.count) (next = this.listRun(first + RUN_PLACES)).catch(() => {});
        await this.measureRun(first, listed, job);
        if (this.hasChangedRows && (first + RUN_PLACES) % (2 * ROW_GROUP) === 0) await catalogue.compact();
      }
    } finally {
      this.recordings.clear();
      await this.publishing;
    }
    if (this.hasChangedRows) await catalogue.compact();
  }

  /** Marks what has been cut or edited from files that turned out to have changed. No edit may be under way. */
  async markEditedSpans(): Promise<void> {
    if (this.remeasured.length === 0) return;
    await this.catalogue.database.all(
      `UPDATE listed SET unmeasured = true WHERE place IN (SELECT unnest(from_json($1, '["INTEGER"]')))`,
      [JSON.stringify(this.remeasured)],
    );
    this.remeasured = [];
  }

  private listRun(first: number): Promise<Listed[]> {
    return this.catalogue.database.manyRows(
      ['n', 'audio', 'stamp', 'isMeasured', 'isSegment'],
      `(SELECT *, duration IS NOT NULL OR problem IS NOT NULL AS isMeasured, start > 0 OR spanSeconds IS NOT NULL AS isSegment
        FROM listed WHERE n >= ${first} AND n < ${first + RUN_PLACES})`,
    );
  }

  private async measureRun(first: number, listed: Listed[], job: Job): Promise<void> {
    const { catalogue, pool, recordings } = this;
    /** The rows to bring up to date, each with its file's measurement, or null where the one in the row stands. */
    let due: [n: number, FileMeasurement | null][] = [];
    const rowsByPath = new Map<string, Listed[]>();
    for (const row of listed) {
      if (row.audio === null) due.push([row.n, null]);
      else if (recordings.has(row.audio)) due.push([row.n, recordings.get(row.audio)!]);
      else if (!rowsByPath.get(row.audio)?.push(row)) rowsByPath.set(row.audio, [row]);
    }
    let done = first + due.length;
    let publishedMs = performance.now();
    const stampOf = (rows: Listed[]) => (rows.every(({ stamp }) => stamp === rows[0]!.stamp) ? rows[0]!.stamp : null);
    const chunks = runInOrder([...rowsByPath.values()], {
      chunkSize: 512,
      workers: pool.size,
      signal: job.signal,
      run: (files) =>
        pool.run(
          'measureFiles',
          files.map((rows) => ({ path: rows[0]!.audio!, stamp: stampOf(rows) })),
        ),
      countOf: (results) => results.length,
    });
    const publish = async () => {
      await this.publishing;
      this.publishing = this.publish(due);
      this.publishing.catch(() => {});
      due = [];
      publishedMs = performance.now();
    };
    try {
      for await (const { items, output } of chunks) {
        items.forEach((rows, index) => {
          const file = output ? output[index]! : ({ stamp: null, code: 'crashed', message: CRASH_MESSAGE } as const);
          if (file && file.stamp !== null) this.hasMeasuredFiles = true;
          if (file && rows[0]!.isSegment) recordings.set(rows[0]!.audio!, file);
          for (const { n, isMeasured } of rows) if (file || !isMeasured) due.push([n, file]);
          done += rows.length;
        });
        job.progress(done, catalogue.count);
        if (performance.now() - publishedMs >= PUBLISH_EVERY_MS) await publish();
      }
    } finally {
      await publish();
    }
  }

  private async publish(due: [n: number, FileMeasurement | null][]): Promise<void> {
    if (due.length === 0) return;
    const { catalogue } = this;
    const files = new Map(due);
    const numbers = [...files.keys()];
    const range = `n BETWEEN ${Math.min(...numbers)} AND ${Math.max(...numbers)}`;
    const names = [...new Set([...clipColumns, ...Object.keys(publishedColumns)])];
    // All that matters of the path is whether there is one.
    const rows = await catalogue.database.manyRows<Row>(
      names,
      `(SELECT * REPLACE (left(audio, 0) AS audio) FROM listed WHERE ${range})`,
    );
    const changed: Published[] = [];
    for (const row of rows) {
      const file = files.get(row.n);
      if (file === undefined) continue;
      const measured = measureRow(row, file);
      if (isSame(row, measured)) continue;
      changed.push(measured);
      if (row.duration !== null || row.problem !== null) this.remeasured.push(row.n);
    }
    if (changed.length === 0) return;
    const assignments = ['stamp', ...Object.keys(measuredColumns)].map((name) => `${name} = m.${name}`);
    const sql = `UPDATE listed SET ${assignments.join(', ')} FROM incoming m WHERE listed.n = m.n AND listed.${range}`;
    await catalogue.database.withRows(sql, publishedColumns, changed);
    catalogue.revision++;
    this.hasChangedRows = true;
  }
}

function measureRow(row: Row, file: FileMeasurement | null): Published {
  const { n } = row;
  // With no audio to measure, the stated length is all there is.
  if (row.audio === null) return { n, duration: row.statedSeconds ?? undefined, encoding: 'features' };
  if (file && !('info' in file)) return { n, problemCode: file.code, problem: file.message };
  const measured: Published = measureSpan(row, file ? formatOf(n, file.info) : knownFormat(row));
  measured.stamp = (file ?? row).stamp;
  return measured;
}

function formatOf(n: number, { sampleRateHz, channels, container, encoding, sampleCount }: AudioInfo): FileFormat {
  const format = container === encoding ? container : `${container}/${encoding}`;
  return { n, sampleRate: sampleRateHz, channels, encoding: format, fileSamples: sampleCount };
}

/** A row that has a stamp has these too. */
const knownFormat = ({ n, sampleRate, channels, encoding, fileSamples }: Row) =>
  ({ n, sampleRate, channels, encoding, fileSamples }) as FileFormat;

const comparedColumns = Object.keys(publishedColumns) as (keyof Published)[];
const isSame = (row: Row, measured: Published) =>
  comparedColumns.every((name) => row[name] === (measured[name] ?? null));

/** What is known of each file, for when the source's rows are read anew. */
export function writeMeasurements(database: Database, file: string): Promise<boolean> {
  const sql = `COPY (
    SELECT audio, ${fileColumns.join(', ')} FROM listed
    WHERE n IN (SELECT min(n) FROM listed WHERE stamp IS NOT NULL AND n >= 0 GROUP BY hash(audio))
  ) TO $1 (FORMAT parquet)`;
  return replaceCacheFile(file, (temporary) => database.all(sql, [temporary]));
}
