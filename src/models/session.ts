// ONNX Runtime, in a worker. It loads when the first model does.
import type * as Onnx from 'onnxruntime-node';
import { hasCode, messageOf, UserError } from '../errors.ts';
import { stampOf } from '../project/stamp.ts';

export interface Model {
  session: Onnx.InferenceSession;
  Tensor: typeof Onnx.Tensor;
}

const models = new Map<string, Model>();

export async function loadOnnx(): Promise<typeof Onnx> {
  // Microsoft's builds otherwise send usage events over the network.
  process.env.ORT_DISABLE_TELEMETRY = '1';
  const loaded = await import('onnxruntime-node').catch((error: unknown) => {
    if (!hasCode(error, 'ERR_MODULE_NOT_FOUND')) throw error;
    throw new UserError(
      'refused',
      'Models need onnxruntime-node, which npm leaves out when its download of CUDA libraries fails. Install Earmark again with ONNXRUNTIME_NODE_INSTALL=skip.',
    );
  });
  return (loaded as unknown as { default: typeof Onnx }).default;
}

/** Kept until the worker stops. It runs on one thread, since there is a worker for each core. */
export async function loadModel(file: string, provider = 'cpu'): Promise<Model> {
  const key = `${provider} ${stampOf(file)} ${file}`;
  if (!models.has(key)) {
    const { InferenceSession, Tensor } = await loadOnnx();
    const options = { intraOpNumThreads: 1, interOpNumThreads: 1, logSeverityLevel: 4 } as const;
    // DirectML cannot run with memory patterns.
    const device = { executionProviders: [provider], enableMemPattern: provider !== 'dml' };
    const session = await InferenceSession.create(file, { ...options, ...device }).catch((error: unknown) => {
      throw new UserError('bad-request', `${file} is not an ONNX model that can be run: ${messageOf(error)}`);
    });
    models.set(key, { session, Tensor });
  }
  return models.get(key)!;
}

/** For `earmark doctor`. */
export async function describeOnnx(): Promise<string> {
  return `ONNX Runtime ${(await loadOnnx()).env.versions.node}`;
}
