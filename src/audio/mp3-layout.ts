// Where the frames of a regular MP3 clip lie, and which of their samples are the clip's.
import { bytesAt, Scratch } from '../kernels/memory.ts';
import type { Address } from '../kernels/kernels.ts';
import type { AudioFile } from './audio-file.ts';
import { leadingTagBytes } from './containers.ts';

/** Every call reads the whole file, so recordings are left to FFmpeg's seek index. This is 4 minutes at 128 kbit/s. */
const MOST_BYTES = 4 << 20;
/** By rate index: MPEG-1's three, then MPEG-2's. */
const RATES_HZ = [44_100, 48_000, 32_000, 22_050, 24_000, 16_000];
const MPEG1_KBPS = [0, 32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 0];
const MPEG2_KBPS = [0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0];
/** The bits of a header that hold the sync word, the version, the layer and the rate. */
const STREAM_BITS = 0xfffe0c00 | 0;
const ID3V1_BYTES = 128;
/** How late the filter bank makes every sample. */
const DECODER_DELAY_SAMPLES = 529;

export interface Mp3Layout {
  /** Of the file's bytes in kernel memory, until the next call. */
  address: Address;
  /** The offset of each frame of audio, and then of the end of the last. */
  frames: number[];
  frameSamples: number;
  rateIndex: number;
  sampleRateHz: number;
  channels: number;
  /** Decoded samples before the clip's first. */
  leadSamples: number;
  sampleCount: number;
}

const stream = new Scratch();
const isMono = (header: number) => (header & 0xc0) === 0xc0;

/** What a first frame that holds no audio says: null if it is audio, and 'unknown' unless LAME or FFmpeg wrote it. */
function readInfoFrame(frame: Buffer, sideInfoBytes: number) {
  const tag = 4 + sideInfoBytes;
  if (frame.toString('latin1', 36, 40) === 'VBRI') return 'unknown';
  if (!/^(Xing|Info)$/.test(frame.toString('latin1', tag, tag + 4))) return null;
  // The flags announce the counts of frames and bytes, a seek table and a quality. The encoder's name follows them.
  const encoder = tag + 120;
  if (frame.length < encoder + 24 || frame.readUInt32BE(tag + 4) !== 15) return 'unknown';
  if (!/^(LAME|Lavf|Lavc)$/.test(frame.toString('latin1', encoder, encoder + 4))) return 'unknown';
  const gaps = frame.readUIntBE(encoder + 21, 3);
  return { frameCount: frame.readUInt32BE(tag + 8), delaySamples: gaps >> 12, paddingSamples: gaps & 0xfff };
}

/** Null unless the file is a clip of whole Layer III frames of one rate, end to end, as many as its header says. */
export function readMp3Layout(file: AudioFile): Mp3Layout | null {
  const start = leadingTagBytes(file);
  const size = file.sizeBytes - start;
  if (file.sizeBytes > MOST_BYTES || size < 4) return null;
  const address = stream.reserve(size);
  const bytes = Buffer.from(bytesAt(address, size).buffer, address, size);
  file.fill(bytes, start);

  const first = bytes.readInt32BE(0);
  const isMpeg1 = (first & 0x80000) !== 0;
  const rateField = (first >> 10) & 3;
  if (((first >>> 16) & 0xfff6) !== 0xfff2 || rateField === 3) return null;
  const rateIndex = rateField + (isMpeg1 ? 0 : 3);
  const sampleRateHz = RATES_HZ[rateIndex]!;
  const frameSamples = isMpeg1 ? 1152 : 576;
  const rates = isMpeg1 ? MPEG1_KBPS : MPEG2_KBPS;

  const frames = [0];
  let end = 0;
  while (end + 4 <= size) {
    const header = bytes.readInt32BE(end);
    const kbps = rates[(header >> 12) & 15]!;
    if ((header ^ first) & STREAM_BITS || isMono(header) !== isMono(first) || kbps === 0) break;
    end += Math.floor((frameSamples * 125 * kbps) / sampleRateHz) + ((header >> 9) & 1);
    frames.push(end);
  }
  const hasTag = end === size - ID3V1_BYTES && bytes.toString('latin1', end, end + 3) === 'TAG';
  if ((end !== size && !hasTag) || frames.length < 4) return null;

  const channels = isMono(first) ? 1 : 2;
  const info = readInfoFrame(bytes.subarray(0, frames[1]), (isMpeg1 ? [17, 32] : [9, 17])[channels - 1]!);
  if (info) frames.shift();
  if (info === 'unknown' || (info && info.frameCount !== frames.length - 1)) return null;
  const leadSamples = info ? info.delaySamples + DECODER_DELAY_SAMPLES : 0;
  const tailSamples = info ? Math.max(0, info.paddingSamples - DECODER_DELAY_SAMPLES) : 0;
  const sampleCount = (frames.length - 1) * frameSamples - leadSamples - tailSamples;
  if (sampleCount <= 0) return null;
  return { address, frames, frameSamples, rateIndex, sampleRateHz, channels, leadSamples, sampleCount };
}
