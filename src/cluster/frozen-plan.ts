// An export's plan as one file: each shard's clips, ready for a worker, then a head, then where the head starts. A part
// reads the head and its own shards' clips, and never the project, so later edits cannot reach it.
import { randomUUID } from 'node:crypto';
import { closeSync, existsSync, fstatSync, openSync, readSync } from 'node:fs';
import { open, rename } from 'node:fs/promises';
import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { hasCode, UserError } from '../errors.ts';
import type { ClipOrder } from '../export/example.ts';
import type { ClipFacts, ExportPlan, PlannedShard } from '../export/plan.ts';
import { REPORT_FILE } from '../export/report.ts';
import type { TimedWord } from '../formats/word-times/words.ts';
import { version } from '../version.ts';
import { partsPaths } from './folders.ts';

/** More than are written at a time. */
const SHARDS_IN_MEMORY = 32;

interface Extent {
  offsetBytes: number;
  sizeBytes: number;
}

interface FrozenClip extends Pick<ClipFacts, 'file' | 'line'> {
  order: ClipOrder;
  words?: TimedWord[];
}

export interface ShardHead extends Omit<PlannedShard, 'members'> {
  fingerprint: string;
  clipCount: number;
  seconds: number;
  clips: Extent;
}

export interface PlanHead extends Pick<ExportPlan, 'settings' | 'origin' | 'copies' | 'series' | 'estimatedBytes'> {
  version: string;
  /** The command's arguments, to tell whether a part means this plan. */
  asked: string | null;
  /** The file in the project's cache that remembers finished shards. */
  receipts: string;
  wordModel?: string;
  shards: ShardHead[];
  /** The long lists, which those who only look at the head do not read. */
  rest: Extent;
}

type Rest = Pick<ExportPlan, 'vocabulary' | 'badRows' | 'leftOut'>;

/** The file takes its name once it is whole. */
export async function freezePlan(
  plan: ExportPlan,
  notes: Pick<PlanHead, 'asked' | 'receipts'>,
  signal: AbortSignal,
): Promise<PlanHead> {
  const { settings, origin, copies, series, estimatedBytes, vocabulary, badRows, leftOut } = plan;
  const path = partsPaths(settings.folder).plan;
  const draft = `${path}-${randomUUID()}`;
  const file = await open(draft, 'w');
  let offsetBytes = 0;
  async function append(value: unknown): Promise<Extent> {
    const bytes = serialize(value);
    await file.writeFile(bytes);
    return { offsetBytes: (offsetBytes += bytes.length) - bytes.length, sizeBytes: bytes.length };
  }
  let head: PlanHead;
  try {
    const shards: ShardHead[] = [];
    for (const planned of plan.shards) {
      signal.throwIfAborted();
      const { members, shard, pass } = planned;
      const clips = members.map((member): FrozenClip => {
        const { file, line } = plan.factsOf(member);
        return { order: plan.orderOf(member), file, line, words: plan.words?.of(member) };
      });
      const seconds = clips.reduce((sum, { order }) => sum + order.seconds, 0);
      const fingerprint = plan.fingerprintOf(planned);
      shards.push({ shard, pass, fingerprint, clipCount: clips.length, seconds, clips: await append(clips) });
    }
    const rest = await append({ vocabulary, badRows, leftOut } satisfies Rest);
    const wordModel = plan.words?.model;
    head = { version, ...notes, settings, origin, copies, series, estimatedBytes, wordModel, shards, rest };
    await file.writeFile(Buffer.from(Float64Array.of((await append(head)).offsetBytes).buffer));
    await file.sync();
  } finally {
    await file.close();
  }
  await rename(draft, path);
  return head;
}

/** A plan on disk. It keeps the file open, so a plan that replaces it does not mix with it. The caller must `close` it. */
export class FrozenPlan {
  readonly head: PlanHead;
  private descriptor: number | null;

  constructor(private readonly folder: string) {
    try {
      this.descriptor = openSync(partsPaths(folder).plan, 'r');
    } catch (error) {
      if (!hasCode(error, 'ENOENT', 'ENOTDIR')) throw error;
      const what = existsSync(join(folder, REPORT_FILE))
        ? 'holds a finished export, and no plan for another'
        : 'holds no plan';
      throw new UserError('refused', `${folder} ${what}. Make one with --plan, in a folder that every machine sees.`);
    }
    try {
      const endBytes = fstatSync(this.descriptor).size - 8;
      const offsetBytes = this.bytesAt({ offsetBytes: endBytes, sizeBytes: 8 }).readDoubleLE();
      this.head = this.valueAt<PlanHead>({ offsetBytes, sizeBytes: endBytes - offsetBytes });
      if (this.head.version !== version)
        throw this.unusable(`is Earmark ${this.head.version}'s, and this is ${version}`);
      if (this.head.settings.folder !== folder) throw this.unusable(`was made for ${this.head.settings.folder}`);
    } catch (error) {
      this.close();
      throw error;
    }
  }

  close(): void {
    if (this.descriptor !== null) closeSync(this.descriptor);
    this.descriptor = null;
  }

  /** Its clips are numbered through the shards in order, and are read when first needed. */
  thaw(): ExportPlan {
    const { settings, origin, copies, series, estimatedBytes, wordModel, shards: heads, rest } = this.head;
    const clipCount = heads.reduce((sum, each) => sum + each.clipCount, 0);
    const shardOf = new Int32Array(clipCount);
    const starts: number[] = [];
    const fingerprints = new Map<PlannedShard, string>();
    let next = 0;
    heads.forEach(({ shard, pass, fingerprint, clipCount }, at) => {
      starts.push(next);
      shardOf.fill(at, next, next + clipCount);
      fingerprints.set({ shard, pass, members: Array.from({ length: clipCount }, () => next++) }, fingerprint);
    });

    const loaded = new Map<number, FrozenClip[]>();
    const clipOf = (member: number): FrozenClip => {
      const at = shardOf[member]!;
      if (!loaded.has(at)) {
        if (loaded.size === SHARDS_IN_MEMORY) loaded.delete(loaded.keys().next().value!);
        loaded.set(at, this.valueAt(heads[at]!.clips));
      }
      return loaded.get(at)![member - starts[at]!]!;
    };
    return {
      ...this.valueAt<Rest>(rest),
      settings,
      origin,
      copies,
      series,
      estimatedBytes,
      clipCount,
      shards: [...fingerprints.keys()],
      fingerprintOf: (planned) => fingerprints.get(planned)!,
      orderOf: (member) => clipOf(member).order,
      factsOf(member) {
        const { order, file, line } = clipOf(member);
        return { ...order, file, line };
      },
      words: wordModel === undefined ? undefined : { model: wordModel, of: (member) => clipOf(member).words },
    };
  }

  private bytesAt({ offsetBytes, sizeBytes }: Extent): Buffer {
    if (![offsetBytes, sizeBytes].every((each) => Number.isSafeInteger(each) && each >= 0)) throw this.unusable();
    const bytes = Buffer.allocUnsafeSlow(sizeBytes);
    if (readSync(this.descriptor!, bytes, 0, sizeBytes, offsetBytes) < sizeBytes) throw this.unusable();
    return bytes;
  }

  private valueAt<T>(extent: Extent): T {
    const bytes = this.bytesAt(extent);
    try {
      return deserialize(bytes) as T;
    } catch {
      throw this.unusable();
    }
  }

  private unusable(why = 'is damaged, or was made by a newer Node.js'): UserError {
    return new UserError('refused', `The plan in ${this.folder} ${why}. Make it again with --plan or --slurm.`);
  }
}
