import { UserError } from '../errors.ts';
import { CRASH_MESSAGE, runInOrder } from '../jobs/in-order.ts';
import type { Job } from '../jobs/job-board.ts';
import type { Pool } from '../jobs/pool.ts';
import { WorkerCrash } from '../jobs/worker-process.ts';
import { stampOf } from '../project/stamp.ts';
import type { Checksum } from './checksum.ts';
import { DecodedOnce } from './decoded-once.ts';
import { withDevice } from './device.ts';
import { PARCEL_BYTES } from './options.ts';
import type { EncodedRecord, Placement } from './parcel.ts';
import type { ExportPlan, PlannedShard } from './plan.ts';
import { StagedShard, type Receipt } from './staged-shard.ts';

/** Workers that keep dying, with no clip to blame, are being killed from outside. */
const MOST_ATTEMPTS = 20;

/** The most that an interruption can leave half written. */
const MOST_OPEN_SHARDS = 8;

interface PlannedRecord {
  planned: PlannedShard;
  members: number[];
}

function crashed({ factsOf }: ExportPlan, { members }: PlannedRecord): EncodedRecord {
  return {
    parts: [],
    outcomes: members.map(() => ({ code: 'crashed', message: CRASH_MESSAGE })),
    stamps: members.map((member) => stampOf(factsOf(member).span.path)),
  };
}

/** Runs of records from several shards in turn. The system lets one process at a time write to a file, so workers need several. */
function* interleaved(shards: PlannedShard[], runLength: number, atOnce: number): Generator<PlannedRecord> {
  const open: { planned: PlannedShard; done: number }[] = [];
  for (let next = 0; next < shards.length || open.length > 0;) {
    while (open.length < atOnce && next < shards.length) open.push({ planned: shards[next++]!, done: 0 });
    const { planned, done } = open.shift()!;
    for (const member of planned.members.slice(done, done + runLength)) yield { planned, members: [member] };
    if (done + runLength < planned.members.length) open.push({ planned, done: done + runLength });
  }
}

/** Writes each shard into the folder that `folderOf` gives it. No worker is still writing when this settles. */
export async function writeShards(
  pool: Pool,
  job: Job,
  plan: ExportPlan,
  shards: PlannedShard[],
  folderOf: (planned: PlannedShard) => string,
  scratchFolder: string,
): Promise<Map<PlannedShard, Receipt>> {
  const { settings, gpu } = plan;
  if (settings.device && !gpu)
    return withDevice(plan, pool, job.signal, () => writeShards(pool, job, plan, shards, folderOf, scratchFolder));
  const encoders = gpu?.pool ?? pool;
  const isBatched = settings.format === 'npz';
  const mostClips = settings.codec === 'opus' && settings.store !== 'features' ? 4 : gpu ? 256 : 64;
  // A parcel's last block of frames is only partly filled, which matters less in a larger one.
  const parcelBytes = PARCEL_BYTES * (gpu ? 2 : 1);
  const chunkSize = isBatched
    ? 1
    : Math.min(mostClips, Math.ceil((parcelBytes * plan.clipCount) / plan.estimatedBytes));
  const total = shards.reduce((sum, { members }) => sum + members.length, 0);
  const records = isBatched
    ? shards.map((planned) => ({ planned, members: planned.members }))
    : Object.assign(interleaved(shards, chunkSize, Math.min(encoders.size, MOST_OPEN_SHARDS)), { length: total });

  const decoded = new DecodedOnce(pool, scratchFolder, plan.factsOf);
  await decoded.expect(shards);

  async function encode(chunk: PlannedRecord[], isRetry = false, onCpu = false) {
    await decoded.prepare(chunk.flatMap(({ members }) => members));
    const orders = chunk.map(({ planned: { shard, pass }, members }) => ({
      shard,
      pass,
      clips: members.map((member) => decoded.attach(member, plan.orderOf(member))),
    }));
    const { output, worker } = await (onCpu ? pool : encoders).runAndKeepWorker('encodeParcel', {
      settings: onCpu ? { ...settings, device: undefined } : settings,
      orders,
      isRetry,
    });
    return {
      records: output.records,
      write: (placements: Placement[]) => worker.run('writeParcel', { parcel: output.parcel, placements }),
    };
  }
  type Parcel = Awaited<ReturnType<typeof encode>>;

  /** A worker that dies takes its parcels with it. Encoding gives the same bytes every time, so they are made again. */
  async function deliver(chunk: PlannedRecord[], parcel: Parcel, placements: Placement[]): Promise<Checksum[]> {
    const layoutOf = ({ records }: Parcel) => JSON.stringify(records.map(({ parts }) => parts));
    for (let attempt = 1; ; attempt++) {
      try {
        const again = attempt === 1 ? parcel : await encode(chunk, true);
        if (again !== parcel && layoutOf(again) !== layoutOf(parcel))
          throw new UserError('refused', 'Audio changed during the export.');
        return await again.write(placements);
      } catch (error) {
        if (!(error instanceof WorkerCrash) || attempt === MOST_ATTEMPTS) throw error;
      }
    }
  }

  /** A clip is to blame for ending a GPU's worker only if it ends another worker too. */
  async function refuseIfGpuCrashed(chunk: PlannedRecord[]): Promise<void> {
    const parcel = await encode(chunk, true, true).catch((error: unknown) => {
      if (!(error instanceof WorkerCrash)) throw error;
    });
    if (!parcel) return;
    await parcel.write([]);
    const advice = "Update the card's driver, use fewer workers, or choose the device cpu.";
    throw new UserError('refused', `The GPU (${gpu!.adapter.name}) keeps ending its worker process. ${advice}`);
  }

  const receipts = new Map<PlannedShard, Receipt>();
  const running = new Set<Promise<unknown>>();
  const failures: unknown[] = [];
  const track = (work: Promise<unknown>) => {
    const settled: Promise<unknown> = work
      .catch((error: unknown) => failures.push(error))
      .then(() => running.delete(settled));
    running.add(settled);
  };

  let done = 0;
  job.progress(done, total);
  const open = new Map<PlannedShard, StagedShard>();
  const chunks = runInOrder(records, {
    chunkSize,
    workers: encoders.size,
    signal: job.signal,
    run: encode,
    countOf: (parcel) => parcel.records.length,
    discard: (parcel) => void parcel.write([]).catch(() => {}),
  });
  try {
    for await (const { items: chunk, output: parcel } of chunks) {
      if (gpu && !parcel) await refuseIfGpuCrashed(chunk);
      const placements: Parameters<StagedShard['place']>[1] = [];
      const touched = new Set<StagedShard>();
      for (const [at, record] of chunk.entries()) {
        const current = open.get(record.planned) ?? new StagedShard(plan, record.planned, folderOf(record.planned));
        open.set(record.planned, current);
        current.place(parcel?.records[at] ?? crashed(plan, record), placements);
        touched.add(current);
        done += record.members.length;
      }
      const written = Promise.resolve(parcel && deliver(chunk, parcel, placements)).then((checksums) => {
        placements.forEach(({ checksum }, at) => Object.assign(checksum, checksums![at]));
        for (const { members } of chunk) for (const member of members) decoded.release(member);
      });
      track(written);
      for (const shard of touched) {
        shard.writes.push(written);
        if (!shard.isFull) continue;
        open.delete(shard.planned);
        track(shard.finish().then((receipt) => receipts.set(shard.planned, receipt)));
      }
      job.progress(done, total);
      if (failures.length > 0) break;
    }
  } finally {
    await Promise.all(running);
    await decoded.close();
  }
  if (failures.length > 0) throw failures[0];
  return receipts;
}
