import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { hasCode, messageOf, UserError } from '../errors.ts';
import { formatBytes } from '../units.ts';
import { createReadStream, noteLook, readFile, stat } from './disk.ts';

export const maxLineBytes = 4_000_000;
const maxTextFileBytes = 500_000_000;
export const lineBreak = /\r\n|\n|\r/;

export const gzipName = /\.gz$/i;

/** Manifests shrink some tens of times. gzip's best, a thousand, lets a small file fill the memory with rows. */
const mostGrowth = 250;
const unjudgedBytes = 32_000_000;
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
  if (hasCode(error, 'Z_BUF_ERROR')) return 'Its compressed data is cut off.';
  if (hasCode(error, 'Z_DATA_ERROR')) return 'It is damaged, or is not gzip data.';
  noteLook('mishap', '');
  return `It cannot be read (${messageOf(error)}).`;
}

/** Reads a whole file: UTF-8, or UTF-16 where a byte-order mark says so. Line ends are left as they are. */
export async function readTextFile(path: string, maxBytes = maxTextFileBytes): Promise<string> {
  return decodeFile(path, await readBytes(path, maxBytes));
}

/** The lines of a file that only adds details, such as a list of speakers. One that cannot be read has none. */
export async function readSideFile(path: string): Promise<string[]> {
  const bytes = await readBytes(path, maxLineBytes).catch(() => Buffer.alloc(0));
  return decodeEachLine(bytes, encodingOf(bytes), 1).map(({ text }) => text);
}

/** A file's bytes, decompressed if its name ends in `.gz`. */
export async function readBytes(path: string, maxBytes = maxTextFileBytes): Promise<Buffer> {
  await checkFile(path, maxBytes);
  if (!gzipName.test(path)) return readFile(path).catch((error: unknown) => refuse(path, whyUnreadable(error)));
  const chunks: Buffer[] = [];
  let sizeBytes = 0;
  for await (const chunk of readChunks(path)) {
    sizeBytes += chunk.length;
    if (sizeBytes > maxBytes) refuse(path, `It unpacks to more than the limit of ${formatBytes(maxBytes)}.`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function decodeFile(path: string, bytes: Buffer): string {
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
    const file = createReadStream(path, { highWaterMark: chunkBytes });
    // An error in either stream reaches the loop over the last.
    const stream = gzipName.test(path) ? pipeline(file, createGunzip({ chunkSize: chunkBytes }), () => {}) : file;
    let sizeBytes = 0;
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      sizeBytes += chunk.length;
      if (sizeBytes > unjudgedBytes && sizeBytes > mostGrowth * file.bytesRead)
        refuse(path, `It unpacks to over ${mostGrowth} times its size. If it is sound, unpack it and open the result.`);
      yield chunk;
    }
  } catch (error) {
    if (error instanceof TextFileError) throw error;
    refuse(path, whyUnreadable(error));
  }
}

function refuse(path: string, reason: string): never {
  throw new TextFileError(path, null, reason);
}

export interface Encoding {
  name: string;
  unitBytes: number;
  unitAt(bytes: Buffer, offset: number): number;
  encode(text: string): Buffer;
}

const utf8: Encoding = {
  name: 'UTF-8',
  unitBytes: 1,
  unitAt: (bytes, at) => bytes.readUInt8(at),
  encode: (text) => Buffer.from(text),
};
const marked: Encoding[] = [
  {
    name: 'UTF-16LE',
    unitBytes: 2,
    unitAt: (bytes, at) => bytes.readUInt16LE(at),
    encode: (text) => Buffer.from(text, 'utf16le'),
  },
  {
    name: 'UTF-16BE',
    unitBytes: 2,
    unitAt: (bytes, at) => bytes.readUInt16BE(at),
    encode: (text) => Buffer.from(text, 'utf16le').swap16(),
  },
];

const decoders = new Map<Encoding, TextDecoder>();

function decoderOf(encoding: Encoding): TextDecoder {
  if (!decoders.has(encoding)) decoders.set(encoding, new TextDecoder(encoding.name, { fatal: true }));
  return decoders.get(encoding)!;
}

export function encodingOf(start: Buffer): Encoding {
  return marked.find((encoding) => start.length >= 2 && encoding.unitAt(start, 0) === 0xfeff) ?? utf8;
}

/** Null when the bytes are not valid in the encoding. */
function decode(bytes: Buffer, encoding: Encoding): string | null {
  try {
    return decoderOf(encoding).decode(bytes);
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
  if (!texts)
    return decodeEachLine(bytes, encoding, firstNumber).map(({ number, text, fault }) => ({ number, text, fault }));
  if (texts.at(-1) === '') texts.pop();
  // Files joined with `cat` keep their byte-order marks, each at the start of a line.
  return texts.map((text, index) => ({
    number: firstNumber + index,
    text: text[0] === '\ufeff' ? text.slice(1) : text,
  }));
}

/** A line with its place in the file's bytes. Its line end runs from `end` to `next`. */
export interface PlacedLine extends Line {
  start: number;
  end: number;
  next: number;
}

/** The slow way, which finds the lines that hold invalid bytes. */
export function decodeEachLine(bytes: Buffer, encoding: Encoding, firstNumber: number): PlacedLine[] {
  const step = encoding.unitBytes;
  const unitAt = (at: number) => (at + step <= bytes.length ? encoding.unitAt(bytes, at) : null);
  const lines: PlacedLine[] = [];
  for (let start = 0, next: number; start < bytes.length; start = next) {
    let end = start;
    while (end < bytes.length && unitAt(end) !== LF && unitAt(end) !== CR) end += step;
    next = end + (unitAt(end) === CR && unitAt(end + step) === LF ? 2 * step : step);
    const own = bytes.subarray(start, end);
    const text = decode(own, encoding);
    const line = { number: firstNumber + lines.length, text: text ?? preview(own, encoding), start, end, next };
    lines.push(text === null ? { ...line, fault: invalidBytes(encoding) } : line);
  }
  return lines;
}
