// What is usual in a dataset's audio. A limit lies several robust deviations from the median, within fixed guards that
// keep a very even dataset from naming trifles and a very uneven one from excusing everything.
import type { Distribution } from '../summary.ts';
import { countsOf, median, spreadOf } from '../text/spread.ts';
import { signalThresholds, type SignalThreshold } from './codes.ts';
import type { SignalMeasures } from './measures.ts';

export interface SignalClip {
  measures: SignalMeasures;
  seconds: number;
  speaker: string | null;
}

export interface SignalNorms {
  /** A value for every name in `signalThresholds`. */
  thresholds: Record<SignalThreshold, number>;
  /** The ones that the user has chosen. */
  chosen: Set<string>;
  isSpeech: boolean;
  medianLufs: number | null;
  /** The median of each speaker who has enough clips. */
  speakerLufs: Map<string, number>;
  /** The limits that such a speaker's own clips give. Some studios trim right up to the first sound. */
  speakerEdges: Map<string, Record<'startDb' | 'endDb', number>>;
  distributions: Distribution[];
}

/** Fewer clips than this say nothing about what is usual. */
const FEWEST_CLIPS = 8;
const FEWEST_OF_SPEAKER = 5;
const BINS = 50;

/** `least` and `most` are the guards, and `alone` is the limit where there are too few clips. */
interface Rule {
  deviations: number;
  /** How near to the median the limit may lie, and how far from it. */
  reach?: [number, number];
  least: number;
  most: number;
  alone: number;
}

const clamp = (value: number, least: number, most: number) => Math.min(most, Math.max(least, value));
const rounded = (value: number, digits = 1) => Number(value.toFixed(digits));

/** Most of these measures have one long tail, so the deviation is taken from the side that the limit is on. */
function limitOf(values: number[], { deviations, reach = [0, Infinity], least, most, alone }: Rule): number {
  if (values.length < FEWEST_CLIPS) return alone;
  const sorted = Float64Array.from(values).sort();
  const at = (share: number) => sorted[Math.round(share * (sorted.length - 1))]!;
  // In a normal distribution, four fifths lie under 0.84 deviations.
  const deviation = Math.abs(at(deviations > 0 ? 0.8 : 0.2) - at(0.5)) / 0.84;
  return clamp(at(0.5) + Math.sign(deviations) * clamp(Math.abs(deviations) * deviation, ...reach), least, most);
}

export function silencesOf({ measures: { sound }, seconds }: SignalClip): [lead: number, trail: number] {
  return sound ? [sound.startSeconds, Math.max(0, seconds - sound.endSeconds)] : [0, 0];
}

type Measure = 'lufs' | 'snrDb' | 'startDb' | 'endDb' | 'bandwidthHz' | 'dcOffset';

function valuesIn(clips: SignalClip[], name: Measure): number[] {
  return clips.map(({ measures }) => measures[name]).filter((value) => value !== null);
}

/** The clips of each speaker who has enough of them. */
function speakersOf(clips: SignalClip[]): [string, SignalClip[]][] {
  const bySpeaker = new Map<string, SignalClip[]>();
  for (const clip of clips) {
    if (clip.speaker !== null && clip.measures.lufs !== null && !bySpeaker.get(clip.speaker)?.push(clip))
      bySpeaker.set(clip.speaker, [clip]);
  }
  return [...bySpeaker].filter(([, own]) => own.length >= FEWEST_OF_SPEAKER);
}

function loudnessNorms(speakers: [string, SignalClip[]][], lufs: number[], isSpeech: boolean) {
  const known = speakers.map(([speaker, own]) => [speaker, valuesIn(own, 'lufs')] as const);
  const speakerLufs = new Map(known.map(([speaker, values]) => [speaker, median(values)]));
  const offsets = known.flatMap(([speaker, values]) => values.map((value) => value - speakerLufs.get(speaker)!));
  const reach = (values: number[]) => (values.length < FEWEST_CLIPS ? 20 : clamp(3.5 * spreadOf(values), 7, 30));
  const medianLufs = lufs.length > 0 ? median(lufs) : null;
  const middle = medianLufs ?? -23;
  // How loud a sound is belongs to its class.
  const [minLufs, maxLufs] = isSpeech ? [middle - reach(lufs), middle + reach(lufs)] : [-70, 10];
  const silentLufs = isSpeech ? clamp(middle - 25, -60, -45) : -70;
  return { medianLufs, speakerLufs, limits: { silentLufs, minLufs, maxLufs, speakerLu: reach(offsets) } };
}

