import { hasCode, messageOf, UserError } from '../errors.ts';
import { CRASH_MESSAGE, runInOrder } from '../jobs/in-order.ts';
import type { Job } from '../jobs/job-board.ts';
import type { Pool } from '../jobs/pool.ts';
import { WorkerCrash } from '../jobs/worker-process.ts';
import type { Dataset } from '../project/dataset.ts';
import { formatFilter } from '../project/filter.ts';
import type { LeftOut, Reason } from '../recipes/left-out.ts';
import { Vocabulary } from '../recipes/targets.ts';
import { leaveOut, type ChosenClip } from '../recipes/training-set.ts';
import { sha256 } from './destination.ts';
import type { ClipOrder } from './example.ts';
import { orderWriter } from './orders.ts';
import type { EncodeSettings, Placement, RecordOrder } from './parcel.ts';
import { checkExport, planRecords, storeOf, type ExportRequest, type PlannedRecord } from './plan.ts';
import type { ExportReport } from './report.ts';
import { ShardLayout } from './shard-layout.ts';
import { summaryFiles, type WrittenClip } from './summaries.ts';

/** Writes the shards and their report. If it fails or is cancelled, the folder is left as it was. */
export async function runExport(dataset: Dataset, request: ExportRequest, job: Job): Promise<ExportReport> {
  const { recipe, format } = request;
  await (format === 'npz' ? dataset.measure() : dataset.read);
  // No edit may land between building the alphabet and choosing the clips, or the two could disagree.
  const { vocabulary, destination, records, leftOut, orderOf } = await dataset.holdingEdits(async () => {
    const vocabulary = await Vocabulary.load(dataset, recipe);
    const destination = await checkExport(dataset, vocabulary, request);
    return {
      vocabulary,
      destination,
      ...(await planRecords(dataset, vocabulary, request)),
      orderOf: await orderWriter(dataset, vocabulary, request),
    };
  });

  const settings: EncodeSettings = {
    recipe,
    format,
    store: storeOf(request),
    blankId: vocabulary.tokenizer?.blankId ?? 0,
  };
  const layout = new ShardLayout(destination.staging, recipe, format, request.shardMegabytes * 1e6);
  // A recipe that repeats may put a clip in two batches. It is counted once.
  const written = new Map<string, WrittenClip>();
  const refused = new Map<string, LeftOut>(leftOut.map((clip) => [clip.id!, clip]));
  try {
    await destination.begin();
    await writeRecords(
      { pool: dataset.runtime.background, job, settings, layout, orderOf },
      records,
      (record, clip, outcome) => {
        if ('code' in outcome) refused.set(clip.id, leaveOut(dataset, clip, outcome));
        else written.set(clip.id, { id: clip.id, series: record.series.name, ...outcome });
      },
    );
    const shards = await layout.finish();
    job.signal.throwIfAborted();
    if (written.size === 0 && destination.replaces) {
      const [first] = refused.values();
      throw new UserError(
        'refused',
        `No clip could be written, so the earlier export was kept. ${first!.id}: ${first!.message}`,
      );
    }

    const clips = [...written.values()];
    const sidecars = [...vocabulary.files(), ...summaryFiles(recipe, clips, vocabulary.size)];
    const allLeftOut = [
      ...dataset.badRows.map((row): LeftOut => ({ id: null, code: 'bad-row', ...row })),
      ...refused.values(),
    ];
    const report: ExportReport = {
      earmarkExport: 1,
      format,
      store: settings.store,
      device: 'cpu',
      sources: dataset.projects.map(({ source }) => source.path),
      where: formatFilter(request.filter),
      epoch: request.epoch,
      evaluation: request.evaluation,
      recipe,
      clips: { total: clips.length + allLeftOut.length, written: clips.length, leftOut: allLeftOut.length },
      seconds: clips.reduce((sum, { sampleCount }) => sum + sampleCount, 0) / recipe.audio.sampleRateHz,
      shards,
      files: sidecars.map(({ name }) => name),
      checksums: Object.fromEntries(sidecars.map(({ name, content }) => [name, sha256(content)])),
      leftOut: allLeftOut,
    };
    await destination.commit(report, sidecars);
    return report;
  } catch (error) {
    await destination.abandon().catch(() => {});
    if (hasCode(error, 'ENOSPC', 'EDQUOT'))
      throw new UserError('refused', `The disk that holds ${destination.folder} is full.`);
    if (!hasCode(error, 'EACCES', 'EPERM', 'EROFS', 'ENOTDIR', 'ENOENT', 'EFBIG')) throw error;
    throw new UserError('refused', `${destination.folder} could not be written to: ${messageOf(error)}`);
  }
}

