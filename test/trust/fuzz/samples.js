// Small valid files of every kind, a folder for each sample. Shards are real exports.
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { encodeOpus } from '../../../src/audio/encode-opus.ts';
import { oggOpusFile } from '../../../src/audio/ogg-opus.ts';
import { Runtime } from '../../../src/jobs/runtime.ts';
import { Dataset } from '../../../src/project/dataset.ts';
import { parseRecipe } from '../../../src/recipes/parse.ts';
import { exportTo, filesIn } from '../../support/export.js';
import { manifest, wav, writeFile } from '../../support/fixtures.js';
import { rolling, srt, textGrid, twoUtterances, vtt } from '../../unit/formats/timed-text.js';

const fixtures = resolve(import.meta.dirname, '../../fixtures');
const clip = wav(400);
const chain = ['overlay[source=pink,snr=5:20~2,p=0.5]', 'volume[dbfs=-20~5]', 'rir[source="a, b.wav"]'];
const rows = [1, 2, 3].map((n) => ({ audio_filepath: `wavs/${n}.wav`, duration: 1.5, offset: n, text: `say "${n}"` }));
const lines = (...all) => `${all.join('\n')}\n`;

function safetensors() {
  const table = JSON.stringify({
    a: { dtype: 'F32', shape: [2, 3], data_offsets: [0, 24] },
    b: { dtype: 'BF16', shape: [4], data_offsets: [24, 32] },
  });
  return Buffer.concat([Buffer.of(table.length, 0, 0, 0, 0, 0, 0, 0), Buffer.from(table), Buffer.alloc(32, 1)]);
}

const written = {
  project: {
    'filters.txt': lines(
      'duration>=2.5 -is:excluded text!~"a \\"b\\"" and word=it\'s',
      `speaker not in (${Array.from({ length: 40 }, (_, n) => `'s ${n}'`).join(', ')}) rate<>8000`,
    ),
  },
  manifests: {
    'lines.jsonl': lines(...rows.map((row) => JSON.stringify({ ...row, speaker: 7, more: { a: [1] } }))),
    'array.json': JSON.stringify(rows, null, 1),
    'coqui.csv': lines('wav_filename,wav_filesize,transcript', '1.wav,844,"one, two"', '2.wav,844,"a ""b""\nc"'),
    'asr.tsv': lines('PATH\tDURATION\tTRANSCRIPT', '1.wav\t1.5\tone', '2.wav\t2,5\ttwo'),
    'voice.tsv': lines('client_id\tpath\tsentence\tup_votes', 'a\t1.mp3\t"One\t2', 'b\t2.mp3\tTwo\t0'),
    'metadata.csv': lines('LJ001-0001|Dr. One|Doctor One', 'LJ001-0002|2|two'),
    'kss.txt': lines('1/1_0.wav|그는 1|그는 일|그는 일|3.5|He', '1/1_1.wav|둘|둘|둘|4.0|Two'),
    'esc50.csv': lines('filename,fold,target,category,esc10,src_file,take', '1-1-A-0.wav,1,0,dog,True,1,A'),
    'own.csv': lines('file;start;end;words', 'a.wav;0:01.5;0:03;one two', 'a.wav;0:04;0:06;three four'),
  },
  pipes: {
    'wav.scp': lines(
      'a sox "a b.flac" -t wav -r 16000 - remix 1 rate 8k |',
      'b sph2pipe -f wav -p -c 2 b.sph | ffmpeg -i - -ac 1 -f wav - |',
      "c flac -cds 'c.flac' 2>/dev/null |",
    ),
    segments: lines('u a 0.5 1.5', 'v b 0 -1', 'w c 1 2 0'),
    text: lines('u one', 'v two', 'w three'),
  },
  librispeech: {
    '19/198/19-198-0000.flac': clip,
    '19/198/19-198-0001.flac': clip,
    '19/198/19-198.trans.txt': lines('19-198-0000 ONE', '19-198-0001 TWO'),
  },
  timed: {
    ...Object.fromEntries([...'abcde'].map((name) => [`${name}.wav`, clip])),
    'a.srt': srt,
    'b.vtt': vtt,
    'c.vtt': rolling,
    'd.TextGrid': textGrid({ Mira: twoUtterances }),
    'e.TextGrid': textGrid({ words: twoUtterances, phones: twoUtterances }, false),
  },
  text: {
    'alphabet.txt': lines('# letters', ' ', 'a', 'b', '\\#', '<U+000A>'),
    'tokens.txt': lines('<blank>', '<unk>', '<space>', 'a', 'b', '<sos/eos>'),
    'text.km': lines('a 1 2 2 30', 'b 499 0'),
    'reading.txt': lines('# One', '', 'Dr. Lee said, "It is well-', 'known." (Is it?) 他来了。', '* * *', '- The end.'),
  },
  recipes: {
    'chain.txt': lines(`--augment ${chain[0]} \\`, ...chain.slice(1)),
    'short.json': JSON.stringify({ extends: 'espnet', augment: chain, limits: { maxSeconds: 15 } }),
    ...Object.fromEntries(
      ['tacotron', 'coqui-stt', 'whisper'].map((name) => [
        `${name}.json`,
        JSON.stringify(parseRecipe({ extends: name })),
      ]),
    ),
  },
  ctc: {
    'model.safetensors': safetensors(),
    'model_quantized.onnx': '',
    'vocab.json': '{"_":0,"|":1,"a":2,"b":3}',
    'config.json': '{"model_type":"wav2vec2","conv_stride":[5,2,2],"pad_token_id":0}',
    'preprocessor_config.json': '{"sampling_rate":16000,"do_normalize":true}',
  },
  whisper: {
    ...{ 'encoder_model.onnx': '', 'decoder_model_merged.onnx': '', 'tokenizer.json': '{}' },
    'config.json': '{"model_type":"whisper","d_model":384}',
    'generation_config.json': '{"is_multilingual":true,"lang_to_id":{"<|en|>":50259},"suppress_tokens":[1,2]}',
  },
};

