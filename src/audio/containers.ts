import type { AudioFile } from './audio-file.ts';
import { readLastOggPage } from './ogg-ending.ts';

export interface Container {
  name: string;
  /** FFmpeg's name for it. */
  demuxer: string;
  /** Matches the first bytes, read as Latin-1, after any ID3 tag. */
  signature: RegExp;
  /**
   * The encodings whose timestamps are exact to the sample after a seek, and how much to decode ahead of the wanted
   * samples for the decoder's state to settle. The rest are decoded from the start.
   */
  preRollSeconds?: Record<string, number>;
  /** Present where the header states a length: how many samples short of it a whole file may decode. */
  shortfallSamples?: number;
}

/** Everything that FFmpeg may open. Playlists and scripts, which would make it open other files, are absent. */
export const containers: readonly Container[] = [
  { name: 'wav', demuxer: 'wav', signature: /^(RIFF|RF64|BW64)....WAVE/s },
  { name: 'sphere', demuxer: 'nistsphere', signature: /^NIST_1A/, shortfallSamples: 0 },
  { name: 'flac', demuxer: 'flac', signature: /^fLaC/, preRollSeconds: { flac: 0 }, shortfallSamples: 0 },
  { name: 'ogg', demuxer: 'ogg', signature: /^OggS/, preRollSeconds: { vorbis: 1, opus: 1 } },
  {
    name: 'mp4',
    demuxer: 'mov',
    signature: /^....(ftyp|moov|mdat)/s,
    preRollSeconds: { aac: 1, alac: 0 },
    shortfallSamples: 4096,
  },
  { name: 'aac', demuxer: 'aac', signature: /^\xff[\xf0\xf1\xf8\xf9]/ },
  {
    name: 'mp3',
    demuxer: 'mp3',
    signature: /^\xff[\xe2-\xe7\xf2-\xf7\xfa-\xff]/,
    preRollSeconds: { mp3: 1 },
    shortfallSamples: 2304,
  },
  { name: 'matroska', demuxer: 'matroska', signature: /^.E\xdf\xa3/s },
  { name: 'aiff', demuxer: 'aiff', signature: /^FORM....AIF[FC]/s, shortfallSamples: 0 },
  { name: 'au', demuxer: 'au', signature: /^\.snd/, shortfallSamples: 0 },
  { name: 'caf', demuxer: 'caf', signature: /^caff/, shortfallSamples: 4096 },
  { name: 'rifx', demuxer: 'wav', signature: /^RIFX....WAVE/s },
  { name: 'w64', demuxer: 'w64', signature: /^riff\.\x91\xcf/ },
  { name: 'asf', demuxer: 'asf', signature: /^0&\xb2u\x8ef\xcf/ },
  { name: 'wavpack', demuxer: 'wv', signature: /^wvpk/, shortfallSamples: 0 },
  { name: 'shorten', demuxer: 'shn', signature: /^ajkg/ },
];

const SIGNATURE_BYTES = 12;

export function containerOfDemuxer(demuxer: string): Container {
  return containers.find((container) => container.demuxer === demuxer)!;
}

/** `format` is as measuring gives it: "ogg/opus", or "mp3" where the container and the encoding have one name. */
export function seeksForFree(format: string): boolean {
  return /^((wav|sphere|raw)\/pcm_|flac)/.test(format);
}

/** False for a format whose segments are reached by decoding all that comes before them. */
export function canSeek(format: string): boolean {
  const [name, encoding = name!] = format.split('/');
  return seeksForFree(format) || encoding in (containers.find((each) => each.name === name)?.preRollSeconds ?? {});
}

/** The size of the ID3 tag that the file starts with, or 0. */
export function leadingTagBytes(file: AudioFile): number {
  const head = file.bytes(0, 10);
  if (head.length < 10 || head.toString('latin1', 0, 3) !== 'ID3') return 0;
  return 10 + head.subarray(6).reduce((size, byte) => size * 128 + (byte & 0x7f), 0);
}

/** Null if no signature matches. */
export function identifyContainer(file: AudioFile): Container | null {
  const text = file.bytes(leadingTagBytes(file), SIGNATURE_BYTES).toString('latin1');
  const container = containers.find(({ signature }) => signature.test(text)) ?? null;
  // Timestamps start again in each link of a chain, so they cannot place a sample.
  if (container?.name === 'ogg' && readLastOggPage(file)?.isChained) return { ...container, preRollSeconds: {} };
  return container;
}
