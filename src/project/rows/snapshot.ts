// A large dataset's rows and measurements, without edits, kept so that it need not be read again. `rows.duckdb` holds
// the table, `about` what it was made from, and a folder each of its indexes.
// Whatever is missing, damaged or out of date is as good as absent.
import { createHash, randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { copyFile, mkdtemp, rm } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { answersStand } from '../../formats/disk.ts';
import type { SourceProblem } from '../../formats/source.ts';
import { version } from '../../version.ts';
import { HALF_WRITTEN, removeAbandoned, replaceCacheFile } from '../cache-files.ts';
import { checksumOf, readChecked, writeChecked } from '../checked-files.ts';
import { BlockFiles } from './block-files.ts';
import { LISTED_SQL } from './catalogue-tables.ts';
import type { Catalogue } from '../catalogue.ts';
import { sqlString, type Database } from './database.ts';
import type { Project } from '../project.ts';
import { ROW_GROUP } from '../sizes.ts';
import { stampOfFile } from '../stamp.ts';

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

/** With six more characters, the name of a folder in the system's temporary one, which only its owner can read. */
const PRIVATE_PREFIX = 'earmark-rows-';

const indexes = ['characters', 'searched', 'words'] as const;

const editable = ['speaker', 'label', 'split', 'channel', 'start', 'spanSeconds', 'statedSeconds', 'draftBy'];
const unedited = (column: string) => `CASE WHEN o.n IS NULL THEN l.${column} ELSE o.${column} END AS ${column}`;

/** A row whose length is that of an edited span is marked, and measured again when the snapshot is opened. */
const copyRowsSql = (first: number) => `
  INSERT INTO saving.listed BY NAME
  SELECT l.n, place, source, id, key, sourceId, audio, line, extra, file, features, sourceText, sourceText AS text,
    stamp, duration, sampleRate, channels, encoding, fileSamples, problem, problemCode, ${editable.map(unedited).join(', ')},
    unmeasured OR editedSeconds IS NOT NULL OR
      (o.n IS NOT NULL AND (l.start, l.spanSeconds, l.channel) IS DISTINCT FROM (o.start, o.spanSeconds, o.channel)) AS unmeasured
  FROM listed l LEFT JOIN originals o ON o.n = l.n WHERE l.n >= ${first} AND l.n < ${first + ROW_GROUP} ORDER BY l.n`;

export class Snapshot {
  private readonly settings: string;
  private rowsId: string = randomUUID();
  private privateFolder: string | null = null;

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
      if (about.settings !== this.settings) await rm(this.folder, { recursive: true });
      if (about.settings !== this.settings || !answersStand(about.looks)) return null;
      this.privateFolder = await mkdtemp(join(tmpdir(), PRIVATE_PREFIX));
      copy = join(this.privateFolder, 'rows.duckdb');
      // DuckDB would notice a damaged block only when a query reached it. The stamp shows that one file was both checked and copied.
      const file = join(this.folder, 'rows.duckdb');
      const stamp = stampOfFile(file);
      const copying = copyFile(file, copy, constants.COPYFILE_FICLONE);
      const [checksum] = await Promise.all([checksumOf(file).catch(() => null), copying]);
      if (checksum !== about.checksum || stampOfFile(file) !== stamp) return null;
      await this.catalogue.adopt(copy, about.count);
    } catch {
      return null;
    } finally {
      // An open file outlives its name, so a later crash leaves nothing behind. Windows refuses until it is closed.
      await this.removeCopy();
    }
    this.rowsId = about.rowsId;
    return about;
  }

  /** `database` is a connection of its own, so edits go on meanwhile. */
  async save(database: Database, reading: Reading): Promise<void> {
    const { count } = this.catalogue;
    let checksum = 0;
    const isSaved = await replaceCacheFile(join(this.folder, 'rows.duckdb'), async (file) => {
      // Detaching after each run gives its memory back.
      for (let first = 0; first < count; first += ROW_GROUP) {
        await database.all(`ATTACH ${sqlString(file)} AS saving (RECOVERY_MODE no_wal_writes)`);
        const create = first === 0 ? `${LISTED_SQL.replace('listed', 'saving.listed')};` : '';
        await database
          .all(`${create} ${copyRowsSql(first)}; CHECKPOINT saving`)
          .finally(() => database.all('DETACH saving'));
      }
      checksum = await checksumOf(file);
    });
    const about: About = { ...reading, settings: this.settings, rowsId: this.rowsId, count, checksum };
    if (isSaved) await writeChecked(join(this.folder, 'about'), Buffer.from(JSON.stringify(about)));
  }

  /** Call it once every row is in. */
  async holdIndexes(): Promise<void> {
    for (const name of indexes) await this.catalogue[name].keepIn(new BlockFiles(this.indexFolder(name), this.rowsId));
  }

  /** Call it after the catalogue has closed. */
  async close(): Promise<void> {
    await this.removeCopy();
    await removeAbandoned(tmpdir(), new RegExp(`^${PRIVATE_PREFIX}\\w{6}$`));
    const folders = [this.folder, dirname(this.folder), ...indexes.map((name) => this.indexFolder(name))];
    for (const folder of folders) await removeAbandoned(folder, HALF_WRITTEN);
  }

  private indexFolder(name: (typeof indexes)[number]): string {
    return join(this.folder, `${name}-blocks`);
  }

  private async removeCopy(): Promise<void> {
    if (this.privateFolder) await rm(this.privateFolder, { recursive: true, force: true }).catch(() => {});
  }
}
