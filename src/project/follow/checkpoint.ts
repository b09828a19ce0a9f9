// What a long journal added up to at a few places in it, so that an open, or the undoing of a large edit, need only work
// out what differs from one of them. Each is a Parquet file for each facet, and an index lists them. They are disposable:
// what is missing, damaged or of another journal is not used, and what cannot be written only makes the next open slower.
import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { isEditedSql } from './apply-edits.ts';
import type { Facet } from '../changes.ts';
import { checksumOf, readChecked, writeChecked } from '../checked-files.ts';
import type { Database } from '../rows/database.ts';
import type { Reading } from '../journal/journal.ts';

/** The number changes whenever the same journal would add up to something else, or the index is laid out otherwise. */
const INDEX_FILE = 'index-3';
const KEPT_PER_FACET = 4;

/** One facet's state when the journal had `bytes` bytes. Without a file, nothing was edited. */
export interface Checkpoint {
  facet: Facet;
  bytes: number;
  file?: { name: string; checksum: number };
}

interface Index extends Reading {
  /** DuckDB's, since its hashes are in the files. */
  version: string;
  /** Oldest first. */
  list: Checkpoint[];
}

/** Two relations of `key` and more as one, in which the rows of `later` replace those of `earlier`. */
export const overlaid = (earlier: string, later: string) =>
  `(FROM ${earlier} ANTI JOIN ${later} USING (key) UNION ALL FROM ${later})`;

export class Checkpoints {
  private list: Checkpoint[] = [];
  private readonly folder: string;

  constructor(
    private readonly database: Database,
    private readonly source: number,
    cacheFolder: string,
  ) {
    this.folder = join(cacheFolder, 'edits');
  }

  /** `fits` says whether the journal begins as it did when the index was written. It is called even if there is none. */
  async load(fits: (earlier: Reading | null) => Promise<boolean>): Promise<void> {
    const index = await readChecked(join(this.folder, INDEX_FILE))
      .then((bytes) => deserialize(bytes) as Index)
      .then(async (read) => (read.version === (await this.version()) ? read : null))
      .catch(() => null);
    if (await fits(index)) this.list = index!.list;
  }

  forget(): void {
    this.list = [];
  }

  /** The sound one that leaves the least work. The journal's very start is always one, and is passed over for one that leaves little. */
  async best(facet: Facet, workAfter: (bytes: number) => number, little: number): Promise<Checkpoint> {
    const start: Checkpoint = { facet, bytes: 0 };
    const ranked = this.list
      .filter((each) => each.facet === facet)
      .map((each) => ({ each, work: workAfter(each.bytes) }));
    if (ranked.length > 0 && ranked.every(({ work }) => work >= little))
      ranked.unshift({ each: start, work: workAfter(0) });
    ranked.sort((a, b) => a.work - b.work);
    for (const { each } of ranked) {
      const { file } = each;
      if (!file || file.checksum === (await checksumOf(join(this.folder, file.name)).catch(() => null))) return each;
      this.list = this.list.filter((other) => other !== each);
    }
    return start;
  }

  /** A relation of a checkpoint's rows, in which those of `later` replace its own. */
  async under({ facet, file }: Checkpoint, later: string): Promise<string> {
    if (!file) return later;
    await this.database.all(`SET VARIABLE checkpoint_${this.source}_${facet} = $1`, [join(this.folder, file.name)]);
    const own = `read_parquet(getvariable('checkpoint_${this.source}_${facet}'), hive_partitioning = false)`;
    return overlaid(own, later);
  }

  /** Adds checkpoints at `reading`: for some facets, an earlier one and a relation of all that has changed since. */
  async add(reading: Reading, states: { base: Checkpoint; table: string }[]): Promise<void> {
    try {
      await mkdir(this.folder, { recursive: true });
      for (const { base, table } of states) {
        const { facet } = base;
        const name = `${facet}-${randomUUID()}.parquet`;
        const rows = `FROM ${await this.under(base, table)} WHERE ${isEditedSql(facet)}`;
        const options = 'FORMAT parquet, COMPRESSION lz4, ROW_GROUP_SIZE 30720, PRESERVE_ORDER false';
        await this.database.all(`COPY (${rows}) TO $1 (${options})`, [join(this.folder, name)]);
        const file = { name, checksum: await checksumOf(join(this.folder, name)) };
        const dropped = this.list.filter((each) => each.facet === facet).slice(0, 1 - KEPT_PER_FACET);
        this.list = [...this.list.filter((each) => !dropped.includes(each)), { facet, bytes: reading.bytes, file }];
      }
      const index: Index = { ...reading, version: await this.version(), list: this.list };
      await writeChecked(join(this.folder, INDEX_FILE), serialize(index));
    } catch {
      // What was half written goes with the rest.
    }
    const kept = [INDEX_FILE, ...this.list.map(({ file }) => file?.name)];
    for (const name of await readdir(this.folder).catch(() => []))
      if (!kept.includes(name)) await rm(join(this.folder, name)).catch(() => {});
  }

  private async version(): Promise<string> {
    return (await this.database.one<{ version: string }>('SELECT version() AS version')).version;
  }
}
