import type * as tfjs from '@tensorflow/tfjs-core';
import type { Adapter } from './names.ts';

/** TensorFlow.js is passed around, because each backend comes with its own copy and neither is in the worker's bundle. */
export type Tf = typeof tfjs;

export interface Computation {
  signal: Float32Array;
  /** Is given the signal on the device, inside `tidy`. */
  compute: (signal: tfjs.Tensor) => tfjs.Tensor;
  /** Memory that the result may be put in. */
  roomFor: (length: number) => Float32Array;
}

/** A TensorFlow.js backend. A process opens one, and runs one computation on it at a time. */
export interface Gpu {
  tf: Tf;
  adapter: Adapter;
  /** Sets the device to work, and returns what waits for the values. Only that throws. No tensor is left behind. */
  start(computation: Computation): () => Promise<Float32Array>;
  /** Makes the device fit for use after it ran out of memory. Every tensor must have been disposed. */
  recover(): Promise<void>;
}

export class OutOfGpuMemory extends Error {}
