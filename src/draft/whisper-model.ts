// Whisper's two graphs: as Optimum exports them and Hugging Face's ONNX builds hold them, or as convert-whisper.ts writes
// them. Runs in a worker.
import type { Tokenizer } from '@huggingface/tokenizers';
import type { Tensor } from 'onnxruntime-node';
import { UserError } from '../errors.ts';
import { featurePresets } from '../features/presets.ts';
import { computeFeatures } from '../features/simd.ts';
import { loadModel, type Model } from '../models/session.ts';
import { readModelJson } from '../models/settings-file.ts';
import { planFor } from '../recipes/shapes.ts';

export const WHISPER_RATE_HZ = 16_000;

export type WhisperFiles = Record<'encoder' | 'decoder' | 'config' | 'generation' | 'tokenizer', string>;

export interface WhisperConfig {
  model_type?: string;
  encoder_layers: number;
  encoder_attention_heads: number;
  decoder_layers: number;
  num_mel_bins: number;
  d_model: number;
  decoder_attention_heads: number;
  max_target_positions: number;
}

export interface GenerationConfig {
  is_multilingual?: boolean;
  /** By token, such as "<|en|>". */
  lang_to_id?: Record<string, number>;
  suppress_tokens?: number[] | null;
  begin_suppress_tokens?: number[] | null;
}

/** Takes the next token, and gives the logits of the one after it. */
export type DecoderStep = (token: number) => Promise<Float32Array>;

export class WhisperModel {
  readonly config: WhisperConfig;
  readonly generation: GenerationConfig;

  private constructor(
    files: WhisperFiles,
    private readonly encoder: Model,
    private readonly decoder: Model,
    readonly tokenizer: Tokenizer,
  ) {
    this.config = readModelJson(files.config);
    this.generation = readModelJson(files.generation);
    const lacks = (file: string, { session }: Model, input: string) => {
      if (!session.inputNames.includes(input))
        throw new UserError('bad-request', `${file} is not Whisper as Optimum exports it: it has no input "${input}".`);
    };
    lacks(files.encoder, encoder, 'input_features');
    lacks(files.decoder, decoder, 'past_key_values.0.encoder.key');
  }

  static async load(files: WhisperFiles): Promise<WhisperModel> {
    const { Tokenizer } = await import('@huggingface/tokenizers');
    const tokenizer = new Tokenizer(readModelJson<object>(files.tokenizer), {});
    return new WhisperModel(files, await loadModel(files.encoder), await loadModel(files.decoder), tokenizer);
  }

  /** Encodes up to 30 s, and starts a decoder on it. */
  async listen(samples: Float32Array): Promise<DecoderStep> {
    const { session, Tensor } = this.encoder;
    const settings = featurePresets[this.config.num_mel_bins === 128 ? 'whisper-128' : 'whisper'];
    const { frames, width, values } = computeFeatures(planFor(settings, WHISPER_RATE_HZ), samples);
    const byBand = new Float32Array(values.length);
    for (let frame = 0; frame < frames; frame++)
      for (let band = 0; band < width; band++) byBand[band * frames + frame] = values[frame * width + band]!;
    const input = new Tensor('float32', byBand, [1, width, frames]);
    // Some builds also give their attention, which is large and not wanted.
    const wanted = session.outputNames.filter((name) => /^(last_hidden_state|present\.)/.test(name));
    return this.decoderOn(await session.run({ input_features: input }, wanted));
  }

  /**
   * Optimum's decoder has two branches. The first step fills the caches. Later ones extend the decoder's own cache, and
   * return nothing useful for the encoder's, which is therefore kept from the first.
   */
  private decoderOn(heard: Readonly<Record<string, Tensor>>): DecoderStep {
    const { session, Tensor } = this.decoder;
    const { d_model: size, decoder_attention_heads: heads } = this.config;
    const outputOf = (cache: string) => cache.replace('past_key_values', 'present');
    const caches = session.inputNames.filter((name) => name.startsWith('past_key_values.'));
    const known: Record<string, Tensor> = { encoder_hidden_states: heard.last_hidden_state! };
    for (const name of caches)
      known[name] = heard[outputOf(name)] ?? new Tensor('float32', new Float32Array(0), [1, heads, 0, size / heads]);
    let position = 0;
    return async (token) => {
      known.input_ids = new Tensor('int64', BigInt64Array.of(BigInt(token)), [1, 1]);
      known.cache_position = new Tensor('int64', BigInt64Array.of(BigInt(position)), [1]);
      known.use_cache_branch = new Tensor('bool', [position++ > 0], [1]);
      const renewed = caches.filter((name) => name.includes('.decoder.') || known[name]!.size === 0);
      const feeds = Object.fromEntries(
        session.inputNames.flatMap((name) => (known[name] ? [[name, known[name]]] : [])),
      );
      const outputs = await session.run(feeds, ['logits', ...renewed.map(outputOf)]);
      for (const name of renewed) known[name] = outputs[outputOf(name)]!;
      return outputs.logits!.data as Float32Array;
    };
  }
}
