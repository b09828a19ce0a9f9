// The large columns of a Parquet file: where their values lie, and how one is taken out.
import { parquetMetadata, type ColumnMetaData, type FileMetaData, type PageHeader, type SchemaTree } from 'hyparquet';
import { parquetHeader, readColumn } from 'hyparquet/src/column.js';
import { DEFAULT_PARSERS } from 'hyparquet/src/convert.js';
import { readRleBitPackedHybrid } from 'hyparquet/src/encoding.js';
import { getMaxDefinitionLevel, getMaxRepetitionLevel, getSchemaPath } from 'hyparquet/src/schema.js';
import { bytesOf } from '../../export/byte-sink.ts';
import { BadRow } from '../manifest.ts';
import { npyPieces } from '../npz/npy.ts';
import { floatWav } from '../shards/float-wav.ts';
import { checkPartSize, type Extent, type ShardFile } from '../shards/shard-file.ts';
import { asDamage, checkPages, unpackerFor } from './limits.ts';
import { bitsFor, checkPageRuns, checkRuns, readerOf } from './runs.ts';

/** One leaf column in one row group. */
export interface Chunk extends Extent {
  rowCount: number;
  column: ColumnMetaData;
  schemaPath: SchemaTree[];
}

/** A row's bytes or text, or its numbers with the count of the innermost lists that they came in. */
type Value = Uint8Array | string | number | bigint | boolean | Date | { numbers: Float32Array; lists: number } | null;

export function readMetadata(file: ShardFile): FileMetaData {
  const tail = file.peek(Math.max(0, file.sizeBytes - 8), 8);
  if (tail.toString('latin1', 4) !== 'PAR1') {
    const start = file.peek(0, 32).toString('latin1');
    if (start.startsWith('version https://git-lfs')) throw new BadRow('It is a Git LFS pointer. Run "git lfs pull".');
    throw new BadRow(
      start.startsWith('PAR1') ? 'It is cut short: the index at its end is missing.' : 'It is not a Parquet file.',
    );
  }
  const footerBytes = tail.readUInt32LE() + 8;
  try {
    return parquetMetadata(file.read(file.sizeBytes - footerBytes, footerBytes), { geoparquet: false });
  } catch (error) {
    throw asDamage(error, 'Its index');
  }
}

export function chunkAt(metadata: FileMetaData, group: number, index: number): Chunk {
  const rowGroup = metadata.row_groups[group];
  const column = rowGroup?.columns[index]?.meta_data;
  if (!column) throw new BadRow(`It has no column ${index + 1} in row group ${group + 1}.`);
  return {
    // Some writers give 0 for a dictionary that is not there.
    offsetBytes: Number(column.dictionary_page_offset ?? 0) || Number(column.data_page_offset),
    sizeBytes: Number(column.total_compressed_size),
    rowCount: Number(rowGroup.num_rows),
    column,
    schemaPath: getSchemaPath(metadata.schema, column.path_in_schema),
  };
}

/** A value for each row. This reads and decompresses the whole chunk. */
export function readValues(file: ShardFile, chunk: Chunk): Value[] {
  const values = decodeChunk(file, chunk);
  if (values.length === chunk.rowCount) return values;
  throw new BadRow(
    `The column "${chunk.column.path_in_schema.join('.')}" has ${values.length} values for ${chunk.rowCount} rows.`,
  );
}

function* pagesIn(bytes: Buffer): Generator<{ header: PageHeader; body: Buffer }> {
  for (const reader = readerOf(bytes); reader.offset < bytes.length - 1;) {
    const header = parquetHeader(reader);
    if (!(header.compressed_page_size >= 0)) throw new BadRow('A page header is damaged.');
    yield { header, body: bytes.subarray(reader.offset, (reader.offset += header.compressed_page_size)) };
  }
}

function decodeChunk(file: ShardFile, { offsetBytes, sizeBytes, rowCount, column, schemaPath }: Chunk): Value[] {
  checkPartSize(Number(column.total_uncompressed_size));
  const { type, codec, path_in_schema: pathInSchema } = column;
  const { element } = schemaPath.at(-1)!;
  const bytes = file.read(offsetBytes, sizeBytes);
  const [stored, unpack] = [[...pagesIn(bytes)], unpackerFor(codec)];
  checkPages(
    stored.map(({ header }) => header),
    column,
  );
  for (const page of stored) checkPageRuns(page, { column, schemaPath }, unpack);
  const compressors = { [codec]: unpack };
  const pages = readColumn(
    readerOf(bytes),
    { groupStart: 0, selectStart: 0, selectEnd: rowCount, groupRows: rowCount },
    { pathInSchema, type, element, schemaPath, codec, compressors, parsers: DEFAULT_PARSERS, utf8: false },
  );
  const { data, definitionLevels = [], repetitionLevels = [] } = pages;
  const [present, innermost] = [getMaxDefinitionLevel(schemaPath), getMaxRepetitionLevel(schemaPath)];
  if (innermost === 0) {
    const values = data.flatMap((page) => Array.from(page as ArrayLike<Value>));
    let next = 0;
    if (definitionLevels.length === 0) return values;
    return Array.from(definitionLevels, (level) => (level === present ? values[next++]! : null));
  }

  const all = new Float32Array(data.reduce((sum, page) => sum + page.length, 0));
  data.reduce((at, page) => (all.set(page as ArrayLike<number>, at), at + page.length), 0);
  const rows: { start: number; lists: number }[] = [];
  for (let index = 0, start = 0; index < repetitionLevels.length; index++) {
    if (repetitionLevels[index] === 0) rows.push({ start, lists: 0 });
    if (definitionLevels[index] !== present) continue;
    if (repetitionLevels[index]! < innermost) rows.at(-1)!.lists++;
    start++;
  }
  return rows.map(({ start, lists }, row) => ({ numbers: all.subarray(start, rows[row + 1]?.start), lists }));
}

