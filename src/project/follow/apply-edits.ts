// Brings the catalogue's rows in line with the journal, one facet at a time, so that only the columns it touches are written.
import { labelFields } from '../../fixes/schema.ts';
import { facets, type ClipEdits, type Facet } from '../changes.ts';
import { columnDefinitions, type Database } from '../rows/database.ts';
import { MANY_ROWS } from '../sizes.ts';

/** The source's own values of these are set aside when an edit first touches one of them. */
const originalColumns = {
  n: 'INTEGER',
  speaker: 'VARCHAR',
  label: 'VARCHAR',
  split: 'VARCHAR',
  channel: 'INTEGER',
  start: 'DOUBLE',
  spanSeconds: 'DOUBLE',
  statedSeconds: 'DOUBLE',
  draftBy: 'VARCHAR',
};

export const EDIT_TABLES_SQL = `
  CREATE TABLE originals (${columnDefinitions(originalColumns)});
  CREATE SEQUENCE pieces`;

type Column = [type: string, valueOf: (edits: ClipEdits) => unknown];

/** An empty string stands for "none". */
const named = (field: (typeof labelFields)[number]): Record<string, Column> => ({
  name: ['VARCHAR', (edits) => (edits[field] === null ? '' : edits[field])],
});

/** What each facet of a clip's edits is in SQL, beside `key`. A row of nulls gives the clip back to its source. */
export const facetColumns: Record<Facet, Record<string, Column>> = {
  cut: { cutOf: ['VARCHAR', ({ cutOf }) => cutOf], replaced: ['BOOLEAN', ({ replaced }) => replaced] },
  text: {
    text: ['VARCHAR', ({ text }) => text?.to],
    // Only its hash is kept.
    oldSource: ['VARCHAR', ({ text }) => text?.source],
    draftBy: ['VARCHAR', ({ text }) => text?.draftBy],
  },
  excluded: { excluded: ['BOOLEAN', ({ excluded }) => excluded] },
  speaker: named('speaker'),
  label: named('label'),
  split: named('split'),
  audio: {
    channel: ['INTEGER', ({ channel }) => (channel === 'mix' ? -1 : channel)],
    start: ['DOUBLE', ({ span }) => span?.start],
    spanSeconds: ['DOUBLE', ({ span }) => span?.seconds],
    gainDb: ['DOUBLE', ({ gainDb }) => gainDb],
    dcOffset: ['DOUBLE', ({ dcOffset }) => dcOffset],
    fileSeconds: ['DOUBLE', ({ fileSeconds }) => fileSeconds],
  },
  accepted: { accepted: ['VARCHAR', ({ accepted }) => accepted && JSON.stringify(accepted)] },
};

/** Turns the SQL of a value into that of its column. */
export const storedSql = (name: string, sql: string) => `${name === 'oldSource' ? `hash(${sql})` : sql} AS "${name}"`;

export const isEditedSql = (facet: Facet) =>
  Object.keys(facetColumns[facet])
    .flatMap((name) => (name === 'oldSource' ? [] : `"${name}" IS NOT NULL`))
    .join(' OR ');

export const nullsSql = (facet: Facet) =>
  Object.entries(facetColumns[facet])
    .map(([name, [type]]) => storedSql(name, `NULL::${type}`))
    .join(', ');

const COMPACT_TEXT_SQL = "ALTER TABLE listed ALTER text TYPE VARCHAR USING text || ''";

/** A draft gives way to a transcript that the source has gained since. */
const IS_OVERTAKEN = `(e.draftBy IS NOT NULL AND e.oldSource != hash(sourceText) AND coalesce(trim(sourceText), '') != '')`;
const IS_SOURCES = `(e.text IS NULL OR ${IS_OVERTAKEN})`;

/** Assigns new values to some of the columns that `originals` has, or to the levels, and says whether any now differs. */
export function adjusting(values: Record<string, string>): string {
  const now = (name: string) => `(${values[name] ?? `listed.${name}`})`;
  const differences = [...labelFields, 'channel', 'start', 'spanSeconds', 'statedSeconds']
    .map((name) => `${now(name)} IS DISTINCT FROM o.${name}`)
    .concat(`coalesce(${now('gainDb')}, ${now('dcOffset')}) IS NOT NULL`);
  const assignments = Object.entries(values).map(([name, sql]) => `${name} = ${sql}`);
  return `${assignments.join(', ')}, adjusted = ${differences.join(' OR ')}`;
}

