// Integrated loudness by ITU-R BS.1770-4. The standard gives its filter for 48 kHz only; the parameters here give those
// coefficients back at that rate, and are the ones that pyloudnorm calls "DeMan".
import { kernels } from '../../kernels/kernels.ts';
import { floatsAt, Scratch } from '../../kernels/memory.ts';
import { decibels, powerOf, type Frames } from './frames.ts';

const SHELF = { hertz: 1681.9744509555319, gain: 10 ** (3.99984385397 / 20), quality: 0.7071752369554193 };
/** Its quality is 0.5003. At 0.5 it is one real pole twice over, which float32 holds at any rate. */
const HIGH_PASS_HZ = 38.13547087613982;
const OFFSET_DB = -0.691;
const ABSOLUTE_GATE = powerOf(-70 - OFFSET_DB);
const RELATIVE_GATE = powerOf(-10);
const HOPS_PER_SECOND = 10;
const HOPS_PER_BLOCK = 4;

const work = new Scratch();
const weighted = new Scratch();

/** b0, b1, b2, a1, a2. At the lowest rates the shelf lies outside the band. */
function shelfAt(sampleRateHz: number): [number, number, number, number, number] {
  const { hertz, gain, quality } = SHELF;
  if (sampleRateHz < 2.2 * hertz) return [1, 0, 0, 0, 0];
  const k = Math.tan((Math.PI * hertz) / sampleRateHz);
  const middle = (gain ** 0.499666774155 * k) / quality;
  const a0 = 1 + k / quality + k * k;
  return [
    (gain + middle + k * k) / a0,
    (2 * (k * k - gain)) / a0,
    (gain - middle + k * k) / a0,
    (2 * (k * k - 1)) / a0,
    (1 - k / quality + k * k) / a0,
  ];
}

function meanAbove(powers: number[], gate: number): number {
  let [sum, count] = [0, 0];
  for (const power of powers) {
    if (power <= gate) continue;
    sum += power;
    count++;
  }
  return sum / Math.max(1, count);
}

/**
 * In LUFS. The standard has no answer in two cases, which get the nearest thing: a clip under 400 ms is one block, and
 * one that lies wholly under the gate at −70 LUFS is measured without that gate.
 */
export function integratedLoudness({ address, count, frameSamples, sampleRateHz }: Frames): number {
  const k = Math.tan((Math.PI * HIGH_PASS_HZ) / sampleRateHz);
  const target = weighted.reserve((count + 3) * 4);
  const pole = (1 - k) / (1 + k);
  kernels().weightedPowers(
    address,
    count,
    frameSamples,
    pole,
    ...shelfAt(sampleRateHz),
    work.reserve(5 * frameSamples * 4),
    target,
  );
  const powers = floatsAt(target, count);

  const sums = new Float64Array(count + 1);
  for (let frame = 0; frame < count; frame++) sums[frame + 1] = sums[frame]! + powers[frame]!;
  // At 44.1 kHz and its kin, a block's edges fall inside frames.
  const sumTo = (place: number) => sums[Math.floor(place)]! + (place % 1) * (powers[Math.floor(place)] ?? 0);
  const hopFrames = sampleRateHz / (HOPS_PER_SECOND * frameSamples);
  const blockFrames = Math.min(count, HOPS_PER_BLOCK * hopFrames);
  const blocks: number[] = [];
  // The last block may reach into the part of a frame that is left over.
  for (let start = 0; start + blockFrames < count + 1; start = blocks.length * hopFrames)
    blocks.push((sumTo(start + blockFrames) - sumTo(start)) / blockFrames);
  const gate = meanAbove(blocks, ABSOLUTE_GATE) > 0 ? ABSOLUTE_GATE : 0;
  return OFFSET_DB + decibels(meanAbove(blocks, Math.max(gate, RELATIVE_GATE * meanAbove(blocks, gate))));
}