/** Where each row's bytes lie in the file, found from page headers and lengths. Null unless they are stored as they are. */
export function plainExtents(file: ShardFile, chunk: Chunk): (Extent | null)[] | null {
  if (chunk.column.codec !== 'UNCOMPRESSED') return null;
  const present = getMaxDefinitionLevel(chunk.schemaPath);
  const extents: (Extent | null)[] = [];
  for (let at = chunk.offsetBytes; extents.length < chunk.rowCount;) {
    const { header, endBytes } = pageHeaderAt(file, at);
    const page = header.data_page_header ?? header.data_page_header_v2;
    if (page?.encoding !== 'PLAIN') return null;
    const pageEnd = endBytes + header.compressed_page_size;
    if (!(page.num_values <= chunk.rowCount && pageEnd > endBytes)) throw new BadRow('A page header is damaged.');
    at = endBytes;

    const levels = new Uint8Array(page.num_values);
    if (present > 0) {
      // The first version of a page puts the levels' length before them; the second, in the header.
      const stated = header.data_page_header_v2?.definition_levels_byte_length;
      const length = stated ?? file.read((at += 4) - 4, 4).readUInt32LE();
      const runs = file.read(at, length);
      checkRuns(runs, bitsFor(present), levels.length);
      readRleBitPackedHybrid(readerOf(runs), bitsFor(present), levels, length);
      at += length;
    }
    for (const level of levels) {
      const extent = level === present ? { offsetBytes: at + 4, sizeBytes: file.read(at, 4).readUInt32LE() } : null;
      extents.push(extent);
      if (extent) at += 4 + extent.sizeBytes;
      if (at > pageEnd) throw new BadRow('A value runs past the end of its page.');
    }
    at = pageEnd;
  }
  return extents;
}

/** A header does not say how long it is, and may hold whole values as statistics. */
function pageHeaderAt(file: ShardFile, offsetBytes: number): { header: PageHeader; endBytes: number } {
  for (let sizeBytes = 256; sizeBytes <= 1 << 24; sizeBytes *= 16) {
    const reader = readerOf(file.peek(offsetBytes, sizeBytes));
    try {
      const header = parquetHeader(reader);
      if (reader.offset < sizeBytes) return { header, endBytes: offsetBytes + reader.offset };
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
    }
  }
  throw new BadRow('A page header is damaged.');
}

/** Clips are mostly asked for in order, so the last file's index and the last row group of each column are kept. */
let cache:
  { version: string; metadata: FileMetaData; columns: Map<number, { group: number; values: Value[] }> } | undefined;

/** Bytes as they are; a list of numbers as a WAV file at `sampleRateHz`; without a rate, a list of lists as `.npy`. */
export function unpackValue(
  file: ShardFile,
  { group, column, row }: Record<'group' | 'column' | 'row', number>,
  sampleRateHz?: number,
): Uint8Array {
  if (cache?.version !== file.version)
    cache = { version: file.version, metadata: readMetadata(file), columns: new Map() };
  const { columns, metadata } = cache;
  if (columns.get(column)?.group !== group) {
    columns.delete(column);
    try {
      columns.set(column, { group, values: readValues(file, chunkAt(metadata, group, column)) });
    } catch (error) {
      throw asDamage(error, 'Its column');
    }
  }
  const value = columns.get(column)!.values[row];
  if (value instanceof Uint8Array) return value;
  if (!value || typeof value !== 'object' || value instanceof Date) throw new BadRow('This row holds no value.');
  const { numbers, lists } = value;
  if (sampleRateHz) return floatWav(bytesOf(numbers), sampleRateHz);
  const width = lists && numbers.length / lists;
  if (!Number.isInteger(width)) throw new BadRow("This row's frames differ in length.");
  return Buffer.concat(npyPieces({ data: numbers, shape: [lists, width] }).map(bytesOf));
}
