import { crc32 } from '@node-rs/crc32';
import { Zip, type ZipInputFile } from 'fflate';
import type { Tensor } from '../../batching/collate.ts';
import { bytesOf, type ByteSink } from '../../export/byte-sink.ts';
import { npyPieces } from './npy.ts';

/** Zip times are local, so a local date gives the same bytes in every time zone. */
const FIXED_TIME = new Date(1980, 1, 1);

/** Appends a whole uncompressed `.npz` file. */
export function writeNpz(sink: ByteSink, arrays: Record<string, Tensor | string[]>): void {
  const zip = new Zip((error, bytes) => {
    if (error) throw error;
    sink.append(bytes);
  });
  for (const [name, array] of Object.entries(arrays)) {
    const [header, data] = npyPieces(array).map(bytesOf) as [Uint8Array<ArrayBuffer>, Uint8Array<ArrayBuffer>];
    // Giving the checksum ourselves spares the library's own, which is twenty times slower.
    const crc = crc32(data, crc32(header));
    const file: ZipInputFile = {
      filename: `${name}.npy`,
      compression: 0,
      size: header.length + data.length,
      crc,
      mtime: FIXED_TIME,
    };
    zip.add(file);
    file.ondata!(null, header, false);
    file.ondata!(null, data, true);
  }
  zip.end();
}
