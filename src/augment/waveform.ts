// The augmentations of the waveform. Runs in workers.
import { AudioError } from '../audio/errors.ts';
import { resampleInto } from '../audio/resample.ts';
import { kernels } from '../kernels/kernels.ts';
import { Scratch } from '../kernels/memory.ts';
import type { Random } from '../random.ts';
import { formatDuration, formatShare } from '../units.ts';
import { changeCells } from './cells.ts';
import { throughOpus } from './codec.ts';
import { detailsOf, valuesOf, type Draw, type DrawKey } from './draw.ts';
import { colouredNoise, roomResponse } from './generated.ts';
import { amplify, convolveInto, copyInto, energyOf, mixInto, peakOf, samplesIn } from './signal.ts';
import { readNoise, readResponse, type SoundFiles } from './sounds.ts';
import { isOnWaveform } from './spec.ts';
import type { AugmentationName } from './table.ts';
import { samplesAfter, SPEED_UNIT } from './tempo.ts';

/** What Coqui STT calls the level of a peak at full scale. */
const COQUI_FULL_SCALE_DB = 3.0103;
const COMB_PRIMES = [17, 19, 23, 29, 31];
const LEAST_COMB_SAMPLES = 16;
/** Sets of sounds such as ESC-50 are padded with digital silence, which no gain brings to an SNR. */
const MOST_NOISE_TRIES = 16;
/** Several buffers of this length must fit in kernel memory at once. It is 35 minutes at 16 kHz. */
const MOST_SAMPLES = 2 ** 25;
/** An overshoot of less than this, 0.001 dB, is rounding. */
const FULL_SCALE = 1.0001;

const ratioOf = (decibels: number) => 10 ** (decibels / 20);

/** The clip lies in one of these, and a step that cannot work in place writes to the other. */
let [current, other] = [new Scratch(), new Scratch()];
const extra = new Scratch();

function swapped(): Scratch {
  [current, other] = [other, current];
  return current;
}

interface Context {
  draw: Draw;
  sampleRateHz: number;
  random: Random;
  /** The list of its sounds, unless they are generated. */
  soundFile: string | undefined;
  /** Takes a sentence on how the step clipped the signal. */
  onClip: (sentence: string) => void;
}

/** Gives the new samples, or nothing if it changed them in place. */
type WaveformStep = (samples: Float32Array, context: Context) => Float32Array | void | Promise<Float32Array | void>;

/** Noise that is not all zeros, in `extra`. */
async function drawNoise(count: number, { draw, sampleRateHz, random, soundFile }: Context): Promise<Float32Array> {
  if (soundFile === undefined) return colouredNoise(extra, draw.source!, count, sampleRateHz, random);
  const noise = samplesIn(extra, count);
  for (let tries = 0; tries < MOST_NOISE_TRIES; tries++) {
    draw.source = await readNoise(noise, soundFile, sampleRateHz, random);
    if (peakOf(noise) > 0) return noise;
  }
  throw new AudioError('no-samples', `Its draw found only silence to add, the last time in ${draw.source}.`);
}

