// A large dataset's rows and measurements, without edits, kept so that it need not be read again. `rows.duckdb` holds
// the table, and `about` what it was made from. Whatever is missing, damaged or out of date is as good as absent.
import { createHash, randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { copyFile, mkdtemp, open, readdir, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { crc32 } from '@node-rs/crc32';
import { answersStand } from '../formats/disk.ts';
import type { SourceProblem } from '../formats/source.ts';
import { version } from '../version.ts';
import { replaceCacheFile } from './cache-files.ts';
import { LISTED_SQL, ROW_GROUP } from './catalogue-tables.ts';
import type { Catalogue } from './catalogue.ts';
import type { CountStore } from './character-counts.ts';
import { sqlString, type Database } from './database.ts';
import type { Project } from './project.ts';
import type { Block } from './text-blocks.ts';

/** What reading the sources gave, apart from the rows. */
export interface Reading {
  /** What the readers looked at, and the manifests to watch, each with what was found. */
  looks: [string, string | null][];
  watched: [string, string | null][];
  badRows: SourceProblem[];
}

interface About extends Reading {
  settings: string;
  /** The same for as long as the rows are, whatever becomes of their measurements. */
  rowsId: string;
  count: number;
  checksum: number;
}

const ABANDONED_MS = 3_600_000;

const editable = ['speaker', 'label', 'split', 'channel', 'start', 'spanSeconds', 'statedSeconds', 'draftBy'];
const unedited = (column: string) => `CASE WHEN o.n IS NULL THEN l.${column} ELSE o.${column} END AS ${column}`;

/** A row whose length is that of an edited span is marked, and measured again when the snapshot is opened. */
const copyRowsSql = (first: number) => `
  INSERT INTO saving.listed BY NAME
  SELECT l.n, place, source, id, key, sourceId, audio, line, extra, file, features, searched, sourceText, sourceText AS text,
    stamp, duration, sampleRate, channels, encoding, fileSamples, problem, problemCode, ${editable.map(unedited).join(', ')},
    unmeasured OR editedSeconds IS NOT NULL OR
      (o.n IS NOT NULL AND (l.start, l.spanSeconds, l.channel) IS DISTINCT FROM (o.start, o.spanSeconds, o.channel)) AS unmeasured
  FROM listed l LEFT JOIN originals o ON o.n = l.n WHERE l.n >= ${first} AND l.n < ${first + ROW_GROUP} ORDER BY l.n`;

export class Snapshot {
  private readonly settings: string;
  private rowsId: string = randomUUID();
  private privateFolder: string | null = null;
  private savingCounts: Promise<unknown> = Promise.resolve();
  private unsavedCounts: Block<Int32Array>[] | null = null;
  private hasSavedCounts = false;

  constructor(
    private readonly folder: string,
    projects: Pick<Project, 'source' | 'relocations'>[],
    private readonly catalogue: Catalogue,
  ) {
    const sources = projects.map(({ source: { format, path, split, mapping }, relocations }) => [
      [format, path, split, mapping],
      relocations,
    ]);
    this.settings = createHash('sha256')
      .update(JSON.stringify([version, LISTED_SQL, homedir(), sources]))
      .digest('hex');
  }

  /** Fills the empty catalogue, if reading the sources would give the same rows. Each process works on a copy of its own. */
  async restore(): Promise<Reading | null> {
    let about: About;
    let copy: string;
    try {
      about = JSON.parse((await readChecked(join(this.folder, 'about'))).toString()) as About;
      if (about.settings !== this.settings || !answersStand(about.looks)) return null;
      this.privateFolder = await mkdtemp(join(tmpdir(), 'earmark-'));
      copy = join(this.privateFolder, 'rows.duckdb');
      await copyFile(join(this.folder, 'rows.duckdb'), copy, constants.COPYFILE_FICLONE);
      // DuckDB would notice a damaged block only when a query reached it.
      if ((await checksumOf(copy)) !== about.checksum) return null;
      await this.catalogue.adopt(copy, about.count);
    } catch {
      return null;
    } finally {
      // An open file outlives its name, so a crash leaves nothing behind. Windows refuses until it is closed.
      await this.removeCopy();
    }
    this.rowsId = about.rowsId;
    this.catalogue.characters.store = this.countStore();
    return about;
  }

  /** `database` is a connection of its own, so edits go on meanwhile. */
  async save(database: Database, reading: Reading): Promise<void> {
    const { count } = this.catalogue;
    this.catalogue.characters.store ??= this.countStore();
    await this.sweep().catch(() => {});
    let checksum = 0;
    const isSaved = await replaceCacheFile(join(this.folder, 'rows.duckdb'), async (file) => {
      await database.all(`ATTACH ${sqlString(file)} AS saving (RECOVERY_MODE no_wal_writes)`);
      try {
        await database.all(LISTED_SQL.replace('listed', 'saving.listed'));
        for (let first = 0; first < count; first += ROW_GROUP)
          await database.all(`${copyRowsSql(first)}; CHECKPOINT saving`);
      } finally {
        await database.all('DETACH saving');
      }
      checksum = await checksumOf(file);
    });
    const about: About = { ...reading, settings: this.settings, rowsId: this.rowsId, count, checksum };
    if (isSaved) await writeChecked(join(this.folder, 'about'), [Buffer.from(JSON.stringify(about))]);
  }

  /** Call it after the catalogue has closed. */
  async close(): Promise<void> {
    await this.savingCounts;
    if (this.unsavedCounts) await this.saveCounts(this.unsavedCounts);
    await this.removeCopy();
  }

  private async removeCopy(): Promise<void> {
    if (this.privateFolder) await rm(this.privateFolder, { recursive: true, force: true }).catch(() => {});
  }

  /** Removes the half-written files of processes that were killed. */
  private async sweep(): Promise<void> {
    for (const name of await readdir(this.folder)) {
      const path = join(this.folder, name);
      if (/\.[\da-f-]{36}$/.test(name) && Date.now() - (await stat(path)).mtimeMs > ABANDONED_MS) await rm(path);
    }
  }

  /** Counts are saved when they are first made, and after that on closing. */
  private countStore(): CountStore {
    return {
      load: () => this.loadCounts().catch(() => []),
      save: (blocks) => {
        if (this.hasSavedCounts) this.unsavedCounts = blocks;
        else this.savingCounts = this.saveCounts(blocks);
        this.hasSavedCounts = true;
      },
    };
  }

  /** The file holds the length of a JSON header, the header padded to four bytes, and the blocks. */
  private saveCounts(blocks: Block<Int32Array>[]): Promise<unknown> {
    const header = JSON.stringify([this.rowsId, blocks.map(({ digest, value }) => [digest, value.length])]);
    const padded = Buffer.from(header.padEnd(Math.ceil(header.length / 4) * 4));
    const parts = [Int32Array.of(padded.length), padded, ...blocks.map(({ value }) => value)];
    return writeChecked(
      join(this.folder, 'characters'),
      parts.map(({ buffer, byteOffset, byteLength }) => Buffer.from(buffer, byteOffset, byteLength)),
    );
  }

  private async loadCounts(): Promise<Block<Int32Array>[]> {
    const bytes = await readChecked(join(this.folder, 'characters'));
    let at = 4 + bytes.readInt32LE(0);
    const [rowsId, blocks] = JSON.parse(bytes.toString('utf8', 4, at)) as [string, [string, number][]];
    if (rowsId !== this.rowsId) return [];
    this.hasSavedCounts = true;
    return blocks.map(([digest, length]) => {
      const value = new Int32Array(bytes.buffer, bytes.byteOffset + at, length);
      at += value.byteLength;
      return { digest, value };
    });
  }
}

async function checksumOf(path: string): Promise<number> {
  const file = await open(path);
  try {
    const buffer = Buffer.allocUnsafe(2 ** 21);
    let checksum = 0;
    for (let bytes; (bytes = (await file.read(buffer)).bytesRead) > 0;)
      checksum = crc32(buffer.subarray(0, bytes), checksum);
    return checksum;
  } finally {
    await file.close();
  }
}

/** A checked file starts with the CRC-32 of the rest. */
function writeChecked(path: string, parts: Buffer[]): Promise<boolean> {
  const checksum = Buffer.alloc(4);
  checksum.writeUInt32LE(parts.reduce((sum, part) => crc32(part, sum), 0));
  return replaceCacheFile(path, (temporary) => writeFile(temporary, [checksum, ...parts]));
}

async function readChecked(path: string): Promise<Buffer> {
  const bytes = await readFile(path);
  if (bytes.readUInt32LE(0) !== crc32(bytes.subarray(4))) throw new Error(`${path} is damaged.`);
  return bytes.subarray(4);
}
