import { join, resolve } from 'node:path';
import { describeDevice, type DeviceChoice } from '../devices/names.ts';
import { describeDrafts, describeWordTimes } from '../draft/report.ts';
import type { AudioCodec, ClipOrderChoice, ExportFormat, Store, WordTimeFormat } from '../export/options.ts';
import { filesOf, REPORT_FILE, type CopyReport } from '../export/report.ts';
import { runExport } from '../export/run.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { parseFilter } from '../project/filter.ts';
import { groupLeftOut, isFault } from '../recipes/left-out.ts';
import { withAugment } from '../recipes/parse.ts';
import type { Pass } from '../recipes/prepare.ts';
import { formatBytes, formatCount, formatDuration, formatNumber } from '../units.ts';
import { clockOf, type ChainOptions } from './augment-options.ts';
import { chooseRecipe, type RecipeOptions } from './choose-recipe.ts';
import { describeLeftOut, printJson, printLines, printable } from './output.ts';
import { withDataset, type DatasetOptions } from './with-dataset.ts';

interface ExportOptions extends DatasetOptions, RecipeOptions, ChainOptions, Pass {
  format: ExportFormat;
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

export function exportShards(runtime: Runtime, paths: string[], options: ExportOptions): Promise<number> {
  const { format, epoch, evaluation, store = null, audio = null, order, shardClips = null, shardMb } = options;
  const filter = parseFilter(options.where ?? '');
  const folder = resolve(options.output);
  const clock = clockOf(options);
  // Naming augmentations asks for copies, so an export that can have none is refused.
  const copies = options.copies ?? (options.augment ? 1 : null);
  return withDataset(runtime, paths, options, async (dataset) => {
    const recipe = withAugment(await chooseRecipe(runtime.home, options, dataset.recipe), options);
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
    const { report, snippets, reusedShards, removedFiles } = await dataset.run('Exporting', 'clips', (job) =>
      runExport(dataset, request, job),
    );

    const { clips, shards, leftOut } = report;
    const unit =
      format === 'npz' ? formatCount(shards.length, 'batch', 'batches') : formatCount(shards.length, 'shard');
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
  });
}
