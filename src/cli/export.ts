import { join, resolve } from 'node:path';
import type { ExportFormat, Store } from '../export/options.ts';
import { REPORT_FILE } from '../export/report.ts';
import { runExport } from '../export/run.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { parseFilter } from '../project/filter.ts';
import { groupLeftOut, isFault } from '../recipes/left-out.ts';
import type { Pass } from '../recipes/prepare.ts';
import { formatBytes, formatCount, formatDuration, formatNumber } from '../units.ts';
import { chooseRecipe, type RecipeOptions } from './choose-recipe.ts';
import { describeLeftOut, printJson, printLines } from './output.ts';
import { withDataset, type DatasetOptions } from './with-dataset.ts';

interface ExportOptions extends DatasetOptions, RecipeOptions, Pass {
  format: ExportFormat;
  output: string;
  store?: Store;
  shardClips?: number;
  shardMb: number;
}

export function exportShards(runtime: Runtime, paths: string[], options: ExportOptions): Promise<number> {
  const { format, epoch, evaluation, store = null, shardClips = null, shardMb } = options;
  const filter = parseFilter(options.where ?? '');
  const folder = resolve(options.output);
  return withDataset(runtime, paths, options, async (dataset) => {
    const recipe = await chooseRecipe(runtime.home, options, dataset.recipe);
    const request = {
      recipe,
      filter,
      format,
      store,
      folder,
      clipsPerShard: shardClips,
      shardMegabytes: shardMb,
      epoch,
      evaluation,
    };
    const report = await dataset.run('Exporting', 'clips', (job) => runExport(dataset, request, job));

    const { clips, shards, leftOut } = report;
    const files =
      format === 'npz' ? formatCount(shards.length, 'batch', 'batches') : formatCount(shards.length, 'shard');
    const bytes = formatBytes(shards.reduce((sum, shard) => sum + shard.bytes, 0));
    if (options.json) await printJson(report);
    else {
      await printLines([
        `Wrote ${formatNumber(clips.written)} of ${formatCount(clips.total, 'clip')} (${formatDuration(report.seconds)}) as ${files}, ${bytes}.`,
        ...(leftOut.length > 0
          ? [`Left out ${formatNumber(leftOut.length)}:`, ...describeLeftOut(groupLeftOut(leftOut))]
          : []),
        `Report: ${join(folder, REPORT_FILE)}`,
      ]);
    }
    return leftOut.some(isFault) ? 1 : 0;
  });
}