const steps: Partial<Record<AugmentationName, WaveformStep>> = {
  speed(samples, { draw }) {
    const from = Math.round(valuesOf<'speed'>(draw).factor * SPEED_UNIT);
    return from === SPEED_UNIT ? samples : resampleInto(swapped(), samples, from, SPEED_UNIT);
  },

  stretch(samples, { draw }) {
    const count = samplesAfter(samples.length, draw);
    const result = samplesIn(swapped(), count);
    const [factor, last] = [draw.values.factor!, samples.length - 1];
    for (let n = 0; n < count; n++) {
      const position = n / factor;
      const before = Math.min(last, position | 0);
      result[n] = samples[before]! + (samples[Math.min(last, before + 1)]! - samples[before]!) * (position - before);
    }
    return result;
  },

  gain: (samples, { draw }) => amplify(samples, ratioOf(valuesOf<'gain'>(draw).db)),

  volume(samples, { draw, onClip }) {
    const [peak, wanted] = [peakOf(samples), ratioOf(valuesOf<'volume'>(draw).dbfs - COQUI_FULL_SCALE_DB)];
    amplify(samples, wanted / peak, 1);
    if (peak === 0 || wanted <= FULL_SCALE) return;
    const share = samples.reduce((count, value) => count + Number(Math.abs(value) === 1), 0) / samples.length;
    onClip(`volume clips ${share < 0.001 ? 'under 0.1%' : formatShare(share)} of its samples.`);
  },

  async noise(samples, context) {
    const noise = await drawNoise(samples.length, context);
    const gain = Math.sqrt(energyOf(samples) / energyOf(noise)) / ratioOf(valuesOf<'noise'>(context.draw).snr);
    if (Number.isFinite(gain)) mixInto(samples, noise, gain);
  },

  async overlay(samples, context) {
    const { snr, layers } = valuesOf<'overlay'>(context.draw);
    if (layers === 0) return;
    const sum = samplesIn(other, samples.length).fill(0);
    for (let layer = 0; layer < layers; layer++) mixInto(sum, await drawNoise(samples.length, context), 1);
    const peak = peakOf(samples);
    mixInto(samples, sum, peak / (peakOf(sum) || 1) / ratioOf(snr));
    amplify(samples, peak / peakOf(samples));
  },

  async rir(samples, { draw, sampleRateHz, random, soundFile }) {
    const read = soundFile === undefined ? null : await readResponse(soundFile, sampleRateHz, random);
    const response = read?.response ?? roomResponse(valuesOf<'rir'>(draw), sampleRateHz, random);
    // The strongest tap is taken for the direct sound, as in Kaldi, so that words stay where their labels are.
    let direct = 0;
    if (read) {
      draw.source = read.path;
      const peak = peakOf(response);
      if (peak === 0) throw new AudioError('no-samples', `Its draw needs ${read.path}, which is silent.`);
      while (Math.abs(response[direct]!) < peak) direct++;
    }
    const result = convolveInto(swapped(), samples, response, { first: direct, count: samples.length });
    amplify(result, Math.sqrt(energyOf(samples) / energyOf(result)));
    return result;
  },

  reverb(samples, { draw, sampleRateHz }) {
    const { delay, decay } = valuesOf<'reverb'>(draw);
    const result = copyInto(swapped(), samples);
    const echo = extra.reserve(samples.byteLength);
    for (const prime of COMB_PRIMES) {
      const delaySamples = Math.max(LEAST_COMB_SAMPLES, Math.floor((delay * (prime / 17) * sampleRateHz) / 1000));
      kernels().addComb(result.byteOffset, samples.byteOffset, echo, samples.length, delaySamples, ratioOf(-decay));
    }
    amplify(result, peakOf(samples) / peakOf(result));
    return result;
  },

  resample(samples, { draw, sampleRateHz }) {
    const { rate } = valuesOf<'resample'>(draw);
    if (rate >= sampleRateHz) return;
    const low = resampleInto(extra, samples, sampleRateHz, rate);
    return resampleInto(swapped(), low, rate, sampleRateHz).subarray(0, samples.length);
  },

  async codec(samples, { draw, sampleRateHz }) {
    return copyInto(swapped(), await throughOpus(samples, sampleRateHz, valuesOf<'codec'>(draw).bitrate));
  },
};

function checkLengths(sampleCount: number, draws: Draw[], sampleRateHz: number): void {
  let longest = sampleCount;
  for (const draw of draws) longest = Math.max(longest, (sampleCount = samplesAfter(sampleCount, draw)));
  if (longest <= MOST_SAMPLES) return;
  const [lasts, most] = [formatDuration(longest / sampleRateHz), formatDuration(MOST_SAMPLES / sampleRateHz)];
  throw new AudioError(
    'too-long',
    `It would last ${lasts}, and up to ${most} can be augmented. Split it into segments.`,
  );
}

/**
 * Applies the draws that work on the waveform, and notes in each which file it took. `original` may be a view that
 * decoding reuses, and is not changed by the steps. The result is valid until the next call. It never passes full scale:
 * a copy that would is turned down, which keeps its shape and its SNR, and `clipping` says so.
 */
export async function augmentWaveform(
  original: Float32Array,
  sampleRateHz: number,
  draws: Draw[],
  key: DrawKey,
  sounds: SoundFiles,
): Promise<{ samples: Float32Array; peak: number; clipping: string | null }> {
  checkLengths(original.length, draws, sampleRateHz);
  let samples = copyInto(current, original);
  const sentences: string[] = [];
  const own = draws.filter(({ applied, domain }) => applied && isOnWaveform(domain));
  for (const draw of own) {
    const random = detailsOf(key, draw);
    const step = steps[draw.name];
    const onClip = (sentence: string) => void sentences.push(sentence);
    if (step)
      samples =
        (await step(samples, { draw, sampleRateHz, random, soundFile: sounds[draw.position], onClip })) ?? samples;
    else changeCells({ frames: samples.length, width: 1, values: samples }, draw, 1000 / sampleRateHz, random);
  }
  if (!kernels().allFinite(samples.byteOffset, samples.length))
    throw new AudioError('non-finite', 'Its draw takes the samples beyond what float32 can hold.');

  const peak = peakOf(samples);
  if (own.length === 0) return { samples, peak, clipping: null };
  if (peak > 1) amplify(samples, 1 / peak, 1);
  if (peak > FULL_SCALE) {
    const decibels = (20 * Math.log10(peak)).toFixed(peak < 1.01 ? 3 : 1);
    sentences.push(`It would clip, ${decibels} dB over full scale, so it is turned down by that much.`);
  }
  return { samples, peak: Math.min(1, peak), clipping: sentences.join(' ') || null };
}
