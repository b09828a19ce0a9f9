// Moves blocks to the device and back through buffers that are kept. TensorFlow.js would make a new one each way for every
// block, which on SwiftShader takes six times as long as the copy.
import type { Tensor } from '@tensorflow/tfjs-core';
import { copyBytes } from '../kernels/memory.ts';
import type { Computation, Tf } from './gpu.ts';

export class Transfers {
  /** `upload` is mapped whenever no computation is under way. */
  private readonly buffers: Partial<Record<'upload' | 'input' | 'download', GPUBuffer>> = {};

  constructor(
    private readonly tf: Tf,
    private readonly device: GPUDevice,
  ) {}

  /** Everything has been submitted when this first waits. */
  async run({ signal, compute, roomFor }: Computation): Promise<Float32Array> {
    const { tf } = this;
    const { MAP_READ, MAP_WRITE, COPY_SRC, COPY_DST, STORAGE } = GPUBufferUsage;
    const upload = this.atLeast('upload', signal.byteLength, MAP_WRITE | COPY_SRC);
    const input = this.atLeast('input', signal.byteLength, STORAGE | COPY_SRC | COPY_DST);
    copyBytes(signal, new Uint8Array(upload.getMappedRange()));
    upload.unmap();
    this.copy(upload, input, signal.byteLength);

    const result: Tensor = tf.tidy(() => compute(tf.tensor({ buffer: input, zeroCopy: true }, [signal.length])));
    const bytes = result.size * 4;
    const download = this.atLeast('download', bytes, MAP_READ | COPY_DST);
    const { buffer, tensorRef } = result.dataToGPU();
    this.copy(buffer!, download, bytes);
    tf.dispose([result, tensorRef]);

    await Promise.all([upload.mapAsync(GPUMapMode.WRITE), download.mapAsync(GPUMapMode.READ)]);
    const values = roomFor(result.size);
    copyBytes(new Uint8Array(download.getMappedRange(0, bytes)), values);
    download.unmap();
    return values;
  }

  private atLeast(name: keyof Transfers['buffers'], size: number, usage: number): GPUBuffer {
    const kept = this.buffers[name];
    if (kept && kept.size >= size) return kept;
    kept?.destroy();
    return (this.buffers[name] = this.device.createBuffer({ size, usage, mappedAtCreation: name === 'upload' }));
  }

  private copy(source: GPUBuffer, target: GPUBuffer, bytes: number): void {
    const commands = this.device.createCommandEncoder();
    commands.copyBufferToBuffer(source, 0, target, 0, bytes);
    this.device.queue.submit([commands.finish()]);
  }
}
