// What an export holds once its shards are finished: their files, the manifests beside them, and the counts for the report.
import { setImmediate } from 'node:timers/promises';
import { wordTimeFiles } from '../formats/word-times/write.ts';
import { writerOf } from '../formats/writers.ts';
import type { LeftOut } from '../recipes/left-out.ts';
import type { Delivery } from './destination.ts';
import { onlyAdapter } from './device.ts';
import { formatFacts } from './options.ts';
import type { ExportPlan } from './plan.ts';
import type { ExportReport } from './report.ts';
import type { Finished } from './resume.ts';
import { finishedShard, resultsOf } from './staged-shard.ts';
import { hasSummary, summaryFiles, writtenClips, type WrittenClip } from './summaries.ts';
import type { LongFile } from './writer.ts';

const MOST_LISTED_CLIPPED = 1000;

export type Contents = Pick<
  ExportReport,
  'adapter' | 'augmentation' | 'wordTimes' | 'splits' | 'renamed' | 'modelLabelled' | 'leftOut'
> & {
  /** Those with `clips` are listed as shards. */
  deliveries: (Delivery & { clips?: number })[];
  smallFiles: LongFile[];
};

export async function contentsOf(plan: ExportPlan, receipts: Finished): Promise<Contents> {
  const { settings, vocabulary } = plan;
  const writer = writerOf(settings.format);
  const listsShards = formatFacts[settings.format].layout !== 'files';
  const contents: Contents = {
    adapter: onlyAdapter(receipts.values()),
    deliveries: [],
    smallFiles: [],
    splits: [],
    renamed: [],
    modelLabelled: [],
    leftOut: [],
  };
  if (plan.copies) contents.augmentation = { ...plan.copies, written: 0, clipped: 0, clippedCopies: [] };
  if (plan.words) contents.wordTimes = { format: settings.wordTimes!, model: plan.words.model, clips: 0, without: [] };
  const { augmentation, wordTimes } = contents;
  // A recipe that repeats may put a clip in two batches. It is counted once.
  const counted = settings.format === 'npz' ? new Set<string>() : null;
  const writtenBySeries: Parameters<typeof summaryFiles>[1] = [];
  const refused = new Map<string, LeftOut>(plan.leftOut.map((clip) => [clip.id!, clip]));

  let firstShard = 0;
  for (const series of plan.series) {
    const split = { name: series.name, clips: 0, seconds: 0 };
    let samples = 0;
    const finished = [];
    const writtenBlocks = [];
    for (const planned of plan.shards.slice(firstShard, (firstShard += series.shardCount))) {
      await setImmediate();
      const receipt = receipts.get(planned)!;
      const { files, folder } = receipt;
      const results = resultsOf(receipt);
      const written: WrittenClip[] | null = hasSummary(settings) ? [] : null;
      results.forEach((result, at) => {
        const member = planned.members[at]!;
        const clip = plan.factsOf(member);
        if ('code' in result) {
          const { id, file, line, copy } = clip;
          refused.set(id, {
            id,
            code: result.code,
            message: result.message,
            file,
            line,
            ...(copy && { copyOf: copy.of }),
          });
        } else if (!counted?.has(clip.id)) {
          counted?.add(clip.id);
          written?.push({
            id: writer.utteranceKey?.(plan.orderOf(member)) ?? clip.id,
            sampleCount: result.sampleCount,
            tokenCount: clip.tokenCount,
          });
          split.clips++;
          if (clip.draftBy) contents.modelLabelled.push({ id: clip.id, by: clip.draftBy });
          samples += result.sampleCount;
          if (clip.copy) augmentation!.written++;
          if (result.clipping && augmentation!.clipped++ < MOST_LISTED_CLIPPED)
            augmentation!.clippedCopies.push({ id: clip.id, message: result.clipping });
        }
      });
      if (written) writtenBlocks.push(writtenClips.pack(written));
      const clips = results.filter((result) => !('code' in result)).length;
      files.forEach((summary, number) => {
        const delivery = { summary, folder, number };
        contents.deliveries.push(listsShards && number === 0 ? { ...delivery, clips } : delivery);
      });
      const shard = finishedShard(plan, planned, resultsOf.bind(null, receipt));
      for (const { clip } of writer.storedId ? shard.entries : []) {
        const as = writer.storedId!(clip, planned.shard, settings);
        if (as !== clip.id) contents.renamed.push({ id: clip.id, as });
      }
      for (const { clip, words } of wordTimes ? shard.entries : []) {
        if (words) wordTimes!.clips++;
        else wordTimes!.without.push(clip.id);
      }
      finished.push(shard);
    }
    writtenBySeries.push([series.name, writtenClips.join(writtenBlocks)]);
    contents.splits.push({ ...split, seconds: samples / settings.recipe.audio.sampleRateHz });
    contents.smallFiles.push(...((await writer.finishSeries?.(series, finished, settings)) ?? []));
    for (const file of wordTimeFiles(series, finished, settings, writer)) contents.smallFiles.push(file);
  }
  contents.smallFiles.push(
    ...(writer.finishExport?.(plan.series, settings) ?? []),
    ...vocabulary.files,
    ...summaryFiles(settings, writtenBySeries, vocabulary.size),
  );
  contents.leftOut = [...plan.badRows, ...refused.values()];
  return contents;
}
