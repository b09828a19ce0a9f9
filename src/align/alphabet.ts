import { UserError } from '../errors.ts';

/** What a CTC model's outputs stand for. */
export interface Alphabet {
  /** By id. Empty for the blank, the separator and special tokens such as <unk>. */
  symbols: string[];
  blank: number;
  /** What stands between words. Null where the model writes no spaces. */
  separator: number | null;
}

const SPECIAL = /^(<.+>|\[.+\])$/;

/** From the contents of a vocab.json or a tokenizer.json. */
export function readAlphabet(json: unknown, padId: number | undefined, name: string): Alphabet {
  const table = (json as { model?: { vocab?: unknown } } | null)?.model?.vocab ?? json;
  const entries = Object.entries(table ?? {}) as [string, number][];
  const isId = (id: number) => Number.isInteger(id) && id >= 0 && id < 2 ** 16;
  const pieces = entries.filter(([symbol]) => !SPECIAL.test(symbol) && [...symbol.normalize()].length > 2);
  if (entries.length < 2 || !entries.every(([, id]) => isId(id)) || pieces.length > entries.length / 4)
    throw new UserError('bad-request', `${name} does not have a vocabulary of characters, which checking needs.`);
  const idOf = (...names: string[]) => entries.find(([symbol]) => names.includes(symbol))?.[1];
  // Models that came from fairseq may call the blank <s>, which `emissionsOf` counts as the blank like any other special.
  const blank = idOf('<pad>', '[PAD]', '<blank>', '<blk>') ?? padId ?? 0;
  const separator = idOf('|', ' ', '▁') ?? null;
  const symbols = Array.from({ length: Math.max(blank, ...entries.map(([, id]) => id)) + 1 }, () => '');
  for (const [symbol, id] of entries)
    if (!SPECIAL.test(symbol) && id !== blank && id !== separator) symbols[id] = symbol;
  return { symbols, blank, separator };
}

/** Only English is written with a to z alone; other languages' models have accented letters too. */
export function isEnglish({ symbols }: Alphabet): boolean {
  return symbols.every((symbol) => !/\p{L}/u.test(symbol) || /^[a-z]$/i.test(symbol));
}
