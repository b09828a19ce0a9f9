import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { AudioFile } from '../../../src/audio/audio-file.ts';
import { decodeMono } from '../../../src/audio/decode.ts';
import { encodeAudio } from '../../../src/audio/encode.ts';
import { flacSource, readFlacLayout } from '../../../src/audio/flac-source.ts';
import { ByteSink } from '../../../src/export/byte-sink.ts';

export const fixture = (name) => join(import.meta.dirname, '../../fixtures/audio', name);
export const fixtureBytes = (name) => readFileSync(fixture(name));

/** A 16-bit fixture with a 44-byte header, read without the code under test. */
export function fixtureSamples(name) {
  const bytes = fixtureBytes(name);
  return Float32Array.from({ length: (bytes.length - 44) / 2 }, (_, n) => bytes.readInt16LE(44 + 2 * n) / 32768);
}

export const span = (path, startSeconds = 0, durationSeconds = null) => ({ path, startSeconds, durationSeconds });

/** A copy of the samples, which outlives the next decode. */
export const decode = async (...args) => (await decodeMono(span(...args))).samples.slice();

/** By the kernels alone, where `decode` would hide their failure by turning to FFmpeg. */
export function decodeFlacItself(path, part = {}) {
  const file = new AudioFile(path, null);
  try {
    return flacSource(file, readFlacLayout(file))
      .decode({ ...span(path), ...part })
      .samples.slice();
  } finally {
    file.close();
  }
}

/** An empty tag. FLAC that starts with one is left to FFmpeg. */
export const ID3_TAG = 'ID3\x03\0\0\0\0\0\0';

/** An MP3 that ends in padding is left to FFmpeg, as long recordings are. */
export const forFfmpeg = (mp3) => Buffer.concat([mp3, Buffer.alloc(2)]);

export async function encoded(...args) {
  const sink = new ByteSink();
  sink.append(await encodeAudio(...args));
  return sink.buffer.subarray(0, sink.length);
}

/** A folder that lasts for the test file, and a function that writes a file into it and returns the path. */
export function temporaryFiles() {
  const folder = mkdtempSync(join(tmpdir(), 'earmark-audio-'));
  afterAll(() => rmSync(folder, { recursive: true }));
  const write = (name, ...parts) => {
    writeFileSync(join(folder, name), Buffer.concat(parts.map((part) => Buffer.from(part))));
    return join(folder, name);
  };
  return { folder, write };
}

/** Infinity if the lengths differ, and NaN if any value is. */
export function largestDifference(actual, expected) {
  if (actual.length !== expected.length) return Infinity;
  return actual.reduce((largest, value, n) => Math.max(largest, Math.abs(value - expected[n])), 0);
}

export const indexOfLargest = (values) => values.indexOf(Math.max(...values));

export const sine = (hz, sampleRateHz, length, phase = 0) =>
  Float32Array.from({ length }, (_, n) => Math.sin((2 * Math.PI * hz * n) / sampleRateHz + phase));

export function chunk(id, body, statedBytes = body.length) {
  const header = Buffer.alloc(8, id, 'latin1');
  header.writeUInt32LE(statedBytes, 4);
  return Buffer.concat([header, body, Buffer.alloc(body.length % 2)]);
}

export function formatChunk({ tag = 1, channels = 1, sampleRateHz = 16_000, bits = 16 } = {}) {
  const body = Buffer.alloc(16);
  body.writeUInt16LE(tag, 0);
  body.writeUInt16LE(channels, 2);
  body.writeUInt32LE(sampleRateHz, 4);
  body.writeUInt32LE((sampleRateHz * channels * bits) / 8, 8);
  body.writeUInt16LE((channels * bits) / 8, 12);
  body.writeUInt16LE(bits, 14);
  return chunk('fmt ', body);
}

export const dataChunk = (typedArray) => chunk('data', Buffer.from(typedArray.buffer));

export const riff = (...chunks) => chunk('RIFF', Buffer.concat([Buffer.from('WAVE'), ...chunks]));
