// Audio at 4 kHz, by a filter a twelfth as long as the resampler's: only what lies under 1.6 kHz has to be right.
import { gcd, readBlock } from '../../audio/resample-filter.ts';
import { kernels, type Address } from '../../kernels/kernels.ts';
import { addressOf, release, upload } from '../../kernels/memory.ts';

export const NARROW_HZ = 4000;
/** Half the filter, a sinc under a Hann window, in output samples. */
const REACH = 4;
const BLOCK_OUTPUTS = 512;
/** `narrow` may write this many samples more than it is asked for: four periods at a rate with no common factor. */
export const OVERRUN_SAMPLES = 4 * NARROW_HZ;
const CACHED_FILTERS = 8;

interface Filter {
  /** As `resamplePeriods` reads it. */
  table: Address;
  taps: number;
  /** Inputs before the one that the first output sits on. */
  lead: number;
  periodIn: number;
  periodOut: number;
}

const filters = new Map<number, Filter>();

function designFilter(rateHz: number): Filter {
  const phases = NARROW_HZ / gcd(rateHz, NARROW_HZ);
  const periodOut = (phases * 8) / gcd(phases, 8);
  const ratio = rateHz / NARROW_HZ;
  const lead = Math.ceil(REACH * ratio) - 1;
  const taps = lead + Math.ceil((REACH + 7) * ratio) + (phases === 1 ? 0 : 1);
  const weights = new Float32Array((periodOut / 8) * (4 + taps * 8));
  const words = new Uint32Array(weights.buffer);
  for (let first = 0, at = 0; first < periodOut; first += 8) {
    const firstInput = Math.floor(first * ratio);
    words[at] = firstInput;
    at += 4;
    for (let tap = 0; tap < taps * 8; tap++) {
      const angle = Math.PI * ((firstInput + (tap >> 3) - lead) / ratio - first - (tap & 7));
      const taper = Math.abs(angle) < Math.PI * REACH ? Math.cos(angle / (2 * REACH)) ** 2 : 0;
      weights[at++] = ((angle === 0 ? 1 : Math.sin(angle) / angle) * taper) / ratio;
    }
  }
  return { table: upload(weights), taps, lead, periodIn: (periodOut * rateHz) / NARROW_HZ, periodOut };
}

function filterFor(rateHz: number): Filter {
  if (!filters.has(rateHz)) {
    if (filters.size === CACHED_FILTERS) {
      for (const { table } of filters.values()) release(table);
      filters.clear();
    }
    filters.set(rateHz, designFilter(rateHz));
  }
  return filters.get(rateHz)!;
}

/** Writes the first `count` samples at `NARROW_HZ` to `target`. */
export function narrow(samples: Float32Array, rateHz: number, count: number, target: Address): void {
  const { table, taps, lead, periodIn, periodOut } = filterFor(rateHz);
  const input = addressOf(samples);
  const periods = 4 * Math.ceil(BLOCK_OUTPUTS / (4 * periodOut));
  for (let period = 0; period * periodOut < count; period += periods) {
    const block = readBlock(input, samples.length, period * periodIn - lead, periods * periodIn + taps);
    kernels().resamplePeriods(block, periods, periodIn, periodOut, table, taps, target + period * periodOut * 4);
  }
}
