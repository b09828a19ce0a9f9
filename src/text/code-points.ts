// Sets of characters, each written as the source of a regular expression that matches one of them.
export const CODE_POINTS = 0x110000;

export interface Range {
  start: number;
  end: number;
}

export const rangeOfMatch = (match: RegExpMatchArray): Range => ({
  start: match.index!,
  end: match.index! + match[0].length,
});

/** A character class of the named Unicode scripts. */
export const scripts = (names: string): string => `[${names.replace(/(\w+) ?/g, String.raw`\p{sc=$1}`)}]`;

export const escapePattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** Remembers a number, from 0 to 2³⁰, for each code point: a look-up is far quicker than a Unicode property. */
export function byCodePoint(compute: (character: string) => number): (code: number) => number {
  const known = new Int32Array(CODE_POINTS);
  return (code) => (known[code] ||= compute(String.fromCodePoint(code)) + 1) - 1;
}

/** Gives each set a bit, and tells which sets a code point is in. */
export function characterSets<Name extends string>(sources: Record<Name, string>) {
  const names = Object.keys(sources) as Name[];
  let patterns: RegExp[] | undefined;
  return {
    bit: Object.fromEntries(names.map((name, index) => [name, 1 << index])) as Record<Name, number>,
    bitsOf: byCodePoint((character) => {
      patterns ??= names.map((name) => new RegExp(sources[name], 'u'));
      return patterns.reduce((bits, pattern, index) => (pattern.test(character) ? bits | (1 << index) : bits), 0);
    }),
  };
}

/** Planes 4 to 13 are empty, and the last two are private. */
const assignedBlocks = [
  [0, 0xd800],
  [0xe000, 0x40000],
  [0xe0000, 0xe1000],
] as const;
let blockTexts: string[] | undefined;
const knownRanges = new Map<string, [first: number, last: number][]>();

function textOfRange(start: number, end: number): string {
  const codes = new Array<number>(256);
  let text = '';
  for (let first = start; first < end; first += codes.length) {
    for (let at = 0; at < codes.length; at++) codes[at] = first + at;
    text += String.fromCodePoint(...codes);
  }
  return text;
}

/** The members of a set, for where a property cannot be named: in another engine, or negated inside a class. */
export function rangesOf(source: string): [first: number, last: number][] {
  blockTexts ??= assignedBlocks.map(([start, end]) => textOfRange(start, end));
  let ranges = knownRanges.get(source);
  if (!ranges) {
    const runs = blockTexts.flatMap((text) => text.match(new RegExp(`(?:${source}){1,4096}`, 'gu')) ?? []);
    ranges = runs.map((run) => [run.codePointAt(0)!, [...run.slice(-2)].pop()!.codePointAt(0)!]);
    knownRanges.set(source, ranges);
  }
  return ranges;
}
