// The files of a data directory: on each line a key, white space, and a value.
import type { SourceProblem } from '../source.ts';
import { readLines } from '../text-file.ts';
import { quote } from '../values.ts';

export interface KeyedLine {
  line: number;
  key: string;
  value: string;
}

/** Only spaces and tabs divide a line. Other white space, such as a no-break space, is part of a word. */
export function splitKey(text: string): { key: string; value: string } {
  const [head, key] = /^[ \t]*([^ \t]*)[ \t]*/.exec(text)!;
  let end = text.length;
  while (text[end - 1] === ' ' || text[end - 1] === '\t') end--;
  return { key: key!, value: end > head.length ? text.slice(head.length, end) : '' };
}

export function wordsOf(value: string): string[] {
  return value.split(/[ \t]+/).filter(Boolean);
}

/** Streams a file's lines. One that cannot be read, or that repeats a key, is a problem instead. */
export async function* readKeyedLines(file: string): AsyncGenerator<{ rows: KeyedLine[]; problems: SourceProblem[] }> {
  const firstLines = new Map<string, number>();
  for await (const lines of readLines(file)) {
    const rows: KeyedLine[] = [];
    const problems: SourceProblem[] = [];
    for (const { number: line, text, fault } of lines) {
      const { key, value } = splitKey(text);
      const first = firstLines.get(key);
      if (fault) problems.push({ file, line, message: fault });
      else if (first) problems.push({ file, line, message: `${quote(key)} is also on line ${first}, which was used.` });
      else if (key !== '') {
        firstLines.set(key, line);
        rows.push({ line, key, value });
      }
    }
    yield { rows, problems };
  }
}

/** Orders keys by their UTF-8 bytes, which is not JavaScript's order for characters beyond U+FFFF. */
export function sortedByKey<Item>(items: Item[], keyOf: (item: Item) => string): Item[] {
  const keys = items.map((item) => Buffer.from(keyOf(item)).toString('latin1'));
  return [...keys.keys()]
    .sort((a, b) => (keys[a]! < keys[b]! ? -1 : Number(keys[a]! > keys[b]!)))
    .map((at) => items[at]!);
}