function audioAssignments(): string {
  const span = {
    channel: 'CASE WHEN e.channel IS NULL THEN o.channel ELSE nullif(e.channel, -1) END',
    start: 'coalesce(e.start, o.start)',
    spanSeconds: 'CASE WHEN e.start IS NULL THEN o.spanSeconds ELSE e.spanSeconds END',
    editedSeconds: 'e.fileSeconds',
  };
  const moves = Object.entries(span).map(([name, sql]) => `listed.${name} IS DISTINCT FROM (${sql})`);
  const statedSeconds = 'CASE WHEN e.start IS NULL THEN o.statedSeconds END';
  return `${adjusting({ ...span, statedSeconds, gainDb: 'e.gainDb', dcOffset: 'e.dcOffset' })},
    unmeasured = unmeasured OR ${moves.join(' OR ')}`;
}

const isIn = (edits: string, matches: string) => `n IN (SELECT n FROM listed, ${edits} e WHERE ${matches})`;

export const keepOriginalsSql = (where: string) => `
  INSERT INTO originals SELECT ${Object.keys(originalColumns).join(', ')} FROM listed ANTI JOIN originals USING (n)
  WHERE ${where}`;

/** A piece starts as a hidden copy of the clip that it is cut from, less what describes that clip as a whole. */
const addPiecesSql = (source: number, edits: string) => `
  ${keepOriginalsSql(isIn(edits, `source = ${source} AND listed.key = e.cutOf`))};
  INSERT INTO listed BY NAME
  SELECT -nextval('pieces') AS n, whole.place, whole.source, e.key, whole.id || substr(e.key, length(whole.key) + 1) AS id,
    whole.audio, whole.file, whole.line, whole.extra, o.speaker, o.label, o.split, o.channel, 0 AS start,
    false AS excluded, true AS hidden, true AS unmeasured
  FROM ${edits} e
  JOIN listed whole ON whole.source = ${source} AND whole.key = e.cutOf
  JOIN originals o ON o.n = whole.n
  WHERE e.key NOT IN (SELECT key FROM listed WHERE n < 0 AND source = ${source})
  ORDER BY e.key`;

/** The least and greatest `n` of the clips that `edits` names, which spares an update a search through every transcript. */
async function rangeOf(database: Database, source: number, edits: string): Promise<[number, number] | null> {
  const sql = `SELECT min(n) AS "first", max(n) AS "last" FROM listed JOIN ${edits} e USING (key) WHERE source = ${source}`;
  const { first, last } = await database.one<{ first: number | null; last: number }>(sql);
  return first === null ? null : [first, last];
}

/**
 * `edits` is a relation of `key` and the facet's columns. Says whether it has keys that no clip has, which are passed over.
 * `isWidespread` says that they are too many for their range to be worth finding.
 */
