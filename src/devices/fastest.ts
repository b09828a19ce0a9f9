// What `auto` means: the device that will finish first, going by a short measurement that is remembered.
import { createHash } from 'node:crypto';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { dirname, join } from 'node:path';
import type { AudioSpan } from '../audio/decode.ts';
import type { Pool } from '../jobs/pool.ts';
import type { Runtime } from '../jobs/runtime.ts';
import type { Recipe } from '../recipes/schema.ts';
import { version } from '../version.ts';
import { withGpuWorkers } from './gpu-workers.ts';
import type { DeviceName, GpuName } from './names.ts';

/** A GPU has to win clearly, since the measurement is short and leaves out the writing. */
const MARGIN = 1.2;
/** Audio for each core that the CPU finishes in about the time that a GPU takes to start. */
export const LEAST_SECONDS_PER_WORKER = 3600;
/** A card that could not be opened may since have been set up or freed. */
const RETRY_AFTER_MS = 24 * 3600 * 1000;

export interface Workload {
  recipe: Recipe;
  /** Of all its audio. */
  seconds: number;
  /** A few minutes of it. */
  spans: AudioSpan[];
  /** What decides the cost of decoding, such as "flac 16000". */
  source: string;
}

export interface Speed {
  /** Seconds of audio in a second, over all workers. 0 for a device that may not be chosen. */
  timesRealTime: number;
  startSeconds: number;
  problem?: string;
  /** Milliseconds since 1970. */
  expires?: number;
}

export async function timeWorkers(pool: Pool, device: DeviceName, { recipe, spans }: Workload): Promise<number> {
  const runs = Array.from({ length: pool.size }, () => pool.run('timeDevice', { device, recipe, spans }));
  return (await Promise.all(runs)).reduce((sum, speed) => sum + speed);
}

async function measure(pool: Pool, device: DeviceName, workload: Workload, signal: AbortSignal): Promise<Speed> {
  const startedMs = performance.now();
  const unfit = { timesRealTime: 0, startSeconds: 0 };
  try {
    if (device === 'cpu') return { timesRealTime: await timeWorkers(pool, device, workload), startSeconds: 0 };
    return await withGpuWorkers(device, { workers: pool.size, signal }, async (gpu) => {
      if (gpu.adapter.software) return { ...unfit, problem: `${gpu.adapter.name} is software.` };
      const startSeconds = (performance.now() - startedMs) / 1000;
      return { timesRealTime: await timeWorkers(gpu.pool, device, workload), startSeconds };
    });
  } catch (error) {
    signal.throwIfAborted();
    return { ...unfit, problem: String(error), expires: Date.now() + RETRY_AFTER_MS };
  }
}

export function firstToFinish(
  speeds: Partial<Record<DeviceName, Speed>> & { cpu: Speed },
  seconds: number,
): DeviceName {
  let best: { device: DeviceName; seconds: number } = { device: 'cpu', seconds: seconds / speeds.cpu.timesRealTime };
  if (speeds.cpu.timesRealTime === 0) return 'cpu';
  for (const [device, { timesRealTime, startSeconds }] of Object.entries(speeds)) {
    const expected = startSeconds + (MARGIN * seconds) / timesRealTime;
    if (expected < best.seconds) best = { device: device as DeviceName, seconds: expected };
  }
  return best.device;
}

/** Measurements are kept in `devices` under the data folder, which several machines may share. */
export async function fastestDevice(
  { home, background }: Runtime,
  candidates: GpuName[],
  workload: Workload,
  signal: AbortSignal,
): Promise<DeviceName> {
  const { audio, features, secondFeatures } = workload.recipe;
  const machine = [version, hostname(), background.size, process.env.CUDA_VISIBLE_DEVICES];
  const facts = JSON.stringify([machine, audio, features, secondFeatures, workload.source]);
  const key = createHash('sha256').update(facts).digest('hex').slice(0, 16);

  async function speedOf(device: DeviceName): Promise<Speed> {
    const file = join(home, 'devices', `${key}-${device}.json`);
    const known = await readFile(file, 'utf8')
      .then((text) => JSON.parse(text) as Speed | null)
      .catch(() => null);
    if (known && Date.now() < (known.expires ?? Infinity)) return known;
    const speed = await measure(background, device, workload, signal);
    // Failing to remember only costs another measurement.
    await mkdir(dirname(file), { recursive: true })
      .then(() => writeFile(file, JSON.stringify(speed)))
      .catch(() => {});
    return speed;
  }

  const speeds: Partial<Record<DeviceName, Speed>> = {};
  for (const device of candidates) speeds[device] = await speedOf(device);
  if (Object.values(speeds).every(({ timesRealTime }) => timesRealTime === 0)) return 'cpu';
  return firstToFinish({ ...speeds, cpu: await speedOf('cpu') }, workload.seconds);
}
