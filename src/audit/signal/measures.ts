// A clip's samples to the few numbers that the checks need. Runs in workers.
import type { AudioSpan, MonoAudio } from '../../audio/decode.ts';
import { kernels, type Address } from '../../kernels/kernels.ts';
import { addressOf, floatsAt, Scratch } from '../../kernels/memory.ts';
import type { ChannelLevels } from './channels.ts';
import { findClipping, type Clipping } from './clipping.ts';
import { decibels, framesOf, liveRange, powerOf, type Frames, type TimeRange } from './frames.ts';
import { integratedLoudness } from './loudness.ts';
import { findSound } from './sound.ts';
import { measureSpectrum } from './spectrum.ts';

/** Every number is finite. */
export interface SignalMeasures {
  sampleRateHz: number;
  /** Integrated loudness. Null for a constant. */
  lufs: number | null;
  /** Whether a fix has changed its level. */
  hasGain: boolean;
  /** Full scale is 1. `rms` includes the offset. */
  peak: number;
  rms: number;
  dcOffset: number;
  /** Seconds into the clip, from the first sound to the last, on the safe side. Null if there is none. */
  sound: TimeRange | null;
  /** The best guess at how long that is, where `sound` errs on the long side. */
  soundSeconds: number | null;
  /** The level of the first and of the last 10 ms, against that of the sound. Null without sound. */
  startDb: number | null;
  endDb: number | null;
  /** The sound against the steady noise under it, and where the spectrum ends. Null for under 0.2 s. */
  snrDb: number | null;
  bandwidthHz: number | null;
  clipping: Clipping | null;
  /** Of the file's channels, whichever the span uses. */
  loudestChannel: number;
  /** Null unless the span is a mix of several. `mixDb` is that mix, on the scale of `levelsDb`. */
  channels: (ChannelLevels & { mixDb: number }) | null;
}

/** Beyond this, squares could overflow float32. Such a clip is an error already, and gets only its peak. */
const MAX_PEAK = 1e6;
const LIKELY_MARGIN_FRAMES = 2;
const MIN_EDGE_DB = -100;
const SNR_LIMITS_DB = [-20, 100] as const;
/** In steady noise, this share of the frames is under the mean by about this factor. */
const [QUIET_SHARE, QUIET_BIAS] = [0.03, 2];

const scrap = new Scratch();

/** The variance of the last `count` samples. */
function powerAtEnd(address: Address, sampleCount: number, count: number): number {
  const target = scrap.reserve(5 * 4);
  kernels().frameLevels(address + (sampleCount - count) * 4, 1, count, target, 4);
  return floatsAt(target, 2)[1]!;
}

/** A word that is all voice has no pause in any band, but there is no more noise than its quietest frames hold. */
function quietPower(frames: Frames): number {
  const { first, end } = liveRange(frames);
  const [address, count] = [frames.powers.byteOffset + first * 4, end - first];
  // Halving the range of levels to a sixteenth of a decibel is many times quicker than sorting.
  let db = -72;
  for (let stepDb = 64; stepDb > 0.05; stepDb /= 2) {
    const under = count - kernels().countAtLeast(address, count, powerOf(db));
    db += under > QUIET_SHARE * count ? -stepDb : stepDb;
  }
  return powerOf(db);
}

export function measureSignal(
  { samples, sampleRateHz }: MonoAudio,
  span: AudioSpan,
  levels: ChannelLevels | null,
): SignalMeasures {
  const wasm = kernels();
  const address = addressOf(samples);
  const frames = framesOf(address, samples.length, sampleRateHz);
  const { count, frameSamples, means, powers } = frames;

  let [low, high] = [wasm.minimum(frames.lows.byteOffset, count), wasm.maximum(frames.highs.byteOffset, count)];
  let [sum, squares] = [0, 0];
  for (let frame = 0; frame < count; frame++) {
    sum += means[frame]! * frameSamples;
    squares += (powers[frame]! + means[frame]! * means[frame]!) * frameSamples;
  }
  for (let index = count * frameSamples; index < samples.length; index++) {
    const sample = samples[index]!;
    low = Math.min(low, sample);
    high = Math.max(high, sample);
    sum += sample;
    squares += sample * sample;
  }
  const peak = Math.min(Number.MAX_VALUE, Math.max(high, -low));
  const [dcOffset, meanSquare] =
    peak > MAX_PEAK ? [0, MAX_PEAK ** 2] : [sum / samples.length, squares / samples.length];
  const isMixed = levels !== null && (span.channel ?? null) === null;
  const measures: SignalMeasures = {
    sampleRateHz,
    lufs: null,
    hasGain: Boolean(span.gainDb),
    peak,
    rms: Math.sqrt(meanSquare),
    dcOffset,
    sound: null,
    soundSeconds: null,
    startDb: null,
    endDb: null,
    snrDb: null,
    bandwidthHz: null,
    clipping: null,
    loudestChannel: levels ? levels.levelsDb.indexOf(Math.max(...levels.levelsDb)) : 0,
    channels: isMixed ? { ...levels, mixDb: decibels(meanSquare - dcOffset ** 2) - (span.gainDb ?? 0) } : null,
  };
  if (count === 0 || low === high || peak > MAX_PEAK) return measures;

  measures.lufs = integratedLoudness(frames);
  measures.clipping = findClipping(frames, dcOffset, low, high);
  const sound = findSound(frames);
  if (!sound) return measures;
  const around = (margin: number) => ({
    startSeconds: (Math.max(0, sound.first - margin) * frameSamples) / sampleRateHz,
    endSeconds: (sound.end + margin >= count ? samples.length : (sound.end + margin) * frameSamples) / sampleRateHz,
  });
  const likely = around(LIKELY_MARGIN_FRAMES);
  measures.sound = around(sound.margin);
  measures.soundSeconds = likely.endSeconds - likely.startSeconds;
  const edgeDb = (power: number) => Math.max(MIN_EDGE_DB, decibels(power) - decibels(sound.power));
  measures.startDb = edgeDb(powers[0]!);
  measures.endDb = edgeDb(powerAtEnd(address, samples.length, frameSamples));

  const spectrum = measureSpectrum(frames);
  if (!spectrum) return measures;
  const noisePower = Math.min(spectrum.noisePower, QUIET_BIAS * quietPower(frames));
  const snrDb = decibels(sound.power - noisePower) - decibels(noisePower);
  measures.snrDb = Math.min(SNR_LIMITS_DB[1], Math.max(SNR_LIMITS_DB[0], snrDb));
  measures.bandwidthHz = spectrum.bandwidthHz;
  return measures;
}
