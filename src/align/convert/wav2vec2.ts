// Turns the weights of a wav2vec 2.0 or HuBERT CTC model into an ONNX graph. Most languages' models are published only
// as weights, and this graph is also faster than a traced one.
import { Layers, type Precision } from './layers.ts';
import { OnnxGraph, saveGraph } from './onnx-graph.ts';
import { Safetensors, type Tensor } from './safetensors.ts';

/** What is used of a model's config.json. */
export interface ModelConfig {
  model_type?: string;
  conv_stride?: number[];
  conv_kernel?: number[];
  feat_extract_norm?: string;
  feat_extract_activation?: string;
  hidden_act?: string;
  do_stable_layer_norm?: boolean;
  num_hidden_layers?: number;
  num_attention_heads?: number;
  layer_norm_eps?: number;
  add_adapter?: boolean;
  adapter_attn_dim?: number | null;
  conv_pos_batch_norm?: boolean;
  pad_token_id?: number;
}

/** The strides of every published model, and Transformers' default. */
export const USUAL_STRIDES = [5, 2, 2, 2, 2, 2, 2];

export function canConvert(config: ModelConfig): boolean {
  const { model_type: type, feat_extract_activation: early = 'gelu', hidden_act: late = 'gelu' } = config;
  const hasMore = config.add_adapter || config.adapter_attn_dim || config.conv_pos_batch_norm;
  return (type === 'wav2vec2' || type === 'hubert') && early === 'gelu' && late === 'gelu' && !hasMore;
}

/** Weight normalisation keeps a length for each tap apart from its direction. */
function withLengths({ shape, values }: Tensor, { values: lengths }: Tensor): Tensor {
  const taps = lengths.length;
  const squares = new Float64Array(taps);
  for (let at = 0; at < values.length; at++) squares[at % taps]! += values[at]! ** 2;
  const scales = lengths.map((length, tap) => length / Math.sqrt(squares[tap]!));
  for (let at = 0; at < values.length; at++) values[at]! *= scales[at % taps]!;
  return { shape, values };
}

function graphOf(tensors: Safetensors, config: ModelConfig, precision: Precision): Uint8Array[] {
  const graph = new OnnxGraph();
  const layers = new Layers(graph, precision);
  const has = (name: string) => tensors.has(`${config.model_type}.${name}`);
  const read = (name: string) => tensors.read(`${config.model_type}.${name}`);
  const add = (a: string, b: string) => graph.op('Add', [a, b]);
  const weightsOf = (name: string) =>
    [read(`${name}.weight`), has(`${name}.bias`) ? read(`${name}.bias`) : null] as const;
  const linear = (value: string, name: string) => layers.product(value, ...weightsOf(name));
  const norm = (value: string, name: string, epsilon = config.layer_norm_eps ?? 1e-5) => {
    const [gain, bias] = ['weight', 'bias'].map((part) => graph.constant(read(`${name}.${part}`).values));
    return graph.op('LayerNormalization', [value, gain!, bias!], { epsilon });
  };

  let value = graph.reshape(graph.input('input_values', [1, 'samples']), [-1, 1]);
  const normalisesFrames = config.feat_extract_norm === 'layer';
  for (const [index, stride] of (config.conv_stride ?? USUAL_STRIDES).entries()) {
    const name = `feature_extractor.conv_layers.${index}`;
    if (index === 0 && !normalisesFrames) {
      const [gain, bias] = [read(`${name}.layer_norm.weight`), read(`${name}.layer_norm.bias`)];
      value = layers.normalisedConvolution(value, read(`${name}.conv.weight`), stride, gain, bias);
    } else value = layers.convolution(value, ...weightsOf(`${name}.conv`), stride);
    value = layers.gelu(normalisesFrames ? norm(value, `${name}.layer_norm`, 1e-5) : value);
  }
  if (has('feature_projection.layer_norm.weight')) value = norm(value, 'feature_projection.layer_norm');
  value = layers.product(value, ...weightsOf('feature_projection.projection'), 'float32');

  const position = 'encoder.pos_conv_embed.conv';
  const [direction, lengths] = has(`${position}.weight_v`)
    ? ['weight_v', 'weight_g']
    : ['parametrizations.weight.original1', 'parametrizations.weight.original0'];
  const positionWeight = withLengths(read(`${position}.${direction}`), read(`${position}.${lengths}`));
  value = add(value, layers.gelu(layers.paddedConvolution(value, positionWeight, read(`${position}.bias`))));

  const width = positionWeight.shape[0]!;
  const normsFirst = config.do_stable_layer_norm ?? false;
  const residual = (input: string, normName: string, block: (each: string) => string) =>
    normsFirst ? add(input, block(norm(input, normName))) : norm(add(input, block(input)), normName);
  if (!normsFirst) value = norm(value, 'encoder.layer_norm');
  for (let index = 0; index < (config.num_hidden_layers ?? 12); index++) {
    const name = `encoder.layers.${index}`;
    value = residual(value, `${name}.layer_norm`, (input) => {
      const [query, key, content] = ['q', 'k', 'v'].map((part) => linear(input, `${name}.attention.${part}_proj`));
      const mixed = layers.attention(query!, key!, content!, width, config.num_attention_heads ?? 12);
      return linear(mixed, `${name}.attention.out_proj`);
    });
    value = residual(value, `${name}.final_layer_norm`, (input) =>
      linear(
        layers.gelu(linear(input, `${name}.feed_forward.intermediate_dense`)),
        `${name}.feed_forward.output_dense`,
      ),
    );
  }
  if (normsFirst) value = norm(value, 'encoder.layer_norm');

  const head = tensors.read('lm_head.weight');
  const logits = layers.product(value, head, tensors.read('lm_head.bias'), 'float32');
  return graph.finish(graph.reshape(logits, [1, -1, head.shape[0]!]), 'logits', [1, 'frames', head.shape[0]!]);
}

export interface Conversion {
  weights: string;
  config: ModelConfig;
  precision: Precision;
  /** It appears whole or not at all. */
  target: string;
}

export function convertModel({ weights, config, precision, target }: Conversion): void {
  saveGraph(
    Safetensors.with(weights, (tensors) => graphOf(tensors, config, precision)),
    target,
  );
}
