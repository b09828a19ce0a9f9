import { open } from 'node:fs/promises';
import { resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { AudioError } from '../audio/errors.ts';
import { describeDevice, type DeviceChoice } from '../devices/names.ts';
import { hasCode, messageOf, UserError } from '../errors.ts';
import { bytesOf } from '../export/byte-sink.ts';
import { NPY_MAGIC, npyPieces } from '../formats/npz/npy.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { cropToLength, featuresOf, loadTrimmed } from '../recipes/prepare.ts';
import type { Recipe } from '../recipes/schema.ts';
import { formatCount } from '../units.ts';
import { chooseRecipe, type RecipeOptions } from './choose-recipe.ts';
import { printJson, printNote } from './output.ts';

/** On the CPU one file is done before a worker, let alone a GPU, would have started. So that is what `auto` takes. */
async function computeOn(device: DeviceChoice, recipe: Recipe, samples: Float32Array) {
  if (device === 'auto' || device === 'cpu') return { matrices: featuresOf(recipe, samples), device: 'cpu' as const };
  const { withGpuWorkers } = await import('../devices/gpu-workers.ts');
  return withGpuWorkers(device, { workers: 1 }, async ({ pool, adapter }) => ({
    matrices: await pool.run('featuresOnGpu', { device, recipe, samples: samples.slice() }),
    ...(recipe.features ? { device, adapter } : { device: 'cpu' as const }),
  }));
}

export async function features(
  runtime: Runtime,
  file: string,
  options: RecipeOptions & { output: string; second?: boolean; device: DeviceChoice; json?: boolean },
): Promise<number> {
  const recipe = await chooseRecipe(runtime.home, options);
  if (options.second && !recipe.secondFeatures)
    throw new UserError('bad-recipe', `The recipe ${recipe.name} has no second features.`);
  const output = resolve(options.output);
  await refuseToReplaceOtherFiles(output);

  const span = { path: resolve(file), startSeconds: 0, durationSeconds: null };
  const waveform = await loadTrimmed(recipe, span).catch((error: unknown) => {
    throw error instanceof AudioError ? new AudioError(error.code, `${file}: ${error.message}`) : error;
  });
  const { samples } = cropToLength(recipe, waveform, { epoch: 0, evaluation: true }, file);
  const sampleCount = samples.length;
  const { matrices, ...used } = await computeOn(options.device, recipe, samples);
  const array = matrices[options.second ? 'secondFeatures' : 'features'] ?? {
    data: samples,
    shape: [sampleCount],
  };
  await writeFileAtomic(output, Buffer.concat(npyPieces(array).map(bytesOf)), { fsync: false }).catch(
    (error: unknown) => {
      throw new UserError(
        'refused',
        `${output} could not be written: ${hasCode(error, 'ENOENT') ? 'its folder does not exist.' : messageOf(error)}`,
      );
    },
  );

  if (options.json) await printJson({ output, shape: array.shape, recipe: recipe.name, ...used });
  else
    printNote(
      `Wrote ${array.shape.join(' × ')} float32 to ${output}${used.device === 'cpu' ? '' : `, computed with ${describeDevice(used)}`}`,
    );
  const fixedSeconds = recipe.features?.fixedSeconds ?? Infinity;
  if (sampleCount > fixedSeconds * recipe.audio.sampleRateHz)
    printNote(`${file}: only its first ${fixedSeconds} s fit these features.`);
  if (array.shape[0] !== 0) return 0;
  printNote(`${file}: its ${formatCount(sampleCount, 'sample')} do not fill one frame.`);
  return 1;
}

/** A slip such as `-o clip.wav` must not destroy the audio. */
async function refuseToReplaceOtherFiles(output: string): Promise<void> {
  const file = await open(output, 'r').catch(() => null);
  if (!file) return;
  const start = await file
    .read(Buffer.alloc(NPY_MAGIC.length))
    .catch(() => null)
    .finally(() => file.close());
  if (start && (start.bytesRead === 0 || start.buffer.toString('latin1') === NPY_MAGIC)) return;
  throw new UserError('refused', `${output} exists and is not a .npy file. Choose another name.`);
}
