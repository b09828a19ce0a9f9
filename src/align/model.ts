// Finds a CTC model's files, and makes them ready to run. Nothing here uses the network.
import { createHash } from 'node:crypto';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { z } from 'zod';
import { MAX_SAMPLE_RATE_HZ, MIN_SAMPLE_RATE_HZ } from '../audio/span.ts';
import type { DeviceChoice } from '../devices/names.ts';
import { messageOf, UserError } from '../errors.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { modelKinds } from '../models/kinds.ts';
import { findModel, isHubName, noSuchFolder } from '../models/model.ts';
import { readModelJson } from '../models/settings-file.ts';
import { readAlphabet, type Alphabet } from './alphabet.ts';
import { canConvert, USUAL_STRIDES, type ModelConfig } from './convert/wav2vec2.ts';
import { onDevice } from './device.ts';

/** Plain data, which workers take with each task. */
export interface CtcModel {
  /** The hub's name for it, or its folder. */
  name: string;
  /** Changes with its weights. */
  key: string;
  /** The ONNX file that is run, and ONNX Runtime's provider for it. */
  graph: string;
  provider: string;
  alphabet: Alphabet;
  sampleRateHz: number;
  frameSeconds: number;
  /** It takes samples with no mean and a variance of 1. */
  standardises: boolean;
}

/** Rises when `convertModel` would write another graph. */
const CONVERSION_VERSION = 3;
const FLOAT_GRAPHS = ['onnx/model.onnx', 'model.onnx'];

const upTo = (most: number) => z.int().positive().max(most);

const configSchema = z.looseObject({
  conv_stride: z.array(upTo(1000)).min(1).max(100).optional(),
  num_hidden_layers: upTo(1000).optional(),
  num_attention_heads: upTo(1000).optional(),
  pad_token_id: z.int().min(0).max(65_535).nullish(),
});

const audioSchema = z.object({
  sampling_rate: z.int().min(MIN_SAMPLE_RATE_HZ).max(MAX_SAMPLE_RATE_HZ).optional(),
  do_normalize: z.boolean().optional(),
});

const readIfThere = <T>(file: string, schema: z.ZodType<T>): Partial<T> =>
  existsSync(file) ? readModelJson(file, schema) : {};

/** Weights are converted to ONNX the first time, which takes seconds, and kept under the data folder. */
export async function prepareCtcModel(
  runtime: Runtime,
  source: string = modelKinds.ctc.hubName,
  device: DeviceChoice = 'auto',
): Promise<CtcModel> {
  const files = findModel(modelKinds.ctc, source);
  if (!files)
    throw new UserError(
      'refused',
      `${source} has not been downloaded.${noSuchFolder(modelKinds.ctc, source)} "earmark model ctc --from ${source}" shows its size, and with --download fetches it.`,
    );
  const name = isHubName(source) ? source : resolve(source);
  const folder = dirname(files.vocabulary);
  const config = readIfThere(join(folder, 'config.json'), configSchema) as ModelConfig;
  const audio = readIfThere(join(folder, 'preprocessor_config.json'), audioSchema);
  const alphabet = readAlphabet(readModelJson(files.vocabulary), config.pad_token_id, name);
  const sampleRateHz = audio.sampling_rate ?? 16_000;
  const frameSeconds = (config.conv_stride ?? USUAL_STRIDES).reduce((all, each) => all * each) / sampleRateHz;
  const settings = { alphabet, sampleRateHz, frameSeconds, standardises: audio.do_normalize ?? true };

  // A file in the hub's cache is named for its checksum. Any other is known by its size and time.
  const real = realpathSync(files.weights);
  const { size, mtimeMs } = statSync(real);
  const identity = [CONVERSION_VERSION, basename(real), size, isHubName(source) ? 0 : mtimeMs, settings];
  const key = createHash('sha1').update(JSON.stringify(identity)).digest('hex').slice(0, 16);

  const floatGraph = FLOAT_GRAPHS.map((path) => join(folder, path)).find((path) => existsSync(path));
  const isGraph = files.weights.endsWith('.onnx');
  if (!isGraph && !floatGraph && !canConvert(config)) {
    const reason = `Earmark reads the weights of plain wav2vec 2.0 and HuBERT models, and ${name} is neither.`;
    throw new UserError('bad-request', `${reason} ${modelKinds.ctc.advice(source)}`);
  }
  const stem = join(runtime.home, 'models', key);
  const modelOn = async (provider: string): Promise<CtcModel> => {
    const model = { name, key, provider, ...settings };
    if (isGraph || !canConvert(config))
      return { ...model, graph: isGraph && provider === 'cpu' ? files.weights : (floatGraph ?? files.weights) };
    const precision = provider === 'cpu' ? 'int8' : 'float32';
    const graph = `${stem}-${precision}.onnx`;
    if (!existsSync(graph))
      await runtime.background
        .run('convertModel', { weights: files.weights, config, precision, target: graph })
        .catch((error: unknown) => {
          throw new UserError('bad-request', `${name} could not be made ready as a CTC model: ${messageOf(error)}`);
        });
    return { ...model, graph };
  };
  // GPUs have no fast 8-bit operators, so one is tried only where there are float weights.
  return device === 'auto' && isGraph && !floatGraph ? modelOn('cpu') : onDevice(runtime, device, stem, modelOn);
}
