// The layers that wav2vec 2.0 is made of. Every value is time by channels, which makes a convolution a matrix product:
// ONNX Runtime has fast 8-bit products, but no fast 8-bit convolution for values that are quantised as they come.
import type { OnnxGraph } from './onnx-graph.ts';
import type { Tensor } from './safetensors.ts';

export type Precision = 'int8' | 'float32';

/** GELU never falls below -0.17, so a row whose scale fits a peak of at least 1 needs only so many steps under zero. */
const STEPS_BELOW_ZERO = 37;

/** PyTorch's [out, in, taps] as the matrix [taps × in, out]. */
function asMatrix({ shape: [outputs = 1, inputs = 1, taps = 1], values }: Tensor): Tensor {
  const matrix = new Float32Array(values.length);
  // A few outputs at a time keep both sides in the processor's cache.
  for (let first = 0; first < outputs; first += 16) {
    const end = Math.min(outputs, first + 16);
    for (let input = 0; input < inputs; input++)
      for (let tap = 0; tap < taps; tap++)
        for (let output = first; output < end; output++)
          matrix[(tap * inputs + input) * outputs + output] = values[(output * inputs + input) * taps + tap]!;
  }
  return { shape: [taps * inputs, outputs], values: matrix };
}

/**
 * With a scale for each column. Processors without VNNI add the products of two neighbouring rows in 16 bits, so the
 * scale also keeps the sum of each such pair within 127, and nothing can overflow.
 */
function quantised({ shape: [rows = 1, columns = 1], values }: Tensor) {
  const scales = new Float32Array(columns).fill(1e-12);
  for (let row = 0, at = 0; row < rows; row++)
    for (let column = 0; column < columns; column++, at++) {
      const pair = row % 2 ? values[at]! + values[at - columns]! : 0;
      scales[column] = Math.max(scales[column]!, Math.abs(values[at]!) / 127, Math.abs(pair) / 127);
    }
  const steps = new Int8Array(values.length);
  for (let row = 0, at = 0; row < rows; row++)
    for (let column = 0; column < columns; column++, at++) steps[at] = Math.floor(values[at]! / scales[column]! + 0.5);
  return { steps, scales };
}

export class Layers {
  constructor(
    private readonly graph: OnnxGraph,
    private readonly precision: Precision,
  ) {}

  /** Rows of `taps` frames side by side, one for every `stride` frames. */
  private windows(value: string, width: number, taps: number, stride: number): string {
    const { graph } = this;
    const frames = graph.op('Gather', [graph.op('Shape', [value]), graph.integers([0], [])]);
    const end = graph.op('Sub', [frames, graph.integers([taps - 1], [])]);
    const starts = graph.op('Range', [graph.integers([0], []), end, graph.integers([stride], [])]);
    const indices = graph.op('Add', [graph.reshape(starts, [-1, 1]), graph.integers([...Array(taps).keys()])]);
    return graph.reshape(graph.op('Gather', [value, indices]), [-1, taps * width]);
  }

  product(rows: string, weight: Tensor, bias: Tensor | null, precision = this.precision): string {
    const { graph } = this;
    const matrix = asMatrix(weight);
    const offsets = bias ? [graph.constant(bias.values)] : [];
    if (precision === 'float32')
      return graph.op('Gemm', [rows, graph.constant(matrix.values, matrix.shape), ...offsets]);
    const { steps, scales } = quantised(matrix);
    const inputs = [rows, graph.constant(steps, matrix.shape), graph.constant(scales)];
    return graph.op('com.microsoft.DynamicQuantizeMatMul', bias ? [...inputs, '', ...offsets] : inputs);
  }

  /**
   * Of samples, or of what a GELU gave. Loud frames are a hundred times quiet ones here, so each row has a scale of its
   * own: with one for the whole clip, as usual quantisers have it, 6% of the letters heard change.
   */
  convolution(value: string, weight: Tensor, bias: Tensor | null, stride: number): string {
    const { graph } = this;
    const [, width = 1, taps = 1] = weight.shape;
    const rows = this.windows(value, width, taps, stride);
    if (this.precision === 'float32' || width === 1) return this.product(rows, weight, bias, 'float32');
    const peaks = graph.op('Max', [graph.op('ReduceMax', [rows], { axes: [1] }), graph.scalar(1)]);
    const rowScales = graph.op('Div', [peaks, graph.scalar(255 - STEPS_BELOW_ZERO)]);
    const zero = graph.constant(Uint8Array.of(STEPS_BELOW_ZERO), []);
    const zeros = graph.op('Expand', [zero, graph.op('Shape', [rows], { end: 1n })]);
    const bytes = graph.op('QuantizeLinear', [rows, graph.reshape(rowScales, [-1]), zeros], { axis: 0n });
    const matrix = asMatrix(weight);
    const { steps, scales } = quantised(matrix);
    const inputs = [bytes, graph.constant(steps, matrix.shape), graph.scalar(1), graph.constant(scales), zero];
    const product = graph.op('Mul', [graph.op('com.microsoft.MatMulIntegerToFloat', inputs), rowScales]);
    return bias ? graph.op('Add', [product, graph.constant(bias.values)]) : product;
  }

