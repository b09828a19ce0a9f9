// The last steps of every export: checking what the folder holds, writing the report, and giving the files their names.
import { join } from 'node:path';
import { hasCode, messageOf, UserError } from '../errors.ts';
import type { Job } from '../jobs/job-board.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { changedFiles } from './changed-files.ts';
import type { Contents } from './contents.ts';
import { inTheWay, type Destination } from './destination.ts';
import { formatFacts } from './options.ts';
import type { ExportPlan } from './plan.ts';
import type { ExportReport } from './report.ts';
import { stageFile } from './staged-shard.ts';

const isFull = (error: unknown) => hasCode(error, 'ENOSPC', 'EDQUOT', 'EFBIG');

/** What to tell the user when writing in `folder` failed. Other errors come back as they are. */
export function writeFailure(folder: string, error: unknown): unknown {
  if (isFull(error))
    return new UserError(
      'refused',
      `There is no more room in ${folder}. Make some and export again, which keeps the shards that are finished.`,
    );
  if (!hasCode(error, 'EACCES', 'EPERM', 'EROFS', 'ENOTDIR', 'ENOENT', 'EIO', 'ESTALE')) return error;
  return new UserError('refused', `${folder} could not be written to: ${messageOf(error)}`);
}

/** Stages what `produce` makes, then gives it its names. */
export async function deliver(
  runtime: Runtime,
  destination: Destination,
  { settings, origin }: Pick<ExportPlan, 'settings' | 'origin'>,
  job: Job,
  produce: () => Promise<Contents>,
): Promise<{ report: ExportReport; removedFiles: string[] }> {
  const { folder, earlier } = destination;
  try {
    await destination.begin();
    await checkEarlierFiles(destination, runtime, job);
    const { deliveries, smallFiles, adapter, augmentation, wordTimes, splits, renamed, modelLabelled, leftOut } =
      await produce();
    const written = splits.reduce((sum, { clips }) => sum + clips, 0);
    if (written === 0 && earlier.size > 0) {
      const first = leftOut.find(({ id }) => id !== null);
      throw new UserError(
        'refused',
        `No clip could be written, so the earlier export was kept. ${first?.id}: ${first?.message}`,
      );
    }
    const { staging } = destination;
    for (const [number, file] of smallFiles.entries())
      deliveries.push({ summary: await stageFile(join(staging, String(number)), file), folder: staging, number });
    job.signal.throwIfAborted();

    const { format, store, codec, recipe } = settings;
    const report: ExportReport = {
      earmarkExport: 1,
      format,
      store,
      audio: store === 'features' || formatFacts[format].codecs.length === 0 ? null : codec,
      order: origin.order,
      device: settings.device ?? 'cpu',
      ...(adapter && { adapter }),
      sources: origin.sources,
      where: origin.where,
      epoch: origin.epoch,
      evaluation: origin.evaluation,
      recipe,
      clips: { total: written + leftOut.length, written, leftOut: leftOut.length },
      ...(augmentation && { augmentation }),
      ...(wordTimes && { wordTimes }),
      seconds: splits.reduce((sum, { seconds }) => sum + seconds, 0),
      splits,
      shards: deliveries.flatMap(({ summary: { file, bytes, crc32 }, clips }) =>
        clips === undefined ? [] : [{ file, clips, bytes, crc32 }],
      ),
      files: deliveries.filter(({ clips }) => clips === undefined).map(({ summary }) => summary),
      renamed,
      modelLabelled,
      leftOut,
    };
    return { report, removedFiles: await destination.commit(report, deliveries) };
  } catch (error) {
    await (isFull(error) ? destination.leaveToResume() : destination.abandon()).catch(() => {});
    throw writeFailure(folder, error);
  }
}

/** A file of an earlier export that has changed since, even at the same size, is no longer Earmark's to replace or to trust. */
async function checkEarlierFiles(destination: Destination, { jobs, background }: Runtime, job: Job): Promise<void> {
  const { folder, earlier } = destination;
  if (earlier.size === 0) return;
  const changed = await jobs.run(
    'Checking the earlier export',
    'files',
    (checking) => changedFiles(background, checking, folder, [...earlier.values()]),
    job.signal,
  );
  const others = changed.flatMap(({ file }) => destination.alternatives.get(file) ?? []);
  const stillChanged = await changedFiles(background, job, folder, others);
  if (stillChanged.length > 0 || others.length < changed.length)
    throw inTheWay(
      folder,
      changed.map(({ file }) => file),
    );
  for (const summary of others) earlier.set(summary.file, summary);
}