export async function applyFacet(
  database: Database,
  source: number,
  facet: Facet,
  edits: string,
  isWidespread = false,
): Promise<boolean> {
  if (facet === 'cut') await database.all(addPiecesSql(source, edits));
  const { rows } = await database.one<{ rows: number }>(`SELECT count(*)::INTEGER AS "rows" FROM ${edits}`);
  const range = isWidespread ? undefined : await rangeOf(database, source, edits);
  if (range === null) return rows > 0;

  const inRange = (n: string) => (range ? `${n} BETWEEN ${range.join(' AND ')}` : 'true');
  const matches = `${inRange('listed.n')} AND listed.source = ${source} AND listed.key = e.key`;
  const update = (assignments: string) => `UPDATE listed SET ${assignments} FROM ${edits} e WHERE ${matches}`;
  const overOriginals = (assignments: string, which = 'true') => `
    ${keepOriginalsSql(isIn(edits, `${matches} AND ${which}`))};
    UPDATE listed SET ${assignments} FROM ${edits} e, originals o
    WHERE ${matches} AND o.n = listed.n AND ${inRange('o.n')}`;
  let found = 0;
  const run = async (sql: string) => (found = Number((await database.one<{ Count: bigint }>(sql)).Count));

  switch (facet) {
    case 'cut':
      await run(update('hidden = coalesce(e.replaced, false) OR (n < 0 AND e.cutOf IS NULL)'));
      break;
    case 'text': {
      const isRetyped = `(NOT ${IS_SOURCES} AND e.text IS DISTINCT FROM sourceText)`;
      await run(
        update(`text = CASE WHEN ${IS_SOURCES} THEN sourceText ELSE e.text END, retyped = ${isRetyped},
          conflict = ${isRetyped} AND e.oldSource != hash(sourceText)`),
      );
      if (found >= MANY_ROWS) await database.all(COMPACT_TEXT_SQL);
      const hasDrafts = [edits, 'listed', 'originals'].map((from) => `EXISTS (FROM ${from} WHERE draftBy IS NOT NULL)`);
      if (!(await database.one<{ any: boolean }>(`SELECT ${hasDrafts.join(' OR ')} AS "any"`)).any) break;
      const draftBy = `draftBy = CASE WHEN ${IS_SOURCES} THEN o.draftBy ELSE e.draftBy END`;
      await database.all(overOriginals(draftBy, 'coalesce(e.draftBy, listed.draftBy) IS NOT NULL'));
      break;
    }
    case 'excluded':
      await run(update('excluded = coalesce(e.excluded, false)'));
      break;
    case 'accepted':
      await run(update('accepted = e.accepted'));
      break;
    case 'audio':
      await run(overOriginals(audioAssignments()));
      break;
    default: {
      const value = `CASE WHEN e.name IS NULL THEN o.${facet} ELSE nullif(e.name, '') END`;
      await run(overOriginals(adjusting({ [facet]: value })));
    }
  }
  return found < rows;
}

/** Gives every clip of a source back to it in one facet. */
export async function resetFacet(database: Database, source: number, facet: Facet): Promise<void> {
  const own = `source = ${source}`;
  const fromOriginals = (name: string, assignments: string) =>
    `UPDATE listed SET ${assignments} FROM originals o WHERE o.n = listed.n AND ${own} AND listed.${name} IS DISTINCT FROM o.${name}`;
  switch (facet) {
    case 'text':
      return void (await database.all(`
        ALTER TABLE listed ALTER text TYPE VARCHAR USING CASE WHEN ${own} THEN sourceText ELSE text END;
        UPDATE listed SET retyped = false, conflict = false WHERE ${own} AND retyped;
        ${fromOriginals('draftBy', 'draftBy = o.draftBy')}`));
    case 'excluded':
      return void (await database.all(`UPDATE listed SET excluded = false WHERE ${own} AND excluded`));
    case 'speaker':
    case 'label':
    case 'split':
      return void (await database.all(fromOriginals(facet, adjusting({ [facet]: `o.${facet}` }))));
    default: {
      const edited = {
        cut: 'hidden OR n < 0',
        audio: 'n IN (SELECT n FROM originals)',
        accepted: 'accepted IS NOT NULL',
      };
      await database.all(`CREATE OR REPLACE TEMP TABLE unedited AS
        SELECT DISTINCT key, ${nullsSql(facet)} FROM listed WHERE ${own} AND (${edited[facet]})`);
      await applyFacet(database, source, facet, 'unedited');
      await database.all('DROP TABLE unedited');
    }
  }
}

/** Gives every clip, or every clip of one source, back to its source. Pieces stay as hidden rows. */
export async function resetEdits(database: Database, only?: number): Promise<void> {
  const edited = await database.all<{ source: number }>(`
    SELECT DISTINCT source FROM listed WHERE source = ${only ?? 'source'}
      AND (retyped OR excluded OR hidden OR n < 0 OR accepted IS NOT NULL OR n IN (SELECT n FROM originals))`);
  for (const { source } of edited) for (const facet of facets) await resetFacet(database, source, facet);
}
