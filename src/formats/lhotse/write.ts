import { python, type Entry, type Writer } from '../../export/writer.ts';
import { absolutePath, AUDIO_FOLDER, type ClipFile, encodeClipFile, whyAnyForbidden } from '../clip-files.ts';
import { cutOf, gzipJsonLines, recordingOf, supervisionOf } from './cuts.ts';

/** Cuts, recordings and supervisions for each split. Lhotse opens each path as written, so they are absolute. */
export const lhotseWriter: Writer<ClipFile> = {
  territory: (series) => ({
    folders: [AUDIO_FOLDER],
    files: new RegExp(`^(cuts|recordings|supervisions)_(${series.map(({ name }) => name).join('|')})\\.jsonl\\.gz$`),
  }),
  cannotHold: (clip) => whyAnyForbidden(clip, null, 'a Lhotse manifest'),
  encode: encodeClipFile,

  finishSeries({ name }, shards, settings) {
    const clipOf = ({ clip, sampleCount, note, words }: Entry<ClipFile>) => {
      const facts = { clip, sampleCount, sampleRateHz: note.sampleRateHz, words };
      return { facts, recording: recordingOf(facts, { type: 'file', source: absolutePath(settings, note.name) }) };
    };
    type RowOf = (clip: ReturnType<typeof clipOf>) => object;
    // Gzip streams that are laid end to end read as one.
    function* piecesOf(rowOf: RowOf) {
      for (const { entries } of shards) yield gzipJsonLines(entries.map((entry) => rowOf(clipOf(entry))));
    }
    const manifest = (kind: string, rowOf: RowOf) => ({ name: `${kind}_${name}.jsonl.gz`, content: piecesOf(rowOf) });
    return [
      manifest('cuts', ({ facts, recording }) => cutOf(facts, { recording })),
      manifest('recordings', ({ recording }) => recording),
      manifest('supervisions', ({ facts }) => supervisionOf(facts)),
    ];
  },

  snippet: ({ name }, settings) => `from lhotse import CutSet

cuts = CutSet.from_file(${python(absolutePath(settings, `cuts_${name}.jsonl.gz`))})
for cut in cuts:
    audio, text = cut.load_audio()[0], cut.supervisions[0].text
    ...`,
};
