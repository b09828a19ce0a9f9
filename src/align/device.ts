import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { probeGpu } from '../devices/gpu-workers.ts';
import type { DeviceChoice, GpuName } from '../devices/names.ts';
import { unusable } from '../devices/presence.ts';
import { Pool } from '../jobs/pool.ts';
import type { Runtime } from '../jobs/runtime.ts';
import type { CtcModel } from './model.ts';

/** One decodes and scores while the other has the GPU. */
export const GPU_WORKERS = 2;

/** What `auto` tries. WebGPU is left out while ONNX Runtime calls it experimental. */
const AUTO_PROVIDERS = ['cuda', 'dml', 'coreml'];

const NO_PROVIDER: Record<GpuName, string> = {
  cuda: 'A model needs an NVIDIA card, CUDA 12, cuDNN 9, and the provider that "node node_modules/onnxruntime-node/script/install.js" fetches.',
  webgpu: "ONNX Runtime's WebGPU provider does not run here. Choose another device.",
};

async function refuseIfMissing({ background }: Runtime, device: GpuName): Promise<void> {
  // ONNX Runtime would take a software adapter without saying so.
  const adapter = device === 'webgpu' ? await probeGpu(device) : null;
  if (adapter?.available === false) throw unusable(device, adapter.detail);
  if ((await background.run('findProvider', [device]).catch(() => 'cpu')) !== device)
    throw unusable(device, NO_PROVIDER[device]);
}

/** In a worker of its own, which a driver may crash. Infinite if the model does not run. */
async function millisecondsOf(model: Promise<CtcModel>): Promise<number> {
  const pool = new Pool(1);
  try {
    return await pool.run('timeModel', await model);
  } catch {
    return Infinity;
  } finally {
    pool.close();
  }
}

/**
 * A laptop's GPU may be slower than its cores together, or lack an operator, so the two are timed once for each model.
 * How many cores the GPU is worth is kept beside `stem`. Under `auto`, EARMARK_PROVIDER may name any provider instead.
 */
export async function onDevice(
  runtime: Runtime,
  device: DeviceChoice,
  stem: string,
  modelOn: (provider: string) => Promise<CtcModel>,
): Promise<CtcModel> {
  const { background } = runtime;
  if (device !== 'auto') {
    if (device !== 'cpu') await refuseIfMissing(runtime, device);
    return modelOn(device);
  }
  if (process.env.EARMARK_PROVIDER) return modelOn(process.env.EARMARK_PROVIDER);
  const gpu = await background.run('findProvider', AUTO_PROVIDERS).catch(() => 'cpu');
  if (gpu === 'cpu') return modelOn('cpu');
  const file = `${stem}-${gpu}.txt`;
  let speedUp = Number(await readFile(file, 'utf8').catch(() => ''));
  if (!speedUp) {
    speedUp = (await millisecondsOf(modelOn('cpu'))) / (await millisecondsOf(modelOn(gpu)));
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, String(speedUp));
  }
  return modelOn(speedUp > background.size ? gpu : 'cpu');
}
