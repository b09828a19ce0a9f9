import type { ModelKind } from './model.ts';

/** The models that Earmark can use. None ships with it. */
export const modelKinds = {
  silero: {
    title: 'Silero VAD',
    hubName: 'onnx-community/silero-vad',
    files: { model: ['silero_vad_16k_sequence.onnx', 'silero_vad.onnx', 'onnx/model.onnx', 'model.onnx'] },
  },
  ctc: {
    title: 'a CTC speech model',
    hubName: 'facebook/wav2vec2-base-960h',
    files: {
      weights: [
        'onnx/model_quantized.onnx',
        'model_quantized.onnx',
        'model.safetensors',
        'onnx/model.onnx',
        'model.onnx',
      ],
      vocabulary: ['vocab.json', 'tokenizer.json'],
    },
    extras: ['config.json', 'preprocessor_config.json'],
    advice: (source: string) =>
      `To convert PyTorch weights, run "pip install optimum-onnx onnxruntime" and "optimum-cli export onnx --task automatic-speech-recognition --model ${source} FOLDER", then choose FOLDER.`,
  },
  whisper: {
    title: 'Whisper',
    hubName: 'openai/whisper-small',
    files: {
      encoder: [
        'model.safetensors',
        'onnx/encoder_model.onnx',
        'encoder_model.onnx',
        'onnx/encoder_model_quantized.onnx',
      ],
      decoder: [
        'model.safetensors',
        'onnx/decoder_model_merged.onnx',
        'decoder_model_merged.onnx',
        'onnx/decoder_model_merged_quantized.onnx',
      ],
      config: ['config.json'],
      generation: ['generation_config.json'],
      tokenizer: ['tokenizer.json'],
    },
    // The largest builds keep their weights beside their graphs.
    extras: ['onnx/encoder_model.onnx_data', 'onnx/decoder_model_merged.onnx_data'],
  },
} as const satisfies Record<string, ModelKind>;

export type ModelKindName = keyof typeof modelKinds;
export const modelKindNames = Object.keys(modelKinds) as [ModelKindName];
