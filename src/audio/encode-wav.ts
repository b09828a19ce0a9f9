import { kernels } from '../kernels/kernels.ts';
import { addressOf, bytesAt, copyBytes, Scratch } from '../kernels/memory.ts';

const HEADER_BYTES = 44;
const CHUNK_SAMPLES = 16_384;

const integers = new Scratch();

export function wav16Bytes(sampleCount: number): number {
  return HEADER_BYTES + 2 * sampleCount;
}

/** Writes a mono 16-bit WAV file of `wav16Bytes(samples.length)` bytes. Samples are rounded and clamped, not dithered. */
export function writeWav16(samples: Float32Array, sampleRateHz: number, target: Uint8Array, offset: number): void {
  const totalBytes = wav16Bytes(samples.length);
  if (offset + totalBytes > target.length) {
    throw new RangeError(`The WAV file needs ${totalBytes} bytes, but ${target.length - offset} are left.`);
  }
  const header = Buffer.from(target.buffer, target.byteOffset + offset, HEADER_BYTES);
  header.write('RIFF', 0, 'latin1');
  header.writeUInt32LE(totalBytes - 8, 4);
  header.write('WAVEfmt ', 8, 'latin1');
  header.writeUInt32LE(16, 16); // size of the format chunk
  header.writeUInt16LE(1, 20); // integer PCM
  header.writeUInt16LE(1, 22); // channels
  header.writeUInt32LE(sampleRateHz, 24);
  header.writeUInt32LE(2 * sampleRateHz, 28); // bytes per second
  header.writeUInt16LE(2, 32); // bytes per sample
  header.writeUInt16LE(16, 34); // bits per sample
  header.write('data', 36, 'latin1');
  header.writeUInt32LE(totalBytes - HEADER_BYTES, 40);

  const source = addressOf(samples);
  const chunk = integers.reserve(CHUNK_SAMPLES * 2);
  for (let done = 0; done < samples.length; done += CHUNK_SAMPLES) {
    const count = Math.min(CHUNK_SAMPLES, samples.length - done);
    kernels().floatToInt16(source + done * 4, count, chunk);
    copyBytes(bytesAt(chunk, count * 2), target.subarray(offset + wav16Bytes(done)));
  }
}
