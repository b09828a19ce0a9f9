import { basename } from 'node:path';
import { parquetSchema, type FileMetaData, type SchemaTree } from 'hyparquet';
import { getMaxRepetitionLevel, getSchemaPath } from 'hyparquet/src/schema.js';
import { embeddedPath, packedPath } from '../../audio/embedded.ts';
import { ManifestPaths } from '../manifest-paths.ts';
import { BadRow, tryRow } from '../manifest.ts';
import { clipOfFields } from '../shards/fields.ts';
import { splitOfShard } from '../shards/find.ts';
import { problem } from '../shards/reader.ts';
import type { ShardFile } from '../shards/shard-file.ts';
import type { SourceBatch } from '../source.ts';
import { parseShallowJson } from '../shallow-json.ts';
import { quote, readId } from '../values.ts';
import { chunkAt, plainExtents, readMetadata, readValues } from './chunks.ts';
import { asDamage, checkRowCount } from './limits.ts';

/** Which leaf columns hold what, by their place in a row group. */
interface Layout {
  bytes?: number;
  path?: number;
  /** Decoded audio, as older sets have it. */
  array?: number;
  sampling_rate?: number;
  features?: number;
  /** The columns of one text or number. */
  small: [name: string, leaf: number][];
}

/** Hugging Face's description of each column. */
type Described = Record<string, { _type?: string; names?: unknown } | null | undefined>;

export function holdsClips(file: ShardFile): boolean {
  return hasMedia(layoutOf(readMetadata(file)));
}

function hasMedia({ bytes, array, features }: Layout): boolean {
  return (bytes ?? array ?? features) !== undefined;
}

function describedColumns({ key_value_metadata: pairs }: FileMetaData): Described {
  try {
    const json = pairs?.find(({ key }) => key === 'huggingface')?.value ?? '{}';
    return (parseShallowJson(json) as { info?: { features?: Described } }).info?.features ?? {};
  } catch {
    return {};
  }
}

function layoutOf(metadata: FileMetaData): Layout {
  const columns = parquetSchema(metadata).children;
  const leavesOf = (node: SchemaTree): SchemaTree[] =>
    node.children.length > 0 ? node.children.flatMap(leavesOf) : [node];
  const leaves = columns.flatMap(leavesOf);
  /** The only leaf at or under a node, if it lies inside this many lists. */
  const leafOf = (node: SchemaTree | undefined, depth: number, ...types: string[]) => {
    const [leaf, other] = node ? leavesOf(node) : [];
    if (!leaf || other || !types.includes(leaf.element.type ?? '')) return undefined;
    return getMaxRepetitionLevel(getSchemaPath(metadata.schema, leaf.path)) === depth
      ? leaves.indexOf(leaf)
      : undefined;
  };
  const child = ({ children }: SchemaTree, name: string) => children.find(({ element }) => element.name === name);
  const isBinary = ({ element }: SchemaTree) =>
    element.type === 'BYTE_ARRAY' && !element.converted_type && !element.logical_type;

  const described = describedColumns(metadata);
  const candidates = columns.flatMap((column) => {
    const { name } = column.element;
    const kind = described[name]?._type;
    // Pictures and video have the same struct as audio.
    if (kind ? /^(Image|Video|Pdf|Nifti)$/.test(kind) : /image|video/i.test(name)) return [];
    const isBare = isBinary(column) && /audio|wav|speech|flac|mp3|opus/i.test(name);
    const rate = leafOf(child(column, 'sampling_rate'), 0, 'INT32', 'INT64');
    const audio = {
      bytes: leafOf(isBare ? column : child(column, 'bytes'), 0, 'BYTE_ARRAY'),
      path: leafOf(child(column, 'path'), 0, 'BYTE_ARRAY'),
      array: rate === undefined ? undefined : leafOf(child(column, 'array'), 1, 'FLOAT', 'DOUBLE'),
      sampling_rate: rate,
    };
    return (audio.bytes ?? audio.array) === undefined
      ? []
      : [{ audio, rank: name === 'audio' ? 0 : kind === 'Audio' ? 1 : 2 }];
  });
  return {
    ...candidates.sort((a, b) => a.rank - b.rank)[0]?.audio,
    features: leafOf(
      columns.find(({ element }) => element.name === 'features'),
      2,
      'FLOAT',
      'DOUBLE',
    ),
    small: columns
      .filter(
        (column) => column.children.length === 0 && column.element.repetition_type !== 'REPEATED' && !isBinary(column),
      )
      .map((column) => [column.element.name, leaves.indexOf(column)]),
  };
}

