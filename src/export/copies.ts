// Adds augmented copies to the clips that an export plans. From here on a copy is a clip like any other.
import { basename, resolve, sep } from 'node:path';
import type { Augmenting, CopyOf } from '../augment/copy.ts';
import { chainOf, drawChain } from '../augment/draw.ts';
import { heldOutAudio } from '../augment/held-out.ts';
import { chainNotes, copyId, namesAtWork, stepsOffWaveform } from '../augment/rules.ts';
import { listSounds, soundsOf } from '../augment/sound-lists.ts';
import { firstPlanOf, samplesAfter, samplesUnderTempo } from '../augment/tempo.ts';
import type { Lengths } from '../batching/lengths.ts';
import { UserError } from '../errors.ts';
import { isManifestName, soundsHeldOut, splitNamed } from '../formats/file-names.ts';
import { realPath } from '../formats/real-path.ts';
import type { Source } from '../formats/source.ts';
import type { Dataset } from '../project/dataset.ts';
import type { Recipe } from '../recipes/schema.ts';
import { inputLength, lengthProblem } from '../recipes/shapes.ts';
import type { Targets, Vocabulary } from '../recipes/targets.ts';
import {
  chosenColumns,
  isTrainingSplit,
  leaveOut,
  type ChosenClip,
  type TrainingSet,
} from '../recipes/training-set.ts';
import { formatCount, formatNumber } from '../units.ts';
import type { Store } from './options.ts';
import type { ExportRequest } from './settings.ts';

/** The plan holds every clip and copy in memory. */
const MOST_PLANNED_COPIES = 3_000_000;

export type PlannedClip = ChosenClip & { copy?: CopyOf };
export type PlannedSet = Omit<TrainingSet, 'clips'> & { clips: PlannedClip[] };

export interface CopyPlan {
  /** Of each training clip. */
  copies: number;
  clock: number;
  /** Which splits get copies, and anything else that the user should know, in sentences. */
  notes: string[];
}

/** It reads its original's fields instead of holding them, which takes a tenth of the memory. */
class CopiedClip {
  static {
    for (const column of chosenColumns.filter((name) => name !== 'id')) {
      Object.defineProperty(this.prototype, column, {
        get(this: CopiedClip) {
          return this.original[column];
        },
      });
    }
  }

  constructor(
    private readonly original: ChosenClip,
    readonly id: string,
    private readonly number: number,
  ) {}

  get copy(): CopyOf {
    return { of: this.original.id, number: this.number };
  }
}

function refuse(message: string): never {
  throw new UserError('refused', message);
}

type CopyRequest = Pick<ExportRequest, 'recipe' | 'format' | 'evaluation' | 'copies'>;

function whyNoCopies({ recipe, format, evaluation }: CopyRequest): string | null {
  if (recipe.augment.length === 0) return 'There are no augmentations to make copies with. Add some to the recipe.';
  if (format === 'source') return 'A corrected manifest holds no audio, so it cannot hold augmented copies.';
  return evaluation ? 'An export for evaluation is never augmented.' : null;
}

/** Without copies the chain does nothing, so its fastest tempo must not rule clips out. */
export function withoutIdleChain<T extends Pick<ExportRequest, 'copies' | 'recipe'>>(request: T): T {
  return request.copies === 0 ? { ...request, recipe: { ...request.recipe, augment: [] } } : request;
}

export function refuseImpossibleCopies(request: CopyRequest): void {
  const obstacle = request.copies ? whyNoCopies(request) : null;
  if (obstacle) refuse(obstacle);
}

function refuseUnstorable(recipe: Recipe, store: Store): void {
  const steps = stepsOffWaveform(recipe.augment);
  if (steps.length === 0 || store === 'features') return;
  const where = steps.every(({ domain }) => domain === 'features') ? 'features' : 'the spectrogram';
  const advice = recipe.features ? 'Store only features' : 'Choose a recipe that makes features, and store those';
  refuse(`${namesAtWork(steps)} on ${where}, which stored audio cannot hold. ${advice}, or change the chain.`);
}

