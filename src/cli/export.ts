import { join, resolve } from 'node:path';
import type { Command } from 'commander';
import { describeDevice, type DeviceChoice } from '../devices/names.ts';
import { describeDrafts, describeWordTimes } from '../draft/report.ts';
import { UserError } from '../errors.ts';
import {
  exportFormats,
  type AudioCodec,
  type ClipOrderChoice,
  type ExportFormat,
  type Store,
  type WordTimeFormat,
} from '../export/options.ts';
import { filesOf, REPORT_FILE, type CopyReport } from '../export/report.ts';
import { runExport, type ExportResult } from '../export/run.ts';
import type { ExportRequest } from '../export/settings.ts';
import type { Runtime } from '../jobs/runtime.ts';
import type { Dataset } from '../project/dataset.ts';
import { parseFilter } from '../project/filter.ts';
import { groupLeftOut, isFault } from '../recipes/left-out.ts';
import { withAugment } from '../recipes/parse.ts';
import type { Pass } from '../recipes/prepare.ts';
import { voiceRateWarning } from '../recipes/voice-rate.ts';
import { formatBytes, formatCount, formatDuration, formatNumber } from '../units.ts';
import { clockOf, type ChainOptions } from './augment-options.ts';
import { chooseRecipe, type RecipeOptions } from './choose-recipe.ts';
import type { ClusterOptions } from './cluster-options.ts';
import { describeLeftOut, printJson, printLines, printNote, printable } from './output.ts';
import { withDataset, type DatasetOptions } from './with-dataset.ts';

export interface ExportOptions extends DatasetOptions, RecipeOptions, ChainOptions, ClusterOptions, Pass {
  format?: ExportFormat;
  output: string;
  store?: Store;
  audio?: AudioCodec;
  order: ClipOrderChoice;
  shardClips?: number;
  shardMb: number;
  copies?: number;
  wordTimes?: WordTimeFormat;
  model?: string;
  device: DeviceChoice;
}

function describeCopies({ written, clipped, clippedCopies: [first], notes }: CopyReport): string[] {
  const lines = [`${formatCount(written, 'is an augmented copy', 'are augmented copies')}.`, ...notes];
  if (first)
    lines.push(`${formatCount(clipped, 'copy', 'copies')} passed full scale, such as ${first.id}: ${first.message}`);
  return lines.map(printable);
}

export function withRequest<T>(
  runtime: Runtime,
  paths: string[],
  options: ExportOptions,
  use: (dataset: Dataset, request: ExportRequest) => Promise<T>,
): Promise<T> {
  const { format, epoch, evaluation, store = null, audio = null, order, shardClips = null, shardMb } = options;
  if (paths.length === 0) throw new UserError('bad-request', 'Name the dataset to export.');
  if (!format) throw new UserError('bad-request', `Choose a --format: ${exportFormats.join(', ')}.`);
  const filter = parseFilter(options.where ?? '');
  const folder = resolve(options.output);
  const clock = clockOf(options);
  // Naming augmentations asks for copies, so an export that can have none is refused.
  const copies = options.copies ?? (options.augment ? 1 : null);
  return withDataset(runtime, paths, options, async (dataset) => {
    const recipe = withAugment(await chooseRecipe(runtime.home, options, dataset.recipe), options);
    const rateWarning = voiceRateWarning(format, recipe);
    if (rateWarning) printNote(printable(`${rateWarning} --recipe tts gives that.`));
    const request = {
      recipe,
      filter,
      format,
      store,
      audio,
      order,
      folder,
      clipsPerShard: shardClips,
      shardMegabytes: shardMb,
      epoch,
      evaluation,
      copies,
      clock,
      wordTimes: options.wordTimes,
      model: options.model,
      device: options.device,
    };
    return use(dataset, request);
  });
}

/** Returns the exit status. */
export async function printResult(result: ExportResult, options: ExportOptions): Promise<number> {
  const { report, snippets, reusedShards, removedFiles } = result;
  const [{ format }, folder] = [report, resolve(options.output)];
  const { clips, shards, leftOut } = report;
  const unit = format === 'npz' ? formatCount(shards.length, 'batch', 'batches') : formatCount(shards.length, 'shard');
  const files = shards.length > 0 ? unit : formatCount(report.files.length, 'file');
  const bytes = formatBytes(filesOf(report).reduce((sum, file) => sum + file.bytes, 0));
  const [snippet] = Object.values(snippets);
  if (options.json) await printJson({ ...report, snippets, reusedShards, removedFiles });
  else {
    await printLines([
      `Wrote ${formatNumber(clips.written)} of ${formatCount(clips.total, 'clip')} (${formatDuration(report.seconds)}) as ${files}, ${bytes}.`,
      ...(report.adapter ? [printable(`Features were computed with ${describeDevice(report)}.`)] : []),
      ...(report.augmentation ? describeCopies(report.augmentation) : []),
      ...[describeDrafts(format, report.modelLabelled.length) ?? []].flat(),
      ...(report.wordTimes ? [printable(describeWordTimes(report.wordTimes))] : []),
      ...(leftOut.length > 0
        ? [`Left out ${formatNumber(leftOut.length)}:`, ...describeLeftOut(groupLeftOut(leftOut))]
        : []),
      ...(reusedShards > 0 && shards.length > 0
        ? [`${formatNumber(reusedShards)} had not changed, and were kept.`]
        : []),
      ...(report.renamed.length > 0
        ? [`This format cannot hold ${formatCount(report.renamed.length, 'id')}; the report lists their new names.`]
        : []),
      ...(removedFiles.length > 0
        ? [`Removed ${formatCount(removedFiles.length, 'file')} of the earlier export, such as ${removedFiles[0]}.`]
        : []),
      `Report: ${join(folder, REPORT_FILE)}`,
      ...(snippet ? ['', 'To load it in Python:', '', snippet] : []),
    ]);
  }
  return leftOut.some(isFault) ? 1 : 0;
}

export async function exportShards(
  runtime: Runtime,
  paths: string[],
  options: ExportOptions,
  command: Command,
): Promise<number> {
  const { slurm, plan, part, finish, status } = options;
  const stray =
    (slurm ?? status) ? undefined : (['parts', 'partition', 'time', 'sbatch'] as const).find((name) => name in options);
  if (stray) throw new UserError('bad-request', `--${stray} needs --slurm.`);
  if (slurm ?? plan ?? part ?? finish ?? status)
    return (await import('./export-cluster.ts')).exportOnCluster(runtime, paths, options, command);
  return withRequest(runtime, paths, options, async (dataset, request) =>
    printResult(await dataset.run('Exporting', 'clips', (job) => runExport(dataset, request, job)), options),
  );
}
