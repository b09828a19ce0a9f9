import type { SourceBatch } from './source.ts';
import { type Line, maxLineBytes, readLines } from './text-file.ts';

/** The start of a text file: enough to recognise its format and work out its columns. */
export interface ManifestHead {
  path: string;
  /** Without the blank ones. */
  lines: Line[];
}

/** A format whose clips are listed in one text file. */
export interface ManifestFormat {
  /** `named` is true when the user chose this very file, and false when it was only found in their folder. */
  recognise(head: ManifestHead, named: boolean): boolean;
  read(path: string): AsyncGenerator<SourceBatch>;
}

const headLines = 500;
const headChunks = Math.ceil(maxLineBytes / 60_000);

export async function readHead(path: string): Promise<ManifestHead> {
  const lines: Line[] = [];
  let chunks = 0;
  for await (const block of readLines(path)) {
    for (const line of block) if (line.text.trim() !== '') lines.push(line);
    if (lines.length >= headLines || ++chunks >= headChunks) break;
  }
  return { path, lines: lines.slice(0, headLines) };
}

/** Thrown while a row is being read. It becomes that row's problem, and reading goes on. */
export class BadRow extends Error {}

/** Runs `read`, and records a BadRow from it as a problem at this line. */
export function tryRow(batch: SourceBatch, file: string, line: number, read: () => void): void {
  try {
    read();
  } catch (error) {
    if (!(error instanceof BadRow)) throw error;
    batch.problems.push({ file, line, message: error.message });
  }
}
