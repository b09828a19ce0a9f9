import { BadRow } from '../manifest.ts';
import type { ShardFile } from '../shards/shard-file.ts';
import { FOOTER_BYTES, HEADER_BYTES, maskedCrc } from './framing.ts';
import { Inflated } from './inflate.ts';

export interface FramedRecord {
  payload: Buffer;
  /** Where the payload starts in the file, or in its inflated content. */
  offsetBytes: number;
  isCompressed: boolean;
  intact: boolean;
}

const CUT_SHORT = 'The file ends in the middle of this record.';

/** Throws a BadRow where the next record cannot be found. */
export async function* recordsOf(file: ShardFile): AsyncGenerator<FramedRecord> {
  const inflated = isCompressed(file.peek(0, HEADER_BYTES)) ? new Inflated(file.path) : null;
  const content = inflated ?? file;
  try {
    for (let at = 0; ;) {
      const header = await content.peek(at, HEADER_BYTES);
      if (header.length === 0) return;
      if (header.length < HEADER_BYTES) throw new BadRow(CUT_SHORT);
      if (!isHeader(header))
        throw new BadRow("This record's length is damaged, so the rest of the file cannot be read.");
      const length = Number(header.readBigUInt64LE());
      const offsetBytes = at + HEADER_BYTES;
      const body = await content.peek(offsetBytes, length + FOOTER_BYTES);
      if (body.length < length + FOOTER_BYTES) throw new BadRow(CUT_SHORT);
      const payload = body.subarray(0, length);
      yield {
        payload,
        offsetBytes,
        isCompressed: inflated !== null,
        intact: maskedCrc(payload) === body.readUInt32LE(length),
      };
      at = offsetBytes + body.length;
    }
  } finally {
    await inflated?.close();
  }
}

function isHeader(bytes: Buffer): boolean {
  return bytes.length === HEADER_BYTES && maskedCrc(bytes.subarray(0, 8)) === bytes.readUInt32LE(8);
}

/** A record's length can begin like either kind of stream, so its checksum is tried first. */
function isCompressed(start: Buffer): boolean {
  if (start.length < 2 || isHeader(start)) return false;
  const magic = start.readUInt16BE();
  return magic === 0x1f8b || ((magic & 0x8f00) === 0x0800 && magic % 31 === 0);
}
