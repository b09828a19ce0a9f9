// The errors that only decoding shows. The export and the audit both ask here.
import { decodeMono, type AudioSpan, type MonoAudio } from '../../audio/decode.ts';
import type { Piece } from '../../export/byte-sink.ts';
import { kernels } from '../../kernels/kernels.ts';
import { addressOf } from '../../kernels/memory.ts';
import type { Reason } from '../../recipes/left-out.ts';
import { formatNumber } from '../../units.ts';
import { ChannelTally, isAudibleLevel, type ChannelLevels } from './channels.ts';
import { STEP } from './frames.ts';

/** Dither moves a constant by one step either way. */
const SILENT_STEPS = 2;
/** Lossy codecs overshoot full scale, but by far less. */
const MAX_PEAK = 2;
const INTEGER_ENCODINGS = /^(pcm_[^f]|flac)/;
const GLANCE_SAMPLES = 256;

function extremesOf(samples: Float32Array): { low: number; high: number } {
  const address = addressOf(samples);
  return { low: kernels().minimum(address, samples.length), high: kernels().maximum(address, samples.length) };
}

function isFlat(samples: Float32Array): boolean {
  const { low, high } = extremesOf(samples);
  return high - low <= SILENT_STEPS * STEP;
}

async function channelLevelsOf(span: AudioSpan): Promise<ChannelLevels | null> {
  const tally = new ChannelTally();
  await decodeMono(span, tally.watch);
  return tally.levels();
}

/**
 * Audio that holds nothing, or that storing in 16 bits would ruin. `audio` is `span` at the file's own rate, since
 * resampling makes a constant ring. Where a mix is silent and `levels` are not given, the span is decoded again for them.
 */
export async function levelProblem(
  audio: MonoAudio,
  span: AudioSpan,
  levels?: ChannelLevels | null,
): Promise<Reason | null> {
  const { samples, channels, encoding } = audio;
  if (!INTEGER_ENCODINGS.test(encoding) || (span.gainDb ?? 0) > 0) {
    const { low, high } = extremesOf(samples);
    const peak = Math.max(high, -low);
    if (peak > MAX_PEAK)
      return { code: 'over-full-scale', message: `Its samples reach ${formatNumber(peak)}, where full scale is 1.` };
  }
  const middle = samples.length >> 1;
  if (!isFlat(samples.subarray(middle, middle + GLANCE_SAMPLES)) || !isFlat(samples)) return null;

  const { low, high } = extremesOf(samples);
  const isMixed = channels > 1 && (span.channel ?? null) === null;
  if (isMixed && (levels ?? (await channelLevelsOf(span)))?.levelsDb.some(isAudibleLevel))
    return { code: 'channels-cancel', message: `Its ${channels} channels mix to silence.` };
  const held =
    low < high ? 'it never moves by more than a step of 16 bits' : `every sample is ${Number(low.toPrecision(3))}`;
  return { code: 'silent', message: `The audio is silent: ${held}.` };
}

/** True if a glance at a well-formed mono 16-bit WAV file shows that `levelProblem` would pass it. */
export function isPlainlyAudible(file: Piece): boolean {
  if ('writeTo' in file) return false;
  const bytes = Buffer.from(file.buffer, file.byteOffset, file.byteLength);
  for (let chunk = 12; chunk + 8 <= bytes.length;) {
    const sizeBytes = bytes.readUInt32LE(chunk + 4);
    const [start, end] = [chunk + 8, Math.min(bytes.length, chunk + 8 + sizeBytes)];
    if (bytes.toString('latin1', chunk, chunk + 4) === 'data') {
      const strideBytes = 2 * Math.ceil((end - start) / (2 * GLANCE_SAMPLES));
      for (let at = start, low = Infinity, high = -Infinity; at + 2 <= end; at += strideBytes) {
        low = Math.min(low, bytes.readInt16LE(at));
        high = Math.max(high, bytes.readInt16LE(at));
        if (high - low > SILENT_STEPS) return true;
      }
      return false;
    }
    chunk = end + (sizeBytes & 1);
  }
  return false;
}