  /**
   * The first convolution, with each channel normalised over time. A channel's variance follows from the covariance of
   * the few taps, so the normalising is folded into the weights and never touches the largest tensor of the model.
   */
  normalisedConvolution(samples: string, weight: Tensor, stride: number, gain: Tensor, bias: Tensor): string {
    const { graph } = this;
    const matrix = asMatrix(weight);
    const weights = graph.constant(matrix.values, matrix.shape);
    const rows = this.windows(samples, 1, weight.shape[2]!, stride);
    const centred = graph.op('Sub', [rows, graph.op('ReduceMean', [rows], { axes: [0] })]);
    const count = graph.op('Cast', [graph.op('Shape', [rows], { end: 1n })], { to: 1n });
    const covariance = graph.op('Div', [graph.op('Gemm', [centred, centred], { transA: 1n }), count]);
    const terms = graph.op('Mul', [graph.op('MatMul', [covariance, weights]), weights]);
    const variance = graph.op('Relu', [graph.op('ReduceSum', [terms, graph.integers([0])])]);
    const deviation = graph.op('Sqrt', [graph.op('Add', [variance, graph.scalar(1e-5)])]);
    const scaled = graph.op('Mul', [weights, graph.op('Div', [graph.constant(gain.values), deviation])]);
    return graph.op('Gemm', [centred, scaled, graph.constant(bias.values)]);
  }

  /** A grouped convolution that keeps the number of frames. */
  paddedConvolution(value: string, { shape, values }: Tensor, bias: Tensor): string {
    const { graph } = this;
    const [width, groupWidth, taps] = shape as [number, number, number];
    if (this.precision === 'int8') {
      const padded = graph.op('Pad', [value, graph.integers([taps >> 1, 0, (taps - 1) >> 1, 0])]);
      const size = groupWidth * groupWidth * taps;
      const groups = Array.from({ length: width / groupWidth }, (_, group) => {
        const edges = [group * groupWidth, (group + 1) * groupWidth, 1].map((each) => graph.integers([each]));
        const weight = {
          shape: [groupWidth, groupWidth, taps],
          values: values.subarray(group * size, (group + 1) * size),
        };
        return this.evenConvolution(graph.op('Slice', [padded, ...edges]), weight);
      });
      return graph.op('Add', [graph.op('Concat', groups, { axis: 1n }), graph.constant(bias.values)]);
    }
    const convolved = graph.op(
      'Conv',
      [
        graph.reshape(graph.op('Transpose', [value]), [1, width, -1]),
        graph.constant(values, shape),
        graph.constant(bias.values),
      ],
      { group: BigInt(width / groupWidth), pads: [taps >> 1, (taps - 1) >> 1] },
    );
    return graph.op('Transpose', [graph.reshape(convolved, [width, -1])]);
  }

  /** In 8 bits, of frames that have been normalised, so that one scale serves them all. */
  private evenConvolution(value: string, weight: Tensor): string {
    const { graph } = this;
    const peak = graph.op('ReduceMax', [graph.op('Abs', [value])], { keepdims: 0n });
    const scale = graph.op('Div', [graph.op('Max', [peak, graph.scalar(1e-6)]), graph.scalar(127)]);
    const zero = graph.constant(Uint8Array.of(128), []);
    const rows = this.windows(graph.op('QuantizeLinear', [value, scale, zero]), weight.shape[1]!, weight.shape[2]!, 1);
    const matrix = asMatrix(weight);
    const { steps, scales } = quantised(matrix);
    const inputs = [rows, graph.constant(steps, matrix.shape), scale, graph.constant(scales), zero];
    return graph.op('com.microsoft.MatMulIntegerToFloat', inputs);
  }

  attention(query: string, key: string, value: string, width: number, heads: number): string {
    const { graph } = this;
    const byHead = (each: string, perm: number[]) =>
      graph.op('Transpose', [graph.reshape(each, [-1, heads, width / heads])], { perm });
    const scaled = graph.op('Mul', [query, graph.scalar((width / heads) ** -0.5)]);
    const shares = graph.op('Softmax', [graph.op('MatMul', [byHead(scaled, [1, 0, 2]), byHead(key, [1, 2, 0])])]);
    const mixed = graph.op('MatMul', [shares, byHead(value, [1, 0, 2])]);
    return graph.reshape(graph.op('Transpose', [mixed], { perm: [1, 0, 2] }), [-1, width]);
  }

  gelu(value: string): string {
    return this.graph.op('com.microsoft.Gelu', [value]);
  }
}
