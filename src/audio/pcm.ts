import { kernels, type Address } from '../kernels/kernels.ts';
import { floatsAt, Scratch } from '../kernels/memory.ts';
import { AudioError } from './errors.ts';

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

const encodingNames = Object.keys(pcmEncodings);
const unmixed = new Scratch();

/** Where a decoder puts stored samples for `convertToMono`. */
export const storedSamples = new Scratch();
/** Holds the result of the latest decode. */
export const decodedSamples = new Scratch();

/** Converts `count` samples per channel to float32 and keeps one channel or, given null, their average. */
export function convertToMono(
  format: PcmFormat,
  channel: number | null,
  source: Address,
  count: number,
  target: Address,
): void {
  const wasm = kernels();
  const { encoding, channels, planar } = format;
  const floats = channels === 1 ? target : unmixed.reserve(count * channels * 4);
  wasm.pcmToFloat(encodingNames.indexOf(encoding), source, count * channels, floats);
  if (channels > 1 && channel === null) wasm.mixChannels(floats, count, channels, planar, target);
  else if (channels > 1)
    wasm.pickChannel(floats + channel! * (planar ? count : 1) * 4, count, planar ? 1 : channels, target);

  if ((encoding === 'pcm_f32le' || encoding === 'pcm_f64le') && !wasm.allFinite(target, count)) {
    const value = floatsAt(target, count).find((sample) => !Number.isFinite(sample));
    throw new AudioError(
      'non-finite',
      `The audio holds a sample that is ${value}; every sample must be a finite number.`,
    );
  }
}
