import type { AudioFile } from './audio-file.ts';
import { AudioError } from './errors.ts';

export interface Container {
  name: string;
  /** FFmpeg's name for it. */
  demuxer: string;
  /** Matches the first bytes, read as Latin-1, after any ID3 tag. */
  signature: RegExp;
  /**
   * Present where timestamps are exact to the sample after a seek: how much to decode before the samples that are
   * wanted, so that the decoder's state has settled. Other containers are decoded from the start.
   */
  preRollSeconds?: number;
  /** Present where the header states a length: how many samples short of it a whole file may decode. */
  shortfallSamples?: number;
}

/** Everything that FFmpeg may open. Playlists and scripts, which would make it open other files, are absent. */
export const containers: readonly Container[] = [
  { name: 'wav', demuxer: 'wav', signature: /^(RIFF|RF64|BW64)....WAVE/s },
  { name: 'sphere', demuxer: 'nistsphere', signature: /^NIST_1A/, shortfallSamples: 0 },
  { name: 'flac', demuxer: 'flac', signature: /^fLaC/, preRollSeconds: 0, shortfallSamples: 0 },
  { name: 'ogg', demuxer: 'ogg', signature: /^OggS/, preRollSeconds: 1 },
  { name: 'mp4', demuxer: 'mov', signature: /^....(ftyp|moov|mdat)/s, preRollSeconds: 1, shortfallSamples: 4096 },
  { name: 'aac', demuxer: 'aac', signature: /^\xff[\xf0\xf1\xf8\xf9]/ },
  {
    name: 'mp3',
    demuxer: 'mp3',
    signature: /^\xff[\xe2-\xe7\xf2-\xf7\xfa-\xff]/,
    preRollSeconds: 1,
    shortfallSamples: 2304,
  },
  { name: 'matroska', demuxer: 'matroska', signature: /^.E\xdf\xa3/s },
  { name: 'aiff', demuxer: 'aiff', signature: /^FORM....AIF[FC]/s, shortfallSamples: 0 },
  { name: 'au', demuxer: 'au', signature: /^\.snd/, shortfallSamples: 0 },
  { name: 'caf', demuxer: 'caf', signature: /^caff/, shortfallSamples: 4096 },
  { name: 'rifx', demuxer: 'wav', signature: /^RIFX....WAVE/s },
  { name: 'w64', demuxer: 'w64', signature: /^riff\.\x91\xcf/ },
  { name: 'amr', demuxer: 'amr', signature: /^#!AMR/ },
  { name: 'asf', demuxer: 'asf', signature: /^0&\xb2u\x8ef\xcf/ },
  { name: 'wavpack', demuxer: 'wv', signature: /^wvpk/, shortfallSamples: 0 },
  { name: 'shorten', demuxer: 'shn', signature: /^ajkg/ },
];

const SIGNATURE_BYTES = 12;

/** Null if no signature matches. */
export function identifyContainer(file: AudioFile): Container | null {
  let head = file.bytes(0, SIGNATURE_BYTES);
  if (head.length >= 10 && head.toString('latin1', 0, 3) === 'ID3') {
    const tagBytes = head.subarray(6, 10).reduce((size, byte) => size * 128 + (byte & 0x7f), 0);
    head = file.bytes(10 + tagBytes, SIGNATURE_BYTES);
  }
  const text = head.toString('latin1');
  return containers.find(({ signature }) => signature.test(text)) ?? null;
}

const OGG_HEADER_BYTES = 27;
const OGG_MAX_PAGE_BYTES = OGG_HEADER_BYTES + 255 + 255 * 255;

/** Ogg states no length, so a cut shows only as a last page that is incomplete. */
export function checkOggEnding(file: AudioFile): void {
  const tail = file.bytes(Math.max(0, file.sizeBytes - OGG_MAX_PAGE_BYTES), OGG_MAX_PAGE_BYTES);
  const page = tail.lastIndexOf('OggS\0', undefined, 'latin1');
  if (page < 0) return;
  const segments = tail[page + OGG_HEADER_BYTES - 1] ?? 0;
  const body = page + OGG_HEADER_BYTES + segments;
  const end = tail.subarray(body - segments, body).reduce((sum, bytes) => sum + bytes, body);
  if (end > tail.length) {
    throw new AudioError('truncated', `The file is cut short: its last Ogg page lacks ${end - tail.length} bytes.`);
  }
}
