// The workers' side of splitting. A recording is read a block at a time, so memory does not depend on its length.
import { decodeMono, type AudioSpan } from '../audio/decode.ts';
import { storeSpans } from '../audio/decoded-store.ts';
import { resampleInto } from '../audio/resample.ts';
import { recordingAudio, recordingTile, drawOverview } from '../inspect/recording-tasks.ts';
import { kernels } from '../kernels/kernels.ts';
import { addressOf, copyBytes, floatsAt, Scratch } from '../kernels/memory.ts';
import { describeOnnx } from '../models/session.ts';
import { arraysIn, blockBytes, DETECTOR_RATE_HZ, FRAME_SAMPLES, frameCount } from './scan.ts';
import { detectWithSilero } from './silero.ts';
import { describeWebrtc, detectWithWebrtc } from './webrtc.ts';

export type Detector = { vad: 'webrtc'; modes: number[] } | { vad: 'silero'; modelFile: string };
export type ScanPlan = Detector & { hasPicture: boolean };

export interface BlockOrder {
  /** Names the block among all scans. */
  key: string;
  span: AudioSpan;
  plan: ScanPlan;
}

/** Blocks that wait for the detector. Each takes the first slot, which is free or the oldest, so those of a cancelled scan need no clearing up. */
const slots = Array.from({ length: 4 }, () => ({
  key: '',
  memory: new Scratch(),
  held: null as Awaited<ReturnType<typeof readBlock>> | null,
}));
const resampled = new Scratch();

/** The samples for the detector, and a block with all that does not need it. */
async function readBlock({ span, plan }: BlockOrder) {
  const audio = await decodeMono(span);
  const samples =
    audio.sampleRateHz === DETECTOR_RATE_HZ
      ? audio.samples
      : resampleInto(resampled, audio.samples, audio.sampleRateHz, DETECTOR_RATE_HZ);
  const block = new Uint8Array(blockBytes(plan));
  const arrays = arraysIn(block.buffer, 0, plan);
  const [address, frameSamples] = [addressOf(samples), FRAME_SAMPLES[plan.vad]];
  for (let frame = 0, frames = frameCount(plan.vad, samples.length); frame < frames; frame++) {
    const count = Math.min(frameSamples, samples.length - frame * frameSamples);
    const power = kernels().sumSquares(address + frame * frameSamples * 4, count) / count;
    arrays.quietness[frame] = Math.round(Math.max(0, -10 * Math.log10(power + 1e-12)));
  }
  if (plan.hasPicture) drawOverview(audio, arrays);
  return { samples, block };
}

/** Reads a block before its turn. The detector must hear blocks in order, but several workers can decode them at once. */
async function holdBlock(order: BlockOrder): Promise<void> {
  const { samples, block } = await readBlock(order);
  const { memory } = slots.shift()!;
  const own = floatsAt(memory.reserve(samples.byteLength), samples.length);
  copyBytes(samples, own);
  slots.push({ key: order.key, memory, held: { samples: own, block } });
}

/** `state` is what the block before returned. */
async function scanBlock({ state, ...order }: BlockOrder & { state: Uint8Array | null }) {
  const slot = slots.find(({ key }) => key === order.key);
  const { samples, block } = slot?.held ?? (await readBlock(order));
  // Taking the same slot next leaves the others without memory.
  if (slot) slots.unshift({ ...slots.splice(slots.indexOf(slot), 1)[0]!, key: '' });
  const { plan } = order;
  const { speech } = arraysIn(block.buffer, 0, plan);
  const next = await (plan.vad === 'webrtc'
    ? detectWithWebrtc(samples, plan.modes, state, speech)
    : detectWithSilero(samples, plan.modelFile, state, speech));
  return { block, state: next };
}

export const splitTasks = {
  holdBlock,
  scanBlock,
  recordingTile,
  recordingAudio,
  storeSpans,
  describeWebrtc,
  describeOnnx,
};