const exports = {
  ...Object.fromEntries(
    ['webdataset', 'shar', 'tfrecord', 'parquet', 'kaldi'].map((each) => [each, { store: 'both' }]),
  ),
  ...Object.fromEntries(['nemo-tarred', 'npz', 'sdb', 'lhotse', 'audiofolder'].map((each) => [each, {}])),
  'sdb-opus': { format: 'sdb', audio: 'opus' },
};

async function writeExports(root) {
  const source = ['a', 'b'].map((name) => ({ name: `${name}.wav`, seconds: 0.05, text: name, speaker: 's' }));
  const runtime = new Runtime({ home: join(root, 'home'), workers: 1 });
  const dataset = await Dataset.open(runtime, [manifest(join(root, 'source'), source)]);
  try {
    for (const [name, options] of Object.entries(exports))
      await exportTo(dataset, join(root, name), { format: name, recipe: { extends: 'kaldi-fbank' }, ...options });
  } finally {
    await dataset.close();
    runtime.close();
  }
}

export async function writeSamples(root) {
  await writeExports(root);
  for (const [sample, files] of Object.entries(written))
    for (const [name, content] of Object.entries(files)) writeFile(join(root, sample, name), content);
  for (const [from, to] of Object.entries({ audio: 'audio', text: 'text', parquet: 'packed' }))
    cpSync(join(fixtures, from), join(root, to), { recursive: true });
  const project = JSON.parse(readFileSync(join(fixtures, 'projects/format-2/project.json')));
  project.source.path = join(fixtures, '../../assets/demo/manifest.jsonl');
  cpSync(join(fixtures, 'projects/format-2'), join(root, 'project'), { recursive: true });
  writeFile(join(root, 'project/project.json'), JSON.stringify(project, null, 1));
  // It takes a hundred times as long to load as the other models.
  rmSync(join(root, 'text/unigram.model'));

  const named = (sample, part) => filesIn(join(root, sample)).filter((name) => name.includes(part));
  const records = readFileSync(join(root, 'tfrecord', named('tfrecord', '.tfrecord')[0]));
  writeFile(join(root, 'packed/all.tfrecord.gz'), gzipSync(records));
  cpSync(join(root, 'lhotse'), join(root, 'supervisions'), { recursive: true });
  for (const name of named('supervisions', 'cuts')) rmSync(join(root, 'supervisions', name));
  const tone = Float32Array.from({ length: 1600 }, (_, n) => Math.sin(n / 5) / 2);
  writeFile(join(root, 'audio/short.opus'), oggOpusFile(await encodeOpus(tone, 16_000, 20)));
}