/** A manifest such as `an4_test.json`. Folders get casual names such as `my-test`, so there the whole name must say it. */
function isNamedHeldOut({ path }: Source): boolean {
  const name = basename(path);
  return soundsHeldOut(isManifestName(name) ? name : (splitNamed(name) ?? ''));
}

/** In a dataset with no splits at all, every clip is a training clip, unless the dataset's own name says otherwise. */
export async function getsCopies(
  { catalogue, projects }: Dataset,
  recipe: Recipe,
): Promise<(split: string | null) => boolean> {
  const { hasSplits } = await catalogue.database.one<{ hasSplits: boolean }>(
    'SELECT count(split) > 0 AS hasSplits FROM clips',
  );
  const isHeldOut = projects.some(({ source }) => isNamedHeldOut(source));
  return (split) => (split === null ? !hasSplits && !isHeldOut : isTrainingSplit(recipe, split));
}

function describeSplits(splits: (string | null)[], trained: Set<string | null>): string {
  if (trained.has(null)) return 'This dataset has no splits, so all its clips count as training clips and get copies.';
  const names = (wanted: boolean) =>
    splits.flatMap((split) => (trained.has(split) === wanted ? (split ?? 'clips with no split') : [])).join(', ');
  if (trained.size === 0)
    return `No clip is in a training split, so none gets copies. Its name would start with "train"; these are ${names(false)}. "earmark fix --split train" sets it.`;
  return `Copies are made of ${names(true)}${names(false) && `, and not of ${names(false)}`}.`;
}

/** Each copy follows its original. One that the recipe's limits rule out is listed as left out, under its own id. */
function withCopies(
  dataset: Dataset,
  vocabulary: Vocabulary,
  set: TrainingSet,
  { recipe, epoch, clock = 0 }: Pick<ExportRequest, 'recipe' | 'epoch' | 'clock'>,
  copiesOf: (clip: ChosenClip) => number,
): PlannedSet {
  const { cropSamples } = recipe.audio;
  const plan = firstPlanOf(recipe);
  const taken = new Set([...set.lengths.ids, ...set.leftOut.map(({ id }) => id)]);
  const clips: PlannedClip[] = [];
  const leftOut = [...set.leftOut];
  const [samples, originals] = [[], []] as [number[], number[]];
  /** Where each original lies in `clips`. */
  const starts = new Int32Array(set.clips.length + 1);
  const add = (clip: PlannedClip, original: number, sampleCount: number) => {
    clips.push(clip);
    originals.push(original);
    samples.push(sampleCount);
  };

  set.clips.forEach((clip, at) => {
    add(clip, at, set.lengths.samples[at]!);
    const count = copiesOf(clip);
    const targets = count > 0 ? (vocabulary.targetsOf(clip) as Targets) : null;
    for (let number = 1; number <= count; number++) {
      let id = copyId(clip.id, number);
      // An export that is augmented again already has clips of such names.
      while (taken.size === taken.add(id).size) id += 'x';
      const copy = new CopiedClip(clip, id, number) as CopiedClip & PlannedClip;
      // Only decoding tells the length before cropping, so the worker judges that.
      if (cropSamples) add(copy, at, cropSamples);
      else {
        const draws = drawChain(recipe.augment, { seed: recipe.seed, epoch, id: clip.id, copy: number, clock });
        const length = samplesUnderTempo(draws.reduce(samplesAfter, set.lengths.samples[at]!), draws, plan);
        const problem = lengthProblem(recipe, length, targets!);
        if (problem) leftOut.push(leaveOut(dataset, copy, problem));
        else add(copy, at, length);
      }
    }
    starts[at + 1] = clips.length;
  });

  const lengthsOf = (members: Int32Array): Lengths => ({
    ...set.lengths,
    count: members.length,
    samples: members.map((at) => samples[at]!),
    frames: members.map((at) => inputLength(recipe, samples[at]!)),
    tokens: members.map((at) => set.lengths.tokens[originals[at]!]!),
    source: Uint16Array.from(members, (at) => clips[at]!.source),
    ids: Array.from(members, (at) => clips[at]!.id),
    paths: Array.from(members, (at) => clips[at]!.audio!),
  });
  const groups = set.groups.map((group) => {
    const all: number[] = [];
    for (const original of group.members)
      for (let at = starts[original]!; at < starts[original + 1]!; at++) all.push(at);
    const members = Int32Array.from(all);
    return { ...group, members, lengths: lengthsOf(members) };
  });
  const lengths = groups.length === 1 ? groups[0]!.lengths : lengthsOf(Int32Array.from(clips.keys()));
  return { clips, lengths, groups, leftOut };
}

