import { basename, dirname, join } from 'node:path';
import { isAudioName, stemOf } from '../file-names.ts';
import { listFolder, type Listing } from '../folder/walk.ts';
import type { Reader } from '../reader.ts';
import { blankClip, type Source, type SourceBatch } from '../source.ts';
import { readSideFile, TextFileError } from '../text-file.ts';
import { attachTranscripts, listExcluded, rewriteTranscript } from '../transcript-files.ts';

const audioFolderName = /^wav\d\d/;
const microphone = /_mic\d$/;

/** The corpus that an opened folder is, or is part of. */
interface Corpus {
  root: string;
  audioFolder: string;
  /** Set when one speaker's folder was opened. */
  speaker?: string;
}

/** VCTK: `txt/p225/p225_001.txt` beside `wav48/` or `wav48_silence_trimmed/`. */
export const vctk: Reader = {
  async find(folder): Promise<Source[]> {
    return (await corpusOf(folder)) ? [{ format: 'vctk', path: folder.path }] : [];
  },
  read: readVctk,
  async rewrite({ path }, corrections) {
    const { root } = await openCorpus(path);
    const files = listExcluded(root, corrections);
    for (const { id, audio, text, excluded } of corrections) {
      const name = `txt/${basename(dirname(audio!))}/${id}.txt`;
      if (text !== null && !excluded)
        files.push({ name, content: await rewriteTranscript(join(root, name), id, text) });
    }
    return files;
  },
};

async function corpusOf(opened: Listing): Promise<Corpus | null> {
  const within = async (root: Listing, part?: string, speaker?: string) => {
    // Where both releases were unpacked together, the newer has the longer name.
    const audioFolder =
      part !== undefined && part !== 'txt' ? part : root.folders.filter((name) => audioFolderName.test(name)).at(-1);
    if (!audioFolder || !root.folders.includes('txt')) return null;
    const hasSpeakers = (await listFolder(join(root.path, audioFolder))).folders.length > 0;
    return hasSpeakers ? { root: root.path, audioFolder, speaker } : null;
  };
  const isPart = (path: string) => basename(path) === 'txt' || audioFolderName.test(basename(path));
  const { path } = opened;
  const parent = dirname(path);
  return (
    (await within(opened)) ??
    (isPart(path) ? await within(await listFolder(parent), basename(path)) : null) ??
    (isPart(parent) ? await within(await listFolder(dirname(parent)), basename(parent), basename(path)) : null)
  );
}

async function openCorpus(path: string): Promise<Corpus> {
  const corpus = await corpusOf(await listFolder(path));
  if (!corpus) throw new TextFileError(path, null, 'It no longer has a txt folder beside a wav48 folder.');
  return corpus;
}

async function* readVctk(path: string): AsyncGenerator<SourceBatch> {
  const { root, audioFolder, speaker: only } = await openCorpus(path);
  const about = await readSpeakerInfo(root);
  const [audioRoot, textRoot] = await Promise.all([listFolder(join(root, audioFolder)), listFolder(join(root, 'txt'))]);
  if (only === undefined) {
    const strays = audioRoot.files.filter(isAudioName).map((name) => join(audioRoot.path, name));
    const problems = strays.map((file) => ({ file, line: null, message: "This audio is in no speaker's folder." }));
    yield { clips: [], problems: [...audioRoot.problems, ...textRoot.problems, ...problems] };
  }

  for (const speaker of only === undefined
    ? [...new Set([...audioRoot.folders, ...textRoot.folders])].sort()
    : [only]) {
    const list = async ({ path: parent, folders }: Listing): Promise<Listing> => {
      const folder = join(parent, speaker);
      return folders.includes(speaker) ? listFolder(folder) : { path: folder, files: [], folders: [], problems: [] };
    };
    const [audio, texts] = await Promise.all([list(audioRoot), list(textRoot)]);
    const transcripts = new Map(
      texts.files.filter((name) => /\.txt$/i.test(name)).map((name) => [stemOf(name), join(texts.path, name)]),
    );

    // Both microphones recorded the same utterance. Names are sorted, so the first is mic1 wherever there is one.
    const recordings = new Map<string, string>();
    for (const name of audio.files.filter(isAudioName)) {
      const id = stemOf(name).replace(microphone, '');
      if (!recordings.has(id)) recordings.set(id, join(audio.path, name));
    }
    const extra = about.get(speaker) ?? about.get(speaker.slice(1)) ?? null;
    const pending = [...recordings].map(([id, file]) => ({
      clip: { ...blankClip(id, file), speaker, extra },
      files: transcripts.has(id) ? [transcripts.get(id)!] : [],
    }));
    const problems = [...audio.problems, ...texts.problems, ...(await attachTranscripts(pending))];
    for (const [id, file] of transcripts) {
      if (!recordings.has(id))
        problems.push({
          file,
          line: null,
          message: `This transcript of speaker ${speaker} has no audio in ${audioFolder}.`,
        });
    }
    yield { clips: pending.map(({ clip }) => clip), problems };
  }
}

/** Its columns are aligned with spaces. The older release writes `225` for `p225`. */
async function readSpeakerInfo(root: string): Promise<Map<string, Record<string, string>>> {
  const speakers = new Map<string, Record<string, string>>();
  for (const line of await readSideFile(join(root, 'speaker-info.txt'))) {
    const [id, age, gender, accent, ...region] = line.trim().split(/\s+/);
    if (id && age && gender && accent)
      speakers.set(id, { age, gender, accent, ...(region.length > 0 && { region: region.join(' ') }) });
  }
  return speakers;
}
