// Which model drafts: Whisper or a CTC model, told apart by their files. Nothing here uses the network.
import { createHash } from 'node:crypto';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { z } from 'zod';
import { prepareCtcModel, type CtcModel } from '../align/model.ts';
import { messageOf, UserError } from '../errors.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { modelKinds } from '../models/kinds.ts';
import { findModel, isHubName, noSuchFolder } from '../models/model.ts';
import { readModelJson } from '../models/settings-file.ts';
import type { WhisperConfig, WhisperFiles } from './whisper-model.ts';
import { languagesOf } from './whisper.ts';

export type Drafter = { kind: 'whisper'; files: WhisperFiles } | { kind: 'ctc'; model: CtcModel };

export interface DraftModel {
  /** What its drafts are marked with. */
  name: string;
  /** Changes with its weights. */
  key: string;
  drafter: Drafter;
  /** What it can be told to write. */
  languages: string[];
  /** Of the graphs that each worker loads. */
  bytes: number;
}

/** Rises when `convertWhisper` would write other graphs. */
const CONVERSION_VERSION = 1;

const generationSchema = z.object({
  is_multilingual: z.boolean().optional(),
  lang_to_id: z.record(z.string(), z.int()).optional(),
  suppress_tokens: z.array(z.int()).nullish(),
  begin_suppress_tokens: z.array(z.int()).nullish(),
});

function isWhisper(source: string): boolean {
  if (isHubName(source)) return /whisper/i.test(source) || findModel(modelKinds.whisper, source) !== null;
  const config = join(source, 'config.json');
  if (existsSync(config)) return readModelJson<WhisperConfig | null>(config)?.model_type === 'whisper';
  // Only a CTC model can do without its settings.
  return !modelKinds.ctc.files.vocabulary.some((name) => existsSync(join(source, name)));
}

/** A folder goes by its own name, since exports carry it and the rest of its path is nobody's business. */
export const shortNameOf = (source: string) => (isHubName(source) ? source : basename(resolve(source)));

const sizeOf = (...files: string[]) => files.reduce((sum, file) => sum + statSync(file).size, 0);

async function prepareWhisper(runtime: Runtime, source: string): Promise<Omit<DraftModel, 'name'>> {
  let files = findModel(modelKinds.whisper, source);
  if (!files) {
    const command = `earmark model whisper${source === modelKinds.whisper.hubName ? '' : ` --from ${source}`}`;
    const advice = `"${command}" shows its size, and with --download fetches it. Or name a folder that holds it, with --model.`;
    throw new UserError(
      'refused',
      `${source} has not been downloaded.${noSuchFolder(modelKinds.whisper, source)} ${advice}`,
    );
  }
  // A file in the hub's cache is named for its checksum. Any other is known by its size and time.
  const identities = Object.values(files).map((file) => {
    const { size, mtimeMs } = statSync(file);
    return [basename(realpathSync(file)), size, isHubName(source) ? 0 : mtimeMs];
  });
  const key = createHash('sha1')
    .update(JSON.stringify([CONVERSION_VERSION, identities]))
    .digest('hex')
    .slice(0, 16);
  const languages = languagesOf(readModelJson(files.generation, generationSchema));
  if (files.encoder.endsWith('.safetensors')) {
    const [encoder, decoder] = ['encoder', 'decoder'].map((part) =>
      join(runtime.home, 'models', `${key}-${part}.onnx`),
    );
    const conversion = {
      weights: files.encoder,
      config: readModelJson<WhisperConfig>(files.config),
      encoder: encoder!,
      decoder: decoder!,
    };
    if (!existsSync(encoder!) || !existsSync(decoder!))
      await runtime.jobs
        .run('Making the model ready', 'models', () => runtime.background.run('convertWhisper', conversion))
        .catch((error: unknown) => {
          throw new UserError('bad-request', `${source} could not be made ready as Whisper: ${messageOf(error)}`);
        });
    files = { ...files, encoder: encoder!, decoder: decoder! };
  }
  return { key, drafter: { kind: 'whisper', files }, languages, bytes: sizeOf(files.encoder, files.decoder) };
}

/** `source` is a name on the hub or a folder, and null is the usual Whisper. */
export async function prepareDraftModel(runtime: Runtime, source: string | null): Promise<DraftModel> {
  source ??= modelKinds.whisper.hubName;
  const name = shortNameOf(source);
  if (isWhisper(source)) return { name, ...(await prepareWhisper(runtime, source)) };
  const model = await prepareCtcModel(runtime, source);
  return { name, key: model.key, drafter: { kind: 'ctc', model }, languages: [], bytes: sizeOf(model.graph) };
}
