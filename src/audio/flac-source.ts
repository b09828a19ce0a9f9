// FLAC of up to 16 bits and two channels, through the kernels. All other FLAC, and any that is not quite regular, is left
// to FFmpeg, which also says what is wrong with it.
import { kernels } from '../kernels/kernels.ts';
import { bytesAt, floatsAt, Scratch } from '../kernels/memory.ts';
import type { AudioFile } from './audio-file.ts';
import { decodedSamples, storedSamples } from './pcm.ts';
import { IrregularAudio, type AudioSource } from './source.ts';
import { checkSampleRate, checkSpanLength, spanChannel, spanSamples } from './span.ts';

/** "fLaC", and a block header for the 34 bytes of STREAMINFO. */
const SIGNATURE = /^fLaC[\0\x80]\0\0"/;
const STREAM_INFO_END = 42;
const MAX_METADATA_BLOCKS = 1024;
/** Small enough to still be in the L2 cache when it is decoded. */
const WINDOW_BYTES = 256 * 1024;
/** How far the kernels may read before a window, when it ends inside a frame. */
const GUARD_BYTES = 1024;

export interface FlacLayout {
  sampleRateHz: number;
  channels: number;
  sampleBits: number;
  sampleCount: number;
  maxBlockSamples: number;
  /** A window of this size holds the start of a frame wherever it lies, and all of one that it starts with. */
  frameBytes: number;
  dataOffsetBytes: number;
}

const workspace = new Scratch();
const unmixed = [new Scratch(), new Scratch()];

/** Hands up to `count` bytes from `position` to the kernels. */
function loadWindow(file: AudioFile, layout: FlacLayout, position: number, count: number): void {
  const bytes = Math.min(count, file.sizeBytes - position);
  const address = storedSamples.reserve(GUARD_BYTES + bytes) + GUARD_BYTES;
  file.fill(bytesAt(address, bytes), position);
  const { sampleRateHz, channels, sampleBits, maxBlockSamples } = layout;
  kernels().setFlacWindow(address, bytes, sampleRateHz, channels, sampleBits, maxBlockSamples);
}

function findFirstFrame(file: AudioFile): number | null {
  let position = 4;
  for (let block = 0; block < MAX_METADATA_BLOCKS && position + 4 < file.sizeBytes; block++) {
    const header = file.bytes(position, 4);
    position += 4 + header.readUIntBE(1, 3);
    if (header[0]! & 0x80) return position < file.sizeBytes ? position : null;
  }
  return null;
}

/** Null unless the kernels can decode the file, and it ends with an intact frame just where its header says. */
export function readFlacLayout(file: AudioFile): FlacLayout | null {
  const head = file.bytes(0, STREAM_INFO_END);
  if (head.length < STREAM_INFO_END || !SIGNATURE.test(head.toString('latin1', 0, 8))) return null;
  const maxBlockSamples = head.readUInt16BE(10);
  const channels = ((head[20]! >> 1) & 7) + 1;
  const sampleBits = ((head.readUInt16BE(20) >> 4) & 31) + 1;
  const sampleCount = head.readUIntBE(21, 5) % 2 ** 36;
  const dataOffsetBytes = findFirstFrame(file);
  if (channels > 2 || sampleBits > 16 || sampleCount === 0 || dataOffsetBytes === null) return null;

  const plainFrameBytes = Math.ceil((maxBlockSamples * channels * (sampleBits + 1)) / 8);
  const frameBytes = Math.min(head.readUIntBE(15, 3) || Infinity, plainFrameBytes) + 64;
  const sampleRateHz = head.readUIntBE(18, 3) >> 4;
  const layout = { sampleRateHz, channels, sampleBits, sampleCount, maxBlockSamples, frameBytes, dataOffsetBytes };
  loadWindow(file, layout, Math.max(dataOffsetBytes, file.sizeBytes - frameBytes), frameBytes);
  return kernels().endsFlacStream(sampleCount) ? layout : null;
}

/** A frame that starts shortly before `sample`, by bisection. */
function seek(file: AudioFile, layout: FlacLayout, sample: number): { position: number; next: number } {
  let before = { position: layout.dataOffsetBytes, next: 0 };
  let after = file.sizeBytes;
  while (sample - before.next > 2 * layout.maxBlockSamples && after - before.position > 16) {
    const middle = Math.floor((before.position + after) / 2);
    loadWindow(file, layout, middle, layout.frameBytes);
    const offset = kernels().findFlacFrame();
    const next = kernels().flacFrameStart();
    if (offset >= 0 && next > before.next && next <= sample) before = { position: middle + offset, next };
    else after = middle;
  }
  return before;
}

/** Its `decode` checks each frame's CRC, and throws `IrregularAudio` at the first that fails. */
export function flacSource(file: AudioFile, layout: FlacLayout): AudioSource {
  const { sampleRateHz, channels } = layout;
  checkSampleRate(sampleRateHz);
  return {
    measure: () => ({ container: 'flac', encoding: 'flac', sampleRateHz, channels, sampleCount: layout.sampleCount }),
    decode(span, watch) {
      const wasm = kernels();
      const { startSample, sampleCount } = spanSamples(span, layout);
      checkSpanLength(sampleCount, sampleRateHz, span.mostSamples);
      const channel = spanChannel(span, channels) ?? -1;
      const end = startSample + sampleCount;
      const target = decodedSamples.reserve(sampleCount * 4);
      const lanes = workspace.reserve(wasm.flacWorkspaceBytes(layout.maxBlockSamples));
      const [left = 0, right = 0] = watch && channels === 2 ? unmixed.map((each) => each.reserve(sampleCount * 4)) : [];
      const bytesPerSample = file.sizeBytes / layout.sampleCount;
      for (let { position, next } = seek(file, layout, startSample); next < end; position += wasm.flacBytesUsed()) {
        const likelyBytes = Math.ceil((end - next) * bytesPerSample);
        loadWindow(file, layout, position, Math.min(likelyBytes, WINDOW_BYTES) + layout.frameBytes);
        next = wasm.decodeFlac(lanes, next, startSample, end, channel, target, left, right);
        if (wasm.flacBytesUsed() === 0) throw new IrregularAudio();
      }
      if (left) watch!([left, right], 4, sampleCount);
      const isWhole = sampleCount === layout.sampleCount;
      return { samples: floatsAt(target, sampleCount), sampleRateHz, channels, encoding: 'flac', isWhole };
    },
  };
}
