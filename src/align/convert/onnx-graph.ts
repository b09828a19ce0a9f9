// Writes an ONNX model. The field numbers are those of onnx.proto.
import { randomUUID } from 'node:crypto';
import { appendFileSync, closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';

/** A protobuf message in pieces, so that weights are never copied. */
type Pieces = Uint8Array[];
type Constant = Float32Array | Int8Array | Uint8Array | BigInt64Array;
/** A bigint is written as an integer, and a number as a float. */
type Attributes = Record<string, bigint | number | number[]>;

const [FLOAT, UINT8, INT8, INT64] = [1, 2, 3, 7];
const TYPES = { Float32Array: FLOAT, Uint8Array: UINT8, Int8Array: INT8, BigInt64Array: INT64 };
/** Protobuf's limit. */
const LARGEST_GRAPH_BYTES = 2 ** 31 - 1;
const OPSET = 17;
const MICROSOFT = 'com.microsoft';

function varint(value: number | bigint): Uint8Array {
  const bytes = [];
  let rest = BigInt.asUintN(64, BigInt(value));
  for (; rest > 127n; rest >>= 7n) bytes.push(Number(rest & 127n) | 128);
  return Uint8Array.of(...bytes, Number(rest));
}

const sizeOf = (pieces: Pieces) => pieces.reduce((sum, piece) => sum + piece.length, 0);
const bytesOf = (view: ArrayBufferView) => new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
const integer = (field: number, value: number | bigint) => [varint(field << 3), varint(value)];
const float = (field: number, value: number) => [varint((field << 3) | 5), bytesOf(Float32Array.of(value))];
const text = (field: number, value: string) => message(field, [Buffer.from(value)]);

function message(field: number, ...parts: Pieces[]): Pieces {
  const pieces = parts.flat();
  return [varint((field << 3) | 2), varint(sizeOf(pieces)), ...pieces];
}

function attribute(name: string, value: Attributes[string]): Pieces {
  if (typeof value === 'number') return message(5, text(1, name), float(2, value), integer(20, 1));
  if (typeof value === 'bigint') return message(5, text(1, name), integer(3, value), integer(20, 2));
  return message(5, text(1, name), ...value.map((each) => integer(8, each)), integer(20, 7));
}

function port(field: number, name: string, shape: (number | string)[], type = FLOAT): Pieces {
  const dimensions = shape.map((size) => message(1, typeof size === 'number' ? integer(1, size) : text(2, size)));
  return message(field, text(1, name), message(2, message(1, integer(1, type), message(2, ...dimensions))));
}

/** Each method adds to the graph, and returns the name of the value that it makes. */
export class OnnxGraph {
  private readonly parts: Pieces[] = [];
  private count = 0;

  input(name: string, shape: (number | string)[], type: 'float32' | 'int64' = 'float32'): string {
    this.parts.push(port(11, name, shape, type === 'int64' ? INT64 : FLOAT));
    return name;
  }

  output(value: string, name: string, shape: (number | string)[]): void {
    this.addNode('Identity', [value], name, {});
    this.parts.push(port(12, name, shape));
  }

  constant(values: Constant, shape = [values.length]): string {
    const name = `c${this.count++}`;
    const type = TYPES[values[Symbol.toStringTag]];
    const dimensions = shape.map((size) => integer(1, size));
    this.parts.push(message(5, ...dimensions, integer(2, type), text(8, name), message(9, [bytesOf(values)])));
    return name;
  }

  integers(values: number[], shape = [values.length]): string {
    return this.constant(BigInt64Array.from(values, BigInt), shape);
  }

  scalar(value: number): string {
    return this.constant(Float32Array.of(value), []);
  }

  /** ONNX Runtime's own operators are named as "com.microsoft.Gelu". */
  op(type: string, inputs: string[], attributes: Attributes = {}): string {
    const output = `v${this.count++}`;
    this.addNode(type, inputs, output, attributes);
    return output;
  }

  reshape(value: string, shape: number[]): string {
    return this.op('Reshape', [value, this.integers(shape)]);
  }

  /** The bytes of the whole model, with `value` as its last output. */
  finish(value: string, name: string, shape: (number | string)[]): Pieces {
    this.output(value, name, shape);
    return [
      ...integer(1, 8),
      ...text(2, 'earmark'),
      ...message(7, text(2, 'model'), ...this.parts),
      ...message(8, integer(2, OPSET)),
      ...message(8, text(1, MICROSOFT), integer(2, 1)),
    ];
  }

  private addNode(type: string, inputs: string[], output: string, attributes: Attributes): void {
    this.parts.push(
      message(
        1,
        ...inputs.map((name) => text(1, name)),
        text(2, output),
        text(3, output),
        text(4, type.split('.').at(-1)!),
        ...Object.entries(attributes).map(([name, value]) => attribute(name, value)),
        text(7, type.startsWith(MICROSOFT) ? MICROSOFT : ''),
      ),
    );
  }
}

/** The file appears whole or not at all. */
export function saveGraph(pieces: Pieces, target: string): void {
  if (sizeOf(pieces) > LARGEST_GRAPH_BYTES) throw new Error('it is larger than the 2 GB that one ONNX file can hold');
  const partial = `${target}.${randomUUID()}.incomplete`;
  mkdirSync(dirname(target), { recursive: true });
  try {
    const file = openSync(partial, 'w');
    try {
      for (const piece of pieces) appendFileSync(file, piece);
      fsyncSync(file);
    } finally {
      closeSync(file);
    }
    renameSync(partial, target);
  } finally {
    rmSync(partial, { force: true });
  }
}
