import type { AudioSpan } from '../audio/decode.ts';
import { UserError } from '../errors.ts';
import { DRAFT_FIELD, type SourceClip } from '../formats/source.ts';
import { applyEdits, EDIT_TABLES_SQL } from './apply-edits.ts';
import type { ClipEdits } from './changes.ts';
import type { Clip, ClipProblemCode, ClipTotals } from './clip.ts';
import { columnDefinitions, Database } from './database.ts';
import { filterSql, flagSql } from './filter-sql.ts';
import type { Condition, numberFields, textFields } from './filter.ts';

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
const SCAN_ROWS = 50_000;

const sourceColumns = {
  n: 'INTEGER',
  source: 'INTEGER',
  id: 'VARCHAR',
  audio: 'VARCHAR',
  start: 'DOUBLE',
  spanSeconds: 'DOUBLE',
  statedSeconds: 'DOUBLE',
  text: 'VARCHAR',
  speaker: 'VARCHAR',
  split: 'VARCHAR',
  label: 'VARCHAR',
  line: 'INTEGER',
  extra: 'VARCHAR',
  file: 'VARCHAR',
  channel: 'INTEGER',
  features: 'VARCHAR',
  draftBy: 'VARCHAR',
};
const measuredColumns = {
  duration: 'DOUBLE',
  sampleRate: 'INTEGER',
  channels: 'INTEGER',
  encoding: 'VARCHAR',
  fileSamples: 'DOUBLE',
  problem: 'VARCHAR',
  problemCode: 'VARCHAR',
};
const editColumns = {
  place: 'INTEGER',
  key: 'VARCHAR',
  sourceId: 'VARCHAR',
  sourceText: 'VARCHAR',
  gainDb: 'DOUBLE',
  dcOffset: 'DOUBLE',
  editedSeconds: 'DOUBLE',
  accepted: 'VARCHAR',
  doubt: 'DOUBLE',
  ...Object.fromEntries(
    ['excluded', 'conflict', 'adjusted', 'hidden', 'unmeasured'].map((name) => [name, 'BOOLEAN DEFAULT false']),
  ),
};

export const spanColumns = ['audio', 'start', 'spanSeconds', 'channel', 'gainDb', 'dcOffset'] as const;
/** What `scan` and `select` give. */
export type Selected<K extends keyof ClipRow> = Pick<ClipRow, K | 'n' | 'place' | 'start'>;

/** Pieces stand where the clip that they were cut from stood, in the order of time. */
const SOURCE_ORDER = 'place, start, abs(n)';
const inSourceOrder = (a: Selected<'n'>, b: Selected<'n'>) =>
  a.place - b.place || a.start - b.start || Math.abs(a.n) - Math.abs(b.n);
const orderSql = (sort: Sort | null) =>
  sort ? `"${sort.field}" ${sort.descending ? 'DESC' : 'ASC'} NULLS LAST, ${SOURCE_ORDER}` : SOURCE_ORDER;

/**
 * The clips, with edits and measurements applied. It lives in memory and is rebuilt on every open. The table `listed`
 * also has the rows that cuts have replaced, and the view `clips` hides them.
 */
export class Catalogue {
  /** Rises with every change. */
  revision = 0;
  private count = 0;

  private constructor(readonly database: Database) {}

  static async create(): Promise<Catalogue> {
    const database = await Database.open();
    await database.all(`
      CREATE TABLE listed (${columnDefinitions({ ...sourceColumns, ...measuredColumns, ...editColumns })});
      CREATE VIEW clips AS FROM listed WHERE NOT hidden;
      CREATE TABLE findings (n INTEGER, code VARCHAR, severity VARCHAR, isAccepted BOOLEAN);
      ${EDIT_TABLES_SQL}`);
    return new Catalogue(database);
  }

