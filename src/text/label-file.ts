import { closeSync, createReadStream, fstatSync, openSync, readSync, type Stats } from 'node:fs';
import { UserError } from '../errors.ts';
import { formatBytes } from '../units.ts';
import { badFile, statFile, unreadable } from './vocabulary-file.ts';

/** Cluster numbers are below this. */
export const clusterLimit = 1_000_000;
/** About twenty hours of one clip. */
const MOST_LINE_BYTES = 16e6;

const [tab, lineFeed, carriageReturn, space, zero] = [0x09, 0x0a, 0x0d, 0x20, 0x30];

function isGap(byte: number): boolean {
  return byte === space || byte === tab;
}

/** Calls `visit` with each line, without its line end, and the line's offset in the file. The bytes are only lent. */
async function forEachLine(path: string, visit: (line: Buffer, offset: number) => void): Promise<void> {
  let pending: Buffer = Buffer.alloc(0);
  let offset = 0;
  const emit = (start: number, end: number) =>
    visit(pending.subarray(start, end > start && pending[end - 1] === carriageReturn ? end - 1 : end), offset + start);

  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 20 }) as AsyncIterable<Buffer>) {
    pending = Buffer.concat([pending, chunk]);
    let start = 0;
    for (let end; (end = pending.indexOf(lineFeed, start)) >= 0; start = end + 1) emit(start, end);
    pending = pending.subarray(start);
    offset += start;
    if (pending.length > MOST_LINE_BYTES)
      throw badFile(path, `One of its lines is longer than the limit of ${formatBytes(MOST_LINE_BYTES)}.`);
  }
  emit(0, pending.length);
}

/** Where the labels of one key lie in the file. */
interface Entry {
  lineNumber: number;
  offset: number;
  byteCount: number;
}

/**
 * HuBERT's text.km: on each line a key, then one cluster number per frame. A thousand hours are 180 million labels, so
 * only the place of each line is kept, and a line is read again when it is asked for.
 */
export class LabelFile {
  /** How often each cluster occurs. */
  readonly counts = new Float64Array(clusterLimit);
  private readonly entries = new Map<string, Entry>();
  private scratch = new Int32Array(0);

  private constructor(
    private readonly path: string,
    private readonly stats: Stats,
  ) {}

  /** Reads the file through once, checking every line. */
  static async open(path: string): Promise<LabelFile> {
    try {
      const file = new LabelFile(path, await statFile(path));
      let lineNumber = 0;
      await forEachLine(path, (line, offset) => file.add(line, offset, ++lineNumber));
      if (!file.counts.some((count) => count > 0)) throw badFile(path, 'There are no labels in it.');
      return file;
    } catch (error) {
      throw error instanceof UserError ? error : unreadable(path, error);
    }
  }

  keys(): Iterable<string> {
    return this.entries.keys();
  }

  has(key: string): boolean {
    return this.entries.has(key);
  }

  clustersOf(key: string): Int32Array {
    const { lineNumber, offset, byteCount } = this.entries.get(key)!;
    const bytes = Buffer.allocUnsafe(byteCount);
    let descriptor;
    try {
      descriptor = openSync(this.path, 'r');
      const { size, mtimeMs } = fstatSync(descriptor);
      if (size !== this.stats.size || mtimeMs !== this.stats.mtimeMs) {
        throw badFile(this.path, 'It has changed since it was read. Open the dataset again.');
      }
      readSync(descriptor, bytes, 0, byteCount, offset);
    } catch (error) {
      throw error instanceof UserError ? error : unreadable(this.path, error);
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
    return this.parse(bytes, lineNumber).slice();
  }

  private add(line: Buffer, offset: number, lineNumber: number): void {
    let end = 0;
    while (end < line.length && isGap(line[end]!)) end++;
    while (end < line.length && !isGap(line[end]!)) end++;
    // trim() also drops a byte-order mark.
    const key = line.toString('utf8', 0, end).trim();
    if (/[\0\ufffd]/.test(key)) throw badFile(this.path, 'This is not UTF-8 text. Save it as UTF-8.', lineNumber);
    if (key === '' && end === line.length) return;

    const earlier = this.entries.get(key);
    if (earlier) {
      const problem = `"${key}" is already on line ${earlier.lineNumber}. Each line starts with the id of one clip.`;
      throw badFile(this.path, problem, lineNumber);
    }
    this.entries.set(key, { lineNumber, offset: offset + end, byteCount: line.length - end });
    const { counts } = this;
    const clusters = this.parse(line.subarray(end), lineNumber);
    for (let index = 0; index < clusters.length; index++) counts[clusters[index]!]!++;
  }

  /** The result is overwritten by the next call. */
  private parse(bytes: Buffer, lineNumber: number): Int32Array {
    const { length } = bytes;
    if (2 * this.scratch.length <= length) this.scratch = new Int32Array(length);
    const clusters = this.scratch;
    let count = 0;
    for (let at = 0; at < length; at++) {
      const start = at;
      let cluster = 0;
      for (let digit; at < length && (digit = bytes[at]! - zero) >= 0 && digit <= 9; at++) {
        cluster = cluster * 10 + digit;
      }
      if ((at < length && !isGap(bytes[at]!)) || cluster >= clusterLimit) {
        const word = JSON.stringify(bytes.toString('utf8', start, start + 40).split(/[ \t]/)[0]);
        const problem = `${word} is not a cluster number. A line is a clip's id, then whole numbers with spaces between.`;
        throw badFile(this.path, problem, lineNumber);
      }
      if (at > start) clusters[count++] = cluster;
    }
    return clusters.subarray(0, count);
  }
}
