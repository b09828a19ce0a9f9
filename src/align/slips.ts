// What it costs, in nats, to put a difference down to the model's spelling. A model that hears a word rightly still
// swaps vowels, confuses letters that sound alike and drops silent ones; it seldom writes a "t" for an "m".
import type { Alphabet } from './alphabet.ts';

export const SWAP_COSTS = { accent: 1, alike: 6, vowel: 9, any: 20 };
const GAP_COSTS = { sign: 0, weak: 7, strong: 14 };

const VOWELS = 'aeiouyаеиоуыэюяαεηιουω';
/** Often silent, or a part of how a vowel is spelled. */
const WEAK = `${VOWELS}hwьъ`;
const ALIKE = 'ckq csz sx kx gj dt bp fv bv fp gk gc mn uw'.split(' ');

/** By a symbol's id. */
export interface Slips {
  /** What may be heard in its place for less than `SWAP_COSTS.any`. */
  swaps: [heard: number, cost: number][][];
  /** For being written and not heard, or heard and not written. */
  gaps: number[];
}

export function slipsOf({ symbols }: Alphabet): Slips {
  const plain = symbols.map((symbol) => symbol.toLowerCase().normalize('NFD').replace(/\p{M}/gu, ''));
  const isAmong = (letters: string, id: number) => plain[id] !== '' && letters.includes(plain[id]!);
  const swapCost = (written: number, heard: number) => {
    if (plain[written] === plain[heard]) return SWAP_COSTS.accent;
    if (isAmong(VOWELS, written) && isAmong(VOWELS, heard)) return SWAP_COSTS.vowel;
    return ALIKE.some((group) => isAmong(group, written) && isAmong(group, heard)) ? SWAP_COSTS.alike : null;
  };
  // Latin, Greek and Cyrillic.
  const alphabetic = [...symbols.keys()].filter((id) => plain[id] && plain[id] < '\u0530');
  const swaps: Slips['swaps'] = symbols.map(() => []);
  for (const written of alphabetic)
    for (const heard of alphabetic) {
      const cost = heard === written ? null : swapCost(written, heard);
      if (cost !== null) swaps[written]!.push([heard, cost]);
    }
  const gaps = symbols.map(
    (symbol, id) => GAP_COSTS[!/[\p{L}\p{M}\p{N}]/u.test(symbol) ? 'sign' : isAmong(WEAK, id) ? 'weak' : 'strong'],
  );
  return { swaps, gaps };
}
