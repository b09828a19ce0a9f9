import { setImmediate } from 'node:timers/promises';
import { messageOf } from '../errors.ts';
import { BadRow, type ManifestHead } from './manifest.ts';
import { parseShallowJson } from './shallow-json.ts';
import { type Line, lineBreak, readLines, readTextFile } from './text-file.ts';
import { quote } from './values.ts';

/** One value of a JSON manifest, or why there is none at that line. `text` is the row as the file has it. */
export type JsonRow = { line: number; text?: string } & ({ value: unknown } | { fault: string });

export type Row = Record<string, unknown>;

/** An array, or objects spread over many lines, must be held in memory whole. */
const maxDocumentBytes = 250_000_000;
const rowsPerBlock = 500;

export const jsonString = String.raw`"[^"\\\r\n]*(?:\\.[^"\\\r\n]*)*"?`;
const stringOrBrace = new RegExp(`${jsonString}|[{}]`, 'gs');
const stringOrNonNumber = new RegExp(`${jsonString}|NaN|-?Infinity`, 'gs');

/** Reads JSON Lines, a JSON array or a run of indented objects, a block of rows at a time. */
export async function* readJsonRows(head: ManifestHead): AsyncGenerator<JsonRow[]> {
  if (!isDocument(head.lines)) {
    for await (const lines of readLines(head.path)) yield lines.flatMap(parseLine);
    return;
  }
  let rows: JsonRow[] = [];
  for (const { line, text } of splitObjects(await readTextFile(head.path, maxDocumentBytes), 1)) {
    if (rows.push(parseJson(text, line)) < rowsPerBlock) continue;
    yield rows;
    rows = [];
    await setImmediate();
  }
  yield rows;
}

export function isRow(value: unknown): value is Row {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function asRow(value: unknown): Row {
  if (isRow(value)) return value;
  throw new BadRow(`${quote(value)} is not a JSON object.`);
}

/** True for an array or indented objects, whose rows do not keep to their lines. */
export function isDocument(lines: Line[]): boolean {
  const wholeObjects = lines.filter(({ text }) => /^\s*\{.*\},?\s*$/s.test(text));
  const start = lines.find(({ text }) => /^\s*[[{]/.test(text))?.text ?? '';
  return /^\s*(\[\s*(\{|$)|\{\s*$)/.test(start) && wholeObjects.length * 2 < lines.length;
}

function parseLine({ number, text, fault }: Line): JsonRow | JsonRow[] {
  if (fault) return { line: number, fault };
  if (text.trim() === '') return [];
  const row = parseJson(text, number);
  if ('value' in row && !Array.isArray(row.value)) return row;
  // The line may be part of an array, or hold two objects where files were joined without a line end.
  const rows = [...splitObjects(text, number)].map((piece) => parseJson(piece.text, number));
  return rows.every((piece) => 'value' in piece) ? rows : row;
}

/** Python writes NaN and Infinity bare, which JSON forbids. They are read as null. */
export function parseJson(text: string, line: number): JsonRow {
  const strict =
    text.includes('NaN') || text.includes('Infinity')
      ? text.replace(stringOrNonNumber, (token) => (token.startsWith('"') ? token : 'null'))
      : text;
  try {
    return { line, text, value: parseShallowJson(strict) };
  } catch (error) {
    const lastLine = line + countLineBreaks(text);
    const subject = lastLine === line ? 'This line is' : `Lines ${line} to ${lastLine} are`;
    return { line, text, fault: `${subject} not valid JSON: ${messageOf(error).replace(/\s+/g, ' ')}.` };
  }
}

/** The outermost objects in a text, and whatever stands between them that is more than an array's punctuation. */
function* splitObjects(text: string, firstLine: number): Generator<{ line: number; text: string }> {
  let line = firstLine;
  let start = 0;
  let depth = 0;

  function* cutAt(end: number) {
    const piece = text.slice(start, end);
    const lead = piece.search(/[^\s,[\]]/);
    if (lead >= 0)
      yield { line: line + countLineBreaks(piece.slice(0, lead)), text: trimPunctuation(piece.slice(lead)) };
    line += countLineBreaks(piece);
    start = end;
  }

  for (const { 0: token, index } of text.matchAll(stringOrBrace)) {
    if (token === '{' && depth++ === 0) yield* cutAt(index);
    else if (token === '}' && depth > 0 && --depth === 0) yield* cutAt(index + 1);
  }
  yield* cutAt(text.length);
}

function trimPunctuation(piece: string): string {
  let end = piece.length;
  while (/[\s,[\]]/.test(piece.charAt(end - 1))) end--;
  return piece.slice(0, end);
}

function countLineBreaks(text: string): number {
  return text.split(lineBreak).length - 1;
}
