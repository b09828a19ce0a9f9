// The catalogue's tables. `ClipRow` says what most columns mean.
import { EDIT_TABLES_SQL } from '../follow/apply-edits.ts';
import { columnDefinitions } from './database.ts';

export const sourceColumns = {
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
export const measuredColumns = {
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
  stagedText: 'VARCHAR',
  gainDb: 'DOUBLE',
  dcOffset: 'DOUBLE',
  editedSeconds: 'DOUBLE',
  accepted: 'VARCHAR',
  doubt: 'DOUBLE',
  ...Object.fromEntries(
    ['excluded', 'conflict', 'adjusted', 'retyped', 'hidden', 'unmeasured'].map((name) => [
      name,
      'BOOLEAN DEFAULT false',
    ]),
  ),
};

export const listedColumns = {
  ...sourceColumns,
  ...measuredColumns,
  ...editColumns,
  /** A digest of the audio file's stamp when it was measured. */
  stamp: 'DOUBLE',
};

/** The key's index fetches the scattered rows of a sorted page without unpacking their neighbours. */
export const LISTED_SQL = `CREATE TABLE listed (${columnDefinitions(listedColumns)}, PRIMARY KEY (n))`;

/** What is made anew on every open, whether or not `listed` was kept. */
export const OTHER_TABLES_SQL = `
  CREATE VIEW clips AS FROM listed WHERE NOT hidden;
  CREATE TABLE findings (n INTEGER, code VARCHAR, severity VARCHAR, isAccepted BOOLEAN);
  ${EDIT_TABLES_SQL}`;

/** Pieces stand where the clip that they were cut from stood, in the order of time. */
export const SOURCE_ORDER = 'place, start, abs(n)';
