import { basename, dirname, join } from 'node:path';
import { listFolder } from '../folder/walk.ts';
import { isRow, parseJson, type Row } from '../json-rows.ts';
import { ManifestPaths } from '../manifest-paths.ts';
import { BadRow, tryRow } from '../manifest.ts';
import type { Reader } from '../reader.ts';
import type { SourceBatch, SourceClip, SourceProblem } from '../source.ts';
import { readTextFile } from '../text-file.ts';
import { parseNumber, quote, readName, readStatedSeconds } from '../values.ts';
import { ArchiveFiles, matrixAt } from './archive.ts';
import { type LocatedAudio, locateAudio } from './audio.ts';
import { indexAmong, keysOf, openDirectory } from './directory.ts';
import { speakerId } from './ids.ts';
import { type KeyedLine, readKeyedLines, wordsOf } from './keyed-file.ts';
import { rewriteKaldi } from './rewrite.ts';

/** A Kaldi data directory. The source's path is the folder. */
export const kaldi: Reader = {
  find: ({ path, files }) => Promise.resolve(indexAmong(files) ? [{ format: 'kaldi', path }] : []),

  async claim(file) {
    if (!keysOf(basename(file), 'segments')) return null;
    const { path, files } = await listFolder(dirname(file));
    return indexAmong(files) && { format: 'kaldi', path };
  },

  read: readKaldi,
  rewrite: ({ path }, corrections) => rewriteKaldi(path, readKaldi(path), corrections),
};

const tableNames = [
  'wav.scp',
  'feats.scp',
  'text',
  'utt2spk',
  'utt2dur',
  'utt2lang',
  'utt2clip',
  'spk2gender',
] as const;
type TableName = (typeof tableNames)[number];

async function* readKaldi(folder: string): AsyncGenerator<SourceBatch> {
  const { files, index } = await openDirectory(folder);
  const tables = new Map<TableName, Map<string, KeyedLine>>();
  for (const name of tableNames.filter((name) => name !== index && files.includes(name))) {
    const table = new Map<string, KeyedLine>();
    for await (const { rows, problems } of readKeyedLines(join(folder, name))) {
      for (const row of rows) table.set(row.key, row);
      // Only the index's lines are clips. A segment whose recording is lost is listed again there.
      yield { clips: [], problems: problems.map(besideClip) };
    }
    tables.set(name, table);
  }
  const hop = files.includes('frame_shift') ? await readTextFile(join(folder, 'frame_shift'), 1000) : '';
  const utterances = new Utterances(folder, index, tables, parseNumber(hop));

  const file = join(folder, index);
  for await (const { rows, problems } of readKeyedLines(file)) {
    const batch: SourceBatch = { clips: [], problems };
    for (const row of rows) tryRow(batch, file, row.line, () => utterances.add(batch, row));
    yield batch;
  }
  yield { clips: [], problems: utterances.leftOver() };
}

/** Joins each line of the index with the other files, which are in memory because they need not be in its order. */
class Utterances {
  private readonly audioPaths: ManifestPaths;
  private readonly featurePaths: ManifestPaths;
  private readonly archives = new ArchiveFiles();
  private readonly recordings = new Map<string, LocatedAudio>();
  private readonly used = { utterances: new Set<string>(), recordings: new Set<string>() };

  constructor(
    private readonly folder: string,
    private readonly index: string,
    private readonly tables: Map<TableName, Map<string, KeyedLine>>,
    private readonly hopSeconds: number | null,
  ) {
    this.audioPaths = new ManifestPaths(join(folder, index));
    this.featurePaths = new ManifestPaths(join(folder, index));
  }

  add(batch: SourceBatch, row: KeyedLine): void {
    const { key, line } = row;
    this.used.utterances.add(key);
    const clip: SourceClip = {
      id: key,
      audio: null,
      startSeconds: 0,
      durationSeconds: null,
      statedSeconds: null,
      text: this.find('text', key)?.value ?? null,
      speaker: null,
      split: null,
      label: null,
      file: join(this.folder, this.index),
      line,
      extra: null,
    };
    if (this.index === 'segments') this.setSegment(clip, row);
    else if (this.index === 'wav.scp') setAudio(clip, locateAudio(row.value, this.audioPaths, this.archives));
    else this.setFeatures(clip, row.value);

    // A bad line in one of these files costs the clip only what that line would have given it.
    const aside: SourceBatch = { clips: [], problems: [] };
    const from = (name: TableName, use: (value: string) => void, wanted = key) => {
      const found = this.find(name, wanted);
      if (found) tryRow(aside, join(this.folder, name), found.line, () => use(found.value));
    };
    from('feats.scp', (value) => this.setFeatures(clip, value));
    from('utt2dur', (value) => (clip.statedSeconds ??= readStatedSeconds(value)));
    // An utterance is made its own speaker when the speaker is not known.
    from('utt2spk', (value) => (clip.speaker = value === key ? null : readName(value)));
    from('utt2lang', (value) => ((clip.extra ??= {}).language = value));
    from('spk2gender', (value) => ((clip.extra ??= {}).gender = value), clip.speaker ?? key);
    from('utt2clip', (value) => setIdentity(clip, value));
    batch.clips.push(clip);
    batch.problems.push(...aside.problems.map(besideClip));
  }