interface Writing {
  pool: Pool;
  job: Job;
  settings: EncodeSettings;
  layout: ShardLayout;
  orderOf: (clip: ChosenClip) => ClipOrder | Reason;
}

type Outcome = Reason | { sampleCount: number; tokenCount: number };

/** Tells `account` what became of every clip, in order. No worker is still writing when this settles. */
async function writeRecords(
  { pool, job, settings, layout, orderOf }: Writing,
  records: PlannedRecord[],
  account: (record: PlannedRecord, clip: ChosenClip, outcome: Outcome) => void,
): Promise<void> {
  const encode = async (chunk: PlannedRecord[]) => {
    const verdicts = chunk.map(({ clips }) => clips.map(orderOf));
    const orders = chunk.map(({ pass }, at): RecordOrder => ({
      pass,
      clips: verdicts[at]!.filter((order) => 'span' in order),
    }));
    const { output, worker } = await pool.runAndKeepWorker('encodeParcel', { settings, orders });
    return {
      ...output,
      verdicts,
      write: (placements: Placement[]) => worker.run('writeParcel', { parcel: output.parcel, placements }),
    };
  };
  type Parcel = Awaited<ReturnType<typeof encode>>;

  /** A worker that dies takes its parcels with it. Encoding gives the same bytes every time, so they are made again. */
  const deliver = async (
    chunk: PlannedRecord[],
    parcel: Parcel,
    placements: Placement[],
    attempts = 20,
  ): Promise<void> => {
    try {
      await parcel.write(placements);
    } catch (error) {
      if (!(error instanceof WorkerCrash) || attempts === 0) throw error;
      const again = await encode(chunk);
      const sizes = ({ records }: Parcel) => records.map(({ bytes }) => bytes).join();
      if (sizes(again) !== sizes(parcel)) throw new UserError('refused', 'Audio changed during the export.');
      await deliver(chunk, again, placements, attempts - 1);
    }
  };

  const total = records.reduce((sum, { clips }) => sum + clips.length, 0);
  let done = 0;
  job.progress(done, total);
  const deliveries = new Set<Promise<unknown>>();
  const failures: unknown[] = [];
  const chunks = runInOrder(records, {
    chunkSize: settings.format === 'npz' ? 1 : 64,
    workers: pool.size,
    signal: job.signal,
    run: encode,
    countOf: (parcel) => parcel.records.length,
    discard: (parcel) => void parcel.write([]).catch(() => {}),
  });
  try {
    for await (const { items: chunk, output: parcel } of chunks) {
      const placements: Placement[] = [];
      let start = 0;
      chunk.forEach((record, at) => {
        const encoded = parcel?.records[at];
        let [next, stored] = [0, 0];
        record.clips.forEach((clip, index) => {
          const verdict = parcel?.verdicts[at]![index] ?? { code: 'crashed', message: CRASH_MESSAGE };
          const outcome = 'code' in verdict ? verdict : encoded!.outcomes[next++]!;
          if (typeof outcome === 'number') stored++;
          account(
            record,
            clip,
            typeof outcome === 'number'
              ? { sampleCount: outcome, tokenCount: (verdict as ClipOrder).tokenCount }
              : outcome,
          );
        });
        done += record.clips.length;
        if (!encoded?.bytes) return;
        const { path, offset } = layout.place(record.series, encoded, stored);
        const previous = placements.at(-1);
        if (previous?.path === path) previous.end += encoded.bytes;
        else placements.push({ path, offset, start, end: start + encoded.bytes });
        start += encoded.bytes;
      });
      job.progress(done, total);
      if (!parcel) continue;
      const delivery = deliver(chunk, parcel, placements).catch((error: unknown) => failures.push(error));
      deliveries.add(delivery);
      void delivery.then(() => deliveries.delete(delivery));
      if (failures.length > 0) break;
    }
  } finally {
    await Promise.all(deliveries);
  }
  if (failures.length > 0) throw failures[0];
}
