import { existsSync } from 'node:fs';
import { CRASH_MESSAGE, runInOrder } from '../../jobs/in-order.ts';
import type { Job } from '../../jobs/job-board.ts';
import type { Pool } from '../../jobs/pool.ts';
import { replaceCacheFile } from '../cache-files.ts';
import { measuredColumns } from './catalogue-tables.ts';
import type { Catalogue, ClipMeasurement, ClipRow } from '../catalogue.ts';
import { runStarts, type Database } from './database.ts';
import { measureSpan, type FileFormat } from './measure-spans.ts';
import type { FileMeasurement } from './measure-task.ts';
import { ROW_GROUP } from '../sizes.ts';

const PUBLISH_EVERY_MS = 250;
/** Rows are taken a run at a time, so that memory does not grow with the dataset. */
const RUN_PLACES = ROW_GROUP / 8;

const fileColumns = ['stamp', 'sampleRate', 'channels', 'encoding', 'fileSamples'] as const;
const measuredNames = ['stamp', ...Object.keys(measuredColumns)] as ('stamp' | keyof typeof measuredColumns)[];
const spanColumns = ['start', 'spanSeconds', 'statedSeconds', 'channel', 'editedSeconds'] as const;
const WHOLE_FILE = { start: 0, spanSeconds: null, statedSeconds: null, channel: null, editedSeconds: null };

type Stamped = { stamp: number | null };
type Span = Pick<ClipRow, 'n' | (typeof spanColumns)[number]>;
type Row = Span & Pick<ClipRow, keyof typeof measuredColumns> & Stamped & { hasAudio: boolean };
/** A row with only what is needed to see that its file has not changed. */
type Listed = Pick<ClipRow, 'n' | 'audio'> & Stamped & { isMeasured: boolean; isWhole: boolean };
/** A row to bring up to date, with its file's measurement, or null where the one in the row stands. */
type Due = [Listed, FileMeasurement | null];
type Published = ClipMeasurement & Partial<Stamped>;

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
      WHERE listed.audio = known.audio AND listed.n >= 0 AND listed.stamp IS NULL
        AND known.checksum = hash(known.audio, ${fileColumns.map((name) => `known.${name}`).join(', ')})`;
    await this.catalogue.database.all(sql, [file]).catch(() => {});
  }

  async measure(job: Job): Promise<void> {
    const { catalogue } = this;
    const runs = catalogue.database.oneAhead(runStarts(catalogue.count, RUN_PLACES), (first) => this.listRun(first));
    try {
      for await (const [first, listed] of runs) {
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
      ['n', 'audio', 'stamp', 'isMeasured', 'isWhole'],
      `(SELECT *, duration IS NOT NULL OR problem IS NOT NULL AS isMeasured,
          start = 0 AND coalesce(spanSeconds, channel, editedSeconds) IS NULL AS isWhole
        FROM listed WHERE n >= ${first} AND n < ${first + RUN_PLACES})`,
    );
  }

  private async measureRun(first: number, listed: Listed[], job: Job): Promise<void> {
    const { catalogue, pool, recordings } = this;
    let due: Due[] = [];
    const rowsByPath = new Map<string, Listed[]>();
    for (const row of listed) {
      if (row.audio === null) due.push([row, null]);
      else if (recordings.has(row.audio)) due.push([row, recordings.get(row.audio)!]);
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
          if (file && !rows[0]!.isWhole) recordings.set(rows[0]!.audio!, file);
          for (const row of rows) if (file || !row.isMeasured) due.push([row, file]);
          done += rows.length;
        });
        job.progress(done, catalogue.count);
        if (performance.now() - publishedMs >= PUBLISH_EVERY_MS) await publish();
      }
    } finally {
      await publish();
    }
  }

  private async publish(due: Due[]): Promise<void> {
    if (due.length === 0) return;
    const { catalogue } = this;
    const changed: Published[] = [];
    const others = new Map<number, FileMeasurement | null>();
    let [first, last] = [Infinity, 0];
    for (const [{ n, isWhole, isMeasured }, file] of due) {
      if (file && isWhole && !isMeasured) changed.push(measureFile({ ...WHOLE_FILE, n }, file));
      else others.set(n, file);
      [first, last] = [Math.min(first, n), Math.max(last, n)];
    }
    const range = `n BETWEEN ${first} AND ${last}`;
    const names = ['n', 'hasAudio', ...spanColumns, ...measuredNames];
    const from = `(SELECT *, audio IS NOT NULL AS hasAudio FROM listed WHERE ${range})`;
    for (const row of others.size > 0 ? await catalogue.database.manyRows<Row>(names, from) : []) {
      const file = others.get(row.n);
      if (file === undefined) continue;
      const measured = file ? measureFile(row, file) : measureAsKnown(row);
      if (measuredNames.every((name) => row[name] === (measured[name] ?? null))) continue;
      changed.push(measured);
      if (row.duration !== null || row.problem !== null) this.remeasured.push(row.n);
    }
    if (changed.length === 0) return;
    // Updating a column of text is slow, even to NULL.
    const hasProblems = this.remeasured.length > 0 || changed.some(({ problem }) => problem !== undefined);
    const written = measuredNames.filter((name) => hasProblems || !name.startsWith('problem'));
    await catalogue.database.withRows(
      `UPDATE listed SET ${written.map((name) => `${name} = m.${name}`).join(', ')} FROM incoming m WHERE listed.n = m.n AND listed.${range}`,
      { n: 'INTEGER', stamp: 'DOUBLE', ...measuredColumns },
      changed,
    );
    catalogue.revision++;
    this.hasChangedRows = true;
  }
}

function measureFile(span: Span, file: FileMeasurement): Published {
  const { n } = span;
  if (!('info' in file)) return { n, problemCode: file.code, problem: file.message };
  const { sampleRateHz: sampleRate, channels, container, encoding: codec, sampleCount: fileSamples } = file.info;
  const encoding = container === codec ? container : `${container}/${codec}`;
  return Object.assign(measureSpan(span, { n, sampleRate, channels, encoding, fileSamples }), { stamp: file.stamp });
}

/** For a row whose file is as it was, or that has none. Its stated length is then all there is. */
function measureAsKnown(row: Row): Published {
  const { n, stamp, sampleRate, channels, encoding, fileSamples } = row;
  if (!row.hasAudio) return { n, duration: row.statedSeconds ?? undefined, encoding: 'features' };
  return Object.assign(measureSpan(row, { n, sampleRate, channels, encoding, fileSamples } as FileFormat), { stamp });
}

/** What is known of each file, for when the source's rows are read anew. */
export function writeMeasurements(database: Database, file: string): Promise<boolean> {
  const sql = `COPY (
    SELECT audio, ${fileColumns.join(', ')}, hash(audio, ${fileColumns.join(', ')}) AS checksum FROM listed
    WHERE n IN (SELECT min(n) FROM listed WHERE stamp IS NOT NULL AND n >= 0 GROUP BY hash(audio))
  ) TO $1 (FORMAT parquet)`;
  return replaceCacheFile(file, (temporary) => database.all(sql, [temporary]));
}
