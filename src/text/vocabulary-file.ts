import type { Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { UserError } from '../errors.ts';
import { lineBreak, readTextFile, TextFileError, whyUnreadable, type Line } from '../formats/text-file.ts';

/** A SentencePiece model of 256,000 pieces is a quarter of this. */
export const MOST_VOCABULARY_BYTES = 20e6;

export function badFile(path: string, problem: string, lineNumber?: number): UserError {
  return new UserError('bad-recipe', `${path}${lineNumber === undefined ? '' : `, line ${lineNumber}`}: ${problem}`);
}

export function unreadable(path: string, error: unknown): UserError {
  if (error instanceof TextFileError) return badFile(path, error.reason, error.line ?? undefined);
  return badFile(path, whyUnreadable(error));
}

/** For files that are read as bytes. Opening a pipe would wait for ever. */
export async function statFile(path: string): Promise<Stats> {
  const stats = await stat(path).catch((error: unknown) => {
    throw unreadable(path, error);
  });
  if (!stats.isFile()) throw badFile(path, 'It is not a file.');
  return stats;
}

/** The lines of a file that a recipe names, untrimmed, less any empty ones at its end. */
export async function readAllLines(path: string): Promise<Line[]> {
  const content = await readTextFile(path, MOST_VOCABULARY_BYTES).catch((error: unknown) => {
    throw unreadable(path, error);
  });
  const lines = content.split(lineBreak).map((text, index) => ({ text, number: index + 1 }));
  while (lines.at(-1)?.text === '') lines.pop();
  return lines;
}

/** The lines' texts, for a file in which a repeat would give one token two ids. */
export function distinctTexts(path: string, lines: Line[]): string[] {
  const firstLines = new Map<string, number>();
  for (const { text, number } of lines) {
    const first = firstLines.get(text);
    if (first !== undefined) throw badFile(path, `${JSON.stringify(text)} is already on line ${first}.`, number);
    firstLines.set(text, number);
  }
  if (firstLines.size === 0) throw badFile(path, 'There are no tokens in it.');
  return [...firstLines.keys()];
}

/** A token list gives each token its line number as its id, so no line of one may be skipped. */
export function tokensOfList(path: string, lines: Line[]): string[] {
  const gap = lines.find(({ text }) => text === '');
  if (gap) throw badFile(path, 'An empty line would shift the ids after it. Remove it.', gap.number);
  return distinctTexts(path, lines);
}
