import { setImmediate } from 'node:timers/promises';
import { UserError } from '../../errors.ts';
import { python, type ExportSettings, type FinishedShard, type Shard, type Writer } from '../../export/writer.ts';
import { placesIn, rowPacker, type RowList } from '../../packed-rows.ts';
import {
  absolutePath,
  AUDIO_FOLDER,
  audioName,
  identityOf,
  linePieces,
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

  async finishSeries(series, shards, settings) {
    const packer = rowPacker<Utterance>(utteranceFields);
    const blocks = [];
    for (const shard of shards) blocks.push(await setImmediate(packer.pack(utterancesOf(shard, settings))));
    const all = packer.join(blocks);
    const order = sortedByKey(placesIn(all), (at) => all.at(at).id);
    const table = (name: string, valueOf: (utterance: Utterance) => string | number) => ({
      name: `data/${series.name}/${name}`,
      content: linePieces(order, (at) => `${all.at(at).id} ${valueOf(all.at(at))}`.trimEnd()),
    });
    const files = [
      table('text', ({ text }) => text),
      table('utt2spk', ({ speaker }) => speaker),
      { name: `data/${series.name}/spk2utt`, content: speakerLines(all, order) },
      table('utt2dur', ({ seconds }) => seconds),
      table('utt2clip', ({ member }) => JSON.stringify(identityOf(shards[0]!.clipOf(member)))),
    ];
    if (settings.store !== 'features') {
      files.push(
        table('wav.scp', ({ key }) => audioEntry(audioName({ key }, series, settings), settings)),
        table('reco2dur', ({ seconds }) => seconds),
      );
    }
    if (settings.store !== 'audio') {
      files.push(
        table('feats.scp', ({ ark, offset }) => `${absolutePath(settings, ark)}:${offset}`),
        table('utt2num_frames', ({ frames }) => frames!),
      );
    }
    // Lhotse makes a cut as long as its features, and drops a transcript that is longer, unless it is given segments.
    const endsEarly = ({ frames, seconds }: Utterance) => (frames! * settings.recipe.features!.hopMs) / 1000 < seconds;
    if (settings.store === 'both' && order.some((at) => endsEarly(all.at(at))))
      files.push(table('segments', ({ id, seconds }) => `${id} 0 ${seconds}`));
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

type Utterance = ReturnType<typeof utterancesOf>[number];
const utteranceFields = ['id', 'key', 'speaker', 'text', 'member', 'seconds', 'frames', 'ark', 'offset'] as const;

/** What the tables say of a shard's clips. They list every shard's together, sorted. */
function utterancesOf(shard: FinishedShard<Note>, { store }: ExportSettings) {
  const ark = arkName(shard);
  return shard.entries.map((entry) => {
    const { clip, member, note, places } = entry;
    const { utterance: id, speaker } = kaldiIds(clip);
    const offset = store === 'audio' ? null : places.ark!.offset + Buffer.byteLength(id) + 1;
    const seconds = secondsOf(entry);
    return { id, key: clip.key, speaker, text: clip.text, member, seconds, frames: note.frames ?? null, ark, offset };
  });
}

/** A speaker's utterances lie together in `order`. */
function speakerLines(all: RowList<Utterance>, order: number[]): Generator<Buffer> {
  const runs: number[][] = [];
  for (const [place, at] of order.entries()) {
    if (place > 0 && all.at(at).speaker === all.at(order[place - 1]!).speaker) runs.at(-1)!.push(at);
    else runs.push([at]);
  }
  return linePieces(runs, (run) => [all.at(run[0]!).speaker, ...run.map((at) => all.at(at).id)].join(' '));
}

/** Kaldi reads only WAV, so FLAC goes through a command. Within single quotes, a shell expands nothing. */
function audioEntry(name: string, settings: ExportSettings): string {
  const path = absolutePath(settings, name);
  if (settings.codec === 'wav') return path;
  return `flac -c -d -s ${/^[\w./-]+$/.test(path) ? path : `'${path.replaceAll("'", "'\\''")}'`} |`;
}