function distributionOf(
  title: string,
  values: number[],
  [from, to]: [number, number],
  thresholds: SignalThreshold[],
): Distribution[] {
  const { unit } = signalThresholds[thresholds[0]!];
  return values.length === 0 ? [] : [{ title, unit, from, to, counts: countsOf(values, from, to, BINS), thresholds }];
}

/** `isSpeech` is false for a set of labelled sounds with no transcripts. */
export function signalNorms(clips: SignalClip[], set: Record<string, number>, isSpeech: boolean): SignalNorms {
  const valuesOf = (name: Measure) => valuesIn(clips, name);
  const speakers = isSpeech ? speakersOf(clips) : [];
  const [lufs, snrs, bandwidths] = [valuesOf('lufs'), valuesOf('snrDb'), valuesOf('bandwidthHz')];
  const offsets = valuesOf('dcOffset').map((offset) => 100 * Math.abs(offset));
  const silences = clips.map((clip) => Math.max(...silencesOf(clip)));
  const { medianLufs, speakerLufs, limits } = loudnessNorms(speakers, lufs, isSpeech);
  const edge: Rule = { deviations: 3, reach: [10, Infinity], least: -15, most: 10, alone: -8 };
  const ownEdge = (own: SignalClip[], name: Measure) => limitOf(valuesIn(own, name), { ...edge, alone: edge.least });
  const usualHz = bandwidths.length > 0 ? median(bandwidths) : 8000;

  const automatic: SignalNorms['thresholds'] = {
    ...limits,
    clippedPercent: isSpeech ? 0.05 : 1,
    offsetPercent: limitOf(offsets, { deviations: 6, least: 0.5, most: 2, alone: 1 }),
    minSnrDb: limitOf(snrs, { deviations: -3, reach: [8, 18], least: -20, most: 18, alone: 10 }),
    silenceSeconds: limitOf(silences, { deviations: 4, reach: [0.8, 5], least: 1, most: 10, alone: 2 }),
    startDb: limitOf(valuesOf('startDb'), edge),
    endDb: limitOf(valuesOf('endDb'), edge),
    minBandwidthHz: limitOf(bandwidths, {
      deviations: -3,
      least: Math.min(6000, 0.8 * usualHz),
      most: 0.8 * usualHz,
      alone: Math.min(6000, 0.8 * usualHz),
    }),
  };
  const names = Object.keys(automatic) as SignalThreshold[];
  const thresholds = Object.fromEntries(
    names.map((name) => [name, set[name] ?? rounded(automatic[name], 2)]),
  ) as typeof automatic;
  const topHz = clips.reduce((most, { measures }) => Math.max(most, measures.sampleRateHz / 2), 0);
  const ofSpeech = isSpeech
    ? [
        ...distributionOf('Signal-to-noise ratio', snrs, [-5, 70], ['minSnrDb']),
        ...distributionOf(
          'Silence at an end',
          silences,
          [0, Math.max(2, Math.ceil(1.25 * thresholds.silenceSeconds))],
          ['silenceSeconds'],
        ),
      ]
    : [];
  return {
    thresholds,
    chosen: new Set(names.filter((name) => name in set)),
    isSpeech,
    medianLufs,
    speakerLufs,
    speakerEdges: new Map(
      speakers.map(([speaker, own]) => [speaker, { startDb: ownEdge(own, 'startDb'), endDb: ownEdge(own, 'endDb') }]),
    ),
    distributions: [
      ...distributionOf('Loudness', lufs, [-75, 0], ['silentLufs', 'minLufs', 'maxLufs']),
      ...ofSpeech,
      ...distributionOf('Bandwidth', bandwidths, [0, topHz], ['minBandwidthHz']),
    ],
  };
}
