// Noise and rooms that need no files.
import { Scratch } from '../kernels/memory.ts';
import type { Random } from '../random.ts';
import { amplify, convolveInto, energyOf, normalsIn } from './signal.ts';

/** Below this the spectrum is flat. Otherwise most of brown noise's power, and so of its SNR, would be inaudible. */
const CORNER_HZ = 20;
/** The filter is cut where its decay has reached e to the minus this. */
const FILTER_DECAYS = 8;
/** Between the direct sound and the first reflection: a path one metre longer. */
const REFLECTION_GAP_SECONDS = 0.003;

const colourFilters = new Map<string, Float32Array>();

/** The series of (1 − r/z) to the power −exponent / 2, whose power spectrum falls as frequency to the −exponent. */
function colourFilter(exponent: number, sampleRateHz: number): Float32Array {
  const key = `${exponent} ${sampleRateHz}`;
  let filter = colourFilters.get(key);
  if (filter) return filter;
  const decay = (2 * Math.PI * CORNER_HZ) / sampleRateHz;
  filter = new Float32Array(Math.ceil(FILTER_DECAYS / decay)).fill(1);
  for (let n = 1; n < filter.length; n++) filter[n] = (filter[n - 1]! * (n - 1 + exponent / 2) * Math.exp(-decay)) / n;
  colourFilters.set(key, filter);
  return filter;
}

/** At no particular level. Pink falls by 3 dB an octave, and brown by 6. */
export function colouredNoise(scratch: Scratch, colour: string, count: number, sampleRateHz: number, random: Random) {
  if (colour === 'white') return normalsIn(scratch, count, random);
  const filter = colourFilter(colour === 'pink' ? 1 : 2, sampleRateHz);
  const white = normalsIn(scratch, filter.length + count, random);
  return convolveInto(scratch, white, filter, { first: filter.length, count });
}

const room = new Scratch();

/**
 * Polack's model of a room: the direct sound, then noise that falls by 60 dB in `rt60` seconds, where it ends.
 * The direct sound has `drr` dB more energy than all the rest.
 */
export function roomResponse({ rt60, drr }: { rt60: number; drr: number }, sampleRateHz: number, random: Random) {
  const gap = Math.ceil(REFLECTION_GAP_SECONDS * sampleRateHz);
  const response = normalsIn(room, gap + Math.ceil(rt60 * sampleRateHz), random).fill(0, 0, gap);
  const decay = 1000 ** (-1 / (rt60 * sampleRateHz));
  for (let n = gap, level = 1; n < response.length; n++, level *= decay) response[n]! *= level;
  amplify(response, Math.sqrt(10 ** (-drr / 10) / energyOf(response)));
  response[0] = 1;
  return response;
}
