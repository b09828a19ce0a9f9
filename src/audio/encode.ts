import type { Piece } from '../export/byte-sink.ts';
import type { AudioCodec } from '../export/options.ts';
import { kernels } from '../kernels/kernels.ts';
import { addressOf, bytesAt, Scratch } from '../kernels/memory.ts';
import { formatNumber } from '../units.ts';
import { encodeOpus } from './encode-opus.ts';
import { wav16Bytes, writeWav16 } from './encode-wav.ts';
import { oggOpusFile, opusRatesHz } from './ogg-opus.ts';

export { copyableFile } from './copyable.ts';

/** The most that a frame header can state. libsndfile refuses more. */
const MAX_FLAC_RATE_HZ = 655_350;

const flacFile = new Scratch();

function encodeFlac(samples: Float32Array, sampleRateHz: number): Uint8Array {
  const wasm = kernels();
  const capacity = wasm.flacCapacity(samples.length);
  const end = flacFile.reserve(capacity) + capacity;
  const sizeBytes = wasm.encodeFlac(addressOf(samples), samples.length, sampleRateHz, end);
  return bytesAt(end - sizeBytes, sizeBytes);
}

/** Why the codec cannot hold audio at this rate, as a sentence; null if it can. */
export function codecProblem(codec: AudioCodec, sampleRateHz: number): string | null {
  const rate = () => `${formatNumber(sampleRateHz)} Hz`;
  if (codec === 'opus' && !opusRatesHz.includes(sampleRateHz)) {
    return `Opus holds audio at 8, 12, 16, 24 or 48 kHz, not at ${rate()}. Use FLAC, or one of those rates.`;
  }
  if (codec === 'flac' && sampleRateHz > MAX_FLAC_RATE_HZ) {
    return `FLAC holds audio at up to ${formatNumber(MAX_FLAC_RATE_HZ)} Hz, not at ${rate()}. Use WAV, or a lower rate.`;
  }
  return null;
}

/** A whole mono file, 16-bit for WAV and FLAC. `samples` is left as it is. Use the result before the next decode or encode. */
export async function encodeAudio(samples: Float32Array, sampleRateHz: number, codec: AudioCodec): Promise<Piece> {
  const problem = codecProblem(codec, sampleRateHz);
  if (problem) throw new RangeError(problem);
  if (codec === 'flac') return encodeFlac(samples, sampleRateHz);
  if (codec === 'opus') return oggOpusFile(await encodeOpus(samples, sampleRateHz, 20));
  return {
    byteLength: wav16Bytes(samples.length),
    writeTo: (target, offset) => writeWav16(samples, sampleRateHz, target, offset),
  };
}
