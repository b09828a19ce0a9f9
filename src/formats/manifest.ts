import { basename, dirname, extname, join } from 'node:path';
import { realpath } from './disk.ts';
import type { SourceBatch } from './source.ts';
import { type Line, maxLineBytes, readLines } from './text-file.ts';

/** The start of a text file: enough to recognise its format and work out its columns. */
export interface ManifestHead {
  path: string;
  /** Without the blank ones. */
  lines: Line[];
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

export function headOf(path: string, lines: Line[]): ManifestHead {
  return { path, lines: lines.filter(({ text }) => text.trim() !== '').slice(0, headLines) };
}

/** Download caches link each file to a nameless blob, from where no relative path leads anywhere. Such a link is kept. */
export async function realManifestPath(path: string): Promise<string> {
  const real = await realpath(path);
  return extname(real) !== '' ? real : join(await realpath(dirname(path)), basename(path));
}

/** A crash can leave zeros in a good manifest, so one such line is not enough. */
export function isBinary({ lines }: ManifestHead): boolean {
  const withZeros = lines.filter(({ text, fault }) => text.includes('\0') && (fault ?? /\0.*\0/s.test(text)));
  return withZeros.length * 4 > lines.length;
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
