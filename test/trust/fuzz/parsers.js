// Every parser under test. `files` picks those of its sample folder that are changed, one at a time. `run` gives the
// messages that a user would see, or throws.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Safetensors } from '../../../src/align/convert/safetensors.ts';
import { prepareCtcModel } from '../../../src/align/model.ts';
import { decodeMono, measureAudio } from '../../../src/audio/decode.ts';
import { AudioError } from '../../../src/audio/errors.ts';
import { parseChain } from '../../../src/augment/spec.ts';
import { readScriptFile } from '../../../src/draft/long/hear.ts';
import { prepareDraftModel } from '../../../src/draft/model.ts';
import { UserError } from '../../../src/errors.ts';
import { filesOf, readReport } from '../../../src/export/report.ts';
import { detectSources } from '../../../src/formats/detect.ts';
import { readSource } from '../../../src/formats/read.ts';
import { loadStoredFeatures } from '../../../src/formats/stored-features.ts';
import { previewMapping } from '../../../src/formats/table/mapping.ts';
import { Runtime } from '../../../src/jobs/runtime.ts';
import { Dataset } from '../../../src/project/dataset.ts';
import { FilterError, formatFilter, parseFilter } from '../../../src/project/filter.ts';
import { Journal } from '../../../src/project/journal/journal.ts';
import { readProjectFile } from '../../../src/project/project-file.ts';
import { findRecipe } from '../../../src/recipes/library.ts';
import { parseRecipe } from '../../../src/recipes/parse.ts';
import { LabelFile } from '../../../src/text/label-file.ts';
import { loadTokenizer } from '../../../src/text/tokenizer.ts';

export const isClear = (error) => error instanceof UserError || error instanceof AudioError;

async function messagesOf(work) {
  try {
    await work;
    return [];
  } catch (error) {
    if (isClear(error)) return [error.message];
    throw error;
  }
}

const decode = async (path) => [
  ...(await messagesOf(measureAudio(path))),
  ...(await messagesOf(decodeMono({ path, startSeconds: 0, durationSeconds: null }))),
  ...(await messagesOf(decodeMono({ path, startSeconds: 0.004, durationSeconds: 0.004 }))),
];

/** Lists the clips, stores them as the catalogue does, and takes out whatever lies inside a shard. */
async function open(path) {
  const messages = [];
  for (const source of await detectSources(path)) {
    for await (const { clips, problems } of readSource(source)) {
      for (const { message } of problems) messages.push(message);
      for (const { audio, features, extra } of clips.slice(0, 4)) {
        JSON.stringify(extra);
        if (audio?.includes('#')) messages.push(...(await messagesOf(measureAudio(audio))));
        if (features) messages.push(...(await messagesOf(loadStoredFeatures(features))));
      }
    }
  }
  return messages;
}

const audio = (files) => ({ sample: 'audio', files, run: decode });
const folder = (sample, files) => ({ sample, files, run: (_, root) => open(root) });
const alone = (sample, files) => ({ sample, files, run: open });
const silent = (sample, files, use) => ({ sample, files, run: (...paths) => messagesOf(use(...paths)) });

const tokenizer = (type, files) =>
  silent('text', files, async (file) => {
    const { text } = parseRecipe({ extends: 'espnet', text: { tokenizer: { type, file } } });
    const loaded = await loadTokenizer(text, () => []);
    return [loaded.encode('The ﬁrst  café, 한국 🙂'), loaded.pieces('a b'), loaded.files()];
  });

/** Opens a project, and undoes what its journal ends with. That is slow, so a journal with a damaged line is only folded. */
async function openProject(file, root) {
  const journal = new Journal(file);
  await journal.catchUp();
  for (const edit of journal.allEdits())
    for (const { clip } of [...journal.changesOf(edit)].flat()) journal.editsOf(clip);
  if (journal.problems.length > 0) return journal.problems.map(({ message }) => message);
  const dataset = await Dataset.open(new Runtime({ home: root }), [root]);
  try {
    await dataset.read;
    dataset.editor.history();
    await dataset.editor.revisit('undo');
  } finally {
    await dataset.close();
  }
}

function filter(line) {
  try {
    parseFilter(formatFilter(parseFilter(line)));
    return [];
  } catch (error) {
    if (error instanceof FilterError) return error.message;
    throw error;
  }
}

