import { expect, test, vi } from 'vitest';
import { queueOn } from '../../src/devices/open.ts';
import { buildFeaturePlan } from '../../src/features/plan.ts';
import { featurePresets } from '../../src/features/presets.ts';
import { describeDevice } from './on-device.js';

function changeBuffers(change) {
  const { prototype } = globalThis.GPUDevice;
  const { createBuffer } = prototype;
  const spy = vi.spyOn(prototype, 'createBuffer').mockImplementation(function (descriptor) {
    const buffer = createBuffer.call(this, { ...descriptor, ...change(descriptor, this) });
    // A buffer that really fails still has the size and usage that were asked for.
    return Object.defineProperties(buffer, { size: { value: descriptor.size }, usage: { value: descriptor.usage } });
  });
  return () => spy.mockRestore();
}

test('clips of new lengths compile no shader and take no more buffers', async () => {
  const queue = await queueOn('webgpu');
  const plan = buildFeaturePlan(featurePresets['log-mel'], 16_000);
  const backend = queue.gpu.tf.backend();
  const after = async (...lengths) => {
    for (const length of lengths) await queue.waitFor([await queue.add(plan, new Float32Array(length), false)]);
    return [Object.keys(backend.pipelineCache).length, backend.memory().numBytesAllocatedInGPU];
  };
  const settled = await after(5000, 5000);
  expect(await after(777, 30_001)).toEqual(settled);
  await queue.release();
});

test('a command that Dawn rejects is an error, and not zeros', async () => {
  const { gpu } = await queueOn('webgpu');
  const undo = changeBuffers(({ usage }) => ({ usage: usage & ~globalThis.GPUBufferUsage.STORAGE }));
  const values = gpu.start({
    signal: new Float32Array(1237).fill(2),
    compute: gpu.tf.square,
    roomFor: (length) => new Float32Array(length),
  });
  undo();
  await expect(values()).rejects.toThrow(/usage/i);
  await gpu.recover();
});

// Dawn itself refuses the buffers, since they are made larger than the adapter allows.
describeDevice('webgpu', (_, bytes) =>
  changeBuffers(({ size, mappedAtCreation }, { limits }) =>
    size > bytes && !mappedAtCreation ? { size: limits.maxBufferSize + 4 } : {},
  ),
);
