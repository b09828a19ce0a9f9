// Kernel memory is declared shared, though only one thread uses it, because growing a shared memory leaves earlier
// views attached. Views therefore sit on a SharedArrayBuffer: `slice()` one before handing it to a web API.
import { formatBytes } from '../units.ts';
import { kernels, type Address } from './kernels.ts';

/** Kernels work on whole vectors, so every block ends with room for them to overrun. */
const SLACK_BYTES = 64;

/** The allocator's largest block is just under 1 GiB. */
export const MAX_BLOCK_BYTES = 1000 * 2 ** 20;

/** Growth replaces `memory.buffer` by a new object over the same bytes; these are all that were ever handed out. */
const kernelBuffers = new WeakSet<ArrayBufferLike>();
let currentBuffer: ArrayBufferLike;

/** A new block that the caller must `release`; or, given `previous`, that block resized with its contents. */
export function allocate(bytes: number, previous: Address = 0): Address {
  const wasm = kernels();
  const size = bytes + SLACK_BYTES;
  const noRoom = () => new RangeError(`There is no room for ${formatBytes(bytes)} in the 4 GiB of kernel memory.`);
  if (bytes > MAX_BLOCK_BYTES) throw noRoom();
  let address: Address;
  try {
    address = previous ? wasm.reallocate(previous, size) : wasm.allocate(size);
  } catch {
    // The allocator traps, with no message, when the memory cannot grow.
    throw noRoom();
  }
  currentBuffer = wasm.memory.buffer;
  kernelBuffers.add(currentBuffer);
  return address >>> 0;
}

export function release(address: Address): void {
  kernels().release(address);
}

export function floatsAt(address: Address, count: number): Float32Array {
  return new Float32Array(currentBuffer, address, count);
}

export function bytesAt(address: Address, count: number): Uint8Array {
  return new Uint8Array(currentBuffer, address, count);
}

/** `fill` is a plain memcpy. `set` and `slice` copy to and from shared memory atomically, at a fraction of the speed. */
export function copyBytes(source: ArrayBufferView, target: ArrayBufferView): void {
  if (source.byteLength === 0) return;
  const bytes = new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
  Buffer.from(target.buffer, target.byteOffset, bytes.length).fill(bytes);
}

/** Copies a table into a new block, which the caller must `release`. */
export function upload(table: Float32Array): Address {
  const address = allocate(table.byteLength);
  bytesAt(address, table.byteLength).set(new Uint8Array(table.buffer, table.byteOffset, table.byteLength));
  return address;
}

/** A block with one purpose, reused from call to call, so that steady work allocates nothing. */
export class Scratch {
  #address: Address = 0;
  #capacityBytes = -1;

  /** Room for `bytes`. What the block held may be lost. */
  reserve(bytes: number): Address {
    if (bytes > this.#capacityBytes && this.#address) {
      release(this.#address);
      this.#address = 0;
      this.#capacityBytes = -1;
    }
    return this.extend(bytes);
  }

  /** Room for `bytes`, keeping what the block held. It may move. */
  extend(bytes: number): Address {
    if (bytes > this.#capacityBytes) {
      const capacityBytes = Math.max(bytes, Math.min(Math.ceil(bytes * 1.25), MAX_BLOCK_BYTES));
      this.#address = allocate(capacityBytes, this.#address);
      this.#capacityBytes = capacityBytes;
    }
    return this.#address;
  }
}

const borrowed = new Scratch();

/** Where a kernel can read `values`: in place if they are in kernel memory, else in a copy that the next call reuses. */
export function addressOf(values: Float32Array | Int32Array): Address {
  if (kernelBuffers.has(values.buffer)) return values.byteOffset;
  const address = borrowed.reserve(values.byteLength);
  copyBytes(values, bytesAt(address, values.byteLength));
  return address;
}
