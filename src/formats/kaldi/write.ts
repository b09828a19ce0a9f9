import { UserError } from '../../errors.ts';
import { python, type ExportSettings, type FinishedShard, type Shard, type Writer } from '../../export/writer.ts';
import {
  absolutePath,
  AUDIO_FOLDER,
  audioName,
  identityOf,
  linesOf,
  secondsOf,
  whyForbidden,
  writeClipFile,
} from '../clip-files.ts';
import { kaldiIds } from './ids.ts';
import { sortedByKey } from './keyed-file.ts';
import { matrixHeader } from './matrix.ts';
import { whyNotKaldiText } from './text.ts';

interface Note {
  sampleRateHz: number;
  frames?: number;
}

const arkName = ({ series, index }: Shard) => `features/${series.name}/feats.${index + 1}.ark`;

/** `data/<split>/`, with the audio in `audio/` and the archives in `features/`. Kaldi opens each path as written. */
export const kaldiWriter: Writer<Note> = {
  territory(_, { folder }) {
    const reason = whyForbidden(folder, /[\p{Cc}|]/u, 'a Kaldi script file', "folder's path");
    if (reason) throw new UserError('refused', `${reason} Export to another folder.`);
    return { folders: ['data', AUDIO_FOLDER, 'features'] };
  },
  plainWav: true,

  cannotHold: ({ text }) => whyNotKaldiText(text),

  utteranceKey: (clip) => kaldiIds(clip).utterance,

  streams: (shard, { store }) => Object.fromEntries(store === 'audio' ? [] : [['ark', { file: arkName(shard) }]]),

  async encode(output, example, { series }, settings) {
    const { clip, features, sampleRateHz } = example;
    // Features are a view that encoding the audio may reuse, so they go first.
    if (features) {
      const ark = output.stream('ark');
      ark.append(Buffer.from(`${kaldiIds(clip).utterance} `));
      ark.append(matrixHeader(...features.shape));
      ark.append(features.data);
    }
    if (example.audio) await writeClipFile(output, example, audioName(clip, series, settings));
    return { sampleRateHz, frames: features?.shape[0] };
  },

  finishSeries(series, shards, settings) {
    const utterances = sortedUtterances(shards);
    const table = (name: string, valueOf: (utterance: Utterance) => string | number) => ({
      name: `data/${series.name}/${name}`,
      content: linesOf(utterances, (one) => `${one.utterance} ${valueOf(one)}`.trimEnd()),
    });
    const files = [
      table('text', ({ entry }) => entry.clip.text),
      table('utt2spk', ({ speaker }) => speaker),
      { name: `data/${series.name}/spk2utt`, content: speakerLines(utterances) },
      table('utt2dur', ({ entry }) => secondsOf(entry)),
      table('utt2clip', ({ entry }) => JSON.stringify(identityOf(entry.clip))),
    ];
    if (settings.store !== 'features') {
      files.push(
        table('wav.scp', ({ entry }) => audioEntry(audioName(entry.clip, series, settings), settings)),
        table('reco2dur', ({ entry }) => secondsOf(entry)),
      );
    }
    if (settings.store !== 'audio') {
      const matrixEntry = ({ shard, entry, utterance }: Utterance) =>
        `${absolutePath(settings, arkName(shard))}:${entry.places.ark!.offset + Buffer.byteLength(utterance) + 1}`;
      files.push(
        table('feats.scp', matrixEntry),
        table('utt2num_frames', ({ entry }) => entry.note.frames!),
      );
    }
    // Lhotse makes a cut as long as its features, and drops a transcript that is longer, unless it is given segments.
    const endsEarly = ({ entry }: Utterance) =>
      (entry.note.frames! * settings.recipe.features!.hopMs) / 1000 < secondsOf(entry);
    if (settings.store === 'both' && utterances.some(endsEarly))
      files.push(table('segments', ({ utterance, entry }) => `${utterance} 0 ${secondsOf(entry)}`));
    return files;
  },

  snippet({ name }, settings) {
    const hasAudio = settings.store !== 'features';
    const hasFeatures = settings.store !== 'audio';
    return [
      'import kaldiio',
      '',
      `data = ${python(absolutePath(settings, `data/${name}`))}`,
      ...(hasAudio ? ['wavs = kaldiio.load_scp(f"{data}/wav.scp")'] : []),
      ...(hasFeatures ? ['feats = kaldiio.load_scp(f"{data}/feats.scp")'] : []),
      'for line in open(f"{data}/text", encoding="utf-8"):',
      '    utterance, _, text = line.rstrip("\\n").partition(" ")',
      ...(hasAudio ? ['    audio = wavs[utterance][1] / 32768'] : []),
      ...(hasFeatures ? ['    features = feats[utterance]'] : []),
      '    ...',
    ].join('\n');
  },
};

type Utterance = ReturnType<typeof sortedUtterances>[number];

function sortedUtterances(shards: FinishedShard<Note>[]) {
  const all = shards.flatMap((shard) => shard.entries.map((entry) => ({ ...kaldiIds(entry.clip), shard, entry })));
  return sortedByKey(all, ({ utterance }) => utterance);
}

function speakerLines(utterances: Utterance[]): Buffer {
  const lines = new Map<string, string>();
  for (const { speaker, utterance } of utterances) lines.set(speaker, `${lines.get(speaker) ?? speaker} ${utterance}`);
  return linesOf([...lines.values()], (line) => line);
}

/** Kaldi reads only WAV, so FLAC goes through a command. Within single quotes, a shell expands nothing. */
function audioEntry(name: string, settings: ExportSettings): string {
  const path = absolutePath(settings, name);
  if (settings.codec === 'wav') return path;
  return `flac -c -d -s ${/^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`} |`;
}
