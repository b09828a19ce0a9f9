// The Parquet library believes every size that a file states, and fails on damage in JavaScript's own words.
import { brotliDecompressSync, gunzipSync } from 'node:zlib';
import type { ColumnMetaData, Compressors, PageHeader } from 'hyparquet';
import { compressors as codecs, decompressLz4Raw, decompressZstd } from 'hyparquet-compressors';
import { decompressPage } from 'hyparquet/src/datapage.js';
import { AudioError } from '../../audio/errors.ts';
import { messageOf } from '../../errors.ts';
import { formatNumber } from '../../units.ts';
import { BadRow } from '../manifest.ts';
import { checkPartSize, MAX_PART_BYTES } from '../shards/shard-file.ts';

const MOST_ROWS_IN_GROUP = 10_000_000;
/** As many float32 values as fit in the largest chunk. */
const MOST_VALUES = MAX_PART_BYTES / 4;
/** How many times its size a block can unpack to, by the rules of each codec. zlib's codecs stop at the stated size. */
const mostGrowth: Partial<Record<ColumnMetaData['codec'], number>> = {
  UNCOMPRESSED: 1,
  SNAPPY: 32,
  LZ4: 256,
  LZ4_RAW: 256,
  ZSTD: 2 ** 15,
};

const upTo = (length: number) => ({ maxOutputLength: Math.max(1, length) });

const compressors: Compressors = {
  ...codecs,
  GZIP: (input, length) => gunzipSync(input, upTo(length)),
  BROTLI: (input, length) => brotliDecompressSync(input, upTo(length)),
  ZSTD: (input, length) => decompressZstd(input, new Uint8Array(length)),
  // The library fails on an empty block, which is the dictionary of a column of nulls.
  LZ4_RAW: (input, length) => (length === 0 ? new Uint8Array() : decompressLz4Raw(input, length)),
};

/** For the pages of one chunk. Each is unpacked once, though it is first checked and then decoded. */
export function unpackerFor(codec: ColumnMetaData['codec']): (packed: Uint8Array, sizeBytes: number) => Uint8Array {
  const pages = new Map<number, Uint8Array>();
  return (packed, sizeBytes) => {
    const page = pages.get(packed.byteOffset) ?? decompressPage(packed, sizeBytes, codec, compressors);
    pages.set(packed.byteOffset, page);
    return page;
  };
}

/** The error to show for one that was thrown while `part` was read. What Earmark or the system said stands. */
export function asDamage(error: unknown, part: string): Error {
  if (error instanceof BadRow || error instanceof AudioError || Object.hasOwn(Object(error) as object, 'syscall'))
    return error as Error;
  const feature = /^parquet unsupported (compression codec|encoding): ([A-Z\d_]+)$/.exec(messageOf(error));
  return new BadRow(feature ? `It uses the ${feature[1]} ${feature[2]}, which cannot be read.` : `${part} is damaged.`);
}

const isWithin = (count: number, most: number) => Number.isInteger(count) && count >= 0 && count <= most;

export function checkRowCount(rowCount: number): void {
  if (isWithin(rowCount, MOST_ROWS_IN_GROUP)) return;
  throw new BadRow(`Their row group is damaged, or is over the limit of ${formatNumber(MOST_ROWS_IN_GROUP)} rows.`);
}

/** Throws unless what a chunk's pages claim agrees with the chunk, and is within the limits. */
export function checkPages(headers: Iterable<PageHeader>, { codec, num_values: stated }: ColumnMetaData): void {
  if (stated > MOST_VALUES) throw new BadRow(`One column holds over ${formatNumber(MOST_VALUES)} values.`);
  let [totalBytes, valuesLeft] = [0, Number(stated)];
  for (const header of headers) {
    const { compressed_page_size: packedBytes, uncompressed_page_size: sizeBytes } = header;
    const values = (header.data_page_header ?? header.data_page_header_v2)?.num_values ?? 0;
    const isSound =
      isWithin(packedBytes, MAX_PART_BYTES) &&
      isWithin(sizeBytes, packedBytes * (mostGrowth[codec] ?? MAX_PART_BYTES)) &&
      isWithin(values, valuesLeft) &&
      isWithin(header.data_page_header_v2?.num_nulls ?? 0, values) &&
      isWithin(header.dictionary_page_header?.num_values ?? 0, 8 * sizeBytes);
    if (!isSound) throw new BadRow('A page header is damaged.');
    valuesLeft -= values;
    checkPartSize((totalBytes += sizeBytes));
  }
}
