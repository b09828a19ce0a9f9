// Finds the sounds that a chain's sources hold. Each list is saved under a hash of itself, so that workers read it once
// instead of with every task, and so that its name stands for its files in an export's fingerprints.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { UserError } from '../errors.ts';
import { detectSources } from '../formats/detect.ts';
import { isAudioName, soundsHeldOut } from '../formats/file-names.ts';
import { readSource } from '../formats/read.ts';
import { realPath } from '../formats/real-path.ts';
import { blankClip, type SourceClip } from '../formats/source.ts';
import { CRASH_MESSAGE, runInOrder } from '../jobs/in-order.ts';
import type { Runtime } from '../jobs/runtime.ts';
import type { FileMeasurement } from '../project/rows/measure-task.ts';
import { formatCount, formatDuration } from '../units.ts';
import { chainOf } from './draw.ts';
import type { Sound, SoundFiles } from './sounds.ts';
import { pathOf } from './spec.ts';

/** No room rings for longer. A longer file is a recording, named by mistake. */
const MOST_RESPONSE_SECONDS = 20;
/** Every worker holds the list. */
const MOST_SOUNDS = 500_000;

export interface SoundList {
  file: string;
  /** A sentence on the sounds that cannot be used, if there are any. */
  note: string | null;
  /** Whether this is one of its files. */
  holds(path: string): boolean;
}

async function clipsAt(path: string): Promise<SourceClip[]> {
  if (isAudioName(path) && (await stat(path).catch(() => null))?.isFile()) return [blankClip(path, path)];
  const clips: SourceClip[] = [];
  for (const source of await detectSources(path)) {
    for await (const batch of readSource(source)) {
      for (const clip of batch.clips) if (clip.audio !== null) clips.push(clip);
      if (clips.length > MOST_SOUNDS)
        throw new UserError(
          'bad-source',
          `${path} holds over ${formatCount(MOST_SOUNDS, 'sound')}. Name a part of it.`,
        );
    }
  }
  return clips;
}

async function measureAll({ background }: Runtime, paths: string[], signal: AbortSignal) {
  const measured = new Map<string, FileMeasurement>();
  const chunks = runInOrder(paths, {
    chunkSize: 256,
    workers: background.size,
    signal,
    run: (chunk) =>
      background.run(
        'measureFiles',
        chunk.map((path) => ({ path, stamp: null })),
      ),
    countOf: (results) => results.length,
  });
  for await (const { items, output } of chunks) {
    items.forEach((path, at) =>
      measured.set(path, output?.[at] ?? { stamp: null, code: 'crashed', message: CRASH_MESSAGE }),
    );
  }
  return measured;
}

/** Sounds are passed over if their own split is held out, or if their file is among `heldOut`. */
export async function listSounds(
  runtime: Runtime,
  path: string,
  areResponses: boolean,
  heldOut: ReadonlySet<string> = new Set(),
  signal = new AbortController().signal,
): Promise<SoundList> {
  const all = await clipsAt(path);
  const clips = all.filter(({ audio, split }) => !heldOut.has(audio!) && !soundsHeldOut(split ?? ''));
  if (all.length > 0 && clips.length === 0)
    throw new UserError('bad-source', `Every sound of ${path} is held out, and would leak into training.`);
  const measured = await measureAll(runtime, [...new Set(clips.map(({ audio }) => audio!))], signal);
  const sounds: Sound[] = [];
  const faults: string[] = [];
  for (const { audio, startSeconds, durationSeconds, channel } of clips) {
    const file = measured.get(audio!)!;
    const available = 'info' in file ? file.info.sampleCount / file.info.sampleRateHz - startSeconds : 0;
    const seconds = Math.min(available, durationSeconds ?? Infinity);
    if ('code' in file) faults.push(`${audio}: ${file.message}`);
    else if (!(seconds > 0)) faults.push(`${audio}: The segment lies outside the audio.`);
    else if (areResponses && seconds > MOST_RESPONSE_SECONDS)
      faults.push(`${audio}: It lasts ${formatDuration(seconds)}, which is too long for an impulse response.`);
    // Microphones stand apart, so mixing a response's channels would make a comb filter.
    else sounds.push({ path: audio!, startSeconds, seconds, channel: channel ?? (areResponses ? 0 : null) });
  }
  if (sounds.length === 0)
    throw new UserError('bad-source', `${path} holds no usable audio. ${faults[0] ?? ''}`.trim());

  const text = JSON.stringify(sounds);
  const stamps = [...measured.values()].map(({ stamp }) => stamp).join();
  const folder = join(runtime.home, 'cache', 'sounds');
  const file = join(folder, `${createHash('sha256').update(text).update(stamps).digest('hex').slice(0, 32)}.json`);
  if (!existsSync(file)) {
    await mkdir(folder, { recursive: true });
    await writeFileAtomic(file, text);
  }
  const unused = `${formatCount(faults.length, 'sound')} of ${path} cannot be used, such as ${faults[0]}`;
  const passedOver = `${formatCount(all.length - clips.length, 'held-out sound')} of ${path} will not be used.`;
  return {
    file,
    note: [clips.length < all.length && passedOver, faults.length > 0 && unused].filter(Boolean).join(' ') || null,
    holds: (other) => existsSync(other) && [...measured.keys()].some((each) => realPath(each) === realPath(other)),
  };
}

/** The list for each step that has one. `list` is `listSounds`, or something that remembers its results. */
export async function soundsOf(
  specs: readonly string[],
  list: (path: string, areResponses: boolean) => Promise<SoundList>,
): Promise<{ sounds: SoundFiles; notes: string[] }> {
  const sounds: SoundFiles = {};
  const notes = new Set<string>();
  for (const { step, position, p } of chainOf(specs)) {
    const path = pathOf(step);
    if (path === null || p === 0) continue;
    const { file, note } = await list(path, step.name === 'rir');
    sounds[position] = file;
    if (note) notes.add(note);
  }
  return { sounds, notes: [...notes] };
}