  async add(source: number, clips: SourceClip[]): Promise<void> {
    if (clips.length === 0) return;
    const rows = clips.map((clip) => ({
      n: this.count++,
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
    const unedited = 'n AS place, id AS key, text AS sourceText';
    await this.database.withRows(`INSERT INTO listed BY NAME SELECT *, ${unedited} FROM incoming`, sourceColumns, rows);
    this.revision++;
  }

  /**
   * Gives every clip an id of its own. Rows of one source that share an id are told apart by their transcripts, which
   * does not depend on their order; rows of different sources, by the source's number.
   */
  async separateDuplicates(): Promise<void> {
    const repeats = await this.database.one<{ any: boolean }>(
      'SELECT count(DISTINCT id) < count(*) AS "any" FROM listed',
    );
    if (!repeats.any) return;
    // Edits that were applied while the rows came in may belong to keys that are about to change.
    const edited = await this.database.all<{ source: number; keys: string[] }>(
      'SELECT source, list(key) AS keys FROM listed WHERE n IN (SELECT n FROM originals) GROUP BY source',
    );
    for (const { source, keys } of edited)
      await this.applyEdits(
        source,
        keys.map((key) => [key, null]),
      );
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

  async applyEdits(source: number, edits: [key: string, edits: ClipEdits | null][]): Promise<void> {
    if (edits.length === 0) return;
    await applyEdits(this.database, source, edits);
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

  page(filter: Condition[], sort: Sort | null, offset: number, limit: number): Promise<ClipRow[]> {
    const { where, parameters } = filterSql(filter);
    // Sorting only the positions keeps a page deep in a million rows quick.
    const positions = `SELECT n FROM clips WHERE ${where} ORDER BY ${orderSql(sort)} LIMIT ${limit} OFFSET ${offset}`;
    return this.database.all(`SELECT * FROM clips WHERE n IN (${positions}) ORDER BY ${orderSql(sort)}`, parameters);
  }

  async get(id: string): Promise<ClipRow> {
    const [clip] = await this.database.all<ClipRow>('SELECT * FROM clips WHERE id = $1 LIMIT 1', [id]);
    if (clip) return clip;
    const similar = await this.database.all<{ id: string }>(
      'SELECT id FROM clips WHERE contains(id, $1) OR contains($1, id) ORDER BY place, start LIMIT 3',
      [id],
    );
    const hint = similar.length > 0 ? ` Did you mean ${similar.map((row) => `"${row.id}"`).join(' or ')}?` : '';
    throw new UserError('bad-clip', `No clip has the id "${id}".${hint}`);
  }

  async locate(id: string, filter: Condition[], sort: Sort | null): Promise<number | null> {
    const { where, parameters } = filterSql(filter);
    const [row] = await this.database.all<{ index: number }>(
      `SELECT (row_number() OVER (ORDER BY ${orderSql(sort)}) - 1)::INTEGER AS "index" FROM clips WHERE ${where} QUALIFY id = $${parameters.length + 1}`,
      [...parameters, id],
    );
    return row?.index ?? null;
  }

  totals(filter: Condition[] = []): Promise<ClipTotals> {
    const { where, parameters } = filterSql(filter);
    const countOf = (flag: keyof typeof flagSql) => `count(*) FILTER (${flagSql[flag]})::INTEGER`;
    return this.database.one(
      `SELECT count(*)::INTEGER AS clips, coalesce(sum(duration), 0) AS seconds, ${countOf('excluded')} AS excluded,
         ${countOf('edited')} AS edited, ${countOf('broken')} AS broken, ${countOf('conflict')} AS conflicts
       FROM clips WHERE ${where}`,
      parameters,
    );
  }

  async countMissing(): Promise<number> {
    return (
      await this.database.one<{ count: number }>(
        "SELECT count(*)::INTEGER AS count FROM clips WHERE problemCode = 'missing'",
      )
    ).count;
  }

  /** Maps a source's keys to ids. A key that no clip has is absent. */
  async idsOf(source: number, keys: string[], table: 'clips' | 'listed' = 'clips'): Promise<Map<string, string>> {
    if (keys.length === 0) return new Map();
    const rows = await this.withKeys(['key', 'id'], source, keys);
    return new Map(rows.flatMap(({ key, id, hidden }) => (hidden && table === 'clips' ? [] : [[key, id]])));
  }
}

export const NO_AUDIO = 'The dataset holds only features for this clip, and no audio.';

export function spanOf(clip: Pick<ClipRow, (typeof spanColumns)[number]>): AudioSpan {
  if (clip.audio === null) throw new UserError('bad-clip', NO_AUDIO);
  const { audio, start, spanSeconds, channel, gainDb, dcOffset } = clip;
  const span = { path: audio, startSeconds: start, durationSeconds: spanSeconds, channel };
  return gainDb === null && dcOffset === null ? span : { ...span, gainDb: gainDb ?? 0, dcOffset: dcOffset ?? 0 };
}
