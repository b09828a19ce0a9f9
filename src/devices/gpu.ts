import type * as tfjs from '@tensorflow/tfjs-core';
import type { Adapter } from './names.ts';

/** TensorFlow.js is passed around, because each backend comes with its own copy and neither is in the worker's bundle. */
export type Tf = typeof tfjs;

/** A TensorFlow.js backend. A process opens one, and runs one computation on it at a time. */
export interface Gpu {
  tf: Tf;
  adapter: Adapter;
  /** Sets the device to work, and returns what waits for the values. Only that throws. No tensor is left behind. */
  start(compute: () => tfjs.Tensor): () => Promise<Float32Array>;
  /** Makes the device fit for use after it ran out of memory. Every tensor must have been disposed. */
  recover(): Promise<void>;
}

export class OutOfGpuMemory extends Error {}

export async function valuesOf(tensor: tfjs.Tensor): Promise<Float32Array> {
  try {
    return await tensor.data<'float32'>();
  } finally {
    tensor.dispose();
  }
}
