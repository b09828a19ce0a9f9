// What a long journal added up to at one place in it, so that an open need only work out what came after. It is a Parquet
// file for each facet, named by its hash, and an index. It is disposable: one that is missing, damaged or of another
// journal is not used, and one that cannot be written only makes the next open slower.
import { createHash, randomUUID } from 'node:crypto';
import { createReadStream, existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import writeFileAtomic from 'write-file-atomic';
import { isEditedSql } from './apply-edits.ts';
import type { Facet } from './changes.ts';
import type { Database } from './database.ts';
import type { Reading } from './journal.ts';

/** The number changes whenever the same journal would add up to something else. */
const INDEX_FILE = 'index-1';
const CHECKSUM_BYTES = 20;

interface Index extends Reading {
  /** DuckDB's, since its hashes are in the files. */
  version: string;
  files: Partial<Record<Facet, string>>;
}

const checksumOf = (bytes: Buffer) => createHash('sha1').update(bytes).digest();
const versionOf = async (database: Database) => (await database.one<{ v: string }>('SELECT version() AS v')).v;

async function nameFor(file: string): Promise<string> {
  const hash = createHash('sha1');
  for await (const chunk of createReadStream(file, { highWaterMark: 1 << 20 })) hash.update(chunk as Buffer);
  return `${hash.digest('hex')}.parquet`;
}

export class Checkpoint {
  private constructor(
    private readonly folder: string,
    readonly index: Index,
  ) {}

  static empty(folder: string): Checkpoint {
    return new Checkpoint(folder, { bytes: 0, hash: '', parts: [], version: '', files: {} });
  }

  static async read(database: Database, folder: string): Promise<Checkpoint | null> {
    try {
      const bytes = await readFile(join(folder, INDEX_FILE));
      const body = bytes.subarray(CHECKSUM_BYTES);
      if (!checksumOf(body).equals(bytes.subarray(0, CHECKSUM_BYTES))) return null;
      const checkpoint = new Checkpoint(folder, deserialize(body) as Index);
      const { version, files } = checkpoint.index;
      if (version !== (await versionOf(database))) return null;
      return (await checkpoint.isSound(Object.keys(files) as Facet[])) ? checkpoint : null;
    } catch {
      return null;
    }
  }

  /** False once another process has written a later one, or the cache has been deleted. */
  get exists(): boolean {
    return Object.values(this.index.files).every((name) => existsSync(join(this.folder, name)));
  }

  async isSound(which: Facet[]): Promise<boolean> {
    const names = which.flatMap((facet) => this.index.files[facet] ?? []);
    const found = await Promise.all(names.map((name) => nameFor(join(this.folder, name)).catch(() => null)));
    return names.every((name, at) => name === found[at]);
  }

  /** A relation of the facet's rows, in which those of the table `later` replace its own. Null if there are none. */
  async under(database: Database, facet: Facet, later: string | undefined): Promise<string | null> {
    const name = this.index.files[facet];
    if (!name) return later ?? null;
    await database.all(`SET VARIABLE checkpoint_${facet} = $1`, [join(this.folder, name)]);
    const own = `read_parquet(getvariable('checkpoint_${facet}'), hive_partitioning = false)`;
    return later ? `(FROM ${own} ANTI JOIN ${later} USING (key) UNION ALL FROM ${later})` : `(FROM ${own})`;
  }

  /** The checkpoint at `reading`, given a table for each facet that has changed since this one. It is this one if that fails. */
  async next(database: Database, reading: Reading, tables: Map<Facet, string>): Promise<Checkpoint> {
    const files = { ...this.index.files };
    const temporary = join(this.folder, randomUUID());
    try {
      await mkdir(this.folder, { recursive: true });
      if (!(await this.isSound([...tables.keys()]))) return this;
      for (const [facet, table] of tables) {
        const rows = `FROM ${await this.under(database, facet, table)} WHERE ${isEditedSql(facet)}`;
        const options = 'FORMAT parquet, COMPRESSION lz4, ROW_GROUP_SIZE 30720, PRESERVE_ORDER false';
        await database.all(`COPY (${rows}) TO $1 (${options})`, [temporary]);
        await rename(temporary, join(this.folder, (files[facet] = await nameFor(temporary))));
      }
      const index: Index = { ...reading, version: await versionOf(database), files };
      const body = serialize(index);
      await writeFileAtomic(join(this.folder, INDEX_FILE), Buffer.concat([checksumOf(body), body]), { fsync: false });
      const kept = [INDEX_FILE, ...Object.values(files)];
      for (const name of await readdir(this.folder))
        if (!kept.includes(name)) await rm(join(this.folder, name), { force: true }).catch(() => {});
      return new Checkpoint(this.folder, index);
    } catch {
      await rm(temporary, { force: true }).catch(() => {});
      return this;
    }
  }
}
