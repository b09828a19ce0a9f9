import { rememberLatest } from '../api/latest.ts';
import type { AudioSpan } from '../audio/decode.ts';
import { UserError } from '../errors.ts';
import { DRAFT_FIELD, type SourceClip } from '../formats/source.ts';
import { resetEdits } from './follow/apply-edits.ts';
import { LISTED_SQL, measuredColumns, OTHER_TABLES_SQL, sourceColumns } from './rows/catalogue-tables.ts';
import { characterCounts } from './rows/character-counts.ts';
import type { Clip, ClipProblemCode, ClipTotals } from './clip.ts';
import { ClipList } from './rows/clip-list.ts';
import { Database, sqlString } from './rows/database.ts';
import { filterSql, flagSql } from './rows/filter-sql.ts';
import type { Condition, numberFields, textFields } from './filter.ts';
import { searchIndex } from './rows/search-index.ts';
import { LARGE_CLIPS, ROW_GROUP } from './sizes.ts';
import { TextBlocks } from './rows/text-blocks.ts';
import { wordIndex } from './rows/word-index.ts';

export interface Sort {
  field: (typeof numberFields)[number] | (typeof textFields)[number];
  descending: boolean;
}

/** A clip with what only the engine needs. */
export interface ClipRow extends Omit<Clip, 'file' | 'extra' | 'hasStoredFeatures'> {
  /** Names the row while the dataset is open: its position in the source, or for a piece that was cut, a negative number. */
  n: number;
  /** The position of its row in the source, which pieces share with the clip that they were cut from. */
  place: number;
  /** Which of the dataset's sources lists it, and its id there, which is what that source's journal uses. */
  source: number;
  key: string;
  /** The id that the source gave it, where that had to be changed to tell twins apart. */
  sourceId: string | null;
  /** The segment's length as the source gives it, or null for "to the end". */
  spanSeconds: number | null;
  statedSeconds: number | null;
  /** The samples in its whole file, and the seconds that the file had when the clip's span or level was edited. */
  fileSamples: number | null;
  editedSeconds: number | null;
  /** Its text is not the source's. */
  retyped: boolean;
  /** Null when it is the source's own path. */
  file: string | null;
  /** These three are JSON. `accepted` holds a digest of the clip for the code of each finding that was accepted. */
  accepted: string | null;
  extra: string | null;
  features: string | null;
}

export interface ClipMeasurement {
  n: number;
  duration?: number;
  sampleRate?: number;
  channels?: number;
  encoding?: string;
  /** Of the whole file, which lets a new span be measured without opening it. */
  fileSamples?: number;
  problem?: string;
  problemCode?: ClipProblemCode;
}

/** Few enough that other requests get a turn during a long scan. */
const SCAN_ROWS = 20_000;

export const spanColumns = ['audio', 'start', 'spanSeconds', 'channel', 'gainDb', 'dcOffset'] as const;
/** What `scan` and `select` give. */
export type Selected<K extends keyof ClipRow> = Pick<ClipRow, K | 'n' | 'place' | 'start'>;

const inSourceOrder = (a: Selected<'n'>, b: Selected<'n'>) =>
  a.place - b.place || a.start - b.start || Math.abs(a.n) - Math.abs(b.n);

/**
 * The clips, with edits and measurements applied. It belongs to one process and is gone when that closes it. The table
 * `listed` also has the rows that cuts have replaced, and the view `clips` hides them.
 */
export class Catalogue {
  /** Rises with every change. */
  revision = 0;
  /** The rows that the sources have given, which have the places from 0 up to this. */
  count = 0;
  readonly list = new ClipList(this);
  /** Every row is in, with its final id. */
  isComplete = false;
  /** An edit or an undo is under way, which background work should make room for. */
  isBeingEdited = false;
  readonly characters = new TextBlocks(this, characterCounts);
  readonly searched = new TextBlocks(this, searchIndex);
  readonly words = new TextBlocks(this, wordIndex);
  private readonly recent = rememberLatest<ClipRow>(8);

  private second: Promise<Database> | undefined;
  private isAdopted = false;

  private constructor(readonly database: Database) {}

  static async create(): Promise<Catalogue> {
    const database = await Database.open();
    await database.all(`ATTACH ':memory:' AS filled (COMPRESS); USE filled; ${LISTED_SQL}; ${OTHER_TABLES_SQL}`);
    return new Catalogue(database);
  }

