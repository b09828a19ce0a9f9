// Opens a GPU in this process, which should be a worker: a driver may crash it, and only its end frees the card.
import { messageOf } from '../errors.ts';
import { GpuQueue } from '../features/gpu-queue.ts';
import { buildFeaturePlan } from '../features/plan.ts';
import { featurePresets } from '../features/presets.ts';
import { computeFeatures, finishFeatures } from '../features/simd.ts';
import { differenceOf } from '../features/tolerance.ts';
import { seededRandom } from '../random.ts';
import { openCuda } from './cuda.ts';
import type { GpuName } from './names.ts';
import { hasNvidiaDriver, refuseIfNotInstalled, unusable } from './presence.ts';
import { openWebGpu } from './webgpu.ts';

function whyNoGpu(name: GpuName): string {
  if (name === 'webgpu')
    return 'It found no GPU. Install your card\'s driver; on Linux, its Vulkan driver and the loader ("libvulkan1").';
  return hasNvidiaDriver()
    ? 'TensorFlow found no GPU. It needs the libraries of CUDA 11 and cuDNN 8, which "npm run setup:cuda" installs.'
    : 'This machine has no NVIDIA card, or no driver for it. Install one that "nvidia-smi" lists, or choose cpu.';
}

/** A driver that rounds coarsely or miscompiles a shader gives no error, so a second of noise is put through both paths. */
async function whyWrong(queue: GpuQueue): Promise<string | null> {
  const plan = buildFeaturePlan(featurePresets['log-mel'], 16_000);
  const random = seededRandom(0, 0, 'noise', 'device');
  const samples = Float32Array.from({ length: 16_000 }, () => random() - 0.5);
  const spectra = await queue.add(plan, samples, false);
  await queue.waitFor([spectra]);
  await queue.release();
  const values = finishFeatures(plan, spectra).values.slice();
  const { mean, isTolerable } = differenceOf(values, computeFeatures(plan, samples).values);
  return isTolerable ? null : `Its features differ from the CPU's by ${mean.toPrecision(2)}. Update the card's driver.`;
}

async function open(name: GpuName): Promise<GpuQueue> {
  const refuse = (reason: string): never => {
    throw unusable(name, reason);
  };
  refuseIfNotInstalled(name);
  const advice = name === 'cuda' ? 'Run "npm run setup:cuda" again.' : 'Choose another device.';
  const gpu = await (name === 'cuda' ? openCuda : openWebGpu)().catch((error: unknown) =>
    refuse(`It did not load (${messageOf(error).split('\n')[0]}). ${advice}`),
  );
  if (!gpu || (gpu.adapter.software && process.env.EARMARK_SOFTWARE_GPU !== '1')) return refuse(whyNoGpu(name));
  const queue = new GpuQueue(gpu);
  const wrong = await whyWrong(queue);
  return wrong ? refuse(wrong) : queue;
}

const opened = new Map<GpuName, Promise<GpuQueue>>();

/** Rejects with a UserError that says how to get the device. */
export function queueOn(name: GpuName): Promise<GpuQueue> {
  if (!opened.has(name)) opened.set(name, open(name));
  return opened.get(name)!;
}
