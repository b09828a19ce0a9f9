import { UserError } from '../errors.ts';

/** Values in row-major order. */
export interface Tensor {
  data: Float32Array | Float64Array | Int8Array | Int16Array | Int32Array | BigInt64Array | Uint8Array;
  shape: number[];
}

export interface CollateOptions {
  /** For every integer array, signed or not. */
  intPadValue: number;
  floatPadValue: number;
  /** Names that get no `<name>_lengths`. They are still padded. */
  notSequence: readonly string[];
  /** A fixed length for some names, in place of the batch's longest. */
  padTo?: Record<string, number>;
}

interface ElementType {
  name: string;
  Array: new (length: number) => Tensor['data'];
  /** The values that an integer type holds. */
  range?: [least: number, most: number];
}

const elementTypes: ElementType[] = [
  { name: 'float32', Array: Float32Array },
  { name: 'float64', Array: Float64Array },
  { name: 'int8', Array: Int8Array, range: [-128, 127] },
  { name: 'int16', Array: Int16Array, range: [-32_768, 32_767] },
  { name: 'int32', Array: Int32Array, range: [-(2 ** 31), 2 ** 31 - 1] },
  { name: 'int64', Array: BigInt64Array, range: [Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER] },
  { name: 'uint8', Array: Uint8Array, range: [0, 255] },
];

const typeOf = ({ data }: Tensor) => elementTypes.find((type) => data instanceof type.Array)!;
const bytesOf = (data: Tensor['data']) => new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
const product = (sizes: number[]) => sizes.reduce((all, size) => all * size, 1);
const refusal = (message: string) => new UserError('bad-recipe', message);

/**
 * ESPnet's common collate. Each name's arrays are padded at the end of their first axis and stacked, and gain
 * `<name>_lengths` (int64). A scalar counts as an array of one value. The result shares no memory with the items.
 */
export function collate(items: Record<string, Tensor>[], options: CollateOptions): Record<string, Tensor> {
  const batch: [string, Tensor][] = [];
  for (const name of sharedNames(items)) {
    const tensors = items.map((item) => item[name]!);
    const lengths = tensors.map(({ shape }) => shape[0] ?? 1);
    batch.push([name, stack(name, tensors, paddedLength(name, lengths, options), options)]);
    if (!options.notSequence.includes(name)) {
      batch.push([`${name}_lengths`, { data: BigInt64Array.from(lengths, BigInt), shape: [items.length] }]);
    }
  }
  return Object.fromEntries(batch);
}

function sharedNames(items: Record<string, Tensor>[]): string[] {
  const names = Object.keys(items[0] ?? {});
  const reserved = names.find((name) => name.endsWith('_lengths'));
  if (reserved)
    throw refusal(`An array cannot be named "${reserved}": collating adds the names that end in "_lengths".`);
  for (const item of items) {
    const own = Object.keys(item);
    if (own.length !== names.length || !own.every((name) => names.includes(name))) {
      throw refusal(
        `Every clip in a batch needs the same arrays, but one has [${names.join(', ')}] and another [${own.join(', ')}].`,
      );
    }
  }
  return names;
}

function paddedLength(name: string, lengths: number[], { padTo = {} }: CollateOptions): number {
  const longest = lengths.reduce((most, length) => Math.max(most, length));
  const length = Object.hasOwn(padTo, name) ? padTo[name]! : longest;
  if (longest > length) throw refusal(`"${name}" is padded to a length of ${length}, but a clip's is ${longest}.`);
  return length;
}

function stack(name: string, tensors: Tensor[], length: number, options: CollateOptions): Tensor {
  const type = typeOf(tensors[0]!);
  const stepShape = tensors[0]!.shape.slice(1);
  for (const tensor of tensors) checkAlike(name, tensor, type, stepShape);
  const padValue = padValueOf(name, type, options);

  const rowSize = length * product(stepShape);
  const data = new type.Array(tensors.length * rowSize);
  const bytes = bytesOf(data);
  tensors.forEach((tensor, row) => {
    bytes.set(bytesOf(tensor.data), row * rowSize * data.BYTES_PER_ELEMENT);
    if (Object.is(padValue, 0)) return;
    const padding = data.subarray(row * rowSize + tensor.data.length, (row + 1) * rowSize);
    if (padding instanceof BigInt64Array) padding.fill(BigInt(padValue));
    else padding.fill(padValue);
  });
  return { data, shape: [tensors.length, length, ...stepShape] };
}

function checkAlike(name: string, tensor: Tensor, type: ElementType, stepShape: number[]): void {
  const { data, shape } = tensor;
  if (data.length !== product(shape))
    throw new Error(`"${name}" has ${data.length} values for the shape [${shape.join(', ')}].`);
  if (typeOf(tensor) !== type) {
    throw refusal(`"${name}" is ${type.name} in one clip and ${typeOf(tensor).name} in another.`);
  }
  if (shape.slice(1).join() !== stepShape.join()) {
    const [first, other] = [stepShape, shape.slice(1)].map((sizes) => ['length', ...sizes].join(', '));
    throw refusal(`"${name}" may differ only in length, but is [${first}] in one clip and [${other}] in another.`);
  }
}

function padValueOf(name: string, type: ElementType, { intPadValue, floatPadValue }: CollateOptions): number {
  if (!type.range) return floatPadValue;
  const [least, most] = type.range;
  if (Number.isInteger(intPadValue) && intPadValue >= least && intPadValue <= most) return intPadValue;
  throw refusal(
    `"${name}" is ${type.name}, which holds whole numbers from ${least} to ${most}, so it cannot be padded with ${intPadValue}.`,
  );
}
