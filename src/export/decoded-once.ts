// Segments of a compressed recording are decoded together, in one pass, when the first of them is needed. They wait on
// disk until the last has been written. So the work does not depend on the export's order, copies or number of workers.
import { rmSync, statfsSync } from 'node:fs';
import { join } from 'node:path';
import { canSeek, seeksForFree } from '../audio/containers.ts';
import type { AudioSpan } from '../audio/decode.ts';
import type { StoredSpan } from '../audio/decoded-store.ts';
import type { Pool } from '../jobs/pool.ts';
import type { ClipOrder } from './example.ts';
import type { ClipFacts } from './plan.ts';

/** Stretches of this length let every worker take part of one recording, and keep little on disk in the source's order. */
const STRETCH_SECONDS = 600;
/** Of the free space. Past it, segments are read by seeking. */
const DISK_SHARE = 0.25;
/** No usual format decodes at a higher rate. */
const BYTES_PER_SECOND = 48_000 * 4;

interface Stretch {
  file: string;
  /** By `spanKey`. */
  clips: Map<string, AudioSpan>;
  /** How many records have yet to be written. */
  uses: number;
  bytes: number;
  storing?: Promise<void>;
  stored?: Map<string, StoredSpan | null>;
}

const spanKey = ({ startSeconds, durationSeconds }: AudioSpan) => `${startSeconds} ${durationSeconds}`;

export class DecodedOnce {
  private readonly stretchOf = new Map<number, Stretch>();
  private roomBytes: number | undefined;

  /** `members` are the clips that will be written, each as often as it will be. */
  constructor(
    private readonly pool: Pool,
    private readonly folder: string,
    factsOf: (member: number) => ClipFacts,
    members: number[],
  ) {
    const stretches = new Map<string, Stretch>();
    for (const member of members) {
      const { span, encoding, seconds } = factsOf(member);
      if ((span.startSeconds === 0 && span.durationSeconds === null) || seeksForFree(encoding)) continue;
      const key = `${canSeek(encoding) && Math.floor(span.startSeconds / STRETCH_SECONDS)} ${span.channel} ${span.path}`;
      const file = join(folder, `decoded-${stretches.size}`);
      const stretch = stretches.get(key) ?? { file, clips: new Map<string, AudioSpan>(), uses: 0, bytes: 0 };
      if (!stretch.clips.has(spanKey(span))) stretch.bytes += seconds * BYTES_PER_SECOND;
      stretch.clips.set(spanKey(span), span);
      stretch.uses++;
      stretches.set(key, stretch);
      this.stretchOf.set(member, stretch);
    }
  }

  /** Decodes the stretches of these members, unless that has been done. */
  async prepare(members: number[]): Promise<void> {
    const stretches = members
      .flatMap((member) => this.stretchOf.get(member) ?? [])
      .filter(({ clips }) => clips.size > 1);
    await Promise.all(stretches.map((stretch) => (stretch.storing ??= this.store(stretch))));
  }

  /** The order, told where its samples wait if they do. */
  attach(member: number, order: ClipOrder): ClipOrder {
    const stored = this.stretchOf.get(member)?.stored?.get(spanKey(order.span));
    return stored ? { ...order, span: { ...order.span, stored } } : order;
  }

  /** Call once the member's record has been written. */
  release(member: number): void {
    const stretch = this.stretchOf.get(member);
    if (!stretch?.stored || --stretch.uses > 0) return;
    rmSync(stretch.file, { force: true });
    this.roomBytes! += stretch.bytes;
    stretch.stored = undefined;
  }

  async close(): Promise<void> {
    for (const { storing, file } of new Set(this.stretchOf.values()))
      await storing?.then(() => rmSync(file, { force: true }));
  }

  /** After any failure the segments are read one by one, which finds the clip to blame. */
  private async store(stretch: Stretch): Promise<void> {
    const clips = [...stretch.clips.values()].sort((a, b) => a.startSeconds - b.startSeconds);
    try {
      if (this.roomBytes === undefined) {
        const { bavail, bsize } = statfsSync(this.folder);
        this.roomBytes = bavail * bsize * DISK_SHARE;
      }
      if (stretch.bytes > this.roomBytes) return;
      this.roomBytes -= stretch.bytes;
      const stored = await this.pool.run('storeSpans', { spans: clips, file: stretch.file });
      stretch.stored = new Map(clips.map((clip, at) => [spanKey(clip), stored[at]!]));
    } catch {
      rmSync(stretch.file, { force: true });
    }
  }
}
