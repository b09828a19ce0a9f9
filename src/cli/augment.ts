import { stat } from 'node:fs/promises';
import { basename, extname, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { measureAudio } from '../audio/decode.ts';
import { parseAudioPath } from '../audio/embedded.ts';
import { codecProblem } from '../audio/encode.ts';
import { AudioError } from '../audio/errors.ts';
import { describeDraw } from '../augment/draw.ts';
import { chainNotes, namesAtWork, stepsOffWaveform } from '../augment/rules.ts';
import { listSounds, soundsOf } from '../augment/sound-lists.ts';
import { augmentTasks, type CopyTask, type Drawn } from '../augment/tasks.ts';
import { hasCode, messageOf, UserError } from '../errors.ts';
import { bytesOf } from '../export/byte-sink.ts';
import { audioCodecs } from '../export/options.ts';
import { featurePresets } from '../features/presets.ts';
import { npyPieces } from '../formats/npz/npy.ts';
import { realPath } from '../formats/real-path.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { checkRecipe, parseRecipe, withAugment } from '../recipes/parse.ts';
import { formatDuration } from '../units.ts';
import { clockOf, type ChainOptions } from './augment-options.ts';
import { chooseRecipe, type RecipeOptions } from './choose-recipe.ts';
import { printJson, printLines, printNote, table } from './output.ts';
import type { DatasetOptions } from './with-dataset.ts';

interface AugmentOptions extends ChainOptions, RecipeOptions, DatasetOptions {
  output: string;
  clip?: string;
  copy: number;
}

/** `isOutputSource`: the output would replace the audio that is read, or other audio of its dataset. */
type Subject = Pick<CopyTask, 'recipe' | 'span' | 'copy' | 'demands'> & {
  isOutputSource: boolean;
  heldOut?: Set<string>;
  getsNoCopies?: boolean;
};

function refuse(message: string): never {
  throw new UserError('refused', message);
}

/** Without a recipe, a file keeps its rate, and has Coqui STT's spectrogram and features. */
async function fileSubject({ home }: Runtime, file: string, output: string, options: AugmentOptions): Promise<Subject> {
  const path = resolve(file);
  if ((await stat(path).catch(() => null))?.isDirectory())
    refuse(`${file} is a folder. Name one of its clips with --clip.`);
  const { sampleRateHz } = await measureAudio(path);
  const withFeatures = checkRecipe({ audio: { sampleRateHz }, features: featurePresets['coqui-stt'] });
  // At extreme rates those features cannot be made, but the waveform can still be augmented.
  const own =
    'recipe' in withFeatures
      ? withFeatures.recipe
      : parseRecipe({ audio: { sampleRateHz: Math.min(sampleRateHz, 384_000) } });
  return {
    recipe: await chooseRecipe(home, options, own),
    span: { path, startSeconds: 0, durationSeconds: null },
    copy: { of: basename(file), number: options.copy },
    demands: null,
    isOutputSource: realPath(path) === realPath(output),
  };
}

/** The catalogue is loaded only here, since it takes longer than augmenting a file does. */
async function clipSubject(runtime: Runtime, path: string, output: string, options: AugmentOptions): Promise<Subject> {
  const [{ withDataset }, { Vocabulary }, { clipTask }, { heldOutAudio }, { getsCopies }] = await Promise.all([
    import('./with-dataset.ts'),
    import('../recipes/targets.ts'),
    import('../augment/clip-task.ts'),
    import('../augment/held-out.ts'),
    import('../export/copies.ts'),
  ]);
  return withDataset(runtime, [path], options, async (dataset) => {
    const recipe = await chooseRecipe(runtime.home, options, dataset.recipe);
    const clip = await dataset.catalogue.get(options.clip!);
    const exists = (await stat(output).catch(() => null)) !== null;
    const files = exists ? await dataset.catalogue.select(['audio']) : [];
    const real = realPath(output);
    const isOutputSource = files.some(({ audio }) => audio !== null && realPath(parseAudioPath(audio).file) === real);
    const heldOut = await heldOutAudio(dataset, recipe);
    const getsNoCopies = !(await getsCopies(dataset, recipe))(clip.split);
    const task = clipTask(clip, await Vocabulary.load(dataset, recipe), options.copy);
    return { recipe, isOutputSource, heldOut, getsNoCopies, ...task };
  });
}

async function produce(task: CopyTask, extension: string): Promise<Drawn & { data: Uint8Array }> {
  const { recipe } = task;
  const offWaveform = stepsOffWaveform(recipe.augment);
  if (extension === 'npy') {
    if (!recipe.features && offWaveform.length > 0)
      refuse(`${namesAtWork(offWaveform)} on features, and the recipe ${recipe.name} makes none. Choose another.`);
    const { data, shape, ...drawn } = await augmentTasks.modelInputOfCopy(task);
    return { ...drawn, data: Buffer.concat(npyPieces({ data, shape }).map(bytesOf)) };
  }
  const codec = audioCodecs.find((each) => each === extension);
  if (!codec) refuse('The output must end in .wav, .flac, .opus or .npy.');
  const unheard = offWaveform.filter(({ domain }) => domain === 'features');
  if (unheard.length > 0)
    refuse(`${namesAtWork(unheard)} on features, which cannot be heard. Write a .npy file, or set another domain.`);
  const problem = codecProblem(codec, recipe.audio.sampleRateHz);
  return problem ? refuse(problem) : augmentTasks.encodeCopy({ ...task, codec });
}

/** One clip needs no worker, and is done before one would have started. */
export async function augment(runtime: Runtime, file: string, options: AugmentOptions): Promise<number> {
  try {
    await writeCopy(runtime, file, options);
    return 0;
  } catch (error) {
    throw error instanceof AudioError ? new AudioError(error.code, `${options.clip ?? file}: ${error.message}`) : error;
  }
}

async function writeCopy(runtime: Runtime, file: string, options: AugmentOptions): Promise<void> {
  const output = resolve(options.output);
  const extension = extname(output).slice(1).toLowerCase();
  const clock = clockOf(options);
  const subjectOf = options.clip === undefined ? fileSubject : clipSubject;
  const { isOutputSource, heldOut, getsNoCopies, ...subject } = await subjectOf(runtime, file, output, options);
  const recipe = withAugment(subject.recipe, options);
  if (recipe.augment.length === 0) refuse('There is nothing to apply. Add --augment SPEC; --help lists them.');
  const { sounds, notes } = await soundsOf(recipe.augment, async (path, areResponses) => {
    const list = await listSounds(runtime, path, areResponses, heldOut);
    if (list.holds(output)) refuse(`${output} is one of the sounds that this reads. Choose another name.`);
    return list;
  });
  if (isOutputSource) refuse(`${output} is audio that this reads. Choose another name.`);

  const task = { ...subject, recipe, epoch: options.epoch, augmenting: { clock, sounds } };
  const { data, needsResynthesis, ...drawn } = await produce(task, extension);
  await writeFileAtomic(output, Buffer.from(data), { fsync: false }).catch((error: unknown) =>
    refuse(
      `${output} could not be written: ${hasCode(error, 'ENOENT') ? 'its folder does not exist.' : messageOf(error)}`,
    ),
  );

  const resynthesised = needsResynthesis && extension !== 'npy';
  if (options.json) await printJson({ output, seed: recipe.seed, clock, resynthesised, ...drawn });
  else await printLines(table(drawn.draws.map((draw) => [draw.name, describeDraw(draw)])));
  if (getsNoCopies) printNote('Note: This clip is not in a training split, so an export makes no copies of it.');
  for (const note of [...chainNotes(recipe), ...notes]) printNote(`Note: ${note}`);
  for (const { message } of drawn.warnings) printNote(`Warning: ${message}`);
  if (resynthesised)
    printNote('This is a resynthesis of the changed spectrogram, to listen to. A model gets the features.');
  if (!options.json) printNote(`Wrote ${formatDuration(drawn.seconds)} to ${output}`);
}
