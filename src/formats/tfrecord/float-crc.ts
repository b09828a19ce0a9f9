import { crc32c } from '@node-rs/crc32';
import { bytesOf } from '../../export/byte-sink.ts';
import { kernels } from '../../kernels/kernels.ts';
import { addressOf, bytesAt, Scratch } from '../../kernels/memory.ts';

const REMAINDER_BYTES = 209 * 16;
/** A run and its scratch stay in the L2 cache. */
const RUN_BYTES = 128 * 1024;

const scratch = new Scratch();

/** Continues a CRC-32C over features. Folding them in a kernel first is several times faster than the library alone. */
export function crc32cOfFloats(values: Float32Array, crc: number): number {
  const address = addressOf(values);
  let done = 0;
  for (
    let bytes;
    (bytes = Math.min(RUN_BYTES, (values.byteLength - done) & ~15)) > 2 * REMAINDER_BYTES;
    done += bytes
  ) {
    const remainder = kernels().foldCrc32c(
      address + done,
      bytes,
      ~crc,
      scratch.reserve(RUN_BYTES + 2 * REMAINDER_BYTES),
    );
    crc = crc32c(bytesAt(remainder >>> 0, REMAINDER_BYTES), 0xffffffff);
  }
  return crc32c(bytesOf(values).subarray(done), crc);
}
