import { resampledCount, SEGMENT_TOLERANCE_SECONDS } from '../audio/span.ts';
import type { CopyOf } from '../augment/copy.ts';
import { fastestTempo } from '../augment/tempo.ts';
import { planEpoch, type Epoch } from '../batching/epoch.ts';
import type { Lengths } from '../batching/lengths.ts';
import type { BatchingSettings } from '../batching/settings.ts';
import { gather } from '../batching/sort.ts';
import { soundsHeldOut } from '../formats/file-names.ts';
import { rowPacker, type RowList } from '../packed-rows.ts';
import { NO_AUDIO, spanColumns, type ClipRow } from '../project/catalogue.ts';
import type { Dataset } from '../project/dataset.ts';
import type { Condition } from '../project/filter.ts';
import { readColumns, scanColumns } from '../project/rows/scan-columns.ts';
import { formatDuration, secondsToSamples } from '../units.ts';
import type { BlockMemory, SortedBlock } from './block-memory.ts';
import type { LeftOut, Reason } from './left-out.ts';
import type { Pass } from './prepare.ts';
import type { Recipe } from './schema.ts';
import { frameWidthOf, inputLength, lengthProblem } from './shapes.ts';
import { targetColumns, type Vocabulary } from './targets.ts';
import { trimmedLengths } from './trimmed-lengths.ts';

export const chosenColumns = [
  ...targetColumns,
  ...spanColumns,
  ...([
    'n',
    'file',
    'statedSeconds',
    'encoding',
    'source',
    'line',
    'split',
    'duration',
    'sampleRate',
    'problem',
    'problemCode',
    'draftBy',
  ] as const),
] as const;
export type ChosenClip = Pick<ClipRow, (typeof chosenColumns)[number]>;
const packer = rowPacker<ChosenClip>(chosenColumns);

/** Clips that are batched together: the training splits, or any other one. */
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
  clips: RowList<ChosenClip>;
  lengths: Lengths;
  groups: Group[];
  leftOut: LeftOut[];
}

export function leaveOut(dataset: Dataset, clip: ChosenClip & { copy?: CopyOf }, { code, message }: Reason): LeftOut {
  const { id, line, copy } = clip;
  return { id, code, message, file: dataset.fileOf(clip), line, ...(copy && { copyOf: copy.of }) };
}

/** "dev-clean", "eval92" and "testing" count as the names that they start with; "validated" and "fold50" do not. */
export function isEvaluationSplit({ evaluationSplits }: Recipe, split: string | null): boolean {
  const name = split?.toLowerCase() ?? '';
  return evaluationSplits.some((each) => {
    const ending = /\d$/.test(each) ? /^($|[^a-z\d])/ : /^(ing|uation)?($|[^a-z])/;
    return split !== null && name.startsWith(each.toLowerCase()) && ending.test(name.slice(each.length));
  });
}

/** Only splits that are plainly for training. One of any other name may be held out. */
export function isTrainingSplit(recipe: Recipe, split: string | null): boolean {
  return /^(train|fold\d)/i.test(split ?? '') && !soundsHeldOut(split!) && !isEvaluationSplit(recipe, split);
}

/** How much faster than it is a clip of this split may be played. */
export function tempoFor(recipe: Recipe, split: string | null): number {
  const tempo = fastestTempo(recipe);
  return tempo > 1 && (split === null || isTrainingSplit(recipe, split)) ? tempo : 1;
}

/** By how many seconds a stated duration may be off through rounding. Some manifests give only whole seconds. */
export async function statedTolerance({ catalogue }: Dataset): Promise<number> {
  const { isWhole } = await catalogue.database.one<{ isWhole: boolean | null }>(`
    SELECT count(*) >= 10 AND bool_and(statedSeconds = round(statedSeconds)) AND median(abs(duration - statedSeconds)) > 0.05 AS isWhole
    FROM listed WHERE statedSeconds > 0`);
  return SEGMENT_TOLERANCE_SECONDS + (isWhole ? 1 : 0.05);
}

/** What is wrong with a clip's audio that shows without decoding it. */
export function audioProblem(clip: ChosenClip, toleranceSeconds: number): Reason | null {
  const { audio, problemCode, problem, spanSeconds, statedSeconds, duration } = clip;
  if (audio === null) return { code: 'no-audio', message: NO_AUDIO };
  if (problemCode) return { code: problemCode, message: problem! };
  if (
    spanSeconds !== null ||
    statedSeconds === null ||
    duration === null ||
    statedSeconds - duration <= toleranceSeconds
  )
    return null;
  const [observed, expected] = [formatDuration(duration), formatDuration(statedSeconds)];
  const message = `The manifest states ${expected}, but the audio lasts ${observed}.`;
  return {
    code: 'duration-mismatch',
    message,
    observed,
    expected,
    span: { startSeconds: Math.max(0, duration - 1), endSeconds: duration },
  };
}

/** Samples at the recipe's rate, before trimming. Null until the clip has been measured. */
export function measuredSamples({ audio }: Recipe, { duration, sampleRate }: ChosenClip): number | null {
  return duration === null
    ? null
    : resampledCount(secondsToSamples(duration, sampleRate!), sampleRate!, audio.sampleRateHz);
}

