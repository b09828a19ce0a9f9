import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { hasCode, messageOf, UserError } from '../errors.ts';
import { formatBytes } from '../units.ts';

export const maxLineBytes = 4_000_000;
export const maxTextFileBytes = 500_000_000;
export const lineBreak = /\r\n|\n|\r/;

const chunkBytes = 65_536;
const LF = 10;
const CR = 13;

export interface Line {
  /** From 1. */
  number: number;
  text: string;
  /** Why the line cannot be used. `text` is then only good for recognising the format. */
  fault?: string;
}

/** A text file that cannot be used, with the parts of the message kept apart for a SourceProblem. */
export class TextFileError extends UserError {
  constructor(
    readonly file: string,
    readonly line: number | null,
    readonly reason: string,
  ) {
    super('bad-source', `${file}${line === null ? '' : `, line ${line}`}: ${reason}`);
  }
}

/** Why a file or folder could not be opened, as a sentence. */
export function whyUnreadable(error: unknown): string {
  if (hasCode(error, 'ENOENT', 'ENOTDIR')) return 'There is no such file or folder.';
  if (hasCode(error, 'EACCES', 'EPERM')) return 'You do not have permission to read it.';
  return `It cannot be read (${messageOf(error)}).`;
}

/** Reads a whole file: UTF-8, or UTF-16 where a byte-order mark says so. Line ends are left as they are. */
export async function readTextFile(path: string, maxBytes = maxTextFileBytes): Promise<string> {
  await checkFile(path, maxBytes);
  const bytes = await readFile(path).catch((error: unknown) => refuse(path, whyUnreadable(error)));
  const encoding = encodingOf(bytes);
  const text = decode(bytes, encoding);
  if (text !== null) return text;
  const line = decodeEachLine(bytes, encoding, 1).find(({ fault }) => fault);
  throw new TextFileError(path, line?.number ?? null, invalidBytes(encoding));
}

/**
 * Streams a file's lines: one array, which may be empty, for each chunk read. A line that is too long or holds invalid
 * bytes carries a fault, and the lines after it are unharmed.
 */
export async function* readLines(path: string): AsyncGenerator<Line[]> {
  await checkFile(path, Infinity);
  let encoding: Encoding | undefined;
  let rest: Buffer = Buffer.alloc(0);
  let nextNumber = 1;
  let inLongLine = false;

  for await (const chunk of readChunks(path)) {
    encoding ??= encodingOf(chunk);
    const bytes = Buffer.concat([rest, chunk]);
    const end = endOfLastLine(bytes, rest.length, encoding);
    rest = bytes.subarray(end);

    const lines = decodeLines(bytes.subarray(0, end), encoding, inLongLine ? nextNumber - 1 : nextNumber);
    if (inLongLine && lines.shift()) inLongLine = false;
    nextNumber += lines.length;

    if (!inLongLine && rest.length > maxLineBytes) {
      const fault = `This line is longer than the limit of ${formatBytes(maxLineBytes)}.`;
      lines.push({ number: nextNumber++, text: preview(rest, encoding), fault });
      inLongLine = true;
    }
    // The last unit may be a CR whose LF is still to come.
    if (inLongLine) rest = rest.subarray(-encoding.unitBytes);
    yield lines;
  }
  if (encoding && !inLongLine) yield decodeLines(rest, encoding, nextNumber);
}

/** Opening a pipe would wait for ever, so what a path names is checked first. */
async function checkFile(path: string, maxBytes: number): Promise<void> {
  const stats = await stat(path).catch((error: unknown) => refuse(path, whyUnreadable(error)));
  if (!stats.isFile()) refuse(path, `It is a ${stats.isDirectory() ? 'folder' : 'pipe or a device'}, not a file.`);
  if (stats.size > maxBytes)
    refuse(path, `It holds ${formatBytes(stats.size)}; the limit is ${formatBytes(maxBytes)}.`);
}

async function* readChunks(path: string): AsyncGenerator<Buffer> {
  try {
    yield* createReadStream(path, { highWaterMark: chunkBytes }) as AsyncIterable<Buffer>;
  } catch (error) {
    refuse(path, whyUnreadable(error));
  }
}

function refuse(path: string, reason: string): never {
  throw new TextFileError(path, null, reason);
}

interface Encoding {
  name: string;
  unitBytes: number;
  unitAt(bytes: Buffer, offset: number): number;
}

const utf8: Encoding = { name: 'UTF-8', unitBytes: 1, unitAt: (bytes, at) => bytes.readUInt8(at) };
const marked: Encoding[] = [
  { name: 'UTF-16LE', unitBytes: 2, unitAt: (bytes, at) => bytes.readUInt16LE(at) },
  { name: 'UTF-16BE', unitBytes: 2, unitAt: (bytes, at) => bytes.readUInt16BE(at) },
];

function encodingOf(start: Buffer): Encoding {
  return marked.find((encoding) => start.length >= 2 && encoding.unitAt(start, 0) === 0xfeff) ?? utf8;
}

/** Null when the bytes are not valid in the encoding. */
function decode(bytes: Buffer, encoding: Encoding): string | null {
  try {
    return new TextDecoder(encoding.name, { fatal: true }).decode(bytes);
  } catch {
    return null;
  }
}

function preview(bytes: Buffer, encoding: Encoding): string {
  return new TextDecoder(encoding.name).decode(bytes.subarray(0, chunkBytes));
}

function invalidBytes(encoding: Encoding): string {
  return `This line is not valid ${encoding.name}. Save the file as UTF-8.`;
}

/** The offset after the last line end that is certain, or 0. The bytes before `searched` hold none. */
function endOfLastLine(bytes: Buffer, searched: number, encoding: Encoding): number {
  const step = encoding.unitBytes;
  const last = bytes.length - (bytes.length % step) - step;
  for (let at = last; at >= Math.max(0, searched - step); at -= step) {
    const unit = encoding.unitAt(bytes, at);
    if (unit === LF || (unit === CR && at !== last)) return at + step;
  }
  return 0;
}

function decodeLines(bytes: Buffer, encoding: Encoding, firstNumber: number): Line[] {
  const texts = decode(bytes, encoding)?.split(lineBreak);
  if (!texts) return decodeEachLine(bytes, encoding, firstNumber);
  if (texts.at(-1) === '') texts.pop();
  // Files joined with `cat` keep their byte-order marks, each at the start of a line.
  return texts.map((text, index) => ({
    number: firstNumber + index,
    text: text[0] === '\ufeff' ? text.slice(1) : text,
  }));
}

/** The slow way, which finds the lines that hold invalid bytes. */
function decodeEachLine(bytes: Buffer, encoding: Encoding, firstNumber: number): Line[] {
  const step = encoding.unitBytes;
  const unitAt = (at: number) => (at + step <= bytes.length ? encoding.unitAt(bytes, at) : null);
  const lines: Line[] = [];
  for (let start = 0, end = 0; start < bytes.length; start = end) {
    while (end < bytes.length && unitAt(end) !== LF && unitAt(end) !== CR) end += step;
    const own = bytes.subarray(start, end);
    const number = firstNumber + lines.length;
    const text = decode(own, encoding);
    lines.push(
      text === null ? { number, text: preview(own, encoding), fault: invalidBytes(encoding) } : { number, text },
    );
    end += unitAt(end) === CR && unitAt(end + step) === LF ? 2 * step : step;
  }
  return lines;
}
