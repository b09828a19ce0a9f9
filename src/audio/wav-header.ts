import type { AudioFile } from './audio-file.ts';
import { AudioError } from './errors.ts';
import type { PcmLayout } from './pcm-source.ts';
import { pcmEncodings, type PcmEncoding } from './pcm.ts';
import { cutShort, headerCutShort, noSamples } from './source.ts';

const EXTENSIBLE_TAG = 0xfffe;

/** By format tag, then by bytes per sample. */
const encodings: Record<number, Record<number, PcmEncoding>> = {
  1: { 1: 'pcm_u8', 2: 'pcm_s16le', 3: 'pcm_s24le', 4: 'pcm_s32le' },
  3: { 4: 'pcm_f32le', 8: 'pcm_f64le' },
  6: { 1: 'pcm_alaw' },
  7: { 1: 'pcm_mulaw' },
};

/** A writer that cannot seek back leaves a size near 2^31 (SoX, arecord, GStreamer) or of 2^32 - 1 (FFmpeg). */
function isPlaceholder(sizeBytes: number): boolean {
  return (sizeBytes >= 0x7fff0000 && sizeBytes <= 0x80000000) || sizeBytes === 0xffffffff;
}

function findChunks(file: AudioFile): { format: Buffer; dataOffsetBytes: number; dataBytes: number } {
  const riffEnd = 8 + file.bytes(4, 4).readUInt32LE();
  let format: Buffer | undefined;
  let data: { dataOffsetBytes: number; dataBytes: number } | undefined;
  let rf64DataBytes: number | undefined;

  let position = 12;
  while (position + 8 <= file.sizeBytes) {
    const header = file.bytes(position, 8);
    const id = header.toString('latin1', 0, 4);
    // Without this, a file of zeros would be walked eight bytes at a time.
    if (id === '\0\0\0\0') break;
    let sizeBytes = header.readUInt32LE(4);
    position += 8;
    const remainingBytes = file.sizeBytes - position;

    if (id === 'data') {
      if (sizeBytes === 0xffffffff && rf64DataBytes) sizeBytes = rf64DataBytes;
      else if (isPlaceholder(sizeBytes) && riffEnd !== file.sizeBytes) sizeBytes = remainingBytes;
      // A recorder that was killed leaves the sizes that it wrote before the first sample.
      else if (sizeBytes === 0 && riffEnd !== file.sizeBytes) sizeBytes = remainingBytes;
      if (sizeBytes > remainingBytes) throw cutShort(sizeBytes, remainingBytes, 'bytes of audio');
      data = { dataOffsetBytes: position, dataBytes: sizeBytes };
    } else if (sizeBytes > remainingBytes) {
      throw headerCutShort(file.sizeBytes);
    } else if (id === 'fmt ' && sizeBytes >= 16) {
      format = file.bytes(position, Math.min(sizeBytes, 40));
    } else if (id === 'ds64' && sizeBytes >= 16) {
      rf64DataBytes = Number(file.bytes(position + 8, 8).readBigUInt64LE());
    }
    if (format && data) return { format, ...data };
    position += sizeBytes + (sizeBytes % 2);
  }
  if (riffEnd > file.sizeBytes && !data) throw headerCutShort(file.sizeBytes);
  throw new AudioError('undecodable', `The WAV file has no valid "${format ? 'data' : 'fmt'}" chunk.`);
}

/** Null for a sound file whose encoding needs FFmpeg, such as ADPCM or GSM. */
export function readWavHeader(file: AudioFile): PcmLayout | null {
  const { format, dataOffsetBytes, dataBytes } = findChunks(file);
  if (dataBytes === 0) throw noSamples();
  const channels = format.readUInt16LE(2);
  if (channels === 0) throw new AudioError('undecodable', 'The WAV header states 0 channels.');

  let tag = format.readUInt16LE(0);
  if (tag === EXTENSIBLE_TAG && format.length >= 26) tag = format.readUInt16LE(24);
  const encoding = encodings[tag]?.[Math.ceil(format.readUInt16LE(14) / 8)];
  if (!encoding) return null;
  const strideBytes = pcmEncodings[encoding] * channels;
  // Some writers keep 24-bit samples in 4 bytes and say so only through the block size.
  if (encoding === 'pcm_s24le' && format.readUInt16LE(12) === 4 * channels) return null;

  const sampleCount = Math.floor(dataBytes / strideBytes);
  return { container: 'wav', encoding, sampleRateHz: format.readUInt32LE(4), channels, sampleCount, dataOffsetBytes };
}
