import { randomUUID } from 'node:crypto';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { AudioInfo } from '../audio/decode.ts';
import { AudioError } from '../audio/errors.ts';
import { SEGMENT_TOLERANCE_SECONDS, spanSamples } from '../audio/span.ts';
import { CRASH_MESSAGE, runInOrder } from '../jobs/in-order.ts';
import type { Job } from '../jobs/job-board.ts';
import type { Pool } from '../jobs/pool.ts';
import { formatDuration } from '../units.ts';
import { type Catalogue, type ClipMeasurement, type ClipRow } from './catalogue.ts';
import { columnDefinitions, type Database } from './database.ts';
import type { FileMeasurement } from './measure-task.ts';

const PUBLISH_EVERY_MS = 250;

const clipColumns = ['audio', 'start', 'spanSeconds', 'statedSeconds', 'channel', 'editedSeconds'] as const;
type ClipToMeasure = Pick<ClipRow, 'n' | (typeof clipColumns)[number]>;

type CachedFile = AudioInfo & { path: string; stamp: string };
const cacheColumns = {
  path: 'VARCHAR',
  stamp: 'VARCHAR',
  container: 'VARCHAR',
  encoding: 'VARCHAR',
  sampleRateHz: 'INTEGER',
  channels: 'INTEGER',
  sampleCount: 'DOUBLE',
};

/** Finds what every clip's audio really holds, and writes it into the catalogue as it goes. */
export async function measureClips(
  catalogue: Catalogue,
  pool: Pool,
  cacheFile: string,
  job: Job,
  later: (work: () => Promise<void>) => void,
): Promise<void> {
  const clipsByPath = new Map<string, ClipToMeasure[]>();
  let unpublished: ClipMeasurement[] = [];
  for await (const clips of catalogue.scan(clipColumns, [], 'listed')) {
    for (const clip of clips) {
      if (clip.n < 0) continue;
      // With no audio to measure, the stated length is all there is.
      if (clip.audio === null)
        unpublished.push({ n: clip.n, duration: clip.statedSeconds ?? undefined, encoding: 'features' });
      else if (!clipsByPath.get(clip.audio)?.push(clip)) clipsByPath.set(clip.audio, [clip]);
    }
  }
  const cache = await readCache(catalogue.database, cacheFile);
  let cacheChanged = false;
  let publishedMs = performance.now();
  let done = 0;

  const chunks = runInOrder([...clipsByPath.keys()], {
    chunkSize: 256,
    workers: pool.size,
    signal: job.signal,
    run: (paths) =>
      pool.run(
        'measureFiles',
        paths.map((path) => ({ path, stamp: cache.get(path)?.stamp ?? null })),
      ),
    countOf: (results) => results.length,
  });
  try {
    for await (const { items: paths, output } of chunks) {
      paths.forEach((path, index) => {
        const fresh: FileMeasurement | null = output
          ? output[index]!
          : { stamp: null, code: 'crashed', message: CRASH_MESSAGE };
        if (fresh?.stamp && 'info' in fresh) {
          cache.set(path, { path, stamp: fresh.stamp, ...fresh.info });
          cacheChanged = true;
        }
        const file = fresh ?? { stamp: null, info: cache.get(path)! };
        for (const clip of clipsByPath.get(path)!) unpublished.push(measureClip(clip, file));
      });
      job.progress((done += paths.length), clipsByPath.size);
      if (performance.now() - publishedMs < PUBLISH_EVERY_MS) continue;
      await catalogue.applyMeasurements(unpublished);
      unpublished = [];
      publishedMs = performance.now();
    }
  } finally {
    await catalogue.applyMeasurements(unpublished);
    if (cacheChanged) later(() => writeCache(catalogue.database, cacheFile, [...cache.values()]));
  }
}

