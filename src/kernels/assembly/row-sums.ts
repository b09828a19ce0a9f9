// Programs of weighted sums of rows. Sums go in pairs that read the same rows, since loading a row costs more than using it.
// Rows are named by their offset in bytes from a work area.
import { add, mul } from './lanes';

/** A pair starts with its size in bytes and its two targets. Each term then has a row and two weights. */
const ENTRY_BYTES = 12;

let openPair: usize = 0;
let cursor: usize = 0;

export function startProgram(address: usize): void {
  cursor = address;
}

export function startSums(firstTarget: i32, secondTarget: i32): void {
  openPair = cursor;
  store<i32>(cursor, ENTRY_BYTES);
  store<i32>(cursor, firstTarget, 4);
  store<i32>(cursor, secondTarget, 8);
  cursor += ENTRY_BYTES;
}

export function term(row: i32, firstWeight: f64, secondWeight: f64): void {
  if (firstWeight === 0 && secondWeight === 0) return;
  store<i32>(cursor, row);
  store<f32>(cursor, <f32>firstWeight, 4);
  store<f32>(cursor, <f32>secondWeight, 8);
  cursor += ENTRY_BYTES;
  store<i32>(openPair, <i32>(cursor - openPair));
}

export function endProgram(): void {
  store<i32>(cursor, 0);
}

export function storeFour(target: usize, a: v128, b: v128, c: v128, d: v128): void {
  v128.store(target, a);
  v128.store(target, b, 16);
  v128.store(target, c, 32);
  v128.store(target, d, 48);
}

/** Runs a program on 16 values of each row. With more, the sums would not fit in registers. */
export function sumRows(program: usize, area: usize): void {
  for (let bytes = load<i32>(program); bytes > 0; bytes = load<i32>(program)) {
    let a0 = f32x4.splat(0), a1 = a0, a2 = a0, a3 = a0, b0 = a0, b1 = a0, b2 = a0, b3 = a0; // prettier-ignore
    for (let at = program + ENTRY_BYTES, end = program + bytes; at < end; at += ENTRY_BYTES) {
      const row = area + load<i32>(at);
      const a = v128.load32_splat(at, 4);
      const b = v128.load32_splat(at, 8);
      let x = v128.load(row);
      a0 = add(a0, mul(a, x));
      b0 = add(b0, mul(b, x));
      x = v128.load(row, 16);
      a1 = add(a1, mul(a, x));
      b1 = add(b1, mul(b, x));
      x = v128.load(row, 32);
      a2 = add(a2, mul(a, x));
      b2 = add(b2, mul(b, x));
      x = v128.load(row, 48);
      a3 = add(a3, mul(a, x));
      b3 = add(b3, mul(b, x));
    }
    storeFour(area + load<i32>(program, 4), a0, a1, a2, a3);
    storeFour(area + load<i32>(program, 8), b0, b1, b2, b3);
    program += bytes;
  }
}
