// Turns Whisper's published weights into two ONNX graphs, so that any Whisper model can be used by its own name.
// The encoder also gives each decoder layer's keys and values, which leaves the decoder one path: a token at a time.
import { Layers, type Precision } from '../align/convert/layers.ts';
import { OnnxGraph, saveGraph } from '../align/convert/onnx-graph.ts';
import { Safetensors } from '../align/convert/safetensors.ts';
import type { WhisperConfig } from './whisper-model.ts';

/** The layers of the encoder or of the decoder. Values are time by channels. */
function partOf(tensors: Safetensors, config: WhisperConfig, precision: Precision) {
  const graph = new OnnxGraph();
  const layers = new Layers(graph, precision);
  const read = (name: string) => tensors.read(`model.${name}`);
  const biasOf = (name: string) => (tensors.has(`model.${name}.bias`) ? read(`${name}.bias`) : null);
  const linear = (value: string, name: string) => layers.product(value, read(`${name}.weight`), biasOf(name));
  const norm = (value: string, name: string) =>
    graph.op('LayerNormalization', [
      value,
      ...['weight', 'bias'].map((part) => graph.constant(read(`${name}.${part}`).values)),
    ]);
  const residual = (value: string, normName: string, block: (normed: string) => string) =>
    graph.op('Add', [value, block(norm(value, normName))]);
  const feedForward = (value: string, layer: string) =>
    residual(value, `${layer}.final_layer_norm`, (each) =>
      linear(layers.gelu(linear(each, `${layer}.fc1`)), `${layer}.fc2`),
    );
  const heads = config.decoder_attention_heads;
  /** As [1, heads, time, channels]. */
  const byHead = (value: string) =>
    graph.op('Transpose', [graph.reshape(value, [1, -1, heads, config.d_model / heads])], { perm: [0, 2, 1, 3] });
  return { graph, layers, read, linear, norm, residual, feedForward, byHead };
}

const cacheShape = ({ d_model: width, decoder_attention_heads: heads }: WhisperConfig, time: string) => [
  1,
  heads,
  time,
  width / heads,
];

function encoderOf(tensors: Safetensors, config: WhisperConfig, precision: Precision): Uint8Array[] {
  const { graph, layers, read, linear, norm, residual, feedForward, byHead } = partOf(tensors, config, precision);
  let value = graph.input('input_features', [1, config.num_mel_bins, 'frames']);
  for (const stride of [1, 2]) {
    const [weight, bias] = [read(`encoder.conv${stride}.weight`), read(`encoder.conv${stride}.bias`)];
    const inputs = [value, graph.constant(weight.values, weight.shape), graph.constant(bias.values)];
    value = layers.gelu(graph.op('Conv', inputs, { pads: [1, 1], strides: [stride] }));
  }
  const positions = read('encoder.embed_positions.weight');
  value = graph.op('Transpose', [graph.reshape(value, [config.d_model, -1])]);
  value = graph.op('Add', [value, graph.constant(positions.values, positions.shape)]);
  for (let index = 0; index < config.encoder_layers; index++) {
    const layer = `encoder.layers.${index}`;
    value = residual(value, `${layer}.self_attn_layer_norm`, (input) => {
      const parts = ['q', 'k', 'v'].map((part) =>
        graph.reshape(linear(input, `${layer}.self_attn.${part}_proj`), [1, -1, config.d_model]),
      );
      // This operator never holds all the 1,500 by 1,500 shares at once.
      const mixed = graph.op('com.microsoft.MultiHeadAttention', parts, {
        num_heads: BigInt(config.encoder_attention_heads),
      });
      return linear(graph.reshape(mixed, [-1, config.d_model]), `${layer}.self_attn.out_proj`);
    });
    value = feedForward(value, layer);
  }
  value = norm(value, 'encoder.layer_norm');
  for (let index = 0; index < config.decoder_layers; index++) {
    for (const part of ['key', 'value']) {
      const projected = linear(value, `decoder.layers.${index}.encoder_attn.${part[0]}_proj`);
      graph.output(byHead(projected), `present.${index}.encoder.${part}`, cacheShape(config, 'heard'));
    }
  }
  return graph.finish(graph.reshape(value, [1, -1, config.d_model]), 'last_hidden_state', [1, 'heard', config.d_model]);
}

function decoderOf(tensors: Safetensors, config: WhisperConfig): Uint8Array[] {
  const { graph, layers, read, linear, norm, residual, feedForward, byHead } = partOf(tensors, config, 'int8');
  const rowOf = (table: string, input: string) => {
    const { values, shape } = read(`decoder.${table}.weight`);
    return graph.op('Gather', [graph.constant(values, shape), graph.reshape(input, [1])]);
  };
  const attend = (input: string, name: string, [keys, values]: string[]) => {
    const scale = (config.d_model / config.decoder_attention_heads) ** -0.5;
    const query = byHead(linear(input, `${name}.q_proj`));
    const scores = graph.op('com.microsoft.FusedMatMul', [query, keys!], { transB: 1n, alpha: scale });
    const mixed = graph.op('MatMul', [graph.op('Softmax', [scores]), values!]);
    return linear(graph.reshape(mixed, [1, -1]), `${name}.out_proj`);
  };

  let value = graph.op('Add', [
    rowOf('embed_tokens', graph.input('input_ids', [1, 1], 'int64')),
    rowOf('embed_positions', graph.input('cache_position', [1], 'int64')),
  ]);
  for (let index = 0; index < config.decoder_layers; index++) {
    const layer = `decoder.layers.${index}`;
    const past = (name: string, time: string) =>
      graph.input(`past_key_values.${index}.${name}`, cacheShape(config, time));
    value = residual(value, `${layer}.self_attn_layer_norm`, (input) => {
      const cache = ['key', 'value'].map((part) => {
        const newest = byHead(linear(input, `${layer}.self_attn.${part[0]}_proj`));
        const all = graph.op('Concat', [past(`decoder.${part}`, 'past'), newest], { axis: 2n });
        graph.output(all, `present.${index}.decoder.${part}`, cacheShape(config, 'present'));
        return all;
      });
      return attend(input, `${layer}.self_attn`, cache);
    });
    const heard = [past('encoder.key', 'heard'), past('encoder.value', 'heard')];
    value = residual(value, `${layer}.encoder_attn_layer_norm`, (input) =>
      attend(input, `${layer}.encoder_attn`, heard),
    );
    value = feedForward(value, layer);
  }
  const head = tensors.has('proj_out.weight') ? tensors.read('proj_out.weight') : read('decoder.embed_tokens.weight');
  return graph.finish(layers.product(norm(value, 'decoder.layer_norm'), head, null), 'logits', [1, head.shape[0]!]);
}

export interface WhisperConversion {
  weights: string;
  config: WhisperConfig;
  /** Each appears whole or not at all. */
  encoder: string;
  decoder: string;
}

export function convertWhisper({ weights, config, encoder, decoder }: WhisperConversion): void {
  // An 8-bit encoder drops words, so it is only for the large models, whose floats would not fit in one ONNX file.
  const precision = config.d_model > 1024 ? 'int8' : 'float32';
  Safetensors.with(weights, (tensors) => {
    saveGraph(encoderOf(tensors, config, precision), encoder);
    saveGraph(decoderOf(tensors, config), decoder);
  });
}
