import { resolve } from 'node:path';
import { wav16Bytes } from '../audio/encode-wav.ts';
import { UserError } from '../errors.ts';
import type { Dataset } from '../project/dataset.ts';
import { formatFilter } from '../project/filter.ts';
import { planAndSummarise } from '../recipes/epoch-views.ts';
import { groupLeftOut, type LeftOut, type LeftOutGroup } from '../recipes/left-out.ts';
import { frameWidthOf } from '../recipes/shapes.ts';
import type { Vocabulary } from '../recipes/targets.ts';
import { droppedFrom, type TrainingSet } from '../recipes/training-set.ts';
import { DEFAULT_SHARD_MEGABYTES } from './options.ts';
import { checkExport, storeOf, type ExportRequest } from './plan.ts';

export interface ExportPreview {
  clips: number;
  seconds: number;
  /** Before any compression. */
  estimatedBytes: number;
  /** What is known before decoding. The export may find more. */
  leftOut: LeftOutGroup[];
  /** Why this export cannot start, such as a file that is in the way. */
  refusal: string | null;
  /** The folder holds an earlier export, which this one replaces. */
  replaces: boolean;
  /** The same export from the command line. */
  command: string;
}

export async function previewExport(
  dataset: Dataset,
  vocabulary: Vocabulary,
  set: TrainingSet,
  request: ExportRequest,
): Promise<ExportPreview> {
  const { recipe, format } = request;
  const { samples, frames } = set.lengths;
  const { plan, totals } = format === 'npz' ? planAndSummarise(set, recipe, request) : {};
  const kept = plan ? [...new Set(plan.order)] : set.clips.map((_, at) => at);
  const sum = (of: (at: number) => number) => kept.reduce((total, at) => total + of(at), 0);
  const badRows = dataset.badRows.map((row): LeftOut => ({ id: null, code: 'bad-row', ...row }));
  const preview: ExportPreview = {
    clips: kept.length,
    seconds: sum((at) => samples[at]!) / recipe.audio.sampleRateHz,
    estimatedBytes: 0,
    leftOut: groupLeftOut([...badRows, ...(plan ? droppedFrom(dataset, set, plan) : set.leftOut)]),
    refusal: null,
    replaces: false,
    command: commandFor(dataset, request),
  };
  try {
    const store = storeOf(request);
    const frameBytes = frameWidthOf(recipe) * 4;
    const storedFrames = (at: number) =>
      recipe.features?.fixedSeconds ? (recipe.features.fixedSeconds * 1000) / recipe.features.hopMs : frames[at]!;
    const isRaw = format === 'tfrecord' && Object.values({ ...recipe.shards.fields }).includes('rawSamples');
    const audioBytes = (at: number) => (store === 'features' ? 0 : isRaw ? samples[at]! * 4 : wav16Bytes(samples[at]!));
    const metadataBytes = format === 'webdataset' ? 2800 : 350;
    preview.estimatedBytes = totals
      ? totals.paddedFrames * frameBytes
      : sum((at) => metadataBytes + audioBytes(at) + (store === 'audio' ? 0 : storedFrames(at) * frameBytes));
    preview.replaces = (await checkExport(dataset, vocabulary, request)).replaces;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    preview.refusal = error.message;
  }
  return preview;
}

/** For a POSIX shell or PowerShell, which both leave what is in single quotes alone. */
function shellWord(word: string): string {
  if (/^[\w./-]+$/.test(word)) return word;
  return `'${process.platform === 'win32' ? word.replace(/['‘’]/g, '$&$&') : word.replaceAll("'", String.raw`'\''`)}'`;
}

/** It needs no --recipe, because the command line reads the same project. */
function commandFor(dataset: Dataset, request: ExportRequest): string {
  const options = {
    '--format': request.format,
    '--store': request.store,
    '--where': formatFilter(request.filter),
    '--shard-clips': request.clipsPerShard,
    '--shard-mb': request.shardMegabytes === DEFAULT_SHARD_MEGABYTES ? null : request.shardMegabytes,
    '--epoch': request.epoch,
    '-o': resolve(request.folder),
  };
  const words = Object.entries(options).flatMap(([flag, value]) => (value ? [flag, String(value)] : []));
  const paths = dataset.projects.map((project) => project.pathToOpen);
  return ['earmark', 'export', ...paths, ...words, ...(request.evaluation ? ['--evaluation'] : [])]
    .map(shellWord)
    .join(' ');
}