  /** The transcripts, features and recordings that no clip has used. */
  leftOver(): SourceProblem[] {
    const unused = (name: TableName, used: Set<string>) =>
      [...(this.tables.get(name)?.values() ?? [])]
        .filter(({ key }) => !used.has(key))
        .map(({ key, line }) => ({
          file: join(this.folder, name),
          line,
          message: `${quote(key)} is not in ${this.index}, so it is in no clip.`,
        }));
    const { utterances, recordings } = this.used;
    return [...unused('text', utterances), ...unused('feats.scp', utterances), ...unused('wav.scp', recordings)];
  }

  private find(name: TableName, key: string): KeyedLine | undefined {
    return this.tables.get(name)?.get(key);
  }

  private setFeatures(clip: SourceClip, written: string): void {
    clip.features = matrixAt(written, this.featurePaths, this.archives);
    if (this.hopSeconds !== null && this.hopSeconds > 0) clip.features.hopSeconds = this.hopSeconds;
  }

  private setSegment(clip: SourceClip, { key, value }: KeyedLine): void {
    const [recording = '', ...words] = wordsOf(value);
    this.used.recordings.add(recording);
    const [start, end, channel] = words.map(parseNumber);
    if (typeof start !== 'number' || typeof end !== 'number' || words.length > 3 || !/^\d+$/.test(words[2] ?? '0'))
      throw new BadRow(`${quote(value)} is not a recording, a start and an end in seconds, and perhaps a channel.`);
    if (start < 0) throw new BadRow(`${quote(key)} starts at ${start} s, before its audio does.`);
    if (end !== -1 && end <= start) throw new BadRow(`${quote(key)} starts at ${start} s and ends at ${end} s.`);

    const audio = this.recording(recording);
    setAudio(clip, audio);
    if (audio.isMono && channel) throw new BadRow(`It takes channel ${channel}, but its command leaves only one.`);
    if (!audio.isMono && typeof channel === 'number') clip.channel = channel;
    clip.startSeconds = start;
    clip.durationSeconds = clip.statedSeconds = end === -1 ? null : Number((end - start).toFixed(9));
  }

  private recording(key: string): LocatedAudio {
    const row = this.find('wav.scp', key);
    if (!row) throw new BadRow(`The recording ${quote(key)} is not in wav.scp.`);
    try {
      if (!this.recordings.has(key)) this.recordings.set(key, locateAudio(row.value, this.audioPaths, this.archives));
      return this.recordings.get(key)!;
    } catch (error) {
      throw error instanceof BadRow
        ? new BadRow(`Its recording is on line ${row.line} of wav.scp. ${error.message}`)
        : error;
    }
  }
}

function besideClip(problem: SourceProblem): SourceProblem {
  return { ...problem, hasClip: true };
}

function setAudio(clip: SourceClip, { path, channel, command }: LocatedAudio): void {
  clip.audio = path;
  if (channel !== undefined) clip.channel = channel;
  if (command) clip.extra = { command };
}

/** `utt2clip` is Earmark's own file, with what Kaldi's ids cannot say. A speaker since changed in `utt2spk` stays changed. */
function setIdentity(clip: SourceClip, json: string): void {
  const row = parseJson(json, 1);
  const fields: Row = 'value' in row && isRow(row.value) ? row.value : {};
  const { clip_id: id, speaker, split, label, ...others } = fields;
  if (typeof id !== 'string' || id === '') throw new BadRow(`${quote(json)} is not a JSON object with a clip_id.`);
  if (typeof speaker === 'string' && speakerId(speaker) === clip.speaker) clip.speaker = speaker;
  Object.assign(clip, { id, split: readName(split), label: readName(label) });
  if (Object.keys(others).length > 0) clip.extra = { ...clip.extra, ...others };
}
