import { installPaths } from '../install-paths.ts';
import { OutOfGpuMemory, type Computation, type Gpu } from './gpu.ts';
import { requireInstalled } from './presence.ts';
import type * as Bundle from './webgpu-bundle.ts';
import { Transfers } from './webgpu-transfers.ts';

const SOFTWARE = /swiftshader|llvmpipe|lavapipe|software|basic render/i;
/** A buffer past the adapter's limits is a validation error, and a mapped one that does not fit is an exception. */
const OUT_OF_MEMORY = /out.of.(device.)?memory|exceeds the max|larger than the max|failed to allocate/i;
const ERROR_KINDS = ['internal', 'validation', 'out-of-memory'] as const;
/** `MatMulPackedProgram`. Left to choose by shape, the backend may take one that adds in another order, or in any. */
const PACKED_PRODUCT = 3;

/** Null if there is no adapter. */
export async function openWebGpu(): Promise<Gpu | null> {
  const { create, globals } = await import('webgpu');
  const dawn = create([]);
  // An adapter gives only one device.
  const findAdapter = () => dawn.requestAdapter({ powerPreference: 'high-performance' });
  const found = await findAdapter();
  if (!found) return null;
  const { info } = found;

  // TensorFlow.js expects a browser's globals. They also keep Dawn from being collected while it is in use.
  Object.assign(globalThis, globals);
  Object.defineProperty(globalThis, 'navigator', { value: { gpu: dawn }, configurable: true });
  const { tf, WebGPUBackend } = requireInstalled(installPaths.webgpu) as typeof Bundle;
  tf.env().set('WEBGPU_CPU_FORWARD', false);
  tf.env().set('WEBGPU_MATMUL_PROGRAM_TYPE', PACKED_PRODUCT);

  let device: GPUDevice;
  let transfers: Transfers;
  async function connect(adapter: GPUAdapter): Promise<void> {
    const { maxBufferSize, maxStorageBufferBindingSize } = adapter.limits;
    device = await adapter.requestDevice({ requiredLimits: { maxBufferSize, maxStorageBufferBindingSize } });
    tf.removeBackend('webgpu');
    tf.registerBackend('webgpu', () => new WebGPUBackend(device, info));
    await tf.setBackend('webgpu');
    transfers = new Transfers(tf, device);
  }
  await connect(found);

  /** A command that fails throws nothing and leaves zeros, so every kind of error has to be asked for. */
  async function run(computation: Computation): Promise<Float32Array> {
    for (const kind of ERROR_KINDS) device.pushErrorScope(kind);
    const reading = transfers.run(computation);
    const [[read], ...errors] = await Promise.all([
      Promise.allSettled([reading]),
      ...ERROR_KINDS.map(() => device.popErrorScope()),
    ]);
    const messages = errors.flatMap((error) => error?.message ?? []);
    if (read.status === 'rejected') messages.push(String(read.reason));
    else if (messages.length === 0) return read.value;
    const isFull = errors[0] || messages.some((message) => OUT_OF_MEMORY.test(message));
    throw new (isFull ? OutOfGpuMemory : Error)(messages[0]);
  }

  const name = [info.device.replace(/-$/, ''), info.vendor].find(Boolean) ?? 'unnamed adapter';
  return {
    tf,
    adapter: { name, software: info.isFallbackAdapter || SOFTWARE.test(`${name} ${info.architecture}`) },
    start(computation) {
      const values = run(computation);
      values.catch(() => {});
      return () => values;
    },
    // The backend would hand out the buffers that failed again, so it is replaced.
    async recover() {
      const spent = device;
      await connect((await findAdapter())!);
      spent.destroy();
    },
  };
}
