// Adds augmented copies to the clips that an export plans. From here on a copy is a clip like any other.
import { basename, resolve, sep } from 'node:path';
import type { Augmenting, CopyOf } from '../augment/copy.ts';
import { chainOf, drawChain } from '../augment/draw.ts';
import { heldOutAudio } from '../augment/held-out.ts';
import { chainNotes, copyId, mayBeCopyId, namesAtWork, stepsOffWaveform } from '../augment/rules.ts';
import { listSounds, soundsOf } from '../augment/sound-lists.ts';
import { firstPlanOf, samplesAfter, samplesUnderTempo } from '../augment/tempo.ts';
import { gather } from '../batching/sort.ts';
import { UserError } from '../errors.ts';
import { isManifestName, soundsHeldOut, splitNamed } from '../formats/file-names.ts';
import { realPath } from '../formats/real-path.ts';
import type { Source } from '../formats/source.ts';
import { inTurns } from '../jobs/in-turns.ts';
import type { RowList } from '../packed-rows.ts';
import type { Dataset } from '../project/dataset.ts';
import type { Recipe } from '../recipes/schema.ts';
import { inputLength, lengthProblem } from '../recipes/shapes.ts';
import type { Targets, Vocabulary } from '../recipes/targets.ts';
import {
  chosenColumns,
  groupsOf,
  identitiesOf,
  isTrainingSplit,
  leaveOut,
  type ChosenClip,
  type TrainingSet,
} from '../recipes/training-set.ts';
import { formatCount, formatNumber } from '../units.ts';
import type { Store } from './options.ts';
import type { ExportRequest } from './settings.ts';

/** The plan holds each copy's lengths and place in memory. */
const MOST_PLANNED_COPIES = 3_000_000;

export type PlannedClip = ChosenClip & { copy?: CopyOf };
export type PlannedSet = Omit<TrainingSet, 'clips'> & { clips: RowList<PlannedClip> };

export interface CopyPlan {
  /** Of each training clip. */
  copies: number;
  clock: number;
  /** Which splits get copies, and anything else that the user should know, in sentences. */
  notes: string[];
}

/** It reads its original's fields. */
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
async function withCopies(
  dataset: Dataset,
  vocabulary: Vocabulary,
  set: TrainingSet,
  { recipe, epoch, clock = 0 }: Pick<ExportRequest, 'recipe' | 'epoch' | 'clock'>,
  copiesOf: (clip: ChosenClip) => number,
): Promise<PlannedSet> {
  const { cropSamples } = recipe.audio;
  const plan = firstPlanOf(recipe);
  // An export that is augmented again already has clips of the copies' names.
  const taken = new Set(set.leftOut.flatMap(({ id }) => (mayBeCopyId(id!) ? id! : [])));
  await inTurns(set.clips.length, (at) => {
    const { id } = set.clips.at(at);
    if (mayBeCopyId(id)) taken.add(id);
  });
  const copyOf = (clip: ChosenClip, number: number) => {
    let id = copyId(clip.id, number);
    while (taken.has(id)) id += 'x';
    return new CopiedClip(clip, id, number) as CopiedClip & PlannedClip;
  };

  const leftOut = [...set.leftOut];
  /** For each clip and copy. An original has the number 0. */
  const [samples, originals, numbers] = [[], [], []] as [number[], number[], number[]];
  const add = (original: number, number: number, sampleCount: number) => {
    originals.push(original);
    numbers.push(number);
    samples.push(sampleCount);
  };
  await inTurns(set.clips.length, (at) => {
    const clip = set.clips.at(at);
    add(at, 0, set.lengths.samples[at]!);
    const count = copiesOf(clip);
    const targets = count > 0 ? (vocabulary.targetsOf(clip) as Targets) : null;
    for (let number = 1; number <= count; number++) {
      // Only decoding tells the length before cropping, so the worker judges that.
      if (cropSamples) add(at, number, cropSamples);
      else {
        const draws = drawChain(recipe.augment, { seed: recipe.seed, epoch, id: clip.id, copy: number, clock });
        const length = samplesUnderTempo(draws.reduce(samplesAfter, set.lengths.samples[at]!), draws, plan);
        const problem = lengthProblem(recipe, length, targets!);
        if (problem) leftOut.push(leaveOut(dataset, copyOf(clip, number), problem));
        else add(at, number, length);
      }
    }
  });

  const clips: RowList<PlannedClip> = {
    length: originals.length,
    at(at) {
      const original = set.clips.at(originals[at]!);
      return numbers[at] === 0 ? original : copyOf(original, numbers[at]!);
    },
  };
  const sampleCounts = new Int32Array(samples.splice(0));
  const lengths = {
    ...set.lengths,
    ...identitiesOf(clips),
    samples: sampleCounts,
    frames: sampleCounts.map((count) => inputLength(recipe, count)),
    tokens: gather(set.lengths.tokens, new Int32Array(originals)),
  };
  return { clips, lengths, groups: groupsOf(recipe, clips, lengths), leftOut };
}

function refuseTooMany(set: TrainingSet, copiesOf: (clip: ChosenClip) => number): void {
  let total = 0;
  for (let at = 0; at < set.clips.length; at++) total += copiesOf(set.clips.at(at));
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

  const seen = new Set<string | null>();
  for (let at = 0; at < set.clips.length; at++) seen.add(set.clips.at(at).split);
  const splits = [...seen];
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
    set: await withCopies(dataset, vocabulary, set, request, copiesOf),
    copies: { copies, clock, notes: [onSplits, ...chainNotes(recipe), ...notes] },
    augmenting: { clock, sounds },
  };
}
