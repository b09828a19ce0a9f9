// Each worker decodes its own clips and has its own share of the GPU, so no audio crosses between processes.
import { messageOf } from '../errors.ts';
import { installPaths } from '../install-paths.ts';
import { Pool } from '../jobs/pool.ts';
import { WorkerCrash } from '../jobs/worker-process.ts';
import { describeAdapter, type Adapter, type GpuName } from './names.ts';
import { environmentFor, refuseIfNotInstalled, unusable } from './presence.ts';

/** Each keeps a context on the card, and CUDA's takes hundreds of megabytes. */
const MOST_WORKERS: Record<GpuName, number> = { cuda: 4, webgpu: 8 };

export interface GpuWorkers {
  pool: Pool;
  adapter: Adapter;
}

/** Starts up to `workers` processes on the device, and ends them after `work`, which frees the card. */
export async function withGpuWorkers<T>(
  name: GpuName,
  { workers, signal }: { workers: number; signal?: AbortSignal },
  work: (gpu: GpuWorkers) => Promise<T>,
): Promise<T> {
  refuseIfNotInstalled(name);
  signal?.throwIfAborted();
  const pool = new Pool(Math.min(workers, MOST_WORKERS[name]), installPaths.worker, environmentFor(name));
  // Opening may take minutes, where a driver compiles TensorFlow's kernels.
  const stop = () => pool.close();
  signal?.addEventListener('abort', stop);
  try {
    const opening = Array.from({ length: pool.size }, () => pool.run('openGpu', name));
    const [adapter] = await Promise.all(opening).catch((error: unknown) => {
      signal?.throwIfAborted();
      throw error instanceof WorkerCrash ? unusable(name, `${error.message} Update the card's driver.`) : error;
    });
    signal?.removeEventListener('abort', stop);
    return await work({ pool, adapter: adapter! });
  } finally {
    signal?.removeEventListener('abort', stop);
    stop();
  }
}

/** What it runs on, or why it is unusable and how to get it. */
export function probeGpu(name: GpuName): Promise<{ available: boolean; detail: string }> {
  return withGpuWorkers(name, { workers: 1 }, ({ adapter }) => Promise.resolve(describeAdapter(adapter))).then(
    (detail) => ({ available: true, detail }),
    (error: unknown) => ({ available: false, detail: messageOf(error).replace(unusable(name, '').message, '') }),
  );
}
