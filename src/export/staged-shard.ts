import { createHash } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { constants, open, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { Adapter } from '../devices/names.ts';
import { writerOf } from '../formats/writers.ts';
import { LARGE_CLIPS } from '../project/sizes.ts';
import type { Reason } from '../recipes/left-out.ts';
import { mapWords, type TimeMap } from '../formats/word-times/words.ts';
import { checksumOf, joinChecksums, type Checksum } from './checksum.ts';
import type { EncodedRecord, Placement } from './parcel.ts';
import type { ExportPlan, PlannedShard } from './plan.ts';
import type { FileSummary } from './report.ts';
import type { Entry, FinishedShard, LongFile } from './writer.ts';

export const RECEIPT_FILE = 'receipt';
const NOTHING = new Uint8Array();

type Result = Reason | (Omit<Entry<unknown>, 'clip' | 'member'> & { clipping?: string; timeMap?: TimeMap });

/** All that is known of a finished shard, which is enough to use it again without encoding it. */
export interface Receipt {
  /** Its streams first. In staging, each is named by its position here. */
  files: FileSummary[];
  /** What `resultsOf` reads: deflated JSON in base 64, since a large export holds a receipt for every shard. */
  results: string;
  /** A hash of the sizes and times of its audio files. */
  stamps: string;
  /** The GPU that computed its features. */
  adapter?: Adapter;
}

export function hashStamps(stamps: (string | null)[]): string {
  return createHash('sha256').update(stamps.join()).digest('hex');
}

/** For each planned member. */
export function resultsOf({ results }: Receipt): Result[] {
  return JSON.parse(inflateRawSync(Buffer.from(results, 'base64')).toString()) as Result[];
}

export function finishedShard(
  plan: ExportPlan,
  { shard, members }: PlannedShard,
  results: () => Result[],
): FinishedShard<unknown> {
  let kept: Entry<unknown>[] | undefined;
  return {
    ...shard,
    clipOf: plan.orderOf,
    get entryCount() {
      return results().filter((result) => !('code' in result)).length;
    },
    // Making the orders again tokenizes every transcript, which most formats have no use for here.
    get entries() {
      const entries =
        kept ??
        results().flatMap((result, at) => {
          if ('code' in result) return [];
          const clip = plan.orderOf(members[at]!);
          const words = result.timeMap && plan.words?.of(members[at]!);
          const seconds = result.sampleCount / plan.settings.recipe.audio.sampleRateHz;
          return [{ ...result, clip, member: members[at]!, words: words && mapWords(words, result.timeMap!, seconds) }];
        });
      if (plan.clipCount < LARGE_CLIPS) kept = entries;
      return entries;
    },
  };
}

export async function stageFile(staged: string, { name, content }: LongFile): Promise<FileSummary> {
  const whole = typeof content === 'string' ? Buffer.from(content) : content;
  let checksum = checksumOf(NOTHING);
  function* summed(pieces: Iterable<Uint8Array>) {
    for (const piece of pieces) {
      checksum = joinChecksums(checksum, checksumOf(piece));
      yield piece;
    }
  }
  await writeFile(staged, summed(whole instanceof Uint8Array ? [whole] : whole));
  return { file: name, ...checksum };
}

interface GrowingFile {
  file: string;
  path: string;
  size: number;
  /** Of what lies after the header, in order. Each is filled in once its worker has written it. */
  pieces: Partial<Checksum>[];
}

/** A shard that is being written, in a folder of its own. It decides where each record goes; workers put it there. */
export class StagedShard {
  private readonly files: GrowingFile[] = [];
  private readonly streams = new Map<string, GrowingFile>();
  private readonly results: Result[] = [];
  private readonly stamps: (string | null)[] = [];
  /** Writes that must land before the shard can be finished. */
  readonly writes: Promise<unknown>[] = [];

  constructor(
    private readonly plan: ExportPlan,
    readonly planned: PlannedShard,
    private readonly folder: string,
  ) {
    mkdirSync(folder, { recursive: true });
    const streams = writerOf(plan.settings.format).streams?.(planned.shard, plan.settings) ?? {};
    for (const [name, { file, headerBytes = 0 }] of Object.entries(streams))
      this.streams.set(name, this.addFile(file, headerBytes));
  }

  get isFull(): boolean {
    return this.results.length === this.planned.members.length;
  }

  /** Records must come in order. Adds to `placements`, whose `checksum` the caller fills in. */
  place({ parts, outcomes, stamps }: EncodedRecord, placements: (Placement & { checksum: Partial<Checksum> })[]): void {
    const places: Entry<unknown>['places'] = {};
    for (const { kind, name, start, end } of parts) {
      const file = kind === 'stream' ? this.streams.get(name)! : this.addFile(name, 0);
      if (kind === 'stream') places[name] = { offset: file.size, bytes: end - start };
      const previous = placements.at(-1);
      if (previous?.path === file.path && previous.end === start) previous.end = end;
      else {
        const checksum = {};
        file.pieces.push(checksum);
        placements.push({ path: file.path, offset: file.size, start, end, checksum });
      }
      file.size += end - start;
    }
    for (const outcome of outcomes) this.results.push('code' in outcome ? outcome : { ...outcome, places });
    for (const stamp of stamps) this.stamps.push(stamp);
  }

  /** Ends each stream, waits until it is on disk, and leaves the receipt that marks the shard as whole. */
  async finish(): Promise<Receipt> {
    await Promise.all(this.writes);
    const { plan, planned, results } = this;
    const sizes = Object.fromEntries([...this.streams].map(([name, { size }]) => [name, size]));
    const ending =
      writerOf(plan.settings.format).finishShard?.(
        finishedShard(plan, planned, () => results),
        plan.settings,
        sizes,
      ) ?? {};
    for (const [name, { path, size, pieces }] of this.streams) {
      const [header, footer] = [ending.headers?.[name] ?? NOTHING, ending.footers?.[name] ?? NOTHING];
      pieces.unshift(checksumOf(header));
      pieces.push(checksumOf(footer));
      const handle = await open(path, constants.O_WRONLY | constants.O_CREAT);
      try {
        await handle.writeFile(header);
        for (let at = 0; at < footer.length;)
          at += (await handle.write(footer, at, footer.length - at, size + at)).bytesWritten;
        await handle.datasync();
      } finally {
        await handle.close();
      }
    }
    const files = this.files.map(({ file, pieces }): FileSummary => {
      const { bytes, crc32 } = (pieces as Checksum[]).reduce(joinChecksums);
      return { file, bytes, crc32 };
    });
    for (const extra of ending.files ?? []) files.push(await stageFile(join(this.folder, String(files.length)), extra));
    const packed = deflateRawSync(JSON.stringify(results), { level: 1 }).toString('base64');
    const receipt = { files, results: packed, stamps: hashStamps(this.stamps), adapter: plan.gpu?.adapter };
    await writeFile(join(this.folder, 'draft'), JSON.stringify(receipt));
    await rename(join(this.folder, 'draft'), join(this.folder, RECEIPT_FILE));
    return receipt;
  }

  private addFile(file: string, size: number): GrowingFile {
    const added = { file, path: join(this.folder, String(this.files.length)), size, pieces: [] };
    this.files.push(added);
    return added;
  }
}
