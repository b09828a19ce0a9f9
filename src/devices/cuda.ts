import { execFile } from 'node:child_process';
import util from 'node:util';
import { messageOf } from '../errors.ts';
import { OutOfGpuMemory, type Gpu, type Tf } from './gpu.ts';
import { CUDA_PACKAGE, requireInstalled } from './presence.ts';

const OUT_OF_MEMORY = /\bOOM\b|out.of.memory|failed to allocate|ALLOC_FAILED|Dst tensor is not initialized/i;

function loadTensorFlow(): Tf {
  const { env } = process;
  // TF32 keeps 10 bits of each factor, too few for a Fourier transform by matrix product.
  env.NVIDIA_TF32_OVERRIDE = '0';
  // By default the first worker would take all of the card's memory.
  env.TF_FORCE_GPU_ALLOW_GROWTH = 'true';
  // Given several cards, the binding would keep tensors on the last and compute on the first.
  env.CUDA_VISIBLE_DEVICES = env.CUDA_VISIBLE_DEVICES?.split(',')[0] ?? '0';
  // So that cards have the numbers that nvidia-smi gives them.
  env.CUDA_DEVICE_ORDER ??= 'PCI_BUS_ID';
  // A card newer than TensorFlow compiles its kernels once, if the driver has room to keep them.
  env.CUDA_CACHE_MAXSIZE ??= String(2 ** 31);
  env.TF_CPP_MIN_LOG_LEVEL ??= '3';
  env.TF_NUM_INTRAOP_THREADS ??= '1';
  // The package calls this, which Node 23 removed.
  Object.assign(util, { isNullOrUndefined: (value: unknown) => value === null || value === undefined });
  return requireInstalled(CUDA_PACKAGE) as Tf;
}

/** The binding does not tell it. */
function cardName(): Promise<string> {
  const query = ['--query-gpu=name', '--format=csv,noheader', `--id=${process.env.CUDA_VISIBLE_DEVICES}`];
  return util
    .promisify(execFile)('nvidia-smi', query, { timeout: 20_000 })
    .then(
      ({ stdout }) => stdout.trim(),
      () => 'NVIDIA GPU',
    );
}

export async function openCuda(): Promise<Gpu> {
  const tf = loadTensorFlow();
  const { isUsingGpuDevice } = tf.backend() as unknown as { isUsingGpuDevice: boolean };
  const rethrow = (error: unknown): never => {
    throw OUT_OF_MEMORY.test(messageOf(error)) ? new OutOfGpuMemory(messageOf(error)) : error;
  };
  return {
    tf,
    adapter: { name: isUsingGpuDevice ? await cardName() : "TensorFlow's CPU device", software: !isUsingGpuDevice },
    // Operations only join CUDA's queue. Reading is what waits, and it blocks the thread, so it is left until later.
    start({ signal, compute }) {
      try {
        const result = tf.tidy(() => compute(tf.tensor1d(signal)));
        return () =>
          result
            .data<'float32'>()
            .catch(rethrow)
            .finally(() => result.dispose());
      } catch (error) {
        return () => Promise.resolve(error).then(rethrow);
      }
    },
    recover: () => Promise.resolve(),
  };
}
