// Lays clips end to end in blocks of frames. The device works on one block while the caller decodes clips for the next.
import { OutOfGpuMemory, type Gpu } from '../devices/gpu.ts';
import { messageOf, UserError } from '../errors.ts';
import { copyBytes } from '../kernels/memory.ts';
import { buildGraph, overlapHops, type Graph } from './graph.ts';
import type { FeaturePlan } from './plan.ts';
import { columnsAt, signalReader, spectraNeeded, type Spectra, type Stage } from './simd.ts';

/** Frames times FFT size: 8,192 frames of 512, which is 5 MB to upload and about 150 MB on the device. */
const BLOCK_VALUES = 2 ** 22;
/** Software has no transfers to save, and pays for every frame of a block that is not filled. */
const SOFTWARE_BLOCK_VALUES = 2 ** 16;
const LEAST_BLOCK_FRAMES = 16;
/** More blocks than an export has waiting at once. */
const MOST_KEPT_RESULTS = 16;

/** The blocks of one plan, up to one stage. */
interface Lane {
  plan: FeaturePlan;
  stage: Stage;
  graph: Graph | null;
  filling: Block | null;
  /** Samples that the device has done with. */
  spare: Float32Array | null;
}

interface Block {
  lane: Lane;
  frames: number;
  signal: Float32Array;
  /** Frames that straddle two clips lie between the runs, and are thrown away. */
  runs: { owner: Spectra; first: number; count: number }[];
  usedFrames: number;
}

export class GpuQueue {
  private lanes: Lane[] = [];
  private running: { block: Block; firstValues: () => Promise<Float32Array> } | null = null;
  private blockValues: number;
  /** Used again, because new memory costs more than copying into it. */
  private readonly results: Float32Array[] = [];
  private resultsInUse = 0;

  constructor(readonly gpu: Gpu) {
    this.blockValues = gpu.adapter.software ? SOFTWARE_BLOCK_VALUES : BLOCK_VALUES;
  }

  /** A power of two, so that a block which has run out of memory divides into smaller ones. */
  blockFrames({ fftSize, hopSamples }: FeaturePlan): number {
    return Math.max(LEAST_BLOCK_FRAMES, 2 ** Math.floor(Math.log2(this.blockValues / Math.max(fftSize, hopSamples))));
  }

  /** Copies the samples. The result has its rows after `waitFor`. `isEdited` stops at the power spectrogram. */
  async add(plan: FeaturePlan, samples: Float32Array, isEdited: boolean): Promise<Spectra> {
    const owner = spectraNeeded(plan, samples.length, isEdited);
    const lane = this.laneOf(plan, owner.stage);
    const { hopSamples } = plan;
    const overlap = overlapHops(plan);
    const read = signalReader(plan, samples);
    for (let done = 0; done < owner.frames;) {
      const block = (lane.filling ??= this.emptyBlock(lane));
      const first = block.usedFrames;
      const count = Math.min(owner.frames - done, block.frames - first);
      copyBytes(read(done, (count + overlap) * hopSamples), block.signal.subarray(first * hopSamples));
      block.runs.push({ owner, first, count });
      block.usedFrames += count + overlap;
      done += count;
      if (block.usedFrames >= block.frames) await this.send(block);
    }
    return owner;
  }

  /** Blocks that are partly filled are sent too, so add all that there is first. */
  async waitFor(clips: Spectra[]): Promise<void> {
    for (const { filling } of this.lanes) if (filling) await this.send(filling);
    if (this.running?.block.runs.some(({ owner }) => clips.includes(owner))) await this.collect();
  }

  /** Says that the spectra given out so far will not be read again. */
  forgetSpectra(): void {
    this.resultsInUse = 0;
  }

  /** Frees the device's tables. The queue can still be used. */
  async release(): Promise<void> {
    await this.collect();
    this.dropGraphs();
    this.lanes = [];
  }

  private laneOf(plan: FeaturePlan, stage: Stage): Lane {
    let lane = this.lanes.find((each) => each.plan === plan && each.stage === stage);
    if (!lane) this.lanes.push((lane = { plan, stage, graph: null, filling: null, spare: null }));
    return lane;
  }

  private emptyBlock(lane: Lane): Block {
    const frames = this.blockFrames(lane.plan);
    const length = (frames + overlapHops(lane.plan)) * lane.plan.hopSamples;
    const signal = lane.spare?.length === length ? lane.spare : new Float32Array(length);
    lane.spare = null;
    return { lane, frames, signal, runs: [], usedFrames: 0 };
  }

  private async send(block: Block): Promise<void> {
    block.lane.filling = null;
    await this.collect();
    this.running = { block, firstValues: this.start(block, 0) };
  }

  /** Starts as many frames from `first` as the device takes at present. */
  private start({ lane, signal }: Block, first: number): () => Promise<Float32Array> {
    const { plan, stage } = lane;
    const frames = this.blockFrames(plan);
    const graph = (lane.graph ??= buildGraph(this.gpu.tf, plan, stage, frames));
    const part = signal.subarray(first * plan.hopSamples, (first + frames + overlapHops(plan)) * plan.hopSamples);
    return this.gpu.start({ signal: part, compute: graph.apply, roomFor: (length) => this.roomFor(length) });
  }

  private roomFor(length: number): Float32Array {
    const at = this.resultsInUse++;
    if (at >= MOST_KEPT_RESULTS) return new Float32Array(length);
    if (this.results[at]?.length !== length) this.results[at] = new Float32Array(length);
    return this.results[at];
  }

  private async collect(): Promise<void> {
    if (!this.running) return;
    const { block } = this.running;
    const { lane } = block;
    const columns = columnsAt(lane.plan, lane.stage);
    let started: (() => Promise<Float32Array>) | null = this.running.firstValues;
    this.running = null;
    for (let done = 0; done < Math.min(block.frames, block.usedFrames); started = null) {
      const values = await (started ?? this.start(block, done))().catch((error: unknown) => this.shrink(lane, error));
      if (!values) continue;
      const end = done + values.length / columns;
      for (const { owner, first, count } of block.runs) {
        const [from, to] = [Math.max(first, done), Math.min(first + count, end)];
        if (from < to) owner.pieces.push(values.subarray((from - done) * columns, (to - done) * columns));
      }
      done = end;
    }
    lane.spare = block.signal;
  }

  /** Halves the blocks from now on if memory ran out, and throws otherwise. */
  private async shrink({ plan }: Lane, error: unknown): Promise<null> {
    const { name } = this.gpu.adapter;
    const cause = messageOf(error).split('\n')[0];
    if (!(error instanceof OutOfGpuMemory))
      throw new UserError('refused', `The GPU (${name}) failed: ${cause} Try again, or choose the device cpu.`);
    if (this.blockFrames(plan) === LEAST_BLOCK_FRAMES)
      throw new UserError(
        'refused',
        `The GPU (${name}) has no room for even ${LEAST_BLOCK_FRAMES} frames. Free its memory, use fewer workers, or choose the device cpu.`,
      );
    this.blockValues /= 2;
    this.dropGraphs();
    await this.gpu.recover();
    return null;
  }

  private dropGraphs(): void {
    for (const lane of this.lanes) {
      lane.graph?.dispose();
      lane.graph = null;
    }
  }
}