  /** Takes the rows of an empty catalogue from a DuckDB file that holds `listed`. Changes stay in memory, since the file's folder may be gone, or its disk full. */
  async adopt(file: string, count: number): Promise<void> {
    await this.database.all(`
      ATTACH ${sqlString(file)} AS kept (RECOVERY_MODE no_wal_writes); PRAGMA disable_checkpoint_on_shutdown;
      SET enable_optimistic_write = false; USE kept; ${OTHER_TABLES_SQL}`);
    this.isAdopted = true;
    this.count = count;
    this.revision++;
  }

  /** For a query that reads every row, and that the rows and the clip in view must not wait for. */
  aside(): Promise<Database> {
    return this.count < LARGE_CLIPS ? Promise.resolve(this.database) : (this.second ??= this.database.beside());
  }

  /** Compresses what has been added or changed, to about a third. It is put off if other work is under way. */
  async compact(): Promise<void> {
    // A checkpoint that fails on a file leaves the database unusable.
    if (this.count >= ROW_GROUP && !this.isAdopted) await this.database.all('CHECKPOINT').catch(() => {});
  }

  async add(source: number, clips: SourceClip[]): Promise<void> {
    if (clips.length === 0) return;
    const first = this.count;
    const rows = clips.map((clip, index) => ({
      n: first + index,
      source,
      id: clip.id,
      audio: clip.audio,
      start: clip.startSeconds,
      spanSeconds: clip.durationSeconds,
      statedSeconds: clip.statedSeconds,
      text: clip.text,
      speaker: clip.speaker,
      split: clip.split,
      label: clip.label,
      line: clip.line,
      extra: clip.extra && JSON.stringify(clip.extra),
      file: clip.file,
      channel: clip.channel,
      features: clip.features && JSON.stringify(clip.features),
      draftBy: (clip.text && typeof clip.extra?.[DRAFT_FIELD] === 'string' && clip.extra[DRAFT_FIELD]) || null,
    }));
    const unedited = `n AS place, id AS key, text AS sourceText`;
    await this.database.withRows(`INSERT INTO listed BY NAME SELECT *, ${unedited} FROM incoming`, sourceColumns, rows);
    this.count += rows.length;
    this.revision++;
    if (Math.floor(this.count / ROW_GROUP) > Math.floor(first / ROW_GROUP)) await this.compact();
  }

  /**
   * Gives every clip an id of its own. Rows of one source that share an id are told apart by their transcripts, which
   * does not depend on their order; rows of different sources, by the source's number.
   */
  async separateDuplicates(): Promise<void> {
    const repeats = await this.database.one<{ any: boolean }>(
      'SELECT count(DISTINCT hash(id)) < count(*) AS "any" FROM listed',
    );
    if (!repeats.any) return;
    // Edits that were applied while the rows came in may belong to keys that are about to change.
    await resetEdits(this.database);
    await this.database.all(`
      DELETE FROM listed WHERE n < 0;
      UPDATE listed SET sourceId = listed.key, key = renamed.key, id = renamed.key FROM (
        SELECT n, key || '#' || left(sha256(coalesce(sourceText, '')), 6) || coalesce('-' || nullif(
          row_number() OVER (PARTITION BY source, key, left(sha256(coalesce(sourceText, '')), 6) ORDER BY n), 1), '') AS key
        FROM listed QUALIFY count(*) OVER (PARTITION BY source, listed.key) > 1
      ) renamed WHERE listed.n = renamed.n;
      UPDATE listed SET id = (source + 1) || ':' || key WHERE key IN (SELECT key FROM listed GROUP BY key HAVING count(*) > 1)`);
    this.revision++;
  }

  async applyMeasurements(measurements: ClipMeasurement[]): Promise<void> {
    const assignments = Object.keys(measuredColumns).map((name) => `"${name}" = m."${name}"`);
    const sql = `UPDATE listed SET ${assignments.join(', ')} FROM incoming m WHERE listed.n = m.n`;
    for (let start = 0; start < measurements.length; start += SCAN_ROWS) {
      await this.database.withRows(
        sql,
        { n: 'INTEGER', ...measuredColumns },
        measurements.slice(start, start + SCAN_ROWS),
      );
      this.revision++;
    }
  }

