import { kernels, type Address } from '../kernels/kernels.ts';
import { floatsAt, Scratch } from '../kernels/memory.ts';
import { AudioError } from './errors.ts';
import type { ChannelWatcher } from './source.ts';

/** Bytes per sample of each encoding that the kernels convert, in the order of `Encoding` in assembly/pcm.ts. */
export const pcmEncodings = {
  pcm_u8: 1,
  pcm_s16le: 2,
  pcm_s16be: 2,
  pcm_s24le: 3,
  pcm_s32le: 4,
  pcm_f32le: 4,
  pcm_f64le: 8,
  pcm_alaw: 1,
  pcm_mulaw: 1,
} as const;

export type PcmEncoding = keyof typeof pcmEncodings;

export interface PcmFormat {
  encoding: PcmEncoding;
  channels: number;
  /** Whether channels follow one another instead of being interleaved. */
  planar: boolean;
}

/** Where a run of decoded samples goes. */
export interface MonoTarget {
  /** Of the clip's first sample, and how many come before this run. */
  address: Address;
  done: number;
  sampleRateHz: number;
  /** The one to keep, or null for the average. */
  channel: number | null;
  watch: ChannelWatcher | undefined;
}

const encodingNames = Object.keys(pcmEncodings);
const unmixed = new Scratch();

/** Where a decoder puts stored samples for `convertToMono`. */
export const storedSamples = new Scratch();
/** Holds the result of the latest decode. */
export const decodedSamples = new Scratch();

/** Converts `count` samples per channel to float32 and keeps one channel or their average. */
export function convertToMono(
  format: PcmFormat,
  source: Address,
  count: number,
  { address, done, sampleRateHz, channel, watch }: MonoTarget,
): void {
  const wasm = kernels();
  const { encoding, channels, planar } = format;
  const target = address + done * 4;
  const floats = channels === 1 ? target : unmixed.reserve(count * channels * 4);
  wasm.pcmToFloat(encodingNames.indexOf(encoding), source, count * channels, floats);
  if (channels > 1 && watch) {
    const starts = Array.from({ length: channels }, (_, each) => floats + each * (planar ? count : 1) * 4);
    watch(starts, planar ? 4 : channels * 4, count);
  }
  if (channels > 1 && channel === null) wasm.mixChannels(floats, count, channels, planar, target);
  else if (channels > 1)
    wasm.pickChannel(floats + channel! * (planar ? count : 1) * 4, count, planar ? 1 : channels, target);

  if ((encoding === 'pcm_f32le' || encoding === 'pcm_f64le') && !wasm.allFinite(target, count)) {
    const samples = floatsAt(target, count);
    const index = samples.findIndex((sample) => !Number.isFinite(sample));
    const atSeconds = (done + index) / sampleRateHz;
    const message = `The audio holds a sample that is ${samples[index]} at ${atSeconds.toFixed(3)} s; every sample must be a finite number.`;
    throw Object.assign(new AudioError('non-finite', message), { atSeconds });
  }
}