export const parsers = {
  WAV: audio(/^(s24|f32|rf64|alaw|streamed-sox)\.wav$/),
  SPHERE: audio(/\.sph$/),
  FLAC: audio(/^(fixed|mid_side|left_side|u8)\.flac$/),
  Ogg: audio(/^short\.opus$/),

  'WebDataset tar': folder('webdataset', /\.tar$/),
  'Lhotse Shar': folder('shar', /\.(tar|gz)$/),
  'NeMo tarred': folder('nemo-tarred', /(\.tar|manifest.*\.json)$/),
  TFRecord: folder('tfrecord', /\.tfrecord$/),
  'compressed TFRecord': alone('packed', /\.tfrecord\.gz$/),
  'npz and npy': folder('npz', /\.npz$/),
  SDB: folder('sdb', /\.sdb$/),
  'SDB with Opus': folder('sdb-opus', /\.sdb$/),
  'plain Parquet': folder('parquet', /\.parquet$/),
  'compressed Parquet': alone('packed', /\.parquet$/),

  'Kaldi directories and archives': folder('kaldi', /(\.scp|\.ark|text|utt2\w+)$/),
  'Kaldi pipes and segments': folder('pipes', /./),
  Lhotse: folder('lhotse', /cuts.*\.gz$/),
  'Lhotse supervisions': folder('supervisions', /\.gz$/),
  'JSON rows': alone('manifests', /\.jsonl?$/),
  tables: alone('manifests', /\.(csv|tsv|txt)$/),
  'column guesses': {
    sample: 'manifests',
    files: /./,
    async run(file) {
      const { problems, fault } = await previewMapping(file);
      return [...problems.map(({ message }) => message), ...(fault ? [fault] : [])];
    },
  },
  audiofolder: folder('audiofolder', /metadata/),
  LibriSpeech: folder('librispeech', /\.txt$/i),
  subtitles: folder('timed', /\.(srt|vtt)$/),
  TextGrid: folder('timed', /\.TextGrid$/),

  alphabets: tokenizer('characters', /^(alphabet|tokens)\.txt$/),
  subwords: tokenizer('subword', /\.subwords$/),
  SentencePiece: tokenizer('sentencepiece', /\.model$/),
  'frame labels': silent('text', /\.km$/, async (file) => {
    const labels = await LabelFile.open(file);
    return [...labels.keys()].map((key) => labels.clustersOf(key));
  }),
  'texts to cut by': silent('text', /^reading/, readScriptFile),
  recipes: silent('recipes', /\.json$/, (file, root) => findRecipe(root, file)),
  augmentations: {
    sample: 'recipes',
    files: /^chain/,
    run: (file) => [parseChain(readFileSync(file, 'utf8')).problem ?? []].flat(),
  },

  journals: { sample: 'project', files: /^edits/, run: openProject },
  'project files': silent('project', /^project.json/, (_, root) => readProjectFile(root)),
  filters: {
    sample: 'project',
    files: /^filters/,
    run: (file) => readFileSync(file, 'utf8').split('\n').flatMap(filter),
  },

  safetensors: silent('ctc', /\.safetensors$/, async (file) =>
    Safetensors.with(file, (tensors) => ['a', 'b'].map((name) => tensors.read(name))),
  ),
  'CTC settings': silent('ctc', /\.json$/, (_, root) => prepareCtcModel({ home: root }, root)),
  'Whisper settings': silent('whisper', /config\.json$/, (_, root) => prepareDraftModel({ home: root }, root)),
  'export reports': silent('npz', /report\.json$/, async (file, root) => {
    const report = await readReport(file);
    if (!report) throw new UserError('bad-source', 'It is not a report.');
    // What `verify` goes on to use.
    for (const each of filesOf(report)) join(root, each.file, each.bytes.toFixed());
    report.clips.written.toFixed();
  }),
};

/** Each has one of the faults that the harness is there to find. */
export const plantedFaults = Object.fromEntries(
  Object.entries({
    hang() {
      for (;;);
    },
    'bare error': () => null.length,
    'passed-off error': () => [`It cannot be read (${messageOfThrown(() => Buffer.alloc(1).readUInt32LE(8))}).`],
    'untouched allocation': () => void new Float32Array(2 ** 27),
    'full heap': () => Array.from({ length: 1000 }, () => Array(1e6).fill(0.5)),
  }).map(([name, run]) => [name, { sample: 'text', files: /\.km$/, run }]),
);

function messageOfThrown(act) {
  try {
    return act();
  } catch (error) {
    return error.message;
  }
}
