// What one model has made of a project's clips, on disk. Emissions are appended to a file of this process's own, and
// index.jsonl says where each clip's lie and what its transcript scored; its last line about a clip counts. Processes
// share it without a lock. It is disposable: what cannot be read is worked out again.
import { createHash, randomUUID } from 'node:crypto';
import { appendFileSync, createReadStream, existsSync, mkdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { AudioSpan } from '../audio/decode.ts';

/** Rises when the same emissions and text would score otherwise. */
const SCORING_VERSION = 3;

export interface StoredEmissions {
  file: string;
  offset: number;
  length: number;
}

export interface Entry extends StoredEmissions {
  /** `textKey` of the transcript that was scored last. */
  text: string;
  doubt: number;
}

const digest = (...parts: unknown[]) => createHash('sha1').update(JSON.stringify(parts)).digest('base64').slice(0, 16);

export const textKey = (text: string) => digest(SCORING_VERSION, text);

export function audioKey(span: AudioSpan, stamp: string | null): string {
  return digest(span.path, stamp, span.startSeconds, span.durationSeconds, span.channel, span.gainDb, span.dcOffset);
}

export class CheckStore {
  private readonly entries = new Map<string, Entry>();
  private readonly ownFile = `${randomUUID().slice(0, 13)}.bin`;
  private readonly index: string;
  private readBytes = 0;

  constructor(private readonly folder: string) {
    this.index = join(folder, 'index.jsonl');
  }

  get(key: string): Entry | undefined {
    return this.entries.get(key);
  }

  /** With the whole path, for a worker. */
  placeOf({ file, offset, length }: Entry): StoredEmissions {
    return { file: join(this.folder, file), offset, length };
  }

  /** Reads what has been added since the last time. */
  async catchUp(): Promise<void> {
    const size = statSync(this.index, { throwIfNoEntry: false })?.size ?? 0;
    const start = size < this.readBytes ? 0 : this.readBytes;
    this.readBytes = size;
    if (start === size) return;
    const sizes = new Map<string, number>();
    for await (const line of createInterface({ input: createReadStream(this.index, { start, end: size - 1 }) })) {
      if (!line.endsWith('}')) continue;
      try {
        const { key, sum, ...entry } = JSON.parse(line) as Entry & { key: string; sum: string };
        // Emissions carry a checksum of their own, so a doubt that has been damaged only needs scoring again.
        if (sum !== digest(key, entry.doubt)) entry.text = '';
        if (this.isThere(entry, sizes)) this.entries.set(key, entry);
        else this.entries.delete(key);
      } catch {
        continue;
      }
    }
  }

  addEmissions(packed: Uint8Array): StoredEmissions {
    const path = join(this.folder, this.ownFile);
    mkdirSync(this.folder, { recursive: true });
    appendFileSync(path, packed);
    return { file: this.ownFile, offset: statSync(path).size - packed.length, length: packed.length };
  }

  /** For emissions that turn out to be damaged. The next check hears the clip again. */
  forget(key: string): void {
    this.entries.delete(key);
    if (existsSync(this.index)) appendFileSync(this.index, `\n${JSON.stringify({ key })}`);
  }

  add(entries: [key: string, entry: Entry][]): void {
    if (entries.length === 0) return;
    for (const [key, entry] of entries) this.entries.set(key, entry);
    // The first line break ends whatever a killed process left half written.
    appendFileSync(
      this.index,
      entries.map(([key, entry]) => `\n${JSON.stringify({ key, ...entry, sum: digest(key, entry.doubt) })}`).join(''),
    );
  }

  private isThere({ file, offset, length }: Entry, sizes: Map<string, number>): boolean {
    if (!/^[\w-]+\.bin$/.test(file)) return false;
    if (!sizes.has(file)) sizes.set(file, statSync(join(this.folder, file), { throwIfNoEntry: false })?.size ?? 0);
    return offset + length <= sizes.get(file)!;
  }
}
