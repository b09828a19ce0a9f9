// Levels and dictionary indices are stored as runs. The Parquet library writes out a run of any stated length, so five
// damaged bytes would cost it minutes, or all the memory.
import type { ColumnMetaData, DataReader, PageHeader, SchemaTree } from 'hyparquet';
import { getMaxDefinitionLevel, getMaxRepetitionLevel } from 'hyparquet/src/schema.js';
import { readVarInt } from 'hyparquet/src/thrift.js';
import { BadRow } from '../manifest.ts';

/** Writers fill the last bit-packed run up to a whole block. */
const PADDING_VALUES = 4096;

export const readerOf = (bytes: Uint8Array): DataReader => ({
  view: new DataView(bytes.buffer, bytes.byteOffset, bytes.length),
  offset: 0,
});

/** Throws unless the runs at the start of `bytes` keep to about `count` values, of `bits` each. */
export function checkRuns(bytes: Uint8Array, bits: number, count: number): void {
  const reader = readerOf(bytes);
  for (let seen = 0; seen < count && reader.offset < bytes.length;) {
    const header = readVarInt(reader);
    const [length, isPacked] = [header >>> 1, header & 1];
    seen += isPacked ? 8 * length : length;
    if (seen > count + PADDING_VALUES) throw new BadRow('A page holds more values than it states.');
    reader.offset += isPacked ? length * bits : Math.ceil(bits / 8);
  }
}

export const bitsFor = (level: number) => 32 - Math.clz32(level);

/** Checks all the runs of a data page. `unpack` gives the content of its compressed part. */
export function checkPageRuns(
  { header, body }: { header: PageHeader; body: Uint8Array },
  { column, schemaPath }: { column: ColumnMetaData; schemaPath: SchemaTree[] },
  unpack: (packed: Uint8Array, sizeBytes: number) => Uint8Array,
): void {
  const second = header.type === 'DATA_PAGE_V2' ? header.data_page_header_v2 : undefined;
  const page = second ?? header.data_page_header;
  if (!page) return;
  // The second version of a page keeps its levels uncompressed, and states their sizes in its header.
  const levelBytes = second && [second.repetition_levels_byte_length, second.definition_levels_byte_length];
  if (levelBytes?.some((size) => !(size >= 0))) throw new BadRow('A page header is damaged.');
  let rest = second ? body : unpack(body, header.uncompressed_page_size);
  [getMaxRepetitionLevel(schemaPath), getMaxDefinitionLevel(schemaPath)].forEach((level, at) => {
    const start = second || level === 0 ? 0 : 4;
    const sizeBytes = levelBytes?.[at] ?? (start && readerOf(rest).view.getUint32(0, true));
    if (level > 0) checkRuns(rest.subarray(start), bitsFor(level), page.num_values);
    rest = rest.subarray(start + sizeBytes);
  });
  if (!/^RLE|DICTIONARY$/.test(page.encoding)) return;
  const valueBytes = header.uncompressed_page_size - (body.length - rest.length);
  if (second && second.is_compressed !== false && valueBytes > 0) rest = unpack(rest, valueBytes);
  if (second ? page.encoding === 'RLE' : column.type === 'BOOLEAN') checkRuns(rest.subarray(4), 1, page.num_values);
  else checkRuns(rest.subarray(1), rest[0]!, page.num_values);
}
