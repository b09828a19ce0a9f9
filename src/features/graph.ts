// A feature plan as TensorFlow.js operations on a block of frames. Every frame is on its own, so a block may hold many
// clips or part of one, and always has the same shape: no shader is compiled twice, and every buffer is used again.
import type { Tensor } from '@tensorflow/tfjs-core';
import type { Tf } from '../devices/gpu.ts';
import { roundUp } from './kernel-tables.ts';
import type { Matrix } from './mel.ts';
import type { FeaturePlan } from './plan.ts';
import { columnsAt, type Stage } from './simd.ts';

/** WebGPU multiplies four values at a time, if the sides of the matrices allow it. */
const side = (length: number) => roundUp(length, 4);

/** How many hops of samples the frames of a run need beyond their own. */
export const overlapHops = ({ window, hopSamples }: FeaturePlan) => Math.ceil(window.length / hopSamples) - 1;

/**
 * The gain, the window and one part of the Fourier transform, as [window, bins]. A product is what a GPU does best, and
 * WebGPU's FFT in TensorFlow.js is a plain sum with coarse sines.
 */
function fourierMatrix({ window, gain, fftSize }: FeaturePlan, wave: (angle: number) => number): Matrix {
  const turn = Float64Array.from({ length: fftSize }, (_, n) => wave((2 * Math.PI * n) / fftSize));
  const [rows, columns] = [window.length, fftSize / 2 + 1];
  const values = new Float32Array(rows * columns);
  for (let n = 0; n < rows; n++)
    for (let bin = 0; bin < columns; bin++) values[n * columns + bin] = gain * window[n]! * turn[(n * bin) % fftSize]!;
  return { rows, columns, values };
}

export interface Graph {
  /** From (frames + overlap) hops of padded, pre-emphasised samples to [frames, columns]. Call it inside `tidy`. */
  apply: (signal: Tensor) => Tensor;
  dispose(): void;
}

export function buildGraph(tf: Tf, plan: FeaturePlan, stage: Stage, frames: number): Graph {
  const { hopSamples, log, rescale } = plan;
  const windowSamples = plan.window.length;
  const hops = overlapHops(plan) + 1;

  // Even a scalar would cost a transfer for each block, so all constants stay on the device.
  const constants: Tensor[] = [];
  const keep = (tensor: Tensor) => constants[constants.push(tensor) - 1]!;
  const table = ({ rows, columns, values }: Matrix) => {
    const padded = new Float32Array(side(rows) * side(columns));
    for (let row = 0; row < rows; row++)
      padded.set(values.subarray(row * columns, (row + 1) * columns), row * side(columns));
    return keep(tf.tensor2d(padded, [side(rows), side(columns)]));
  };
  const firstColumns = (x: Tensor, count: number) => (x.shape[1] === count ? x : tf.slice(x, [0, 0], [frames, count]));

  const steps: ((x: Tensor) => Tensor)[] = [];
  const withScalar = (operation: (x: Tensor, y: Tensor) => Tensor, value: number) => {
    const scalar = keep(tf.scalar(value));
    steps.push((x) => operation(x, scalar));
  };
  const multiplyBy = (matrix: Matrix) => {
    const weights = table(matrix);
    steps.push((x) => tf.matMul(x, weights));
  };

  const hopsOfFrames = Int32Array.from({ length: frames * hops }, (_, at) => Math.floor(at / hops) + (at % hops));
  const framing = keep(tf.tensor1d(hopsOfFrames, 'int32'));
  steps.push((x) => firstColumns(tf.reshape(tf.gather(x, framing), [frames, hops * hopSamples]), windowSamples));
  if (plan.removeDcOffset) {
    // WebGPU's own mean takes a whole workgroup for each row, and is the slowest step by far.
    const shares = keep(tf.tensor2d(new Float32Array(windowSamples).fill(1 / windowSamples), [windowSamples, 1]));
    steps.push((x) => tf.sub(x, tf.matMul(x, shares)));
  }
  if (plan.framePreemphasis !== 0) {
    const coefficient = keep(tf.scalar(plan.framePreemphasis));
    const earlier = Int32Array.from({ length: windowSamples }, (_, n) => Math.max(0, n - 1));
    const previous = keep(tf.tensor1d(earlier, 'int32'));
    steps.push((x) => tf.sub(x, tf.mul(tf.gather(x, previous, 1), coefficient)));
  }
  if (side(windowSamples) > windowSamples)
    steps.push((x) =>
      tf.pad(x, [
        [0, 0],
        [0, side(windowSamples) - windowSamples],
      ]),
    );
  const [cosines, sines] = [table(fourierMatrix(plan, Math.cos)), table(fourierMatrix(plan, Math.sin))];
  steps.push((x) => tf.add(tf.square(tf.matMul(x, cosines)), tf.square(tf.matMul(x, sines))));

  if (stage !== 'power') {
    if (plan.spectrum === 'magnitude') steps.push(tf.sqrt);
    if (plan.mel) multiplyBy(plan.mel);
    withScalar(tf.maximum, log.floor);
    steps.push(tf.log);
    if (log.multiplier !== 1) withScalar(tf.mul, log.multiplier);
  }
  if (stage === 'scaled' && plan.dct) multiplyBy(plan.dct);
  if (stage === 'scaled' && rescale) {
    withScalar(tf.add, rescale.offset);
    withScalar(tf.mul, rescale.scale);
    if (rescale.min !== null) withScalar(tf.maximum, rescale.min);
    if (rescale.max !== null) withScalar(tf.minimum, rescale.max);
  }
  steps.push((x) => firstColumns(x, columnsAt(plan, stage)));

  return {
    apply: (signal) =>
      steps.reduce<Tensor>(
        (x, step) => {
          const next = tf.tidy(() => step(x));
          if (next !== x) x.dispose();
          return next;
        },
        tf.reshape(signal, [frames + hops - 1, hopSamples]),
      ),
    dispose: () => tf.dispose(constants),
  };
}
