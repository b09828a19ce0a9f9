// Segments of a compressed recording are decoded together, in one pass, when the first of them is needed, and clips of a
// compressed shard are unpacked likewise. They wait on disk until the last has been written. So the work does not depend
// on the export's order, copies or number of workers.
import { rmSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { canSeek, seeksForFree } from '../audio/containers.ts';
import type { AudioSpan } from '../audio/decode.ts';
import { parseAudioPath } from '../audio/embedded.ts';
import type { Pool } from '../jobs/pool.ts';
import type { ClipOrder } from './example.ts';
import type { ClipFacts, PlannedShard } from './plan.ts';

/** Stretches of this length let every worker take part of one recording, and keep little on disk in the source's order. */
const STRETCH_SECONDS = 600;
/** Of the free space. Past it, clips are read one by one. */
const DISK_SHARE = 0.25;
/** No usual format decodes at a higher rate. */
const BYTES_PER_SECOND = 48_000 * 4;

/** Where a clip lies among those that are read with it. */
interface Place {
  kind: 'segments' | 'packed';
  stretch: string;
  position: number;
  mostBytes: number;
}

interface Stretch {
  kind: Place['kind'];
  file: string;
  /** Each as often as it will be written. */
  members: number[];
  /** How many records have yet to be written. */
  uses: number;
  /** What it takes on disk, once that is known. */
  bytes: number;
  storing?: Promise<void>;
  stored?: Map<string, Pick<AudioSpan, 'stored' | 'unpacked'>>;
}

const spanKey = ({ path, startSeconds, durationSeconds }: AudioSpan) => `${startSeconds} ${durationSeconds} ${path}`;

/** Null for a clip that costs no more when it is read alone. */
function placeOf({ span, encoding, seconds }: ClipFacts): Place | null {
  const { path, startSeconds, durationSeconds, channel } = span;
  const mostBytes = seconds * BYTES_PER_SECOND;
  if (startSeconds !== 0 || durationSeconds !== null) {
    if (seeksForFree(encoding)) return null;
    const stretch = `${canSeek(encoding) && Math.floor(startSeconds / STRETCH_SECONDS)} ${channel} ${path}`;
    return { kind: 'segments', stretch, position: startSeconds, mostBytes };
  }
  const { file, packed } = parseAudioPath(path);
  if (!packed) return null;
  const [first, second, third] = packed.locator.split(',').map(Number) as [number, number, number];
  // A deflated file is one stream, whose locators are an offset and a size. Parquet's are a row group, a column and a row.
  if (packed.kind === 'deflated') return { kind: 'packed', stretch: file, position: first, mostBytes: second };
  if (packed.kind !== 'parquet') return null;
  return { kind: 'packed', stretch: `${first},${second} ${file}`, position: third, mostBytes };
}

export class DecodedOnce {
  /** By member. */
  private readonly stretchOf: (Stretch | undefined)[] = [];
  private readonly stretches = new Map<string, Stretch>();
  private roomBytes: number | undefined;

  constructor(
    private readonly pool: Pool,
    private readonly folder: string,
    private readonly factsOf: (member: number) => ClipFacts,
  ) {}

  /** Takes note of the shards that will be written. */
  async expect(shards: PlannedShard[]): Promise<void> {
    const { stretches, stretchOf } = this;
    for (const { members } of shards) {
      await setImmediate();
      for (const member of members) {
        const place = placeOf(this.factsOf(member));
        if (!place) continue;
        const file = join(this.folder, `decoded-${stretches.size}`);
        const stretch: Stretch = stretches.get(place.stretch) ?? {
          kind: place.kind,
          file,
          members: [],
          uses: 0,
          bytes: 0,
        };
        stretch.uses = stretch.members.push(member);
        stretches.set(place.stretch, stretch);
        stretchOf[member] = stretch;
      }
    }
  }

  /** Reads the stretches of these members, unless that has been done. */
  async prepare(members: number[]): Promise<void> {
    const stretches = members.flatMap((member) => this.stretchOf[member] ?? []);
    await Promise.all(stretches.map((stretch) => (stretch.storing ??= this.store(stretch))));
  }

  /** The order, told where its audio waits if it does. */
  attach(member: number, order: ClipOrder): ClipOrder {
    const waiting = this.stretchOf[member]?.stored?.get(spanKey(order.span));
    return waiting ? { ...order, span: { ...order.span, ...waiting } } : order;
  }

  /** Call once the member's record has been written. */
  release(member: number): void {
    const stretch = this.stretchOf[member];
    if (!stretch?.stored || --stretch.uses > 0) return;
    rmSync(stretch.file, { force: true });
    this.roomBytes! += stretch.bytes;
    stretch.stored = undefined;
  }

  async close(): Promise<void> {
    for (const { storing, file } of this.stretches.values()) await storing?.then(() => rmSync(file, { force: true }));
  }

  /** After any failure the clips are read one by one, which finds the one to blame. */
  private async store(stretch: Stretch): Promise<void> {
    const { kind, file } = stretch;
    const placed = stretch.members.map(this.factsOf).map((facts) => ({ span: facts.span, ...placeOf(facts)! }));
    const clips = [...new Map(placed.map((clip) => [spanKey(clip.span), clip])).values()];
    if (clips.length < 2) return;
    stretch.bytes = clips.reduce((sum, { mostBytes }) => sum + mostBytes, 0);
    const spans = clips.sort((a, b) => a.position - b.position).map(({ span }) => span);
    try {
      if (this.roomBytes === undefined) {
        const { bavail, bsize } = statfsSync(this.folder);
        this.roomBytes = bavail * bsize * DISK_SHARE;
      }
      if (stretch.bytes > this.roomBytes) return;
      this.roomBytes -= stretch.bytes;
      if (kind === 'segments') {
        const stored = await this.pool.run('storeSpans', { spans, file });
        stretch.stored = new Map(spans.map((span, at) => [spanKey(span), { stored: stored[at] ?? undefined }]));
      } else {
        const { clips: unpacked, sizeBytes } = await this.pool.run('storeUnpacked', {
          paths: spans.map(({ path }) => path),
          file,
        });
        this.roomBytes += stretch.bytes - sizeBytes;
        stretch.bytes = sizeBytes;
        stretch.stored = new Map(spans.map((span, at) => [spanKey(span), { unpacked: unpacked[at] ?? undefined }]));
      }
    } catch {
      rmSync(file, { force: true });
    }
  }
}