  /** Some columns of every clip that passes the filter, in the source's order, a run at a time. */
  async *scan<K extends keyof ClipRow>(
    columns: readonly K[],
    filter: Condition[] = [],
    table: 'clips' | 'listed' = 'clips',
  ): AsyncGenerator<Selected<K>[]> {
    const { where, parameters } = filterSql(filter);
    const names = [...new Set(['n', 'place', 'start', ...columns])];
    for (let start = 0; start < this.count; start += SCAN_ROWS) {
      const from = `${table} WHERE place >= ${start} AND place < ${start + SCAN_ROWS} AND ${where}`;
      yield (await this.database.manyRows<Selected<K>>(names, from, parameters)).sort(inSourceOrder);
    }
  }

  async select<K extends keyof ClipRow>(columns: readonly K[], filter: Condition[] = []): Promise<Selected<K>[]> {
    const all = [];
    for await (const rows of this.scan(columns, filter)) for (const row of rows) all.push(row);
    return all;
  }

  /** In no set order, with the rows that cuts have hidden. */
  withKeys<K extends keyof ClipRow>(
    columns: readonly K[],
    source: number,
    keys: string[],
  ): Promise<(Selected<K> & { hidden: boolean })[]> {
    const from = `listed WHERE source = ${source} AND key IN (SELECT unnest(from_json($1, '["VARCHAR"]')))`;
    return this.database.manyRows([...new Set(['n', 'place', 'start', 'hidden', ...columns])], from, [
      JSON.stringify(keys),
    ]);
  }

  get(id: string): Promise<ClipRow> {
    return this.recent([this.revision, id], () => this.find(id));
  }

  private async find(id: string): Promise<ClipRow> {
    const n = this.list.lastNumberOf(id);
    const [shown] = n === undefined ? [] : await this.list.rows([n]);
    if (shown?.id === id) return shown;
    const [found] = await this.database.all<{ n: number }>('SELECT n FROM clips WHERE id = $1 LIMIT 1', [id]);
    const [clip] = found ? await this.list.rows([found.n]) : [];
    if (clip) return clip;
    const similar = await this.database.all<{ id: string }>(
      'SELECT id FROM clips WHERE contains(id, $1) OR contains($1, id) ORDER BY place, start LIMIT 3',
      [id],
    );
    const hint = similar.length > 0 ? ` Did you mean ${similar.map((row) => `"${row.id}"`).join(' or ')}?` : '';
    throw new UserError('bad-clip', `No clip has the id "${id}".${hint}`);
  }

  totals(filter: Condition[] = [], database = this.database): Promise<ClipTotals> {
    const { where, parameters } = filterSql(filter);
    const countOf = (flag: keyof typeof flagSql) => `count(*) FILTER (${flagSql[flag]})::INTEGER`;
    return database.one(
      `SELECT count(*)::INTEGER AS clips, coalesce(sum(duration), 0) AS seconds, ${countOf('excluded')} AS excluded,
         ${countOf('edited')} AS edited, ${countOf('broken')} AS broken, ${countOf('conflict')} AS conflicts
       FROM clips WHERE ${where}`,
      parameters,
    );
  }

  async countMissing(): Promise<number> {
    const sql = "SELECT count(*)::INTEGER AS count FROM clips WHERE problemCode = 'missing'";
    return (await this.database.one<{ count: number }>(sql)).count;
  }

  /** Maps a source's keys to ids. A key that no clip has is absent. */
  async idsOf(source: number, keys: string[], table: 'clips' | 'listed' = 'clips'): Promise<Map<string, string>> {
    if (keys.length === 0) return new Map();
    const rows = await this.withKeys(['key', 'id'], source, keys);
    return new Map(rows.flatMap(({ key, id, hidden }) => (hidden && table === 'clips' ? [] : [[key, id]])));
  }

  async close(): Promise<void> {
    this.list.close();
    await (await this.second?.catch(() => null))?.close();
    await this.database.close();
  }
}

export const NO_AUDIO = 'The dataset holds only features for this clip, and no audio.';

export function spanOf(clip: Pick<ClipRow, (typeof spanColumns)[number]>): AudioSpan {
  if (clip.audio === null) throw new UserError('bad-clip', NO_AUDIO);
  const { audio, start, spanSeconds, channel, gainDb, dcOffset } = clip;
  const span = { path: audio, startSeconds: start, durationSeconds: spanSeconds, channel };
  return gainDb === null && dcOffset === null ? span : { ...span, gainDb: gainDb ?? 0, dcOffset: dcOffset ?? 0 };
}
