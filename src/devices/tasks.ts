// The workers' side of finding and timing devices. A GPU's code loads only when one is asked for.
import type { AudioSpan } from '../audio/decode.ts';
import type { Spectra } from '../features/simd.ts';
import { audioReason } from '../recipes/left-out.ts';
import { featuresOf, loadTrimmed, queueFeatures } from '../recipes/prepare.ts';
import type { Recipe } from '../recipes/schema.ts';
import type { DeviceName, GpuName } from './names.ts';

const TIMED_MS = 400;

const queueOn = async (name: GpuName) => (await import('./open.ts')).queueOn(name);

/** Seconds of audio decoded and featurized in a second, once everything is compiled. */
async function timeDevice({ device, recipe, spans }: { device: DeviceName; recipe: Recipe; spans: AudioSpan[] }) {
  const queue = device === 'cpu' ? null : await queueOn(device);
  async function pass(): Promise<number> {
    const waiting: Spectra[][] = [];
    let sampleCount = 0;
    for (const span of spans) {
      const loaded = await loadTrimmed(recipe, span).catch(audioReason);
      if ('code' in loaded) continue;
      sampleCount += loaded.samples.length;
      if (queue) waiting.push(await queueFeatures(queue, recipe, loaded.samples));
      else featuresOf(recipe, loaded.samples);
    }
    for (const spectra of waiting) {
      await queue!.waitFor(spectra);
      featuresOf(recipe, spectra);
    }
    queue?.forgetSpectra();
    return sampleCount / recipe.audio.sampleRateHz;
  }
  await pass();
  const startedMs = performance.now();
  let seconds = 0;
  do seconds += await pass();
  while (performance.now() - startedMs < TIMED_MS);
  return (1000 * seconds) / (performance.now() - startedMs);
}

/** For one clip. The arrays are copies, since kernel memory cannot be sent. */
async function featuresOnGpu({ device, recipe, samples }: { device: GpuName; recipe: Recipe; samples: Float32Array }) {
  const queue = await queueOn(device);
  const spectra = await queueFeatures(queue, recipe, samples);
  await queue.waitFor(spectra);
  const { features, secondFeatures } = featuresOf(recipe, spectra);
  for (const matrix of [features, secondFeatures]) if (matrix) matrix.data = matrix.data.slice();
  return { features, secondFeatures };
}

export const deviceTasks = {
  openGpu: async (name: GpuName) => (await queueOn(name)).gpu.adapter,
  timeDevice,
  featuresOnGpu,
};
