// Brings the catalogue's rows in line with the journal.
import type { ClipEdits } from './changes.ts';
import { columnDefinitions, type Database } from './database.ts';

const ROWS_AT_ONCE = 50_000;

/** The source's own values of these are set aside when a clip is first edited. */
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

const pendingColumns = {
  key: 'VARCHAR',
  text: 'VARCHAR',
  oldSource: 'VARCHAR',
  draftBy: 'VARCHAR',
  excluded: 'BOOLEAN',
  replaced: 'BOOLEAN',
  // For these three, an empty string stands for "none", and for the channel, -1 stands for the mix.
  speaker: 'VARCHAR',
  label: 'VARCHAR',
  split: 'VARCHAR',
  channel: 'INTEGER',
  start: 'DOUBLE',
  spanSeconds: 'DOUBLE',
  gainDb: 'DOUBLE',
  dcOffset: 'DOUBLE',
  accepted: 'VARCHAR',
  cutOf: 'VARCHAR',
  fileSeconds: 'DOUBLE',
};

export const EDIT_TABLES_SQL = `
  CREATE TABLE originals (${columnDefinitions(originalColumns)});
  CREATE TABLE pending (${columnDefinitions(pendingColumns)});
  CREATE SEQUENCE pieces`;

const orNone = (value: string | null | undefined) => (value === null ? '' : value);

function pendingRow([key, edits]: [string, ClipEdits | null]) {
  const { text, span, channel, accepted, speaker, label, split, ...plain } = edits ?? {};
  return {
    ...plain,
    key,
    text: text?.to,
    oldSource: text?.source,
    draftBy: text?.draftBy,
    speaker: orNone(speaker),
    label: orNone(label),
    split: orNone(split),
    channel: channel === 'mix' ? -1 : channel,
    start: span?.start,
    spanSeconds: span?.seconds,
    accepted: accepted && JSON.stringify(accepted),
  };
}

/** A piece starts as a hidden copy of the clip that it is cut from, less what describes that clip as a whole. */
const addPiecesSql = (source: number) => `
  INSERT INTO listed BY NAME
  SELECT -nextval('pieces') AS n, whole.place, whole.source, e.key, whole.id || substr(e.key, length(whole.key) + 1) AS id,
    whole.audio, whole.file, whole.line, whole.extra, o.speaker, o.label, o.split, o.channel, 0 AS start,
    false AS excluded, true AS hidden, true AS unmeasured
  FROM pending e
  JOIN listed whole ON whole.source = ${source} AND whole.key = e.cutOf
  JOIN originals o ON o.n = whole.n
  WHERE e.key NOT IN (SELECT key FROM listed WHERE n < 0 AND source = ${source})
  ORDER BY e.key`;

const keepOriginalsSql = (source: number) => `
  INSERT INTO originals SELECT ${Object.keys(originalColumns).join(', ')} FROM listed
  WHERE source = ${source} AND key IN (SELECT unnest([key, cutOf]) FROM pending) AND n NOT IN (SELECT n FROM originals)`;

const named = (field: string) =>
  `CASE WHEN e.${field} IS NULL THEN o.${field} ELSE nullif(e.${field}, '') END AS ${field}`;

/** A draft gives way to a transcript that the source has gained since. */
const IS_OVERTAKEN = `(e.draftBy IS NOT NULL AND trim(l.sourceText) != '' AND e.oldSource IS DISTINCT FROM l.sourceText)`;

const updateSql = (source: number) => `
  UPDATE listed SET
    text = coalesce(u.text, sourceText),
    retyped = coalesce(u.text, sourceText) IS DISTINCT FROM sourceText,
    conflict = u.text IS NOT NULL AND u.text IS DISTINCT FROM sourceText AND u.oldSource IS DISTINCT FROM sourceText,
    draftBy = u.draftBy,
    excluded = u.excluded, hidden = u.hidden, accepted = u.accepted, adjusted = u.adjusted,
    speaker = u.speaker, label = u.label, split = u.split, channel = u.channel, gainDb = u.gainDb, dcOffset = u.dcOffset,
    start = u.start, spanSeconds = u.spanSeconds, statedSeconds = u.statedSeconds, editedSeconds = u.fileSeconds,
    unmeasured = unmeasured OR (listed.start, listed.spanSeconds, listed.channel, editedSeconds)
      IS DISTINCT FROM (u.start, u.spanSeconds, u.channel, u.fileSeconds)
  FROM (
    SELECT *, spanChanged OR gainDb IS NOT NULL OR dcOffset IS NOT NULL OR (speaker, label, split, channel) IS DISTINCT FROM original AS adjusted
    FROM (
      SELECT o.n, CASE WHEN ${IS_OVERTAKEN} THEN NULL ELSE e.text END AS text, e.oldSource,
        CASE WHEN e.text IS NULL OR ${IS_OVERTAKEN} THEN o.draftBy ELSE e.draftBy END AS draftBy,
        e.accepted, e.gainDb, e.dcOffset, e.fileSeconds, coalesce(e.excluded, false) AS excluded,
        coalesce(e.replaced, false) OR (o.n < 0 AND e.cutOf IS NULL) AS hidden,
        ${['speaker', 'label', 'split'].map(named).join(', ')},
        CASE WHEN e.channel IS NULL THEN o.channel ELSE nullif(e.channel, -1) END AS channel,
        coalesce(e.start, o.start) AS start,
        CASE WHEN e.start IS NULL THEN o.spanSeconds ELSE e.spanSeconds END AS spanSeconds,
        CASE WHEN e.start IS NULL THEN o.statedSeconds END AS statedSeconds,
        e.start IS NOT NULL AS spanChanged, (o.speaker, o.label, o.split, o.channel) AS original
      FROM pending e JOIN listed l ON l.source = ${source} AND l.key = e.key JOIN originals o ON o.n = l.n
    )
  ) u WHERE listed.n = u.n`;

/** Null gives a clip back to its source. A key that no clip has is passed over. */
export async function applyEdits(
  database: Database,
  source: number,
  edits: [key: string, edits: ClipEdits | null][],
): Promise<void> {
  for (let start = 0; start < edits.length; start += ROWS_AT_ONCE) {
    const rows = edits.slice(start, start + ROWS_AT_ONCE).map(pendingRow);
    await database.withRows('INSERT INTO pending FROM incoming', pendingColumns, rows);
  }
  const hasPieces = edits.some(([, each]) => each?.cutOf !== undefined);
  const pieces = hasPieces ? [addPiecesSql(source), keepOriginalsSql(source)] : [];
  await database.all([keepOriginalsSql(source), ...pieces, updateSql(source), 'TRUNCATE pending'].join(';'));
}
