// The lines of the journal. A large edit's changes go ahead of it in `part` lines, each of one field and in columns.
import * as z from 'zod';
import { fixSchema } from '../../fixes/schema.ts';
import { jsonBytes } from '../../text/json-lists.ts';
import { changeSchema, type Change, type Field } from '../changes.ts';

const stamped = { id: z.string(), at: z.string() };

const entrySchema = z.discriminatedUnion('op', [
  z.object({
    op: z.literal('edit'),
    ...stamped,
    title: z.string().optional(),
    fix: fixSchema.optional(),
    where: z.string().optional(),
    replays: z.string().optional(),
    audited: z.object({ recipe: z.unknown(), thresholds: z.record(z.string(), z.number()) }).optional(),
    /** For a rule on transcripts: a digest of the edits of transcripts that were in force. */
    basis: z.int().optional(),
    /** How many `part` lines hold its changes, and how many clips they change. It counts only if all of them are there. */
    parts: z.int().positive().optional(),
    clips: z.int().positive().optional(),
    changes: z.array(changeSchema).default([]),
  }),
  z.object({ op: z.enum(['undo', 'redo']), ...stamped, edit: z.string() }),
]);

export type Entry = z.output<typeof entrySchema>;

const column = z.custom<unknown[]>(Array.isArray);
const partSchema = z.object({
  op: z.literal('part'),
  id: z.string(),
  edit: z.string(),
  index: z.int().min(0),
  /** What all its changes have in common, and a value for each of the rest. */
  same: z.record(z.string(), z.unknown()),
  each: z.object({ clip: z.custom<string[]>(Array.isArray) }).catchall(column),
});

export type PartLine = z.output<typeof partSchema>;

/** What is kept in memory of a `part` line: enough to find its clips' changes in the file. */
export interface Part extends Pick<PartLine, 'op' | 'id' | 'edit' | 'index'> {
  field: Field;
  /** In bytes, without the newline. */
  offset: number;
  length: number;
  /** Of each change's clip. */
  hashes: Int32Array;
}

/** FNV-1a. */
export function hashOf(text: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash ^ (hash >>> 15);
}

const columnNames = ['from', 'to', 'source', 'draftBy', 'conflict', 'fileSeconds', 'code', 'of'];
/** In these, null stands for "absent". */
const optionalColumns = ['draftBy', 'conflict', 'fileSeconds'];

/** Some changes of one field. Each column of `each` is a JSON list in UTF-8, and `clips` is its column `clip`. */
export interface Columns {
  field: Field;
  clips: string[];
  same: Record<string, unknown>;
  each: Record<string, Uint8Array>;
}

/** The changes are all of one field. `source` is left out where it repeats `from`. */
export function toColumns(changes: Change[]): Columns {
  const rows = changes as Record<string, unknown>[];
  const clips = changes.map(({ clip }) => clip);
  const { same, each }: Pick<Columns, 'same' | 'each'> = { same: {}, each: { clip: jsonBytes(clips) } };
  for (const name of columnNames) {
    if (name === 'source' && rows.every(({ from, source }) => from === source)) continue;
    const first = rows[0]![name];
    if (rows.every((row) => row[name] === first)) same[name] = first;
    else each[name] = jsonBytes(rows.map((row) => row[name]));
  }
  return { field: changes[0]!.field, clips, same, each };
}

/** In pieces, without the newline. */
export function partLine(
  head: Pick<Part, 'op' | 'id' | 'edit' | 'index'>,
  { field, same, each }: Columns,
): Uint8Array[] {
  const start = `${JSON.stringify({ ...head, same: { field, ...same } }).slice(0, -1)},"each":{`;
  const columns = Object.entries(each).flatMap(([name, json], at) => [
    Buffer.from(`${at ? ',' : start}"${name}":`),
    json,
  ]);
  return [...columns, Buffer.from('}}')];
}

export function fromColumns({ same, each }: Pick<PartLine, 'same' | 'each'>): Change[] {
  const { field } = same;
  const valuesOf = (name: string) => each[name] ?? new Array<unknown>(each.clip.length).fill(same[name]);
  const [from, to] = [valuesOf('from'), valuesOf('to')];
  const source = field !== 'text' ? [] : 'source' in same || 'source' in each ? valuesOf('source') : from;
  const rows = each.clip.map((clip, at): Record<string, unknown> => ({
    clip,
    field,
    from: from[at],
    to: to[at],
    source: source[at],
  }));
  for (const name of columnNames.slice(3).filter((name) => name in same || name in each)) {
    const absent = optionalColumns.includes(name) ? undefined : null;
    valuesOf(name).forEach((value, at) => at < rows.length && (rows[at]![name] = value ?? absent));
  }
  return rows as Change[];
}

export function hashesOf(clips: string[]): Int32Array {
  const hashes = new Int32Array(clips.length);
  clips.forEach((clip, at) => (hashes[at] = hashOf(clip)));
  return hashes;
}

const PART_START = /^\{"op":"part","id":"([^"]+)"/;

/** Read from the start of a line that Earmark wrote, without parsing the rest. */
export function partIdOf(line: Buffer): string | undefined {
  return PART_START.exec(line.toString('latin1', 0, 64))?.[1];
}

/** Null for a damaged line. One that `isSound` has been checked before, and is taken as it is unless it needs defaults. */
export function parseLine(line: Buffer, offset: number, isSound: boolean): Entry | Part | null {
  try {
    const json = JSON.parse(line.toString().trim()) as { op: string };
    if (isSound && 'changes' in json && !('fix' in json) && json.op === 'edit') return json as Entry;
    if (json.op !== 'part') return entrySchema.parse(json);
    const part = partSchema.parse(json);
    const { length } = part.each.clip;
    if (length === 0 || Object.values(part.each).some((values) => values.length !== length)) return null;
    for (const change of fromColumns(part)) changeSchema.parse(change);
    const { op, id, edit, index, same, each } = part;
    return {
      op,
      id,
      edit,
      index,
      field: same.field as Field,
      offset,
      length: line.length,
      hashes: hashesOf(each.clip),
    };
  } catch {
    return null;
  }
}
