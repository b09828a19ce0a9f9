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

/** Noise is cached in parts of this length. The last part of a sound takes the rest, so it is up to twice as long. */
const PART_SECONDS = 8;
/** A few samples at any rate, so that rounding never leaves a read empty or short. */
const LEAST_READ_SECONDS = 0.01;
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

/** Valid until the next decode. */
async function decode({ path, channel, startSeconds }: Sound, skipped: number, seconds: number, sampleRateHz: number) {
  try {
    const span = { path, channel, startSeconds: startSeconds + skipped, durationSeconds: seconds };
    return (await loadClip(span, sampleRateHz)).samples;
  } catch (error) {
    throw error instanceof AudioError ? new AudioError(error.code, `Its draw needs ${path}. ${error.message}`) : error;
  }
}

/** Valid until the next call. A null `part` is the whole sound. */
async function cached({ file, sounds }: List, index: number, part: number | null, sampleRateHz: number) {
  const key = `${file} ${index} ${part} ${sampleRateHz}`;
  let samples = parts.get(key);
  if (!samples) {
    const sound = sounds[index]!;
    const skipped = (part ?? 0) * PART_SECONDS;
    const isLast = part === null || part === partCount(sound) - 1;
    const loaded = await decode(sound, skipped, isLast ? sound.seconds - skipped : PART_SECONDS, sampleRateHz);
    samples = floatsAt(allocate(loaded.byteLength), loaded.length);
    copyBytes(loaded, samples);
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
  // A source too large for the cache would seldom be found there, so just what is needed is decoded.
  const fitsCache = ends.at(-1)! * sampleRateHz * 4 <= CACHE_BYTES;
  let offsetSeconds = Math.max(0, Math.min(time - (ends[index - 1] ?? 0), sounds[index]!.seconds - LEAST_READ_SECONDS));
  for (let done = 0; done < target.length; [index, offsetSeconds] = [(index + 1) % sounds.length, 0]) {
    const sound = sounds[index]!;
    const append = (samples: Float32Array) => {
      const piece = samples.subarray(0, target.length - done);
      copyBytes(piece, target.subarray(done));
      done += piece.length;
    };
    if (!fitsCache) {
      const wanted = (target.length - done) / sampleRateHz + LEAST_READ_SECONDS;
      append(await decode(sound, offsetSeconds, Math.min(wanted, sound.seconds - offsetSeconds), sampleRateHz));
      continue;
    }
    const first = Math.min(partCount(sound) - 1, Math.floor(offsetSeconds / PART_SECONDS));
    for (let part = first; part < partCount(sound) && done < target.length; part++) {
      const skip = part === first ? Math.floor((offsetSeconds - part * PART_SECONDS) * sampleRateHz) : 0;
      append((await cached(list, index, part, sampleRateHz)).subarray(skip));
    }
  }
  return path;
}

/** One of the sounds, whole. Its samples are valid until the next read, and must not be changed. */
export async function readResponse(file: string, sampleRateHz: number, random: Random) {
  const list = listIn(file);
  const index = randomBelow(list.sounds.length, random);
  return { path: list.sounds[index]!.path, response: await cached(list, index, null, sampleRateHz) };
}