/** With `memory`, only what has been edited since its last use is worked out again. */
export async function trainingSetOf(
  dataset: Dataset,
  recipe: Recipe,
  vocabulary: Vocabulary,
  filter: Condition[],
  memory?: BlockMemory,
): Promise<TrainingSet> {
  await dataset.measure();
  const { catalogue } = dataset;
  const trimmed = await trimmedLengths(dataset, recipe, filter);
  const toleranceSeconds = await statedTolerance(dataset);
  const tempos = new Map<string | null, number>();
  const sort = (chosen: ChosenClip[]): SortedBlock => {
    const block = { clips: [] as ChosenClip[], leftOut: [] as LeftOut[] };
    const [samples, frames, tokens] = [[], [], []] as [number[], number[], number[]];
    for (const clip of chosen) {
      const targets = vocabulary.targetsOf(clip);
      const length = audioProblem(clip, toleranceSeconds) ?? trimmed?.get(clip.n) ?? measuredSamples(recipe, clip)!;
      if (!tempos.has(clip.split)) tempos.set(clip.split, tempoFor(recipe, clip.split));
      if ('code' in targets) block.leftOut.push(leaveOut(dataset, clip, targets));
      else if (typeof length !== 'number') block.leftOut.push(leaveOut(dataset, clip, length));
      else {
        const problem = lengthProblem(recipe, length, targets, tempos.get(clip.split));
        if (problem) block.leftOut.push(leaveOut(dataset, clip, problem));
        else {
          block.clips.push(clip);
          samples.push(recipe.audio.cropSamples ?? length);
          frames.push(inputLength(recipe, length));
          tokens.push(targets.tokenCount);
        }
      }
    }
    return {
      clips: packer.pack(block.clips),
      samples: new Int32Array(samples),
      frames: new Int32Array(frames),
      tokens: new Int32Array(tokens),
      leftOut: block.leftOut,
    };
  };
  let blocks: SortedBlock[] = [];
  // Trimmed lengths were taken before the blocks are, and would not follow an edit that fell between.
  if (memory && !trimmed) {
    const read = (first: number, end: number) => readColumns(catalogue, chosenColumns, filter, first, end);
    blocks = await memory.blocks({ recipe, vocabulary, filter, toleranceSeconds }, read, sort);
  } else for await (const chosen of scanColumns(catalogue, chosenColumns, filter)) blocks.push(sort(chosen));

  const clips = packer.join(blocks.map((block) => block.clips));
  const joined = (name: 'samples' | 'frames' | 'tokens') => {
    const all = new Int32Array(clips.length);
    blocks.reduce((first, block) => (all.set(block[name], first), first + block[name].length), 0);
    return all;
  };
  const lengths: Lengths = {
    samples: joined('samples'),
    frames: joined('frames'),
    tokens: joined('tokens'),
    ...identitiesOf(clips),
    sampleRateHz: recipe.audio.sampleRateHz,
    frameWidth: frameWidthOf(recipe),
    vocabularySize: vocabulary.size,
  };
  const leftOut = ([] as LeftOut[]).concat(...blocks.map((block) => block.leftOut));
  return { clips, lengths, groups: groupsOf(recipe, clips, lengths), leftOut };
}

export function identitiesOf(clips: RowList<ChosenClip>): Pick<Lengths, 'count' | 'source' | 'ids' | 'paths'> {
  const { length } = clips;
  return {
    count: length,
    source: new Uint16Array(length).map((_, at) => clips.at(at).source),
    ids: { length, at: (at) => clips.at(at).id },
    paths: { length, at: (at) => clips.at(at).audio! },
  };
}

function lengthsAmong(all: Lengths, members: Int32Array): Lengths {
  const { length } = members;
  if (length === all.count) return all;
  return {
    ...all,
    count: length,
    samples: gather(all.samples, members),
    frames: gather(all.frames, members),
    tokens: gather(all.tokens, members),
    source: new Uint16Array(gather(all.source, members)),
    ids: { length, at: (at) => all.ids.at(members[at]!) },
    paths: { length, at: (at) => all.paths.at(members[at]!) },
  };
}

/** Only splits that are plainly for training share batches. A split of any other name may be held out, so it stays apart. */
export function groupsOf(recipe: Recipe, clips: RowList<ChosenClip>, lengths: Lengths): Group[] {
  const pooled = { name: null as string | null, evaluation: false, members: [] as number[] };
  const bySplit = new Map<string | null, typeof pooled>();
  for (let at = 0; at < clips.length; at++) {
    const { split } = clips.at(at);
    if (!bySplit.has(split)) {
      const evaluation = isEvaluationSplit(recipe, split);
      const isTraining = isTrainingSplit(recipe, split);
      if (isTraining) pooled.name = pooled.name === null ? split : 'train';
      bySplit.set(split, isTraining ? pooled : { name: split, evaluation, members: [] });
    }
    bySplit.get(split)!.members.push(at);
  }
  return [...new Set([pooled, ...bySplit.values()])]
    .filter(({ members }) => members.length > 0)
    .sort((a, b) => Number(a.evaluation) - Number(b.evaluation))
    .map((group) => {
      const members = new Int32Array(group.members);
      return { ...group, members, lengths: lengthsAmong(lengths, members) };
    });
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
    ...dropped.map(({ index, code }) => leaveOut(dataset, set.clips.at(index), { code, message: messages[code] })),
  ];
}
