// Reads noise and impulse responses in a worker, at the clip's rate. However much a source holds, only the parts in use
// are decoded, and only the latest are kept.
import { readFileSync } from 'node:fs';
import { loadClip } from '../audio/decode.ts';
import { AudioError } from '../audio/errors.ts';
import { allocate, copyBytes, floatsAt, release } from '../kernels/memory.ts';
import { randomBelow, type Random } from '../random.ts';

export interface Sound {
  path: string;
  startSeconds: number;
  seconds: number;
  channel: number | null;
}

/** By a step's position in the chain, the file that lists its sounds. */
export type SoundFiles = Record<number, string>;

/** Noise is decoded in parts of this length. The last part of a sound takes the rest, so it is up to twice as long. */
const PART_SECONDS = 8;
const CACHE_BYTES = 64 << 20;
const CACHED_LISTS = 8;

interface List {
  file: string;
  sounds: Sound[];
  /** Where each sound ends, with all laid end to end, in seconds. */
  ends: Float64Array;
}

const lists = new Map<string, List>();
const parts = new Map<string, Float32Array>();
let cachedBytes = 0;

function listIn(file: string): List {
  let list = lists.get(file);
  if (list) return list;
  const sounds = JSON.parse(readFileSync(file, 'utf8')) as Sound[];
  let total = 0;
  list = { file, sounds, ends: Float64Array.from(sounds, ({ seconds }) => (total += seconds)) };
  if (lists.size >= CACHED_LISTS) lists.clear();
  lists.set(file, list);
  return list;
}

const partCount = ({ seconds }: Sound) => Math.max(1, Math.floor(seconds / PART_SECONDS));

/** Valid until the next call. A null `part` is the whole sound. */
async function decoded({ file, sounds }: List, index: number, part: number | null, sampleRateHz: number) {
  const key = `${file} ${index} ${part} ${sampleRateHz}`;
  let samples = parts.get(key);
  if (!samples) {
    const { path, channel, startSeconds, seconds } = sounds[index]!;
    const skipped = (part ?? 0) * PART_SECONDS;
    const isLast = part === null || part === partCount(sounds[index]!) - 1;
    const durationSeconds = isLast ? seconds - skipped : PART_SECONDS;
    const span = { path, channel, startSeconds: startSeconds + skipped, durationSeconds };
    const loaded = await loadClip(span, sampleRateHz).catch((error: unknown) => {
      throw error instanceof AudioError
        ? new AudioError(error.code, `Its draw needs ${path}. ${error.message}`)
        : error;
    });
    samples = floatsAt(allocate(loaded.samples.byteLength), loaded.samples.length);
    copyBytes(loaded.samples, samples);
    cachedBytes += samples.byteLength;
  }
  // A Map iterates in order of insertion, so inserting again keeps the least recently used first.
  parts.delete(key);
  for (const [oldKey, old] of parts) {
    if (cachedBytes <= CACHE_BYTES) break;
    cachedBytes -= old.byteLength;
    release(old.byteOffset);
    parts.delete(oldKey);
  }
  parts.set(key, samples);
  return samples;
}

/** Fills `target` from a random place in the sounds, which play in order and loop. Returns the file that it starts in. */
export async function readNoise(target: Float32Array, file: string, sampleRateHz: number, random: Random) {
  const list = listIn(file);
  const { sounds, ends } = list;
  const time = random() * ends.at(-1)!;
  let index = 0;
  for (let last = ends.length - 1; index < last;) {
    const middle = (index + last) >>> 1;
    if (ends[middle]! > time) last = middle;
    else index = middle + 1;
  }
  const { path } = sounds[index]!;
  const offsetSeconds = time - (ends[index - 1] ?? 0);
  let part = Math.min(partCount(sounds[index]!) - 1, Math.floor(offsetSeconds / PART_SECONDS));
  let skip = Math.floor((offsetSeconds - part * PART_SECONDS) * sampleRateHz);
  for (let done = 0; done < target.length; skip = 0) {
    const piece = (await decoded(list, index, part, sampleRateHz)).subarray(skip, skip + target.length - done);
    copyBytes(piece, target.subarray(done));
    done += piece.length;
    if (++part === partCount(sounds[index]!)) [index, part] = [(index + 1) % sounds.length, 0];
  }
  return path;
}

/** One of the sounds, whole. Its samples are valid until the next read, and must not be changed. */
export async function readResponse(file: string, sampleRateHz: number, random: Random) {
  const list = listIn(file);
  const index = randomBelow(list.sounds.length, random);
  return { path: list.sounds[index]!.path, response: await decoded(list, index, null, sampleRateHz) };
}
