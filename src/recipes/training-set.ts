import { resampledCount } from '../audio/span.ts';
import { planEpoch, type Epoch } from '../batching/epoch.ts';
import type { Lengths } from '../batching/lengths.ts';
import type { BatchingSettings } from '../batching/settings.ts';
import { CRASH_MESSAGE, runInOrder } from '../jobs/in-order.ts';
import { NO_AUDIO, spanOf, type ClipRow } from '../project/catalogue.ts';
import type { Dataset } from '../project/dataset.ts';
import type { Condition } from '../project/filter.ts';
import { secondsToSamples } from '../units.ts';
import type { LeftOut, Reason } from './left-out.ts';
import type { Pass } from './prepare.ts';
import type { Recipe } from './schema.ts';
import { frameWidthOf, inputLength, lengthProblem } from './shapes.ts';
import { targetColumns, type Vocabulary } from './targets.ts';

export const chosenColumns = [
  ...targetColumns,
  ...([
    'n',
    'file',
    'channel',
    'encoding',
    'source',
    'line',
    'split',
    'audio',
    'start',
    'spanSeconds',
    'duration',
    'sampleRate',
    'problem',
    'problemCode',
  ] as const),
] as const;
export type ChosenClip = Pick<ClipRow, (typeof chosenColumns)[number]>;

/** Clips that are batched together: all that are for training, or one evaluation split. */
interface Group {
  /** Null when its clips have no split. */
  name: string | null;
  evaluation: boolean;
  /** Positions in `TrainingSet.clips`. */
  members: Int32Array;
  lengths: Lengths;
}

/** The clips that a recipe can train on, with their lengths, and why it cannot use the rest. */
export interface TrainingSet {
  clips: ChosenClip[];
  lengths: Lengths;
  groups: Group[];
  leftOut: LeftOut[];
}

export function leaveOut(dataset: Dataset, clip: ChosenClip, { code, message }: Reason): LeftOut {
  return { id: clip.id, code, message, file: dataset.fileOf(clip), line: clip.line };
}

export function isEvaluationSplit(recipe: Recipe, split: string | null): boolean {
  // "dev-clean" and "test_other" count too.
  const name = `${split?.toLowerCase().replace(/[_. ]/g, '-')}-`;
  return (
    split !== null &&
    recipe.evaluationSplits.some((each) => name.startsWith(`${each.toLowerCase().replace(/[_. ]/g, '-')}-`))
  );
}

function audioProblem({ audio, problemCode, problem }: ChosenClip): Reason | null {
  if (audio === null) return { code: 'no-audio', message: NO_AUDIO };
  return problemCode && { code: problemCode, message: problem! };
}

/** Samples at the recipe's rate, before trimming. Null until the clip has been measured. */
function measuredSamples({ audio }: Recipe, { duration, sampleRate }: ChosenClip): number | null {
  return duration === null
    ? null
    : resampledCount(secondsToSamples(duration, sampleRate!), sampleRate!, audio.sampleRateHz);
}

export async function trainingSetOf(
  dataset: Dataset,
  recipe: Recipe,
  vocabulary: Vocabulary,
  filter: Condition[],
): Promise<TrainingSet> {
  await dataset.measure();
  const chosen = await dataset.catalogue.select(chosenColumns, filter);
  const trimmed = await trimmedSamples(dataset, recipe, chosen);
  const clips: ChosenClip[] = [];
  const leftOut: LeftOut[] = [];
  const [samples, frames, tokens] = [0, 1, 2].map(() => new Int32Array(chosen.length)) as [
    Int32Array,
    Int32Array,
    Int32Array,
  ];
  for (const clip of chosen) {
    const targets = vocabulary.targetsOf(clip);
    const length = audioProblem(clip) ?? trimmed?.get(clip.n) ?? measuredSamples(recipe, clip)!;
    if ('code' in targets) leftOut.push(leaveOut(dataset, clip, targets));
    else if (typeof length !== 'number') leftOut.push(leaveOut(dataset, clip, length));
    else {
      const problem = lengthProblem(recipe, length, targets);
      if (problem) leftOut.push(leaveOut(dataset, clip, problem));
      else {
        const at = clips.push(clip) - 1;
        samples[at] = recipe.audio.cropSamples ?? length;
        frames[at] = inputLength(recipe, length);
        tokens[at] = targets.tokenCount;
      }
    }
  }

  const lengthsOf = (members: Int32Array): Lengths => ({
    count: members.length,
    samples: members.map((at) => samples[at]!),
    frames: members.map((at) => frames[at]!),
    tokens: members.map((at) => tokens[at]!),
    source: Uint16Array.from(members, (at) => clips[at]!.source),
    ids: Array.from(members, (at) => clips[at]!.id),
    paths: Array.from(members, (at) => clips[at]!.audio!),
    sampleRateHz: recipe.audio.sampleRateHz,
    frameWidth: frameWidthOf(recipe),
    vocabularySize: vocabulary.size,
  });
  const groups = groupBySplit(recipe, clips).map((group) => ({ ...group, lengths: lengthsOf(group.members) }));
  const lengths = groups.length === 1 ? groups[0]!.lengths : lengthsOf(new Int32Array(clips.length).map((_, at) => at));
  return { clips, lengths, groups, leftOut };
}