/** Measures the spans that edits have made or changed, from what is already known of their files. */
export async function measureEditedSpans(catalogue: Catalogue): Promise<void> {
  const ofFile = ['sampleRate', 'channels', 'encoding', 'fileSamples', 'problem', 'problemCode'] as const;
  const clips = await catalogue.database.manyRows<ClipToMeasure & Required<ClipMeasurement>>(
    ['n', ...clipColumns, ...ofFile],
    `(SELECT ${['n', ...clipColumns].map((name) => `clip.${name}`).join(', ')}, ${ofFile.map((name) => `whole.${name}`).join(', ')}
      FROM listed clip JOIN listed whole ON whole.n = clip.place WHERE clip.unmeasured AND clip.audio IS NOT NULL)`,
  );
  if (clips.length === 0) return;
  await catalogue.applyMeasurements(
    clips.map((clip) => {
      const { n, sampleRate, channels, encoding, fileSamples, problem, problemCode } = clip;
      return fileSamples === null
        ? { n, problem, problemCode }
        : measureSpan(clip, { n, sampleRate, channels, encoding, fileSamples });
    }),
  );
  await catalogue.database.all('UPDATE listed SET unmeasured = false WHERE unmeasured');
}

function measureClip(clip: ClipToMeasure, file: FileMeasurement): ClipMeasurement {
  if (!('info' in file)) return { n: clip.n, problemCode: file.code, problem: file.message };
  const { sampleRateHz, channels, container, encoding, sampleCount } = file.info;
  return measureSpan(clip, {
    n: clip.n,
    sampleRate: sampleRateHz,
    channels,
    encoding: container === encoding ? container : `${container}/${encoding}`,
    fileSamples: sampleCount,
  });
}

type FileFormat = Required<Pick<ClipMeasurement, 'n' | 'sampleRate' | 'channels' | 'encoding' | 'fileSamples'>>;

function measureSpan(clip: ClipToMeasure, format: FileFormat): ClipMeasurement {
  const { sampleRate: sampleRateHz, channels, fileSamples: sampleCount } = format;
  const span = { startSeconds: clip.start, durationSeconds: clip.spanSeconds };
  if (
    clip.editedSeconds !== null &&
    Math.abs(sampleCount / sampleRateHz - clip.editedSeconds) > SEGMENT_TOLERANCE_SECONDS
  ) {
    const [then, now] = [clip.editedSeconds, sampleCount / sampleRateHz].map(formatDuration);
    return {
      ...format,
      problemCode: 'audio-changed',
      problem: `It was cut or levelled when its file lasted ${then}, and the file now lasts ${now}.`,
    };
  }
  if ((clip.channel ?? 0) >= channels) {
    return {
      ...format,
      problemCode: 'segment-out-of-range',
      problem: `It names channel ${clip.channel}, counted from 0, of a file that has ${channels}.`,
    };
  }
  try {
    return { ...format, duration: spanSamples(span, { sampleRateHz, sampleCount }).sampleCount / sampleRateHz };
  } catch (error) {
    if (!(error instanceof AudioError)) throw error;
    return { ...format, problemCode: error.code, problem: error.message };
  }
}

/** The cache is disposable: one that is missing or damaged is an empty one. */
async function readCache(database: Database, file: string): Promise<Map<string, CachedFile>> {
  const from = 'read_parquet($1, hive_partitioning = false)';
  const rows = await database.manyRows<CachedFile>(Object.keys(cacheColumns), from, [file]).catch(() => []);
  return new Map(rows.map((row) => [row.path, row]));
}

/** A cache that cannot be written only makes the next open slower. */
async function writeCache(database: Database, file: string, rows: CachedFile[]): Promise<void> {
  const temporary = `${file}.${randomUUID()}`;
  try {
    await mkdir(dirname(file), { recursive: true });
    await database.all(`CREATE OR REPLACE TABLE files (${columnDefinitions(cacheColumns)})`);
    for (let start = 0; start < rows.length; start += 50_000) {
      await database.withRows('INSERT INTO files FROM incoming', cacheColumns, rows.slice(start, start + 50_000));
    }
    await database.all('COPY files TO $1 (FORMAT parquet)', [temporary]);
    await database.all('DROP TABLE files');
    await rename(temporary, file);
  } catch {
    await rm(temporary, { force: true }).catch(() => {});
  }
}
