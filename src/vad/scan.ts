// What one pass over a recording leaves, and how it travels and is cached: as a block of bytes for each minute. Pure.
import type { Vad } from './settings.ts';

export const DETECTOR_RATE_HZ = 16_000;
/** A whole number of both detectors' frames. */
export const BLOCK_SECONDS = 60;
export const FRAME_SAMPLES: Record<Vad, number> = { webrtc: 480, silero: 512 };

export const SPECTRUM_COLUMNS = 125;
export const SPECTRUM_ROWS = 128;
/** What Silero's certainty is stored as. */
export const CERTAIN = 65_535;
export const PEAK_SCALE = 32_767;

export interface ScanLayout {
  vad: Vad;
  /** Whether it has peaks and a spectrum. */
  hasPicture: boolean;
}

export interface ScanArrays {
  /** By frame. For WebRTC, bit m is its decision in mode m; for Silero, the probability times CERTAIN. */
  speech: Uint16Array;
  /** By frame: its highest and then its lowest sample, times PEAK_SCALE. */
  peaks: Int16Array;
  /** By frame, in dB below full scale. */
  quietness: Uint8Array;
  /** Columns of SPECTRUM_ROWS values in dB below full scale, lowest frequency first. */
  spectrum: Uint8Array;
}

function countsOf({ vad, hasPicture }: ScanLayout): Record<keyof ScanArrays, number> {
  const frames = (BLOCK_SECONDS * DETECTOR_RATE_HZ) / FRAME_SAMPLES[vad];
  const [peaks, spectrum] = hasPicture ? [2 * frames, SPECTRUM_COLUMNS * SPECTRUM_ROWS] : [0, 0];
  return { speech: frames, peaks, quietness: frames, spectrum };
}

/** Even, so that every block's 16-bit arrays are aligned. */
export function blockBytes(layout: ScanLayout): number {
  const { speech, peaks, quietness, spectrum } = countsOf(layout);
  return 2 * (speech + peaks + Math.ceil((quietness + spectrum) / 2));
}

/** Views of `blocks` blocks' worth of each array, one array after the other. */
export function arraysIn(buffer: ArrayBufferLike, offset: number, layout: ScanLayout, blocks = 1): ScanArrays {
  const counts = countsOf(layout);
  const after = (array: ArrayBufferView) => array.byteOffset + array.byteLength;
  const speech = new Uint16Array(buffer, offset, counts.speech * blocks);
  const peaks = new Int16Array(buffer, after(speech), counts.peaks * blocks);
  const quietness = new Uint8Array(buffer, after(peaks), counts.quietness * blocks);
  return { speech, peaks, quietness, spectrum: new Uint8Array(buffer, after(quietness), counts.spectrum * blocks) };
}

/** WebRTC leaves out a last partial frame, and Silero pads it. */
export function frameCount(vad: Vad, detectorSamples: number): number {
  return (vad === 'webrtc' ? Math.floor : Math.ceil)(detectorSamples / FRAME_SAMPLES[vad]);
}

/** A recording's blocks, joined as they arrive. */
export class Scan {
  readonly arrays: ScanArrays;
  readonly frameMs: number;
  readonly totalBlocks: number;
  blocks = 0;

  constructor(
    readonly layout: ScanLayout,
    readonly seconds: number,
  ) {
    this.frameMs = (FRAME_SAMPLES[layout.vad] * 1000) / DETECTOR_RATE_HZ;
    this.totalBlocks = Math.ceil(seconds / BLOCK_SECONDS);
    this.arrays = arraysIn(new ArrayBuffer(this.totalBlocks * blockBytes(layout)), 0, layout, this.totalBlocks);
  }

  get isComplete(): boolean {
    return this.blocks === this.totalBlocks;
  }

  /** How much has arrived. */
  get scannedSeconds(): number {
    return Math.min(this.seconds, this.blocks * BLOCK_SECONDS);
  }

  get frames(): number {
    return frameCount(this.layout.vad, Math.round(this.scannedSeconds * DETECTOR_RATE_HZ));
  }

  /** Takes the next blocks. */
  append(bytes: Uint8Array): void {
    const { buffer, byteOffset } = bytes.byteOffset % 2 === 0 ? bytes : new Uint8Array(bytes);
    for (let at = 0; at < bytes.length; at += blockBytes(this.layout), this.blocks++) {
      const block = arraysIn(buffer, byteOffset + at, this.layout);
      for (const name of Object.keys(block) as (keyof ScanArrays)[])
        this.arrays[name].set(block[name], this.blocks * block[name].length);
    }
  }
}