export function* readRows(file: ShardFile): Generator<SourceBatch> {
  try {
    yield* readGroups(file);
  } catch (error) {
    throw asDamage(error, 'Its index');
  }
}

function* readGroups(file: ShardFile): Generator<SourceBatch> {
  const metadata = readMetadata(file);
  const layout = layoutOf(metadata);
  if (!hasMedia(layout)) {
    const names = parquetSchema(metadata).children.map(({ element }) => element.name);
    throw new BadRow(
      `It has no column of audio, which is a struct of "bytes" and "path". Its columns are ${quote(names)}.`,
    );
  }
  if (metadata.row_groups.reduce((sum, group) => sum + group.num_rows, 0n) !== metadata.num_rows)
    throw new BadRow('Its index is damaged: its row groups do not add up to its number of rows.');
  const shard = { file, metadata, layout, described: describedColumns(metadata), paths: new ManifestPaths(file.path) };
  let firstRow = 0;
  for (const [group, { num_rows: rowCount }] of metadata.row_groups.entries()) {
    try {
      yield readGroup(shard, group, firstRow);
    } catch (error) {
      const rows = `Rows ${firstRow + 1} to ${firstRow + Number(rowCount)}`;
      yield problem(file.path, firstRow + 1, `${rows} cannot be read: ${asDamage(error, 'Their data').message}`);
    }
    firstRow += Number(rowCount);
  }
}

interface Shard {
  file: ShardFile;
  metadata: FileMetaData;
  layout: Layout;
  described: Described;
  paths: ManifestPaths;
}

function readGroup(shard: Shard, group: number, firstRow: number): SourceBatch {
  const { file, metadata, layout, described, paths } = shard;
  const rowCount = Number(metadata.row_groups[group]!.num_rows);
  checkRowCount(rowCount);
  const columns = layout.small.map(([name, leaf]) => ({
    name,
    values: readValues(file, chunkAt(metadata, group, leaf)),
  }));
  const hints = layout.path === undefined ? [] : readValues(file, chunkAt(metadata, group, layout.path));
  const audioAt = audioPaths(shard, group);
  const split = splitOfShard(file.path);

  const batch: SourceBatch = { clips: [], problems: [] };
  for (let row = 0; row < rowCount; row++) {
    const line = firstRow + row + 1;
    tryRow(batch, file.path, line, () => {
      const fields = Object.fromEntries(
        columns.map(({ name, values }) => [name, plainValue(values[row], described[name]?.names)]),
      );
      const hint = readId(hints[row]);
      const audio = audioAt(row) ?? (hint === null ? null : paths.locate(hint).path);
      const features =
        layout.features !== undefined && packedPath(file.path, 'parquet', [group, layout.features, row].join());
      if (!audio && !features) throw new BadRow("This row's audio has neither bytes nor a path.");
      batch.clips.push({
        ...clipOfFields(fields, split),
        id: readId(fields.id) ?? hint ?? `${basename(file.path)}:${line}`,
        audio,
        ...(features && { features: { path: features, encoding: 'npy' } }),
        line,
      });
    });
  }
  return batch;
}

/** Gives the path of each row's stored audio, or null where it has none. */
function audioPaths({ file, metadata, layout }: Shard, group: number): (row: number) => string | null {
  const packed = (...locator: number[]) => packedPath(file.path, 'parquet', [group, ...locator].join());
  const { bytes, array, sampling_rate: rate } = layout;
  if (bytes === undefined) {
    if (array === undefined) return () => null;
    const rates = readValues(file, chunkAt(metadata, group, rate!)).map(Number);
    return (row) => (rates[row]! > 0 ? packed(array, row, rates[row]!) : null);
  }
  const chunk = chunkAt(metadata, group, bytes);
  file.check(chunk);
  const extents = plainExtents(file, chunk);
  if (extents) return (row) => (extents[row] ? embeddedPath(file.path, { ...extents[row], sampleRateHz: null }) : null);
  // Only where the statistics do not rule out nulls is the audio itself read, to find them.
  const values = chunk.column.statistics?.null_count === 0n ? null : readValues(file, chunk);
  return (row) => (values?.[row] === null ? null : packed(bytes, row));
}

/** A value that JSON can hold. `classNames` are those of a ClassLabel. */
function plainValue(value: unknown, classNames: unknown): unknown {
  if (typeof value === 'bigint') value = Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  // Test sets mark a hidden label with -1.
  if (Array.isArray(classNames) && typeof value === 'number') return value < 0 ? null : (classNames[value] ?? value);
  return value instanceof Date ? value.toJSON() : value instanceof Uint8Array ? null : value;
}
