import { resolve } from 'node:path';
import { UserError } from '../errors.ts';
import { inTurns } from '../jobs/in-turns.ts';
import type { Dataset } from '../project/dataset.ts';
import { formatFilter } from '../project/filter.ts';
import { groupLeftOut, type LeftOut, type LeftOutGroup } from '../recipes/left-out.ts';
import type { Vocabulary } from '../recipes/targets.ts';
import type { TrainingSet } from '../recipes/training-set.ts';
import { shellWord } from '../shell-word.ts';
import { inspectDestination, refuseImpossibleSelection, territoryOfFiles, territoryOfPlan } from './checks.ts';
import { refuseImpossibleCopies, type CopyPlan } from './copies.ts';
import { correctManifests } from './corrected-manifest.ts';
import type { Territory } from './destination.ts';
import { DEFAULT_SHARD_MEGABYTES, formatFacts, type AudioCodec, type Store } from './options.ts';
import { planExport } from './plan.ts';
import { refuseImpossibleWordTimes, type ExportRequest } from './settings.ts';
import type { ExportSettings } from './writer.ts';

export interface ExportPreview {
  /** Copies included. */
  clips: number;
  /** Null if no copies are wanted. */
  augmentation: (CopyPlan & { planned: number }) | null;
  /** How many have a model's draft for their transcript. */
  drafts: number;
  seconds: number;
  estimatedBytes: number;
  /** Shards or batches. Null for a format that has none. */
  shards: number | null;
  /** What the request's nulls come to. Null when the request is refused. */
  resolved: { store: Store; audio: AudioCodec } | null;
  /** What is known before decoding. The export may find more. */
  leftOut: LeftOutGroup[];
  /** Why this export cannot start, such as a file that is in the way. */
  refusal: string | null;
  /** The folder holds an earlier export, which this one brings up to date. */
  replaces: boolean;
  /** The same export from the command line. */
  command: string;
}

type Forecast = Pick<ExportPreview, 'clips' | 'augmentation' | 'drafts' | 'seconds' | 'estimatedBytes' | 'shards'> & {
  settings: ExportSettings;
  leftOut: LeftOut[];
  territory: Territory;
  splits: string[];
};

/** Changes nothing. `training` is asked for only by formats that apply the recipe. */
export async function previewExport(
  dataset: Dataset,
  request: ExportRequest,
  training: () => Promise<[Vocabulary, TrainingSet]>,
): Promise<ExportPreview> {
  const nothing = {
    clips: 0,
    augmentation: null,
    drafts: 0,
    seconds: 0,
    estimatedBytes: 0,
    shards: null,
    resolved: null,
    leftOut: [],
  };
  const preview: ExportPreview = { ...nothing, refusal: null, replaces: false, command: commandFor(dataset, request) };
  try {
    refuseImpossibleCopies(request);
    refuseImpossibleWordTimes(request);
    await dataset.measure();
    await refuseImpossibleSelection(dataset, request);
    const { settings, leftOut, territory, splits, ...sizes } = await (request.format === 'source'
      ? forecastManifests(dataset, request)
      : forecastShards(dataset, request, ...(await training())));
    Object.assign(preview, sizes, {
      resolved: { store: settings.store, audio: settings.codec },
      leftOut: groupLeftOut(leftOut),
    });
    preview.replaces = (await inspectDestination(dataset, settings.folder, territory, splits)).earlier.size > 0;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    preview.refusal = error.message;
  }
  return preview;
}

async function forecastShards(
  dataset: Dataset,
  request: ExportRequest,
  vocabulary: Vocabulary,
  originals: TrainingSet,
): Promise<Forecast> {
  const plan = await planExport(dataset, vocabulary, originals, request);
  const { set, copies } = plan;
  const isPlanned = new Uint8Array(plan.clipCount);
  for (const { members } of plan.shards) for (const member of members) isPlanned[member] = 1;
  const counts = { clips: 0, copies: 0, drafts: 0, samples: 0 };
  await inTurns(plan.clipCount, (member) => {
    if (!isPlanned[member]) return;
    const { copy, draftBy } = set.clips.at(member);
    counts.clips++;
    counts.samples += set.lengths.samples[member]!;
    if (copy) counts.copies++;
    if (draftBy !== null) counts.drafts++;
  });
  return {
    settings: plan.settings,
    clips: counts.clips,
    augmentation: copies && { ...copies, planned: counts.copies },
    drafts: counts.drafts,
    seconds: counts.samples / set.lengths.sampleRateHz,
    estimatedBytes: Math.round(plan.estimatedBytes),
    shards: formatFacts[request.format].layout === 'files' ? null : plan.shards.length,
    leftOut: [...plan.badRows, ...plan.leftOut],
    territory: territoryOfPlan(plan),
    splits: plan.series.map(({ name }) => name),
  };
}

async function forecastManifests(dataset: Dataset, request: ExportRequest): Promise<Forecast> {
  const { files, modelLabelled, ...rest } = await correctManifests(dataset, request);
  const estimatedBytes = files.reduce((sum, { content }) => sum + Buffer.byteLength(content), 0);
  return {
    ...rest,
    drafts: modelLabelled.length,
    augmentation: null,
    splits: [],
    estimatedBytes,
    shards: null,
    territory: territoryOfFiles(files),
  };
}

/** It needs no --recipe, because the command line reads the same project. */
function commandFor(dataset: Dataset, request: ExportRequest): string {
  const options = {
    '--format': request.format,
    '--store': request.store,
    '--audio': request.audio,
    '--order': request.order === 'source' ? null : request.order,
    '--where': formatFilter(request.filter),
    '--shard-clips': request.clipsPerShard,
    '--shard-mb': request.shardMegabytes === DEFAULT_SHARD_MEGABYTES ? null : request.shardMegabytes,
    '--epoch': request.epoch,
    '--copies': request.copies?.toString(),
    '--clock': request.clock,
    '--word-times': request.wordTimes,
    '--model': request.wordTimes && request.model,
    '--device': request.device === 'auto' ? null : request.device,
    '-o': resolve(request.folder),
  };
  const words = Object.entries(options).flatMap(([flag, value]) => (value ? [flag, String(value)] : []));
  const paths = dataset.pathsToOpen;
  return ['earmark', 'export', ...paths, ...words, ...(request.evaluation ? ['--evaluation'] : [])]
    .map((word) => shellWord(word, process.platform === 'win32'))
    .join(' ');
}
