// x^209 + x^144 + x^54 + x^39 + x^14 + 1 is a multiple of the CRC-32C polynomial, and stays one when every power is
// multiplied by 128. So a vector of a message can be moved to five later places without changing the CRC, by XOR alone.

const REMAINDER_BYTES: usize = 209 * 16;

/** What earlier vectors have moved to the place that is 209 vectors after `history`. */
function carried(history: usize): v128 {
  const far = v128.xor(v128.load(history), v128.load(history, 14 * 16));
  const near = v128.xor(v128.load(history, 39 * 16), v128.load(history, 54 * 16));
  return v128.xor(v128.xor(far, near), v128.load(history, 144 * 16));
}

/**
 * Shortens a message to 209 vectors whose CRC-32C, from a register of zero, is the message's from a register of `state`.
 * `bytes` is a multiple of 16 and more than that. `scratch` holds `bytes` and twice that more; the result is returned.
 */
export function foldCrc32c(message: usize, bytes: usize, state: u32, scratch: usize): usize {
  const remainder = scratch + bytes + REMAINDER_BYTES;
  memory.fill(scratch, 0, REMAINDER_BYTES);
  memory.fill(scratch + bytes, 0, REMAINDER_BYTES);
  store<u32>(scratch, state);
  let history = scratch;
  for (const end = scratch + bytes - REMAINDER_BYTES; history < end; history += 16, message += 16) {
    v128.store(history, v128.xor(v128.load(message), inline.always(carried(history))), REMAINDER_BYTES);
  }
  for (let at = remainder; at < remainder + REMAINDER_BYTES; at += 16, history += 16, message += 16) {
    v128.store(at, v128.xor(v128.load(message), inline.always(carried(history))));
  }
  return remainder;
}
