/** Numbers in [0, 1), like `Math.random`. */
export type Random = () => number;

/** MurmurHash3's finaliser: a one-to-one map of 32-bit words in which every input bit moves every output bit. */
function scramble(word: number): number {
  word = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
  return word ^ (word >>> 16);
}

/** A signed 32-bit hash. Each `salt` gives an unrelated one. */
export function hashText(text: string, salt: number): number {
  let hash = salt;
  for (let at = 0; at < text.length; at++) {
    hash = Math.imul(hash ^ text.charCodeAt(at), 0x9e3779b1);
    hash ^= hash >>> 15;
  }
  return scramble(hash ^ text.length);
}

/**
 * A generator that depends only on its key, such as `(seed, epoch, id, 'crop')`, so that a choice is the same on any
 * worker and in any order of work. It is Chris Doty-Humphrey's sfc32; it is not for secrets.
 */
export function seededRandom(...key: (string | number)[]): Random {
  const text = JSON.stringify(key);
  let a = hashText(text, 1 << 20);
  let b = hashText(text, 2 << 20);
  let c = hashText(text, 3 << 20);
  let counter = 1;
  return () => {
    const word = (a + b + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + word) | 0;
    return (word >>> 0) / 2 ** 32;
  };
}

/** A whole number in [0, count). */
export function randomBelow(count: number, random: Random): number {
  return Math.floor(random() * count);
}