function groupBySplit(recipe: Recipe, clips: ChosenClip[]): Omit<Group, 'lengths'>[] {
  const splits = [...new Set(clips.map(({ split }) => split))];
  const training = splits.filter((split) => !isEvaluationSplit(recipe, split));
  const members = new Map<string | null, number[]>();
  const forTraining: number[] = [];
  for (const split of splits) members.set(split, training.includes(split) ? forTraining : []);
  clips.forEach(({ split }, at) => members.get(split)!.push(at));
  return [
    { name: training.length === 1 ? training[0]! : 'train', evaluation: false, members: Int32Array.from(forTraining) },
    ...splits
      .filter((split) => !training.includes(split))
      .map((name) => ({ name, evaluation: true, members: Int32Array.from(members.get(name)!) })),
  ].filter((group) => group.members.length > 0);
}

/** Training batches, then each evaluation split's. `groupOfBatch` runs beside the batches. */
export function planGroups(
  set: TrainingSet,
  settings: BatchingSettings,
  seed: number,
  pass: Pass,
): Epoch & { groupOfBatch: Group[] } {
  const epochs = set.groups.map(({ lengths, evaluation }) =>
    planEpoch(lengths, settings, { seed, epoch: pass.epoch, evaluation: evaluation || pass.evaluation }),
  );
  const order = new Int32Array(epochs.reduce((sum, epoch) => sum + epoch.order.length, 0));
  const starts = [0];
  const groupOfBatch: Group[] = [];
  const dropped = epochs.flatMap((epoch, index) => {
    const group = set.groups[index]!;
    const offset = starts.at(-1)!;
    order.set(
      epoch.order.map((at) => group.members[at]!),
      offset,
    );
    for (const start of epoch.starts.subarray(1)) {
      starts.push(offset + start);
      groupOfBatch.push(group);
    }
    return epoch.dropped.map(({ index: at, code }) => ({ index: group.members[at]!, code }));
  });
  return { order, starts: Int32Array.from(starts), dropped, groupOfBatch };
}

/** Every clip that no batch of this epoch holds. */
export function droppedFrom(dataset: Dataset, set: TrainingSet, { dropped }: Epoch): LeftOut[] {
  const messages = {
    'last-batch': 'The recipe drops a last batch that is not full.',
    'over-limit': "It is past the recipe's limit on clips.",
  };
  return [
    ...set.leftOut,
    ...dropped.map(({ index, code }) => leaveOut(dataset, set.clips[index]!, { code, message: messages[code] })),
  ];
}

const trimCache = new WeakMap<Dataset, { key: string; lengths: Map<number, number | Reason> }>();

/** Trimming needs the samples, so these lengths cost a decode. They are kept while the dataset is open. */
async function trimmedSamples(
  dataset: Dataset,
  recipe: Recipe,
  clips: ChosenClip[],
): Promise<Map<number, number | Reason> | null> {
  if (!recipe.audio.trimSilence && !recipe.audio.trimZeros) return null;
  const key = JSON.stringify({ ...recipe.audio, cropSamples: null });
  if (trimCache.get(dataset)?.key !== key) trimCache.set(dataset, { key, lengths: new Map() });
  const { lengths } = trimCache.get(dataset)!;
  const unknown = clips.filter((clip) => !clip.excluded && !audioProblem(clip) && !lengths.has(clip.n));
  if (unknown.length === 0) return lengths;

  const pool = dataset.runtime.background;
  await dataset.run('Trimming silence', 'clips', async (job) => {
    const chunks = runInOrder(unknown, {
      chunkSize: 32,
      workers: pool.size,
      signal: job.signal,
      run: (chunk) => pool.run('trimmedLengths', { recipe, spans: chunk.map(spanOf) }),
      countOf: (results) => results.length,
    });
    let done = 0;
    for await (const { items, output } of chunks) {
      items.forEach(({ n }, index) => lengths.set(n, output?.[index] ?? { code: 'crashed', message: CRASH_MESSAGE }));
      job.progress((done += items.length), unknown.length);
    }
  });
  return lengths;
}
