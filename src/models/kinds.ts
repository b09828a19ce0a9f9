import type { ModelKind } from './model.ts';

/** The models that Earmark can use. None ships with it. */
export const modelKinds = {
  silero: {
    title: 'Silero VAD',
    hubName: 'onnx-community/silero-vad',
    files: { model: ['silero_vad_16k_sequence.onnx', 'silero_vad.onnx', 'onnx/model.onnx', 'model.onnx'] },
  },
} as const satisfies Record<string, ModelKind>;

export type ModelKindName = keyof typeof modelKinds;
export const modelKindNames = Object.keys(modelKinds) as [ModelKindName];