function refuseTooMany(set: TrainingSet, copiesOf: (clip: ChosenClip) => number): void {
  const total = set.clips.reduce((sum, clip) => sum + copiesOf(clip), 0);
  if (total <= MOST_PLANNED_COPIES) return;
  const sizes = `${formatCount(total, 'copy', 'copies')}, and the limit is ${formatNumber(MOST_PLANNED_COPIES)}`;
  refuse(`That would make ${sizes}. Take fewer at a time, each export with its own epoch and folder.`);
}

/** The clips and copies that an `npz` export would batch. Their lengths follow from the draws, so no sound is read. */
export async function withBatchedCopies(
  dataset: Dataset,
  vocabulary: Vocabulary,
  set: TrainingSet,
  request: Pick<ExportRequest, 'recipe' | 'copies' | 'epoch' | 'evaluation'>,
): Promise<PlannedSet> {
  const copies = whyNoCopies({ ...request, format: 'npz' }) ? 0 : (request.copies ?? 1);
  if (copies === 0) return set;
  const isCopied = await getsCopies(dataset, request.recipe);
  const copiesOf = ({ split }: ChosenClip) => (isCopied(split) ? copies : 0);
  refuseTooMany(set, copiesOf);
  return withCopies(dataset, vocabulary, set, request, copiesOf);
}

/** The set as it is, with nulls, if the export makes no copies. */
export async function planCopies(
  dataset: Dataset,
  vocabulary: Vocabulary,
  set: TrainingSet,
  request: ExportRequest,
  store: Store,
): Promise<{ set: PlannedSet; copies: CopyPlan | null; augmenting: Augmenting | null }> {
  const { recipe, clock = 0 } = request;
  const copies = whyNoCopies(request) ? 0 : (request.copies ?? 1);
  if (copies === 0 || set.clips.length === 0) return { set, copies: null, augmenting: null };

  const splits = [...new Set(set.clips.map(({ split }) => split))];
  const trained = new Set(splits.filter(await getsCopies(dataset, recipe)));
  const onSplits = describeSplits(splits, trained);
  if (trained.size === 0) {
    if (request.copies) refuse(onSplits);
    return { set, copies: { copies: 0, clock, notes: [onSplits] }, augmenting: null };
  }
  refuseUnstorable(recipe, store);
  const copiesOf = ({ split }: ChosenClip) => (trained.has(split) ? copies : 0);
  refuseTooMany(set, copiesOf);
  const folder = realPath(resolve(request.folder)) + sep;
  const { sounds, notes } = await soundsOf(recipe.augment, async (path, areResponses) => {
    if ((realPath(path) + sep).startsWith(folder))
      refuse(`${path} is read for its sounds, and lies in the export's folder. Choose another folder.`);
    const heldOut = await heldOutAudio(dataset, recipe);
    return dataset.run('Listing sounds', 'files', (job) =>
      listSounds(dataset.runtime, path, areResponses, heldOut, job.signal),
    );
  });
  const idleChance = chainOf(recipe.augment).reduce((chance, { p }) => chance * (1 - p), 1);
  if (idleChance >= 0.05)
    notes.push(
      `No step applies to about ${Math.round(idleChance * 100)}% of the copies, which then equal their originals.`,
    );
  return {
    set: withCopies(dataset, vocabulary, set, request, copiesOf),
    copies: { copies, clock, notes: [onSplits, ...chainNotes(recipe), ...notes] },
    augmenting: { clock, sounds },
  };
}
