import { execFileSync } from 'node:child_process';
import { mkdirSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeMono, loadClip, measureAudio } from '../../../src/audio/decode.ts';
import { AudioError } from '../../../src/audio/errors.ts';
import { resample } from '../../../src/audio/resample.ts';
import { MAX_SPAN_SAMPLES } from '../../../src/audio/span.ts';
import {
  chunk,
  dataChunk,
  decode,
  fixture,
  fixtureBytes,
  fixtureSamples,
  formatChunk,
  largestDifference,
  riff,
  span,
  temporaryFiles,
} from './helpers.js';

const { folder, write } = temporaryFiles();
const speech = fixtureSamples('speech.wav');
const excerpt = speech.slice(4000, 4800);
const fourSamples = Int16Array.of(-32768, -1, 16384, 32767);
const fourFloats = Float32Array.from(fourSamples, (value) => value / 32768);

describe('files that SoX and FFmpeg wrote', () => {
  test.each([
    ['u8.wav', 'wav', 'pcm_u8', 1 / 256],
    ['s24.wav', 'wav', 'pcm_s24le', 0],
    ['s32.wav', 'wav', 'pcm_s32le', 0],
    ['f32.wav', 'wav', 'pcm_f32le', 0],
    ['f64.wav', 'wav', 'pcm_f64le', 0],
    ['alaw.wav', 'wav', 'pcm_alaw', 1 / 60],
    ['mulaw.wav', 'wav', 'pcm_mulaw', 1 / 60],
    ['rf64.wav', 'wav', 'pcm_s16le', 0],
    ['streamed-ffmpeg.wav', 'wav', 'pcm_s16le', 0],
    ['streamed-sox.wav', 'wav', 'pcm_s16le', 0],
    ['little-endian.sph', 'sphere', 'pcm_s16le', 0],
    ['big-endian.sph', 'sphere', 'pcm_s16be', 0],
    ['mulaw.sph', 'sphere', 'pcm_mulaw', 1 / 60],
  ])('%s', async (name, container, encoding, tolerance) => {
    const info = { container, encoding, sampleRateHz: 16_000, channels: 1, sampleCount: 800 };
    expect(await measureAudio(fixture(name))).toEqual(info);
    expect(largestDifference(await decode(fixture(name)), excerpt)).toBeLessThanOrEqual(tolerance);
    const segment = await decode(fixture(name), 101 / 16_000, 333 / 16_000);
    expect(largestDifference(segment, excerpt.subarray(101, 434))).toBeLessThanOrEqual(tolerance);
  });

  test.each([
    ['a-law', 6],
    ['mu-law', 7],
  ])('every %s code expands as in SoX', async (law, tag) => {
    const codes = Uint8Array.from({ length: 256 }, (_, code) => code);
    const path = write('codes.wav', riff(formatChunk({ tag, bits: 8 }), dataChunk(codes)));
    expect(largestDifference(await decode(path), fixtureSamples(`codes-${law}.wav`))).toBe(0);
  });
});

describe('WAV layouts', () => {
  const odd = chunk('bext', Buffer.alloc(2001, 7));

  test.each([
    ['odd chunks around the format', riff(odd, formatChunk(), odd, dataChunk(fourSamples))],
    ['a chunk after the samples', riff(formatChunk(), dataChunk(fourSamples), odd)],
    ['the format after the samples', riff(dataChunk(fourSamples), formatChunk())],
    [
      'half a sample at the end',
      riff(formatChunk(), chunk('data', Buffer.from([...Buffer.from(fourSamples.buffer), 9]))),
    ],
    [
      'sizes left at zero',
      Buffer.concat([riff(formatChunk(), chunk('data', Buffer.alloc(0))), Buffer.from(fourSamples.buffer)]),
    ],
  ])('%s', async (_, bytes) => {
    expect(await decode(write('layout.wav', bytes))).toEqual(fourFloats);
  });

  test('any span of any number of channels is their average', async () => {
    const clips = fc.record({
      channels: fc.integer({ min: 1, max: 7 }),
      count: fc.integer({ min: 1, max: 150_000 }),
      at: fc.nat(),
      length: fc.nat(),
    });
    await fc.assert(
      fc.asyncProperty(clips, async ({ channels, count, at, length }) => {
        const stored = new Int16Array(count * channels).map((_, n) => n * 7919);
        const path = write('channels.wav', riff(formatChunk({ channels }), dataChunk(stored)));
        const start = at % count;
        const expected = new Float32Array(1 + (length % (count - start))).map((_, n) => {
          const frame = stored.subarray((start + n) * channels, (start + n + 1) * channels);
          return frame.reduce((sum, value) => sum + value, 0) / channels / 32768;
        });
        const decoded = await decodeMono(span(path, start / 16_000, expected.length / 16_000));
        expect(decoded.channels).toBe(channels);
        expect(largestDifference(decoded.samples, expected)).toBe(0);
      }),
      { seed: 1, numRuns: 40 },
    );
  });

  test('float samples beyond full scale are kept', async () => {
    const samples = Float32Array.of(1.5, -3, 0);
    expect(await decode(write('loud.wav', riff(formatChunk({ tag: 3, bits: 32 }), dataChunk(samples))))).toEqual(
      samples,
    );
  });
});

describe('paths', () => {
  test('the content decides the format, not the name', async () => {
    expect((await measureAudio(write('SA1.WAV', fixtureBytes('big-endian.sph')))).container).toBe('sphere');
    expect((await measureAudio(write('clip.mp3', fixtureBytes('s24.wav')))).container).toBe('wav');
  });

  test.each([
    ['NFC', 'NFD'],
    ['NFD', 'NFC'],
  ])('a name stored as %s is found as %s, inside a folder spelt the other way', async (stored, asked) => {
    const parent = `${stored}-Zürich`.normalize(asked);
    mkdirSync(join(folder, parent));
    write(join(parent, 'schön.wav'.normalize(stored)), fixtureBytes('s24.wav'));
    expect(await decode(join(folder, parent, 'schön.wav'.normalize(asked)))).toEqual(excerpt);
  });

  test.skipIf(process.platform === 'win32')('a named pipe is refused without waiting for a writer', async () => {
    execFileSync('mkfifo', [join(folder, 'pipe.wav')]);
    await expect(measureAudio(join(folder, 'pipe.wav'))).rejects.toMatchObject({ code: 'unreadable' });
  });
});

describe('faults', () => {
  const wav = fixtureBytes('speech.wav');
  const sphere = fixtureBytes('little-endian.sph');
  const file = (bytes) => () => write('fault.wav', bytes);

  test.each([
    ['missing', /does not exist/, () => join(folder, 'absent.wav')],
    ['missing', /does not exist/, () => join(fixture('speech.wav'), 'inside.wav')],
    ['unreadable', /folder/, () => folder],
    ['empty-file', /0 bytes/, file('')],
    ['no-samples', /no samples/, file(riff(formatChunk(), dataChunk(new Int16Array(0))))],
    [
      'no-samples',
      /no samples/,
      file(riff(formatChunk(), dataChunk(new Int16Array(0)), chunk('LIST', Buffer.alloc(40)))),
    ],
    ['truncated', /promises 30,716 bytes of audio, but it holds 9,956/, file(wav.subarray(0, 10_000))],
    ['truncated', /inside its header, after 30 bytes/, file(wav.subarray(0, 30))],
    ['truncated', /promises 800 samples, but it holds 100/, file(sphere.subarray(0, 1224))],
    ['truncated', /inside its header/, file(sphere.subarray(0, 500))],
    ['undecodable', /"fmt" chunk/, file(riff(dataChunk(fourSamples)))],
    ['undecodable', /0 channels/, file(riff(formatChunk({ channels: 0 }), dataChunk(fourSamples)))],
    ['undecodable', /rate of 0 Hz/, file(riff(formatChunk({ sampleRateHz: 0 }), dataChunk(fourSamples)))],
    ['undecodable', /not a known audio format/, file('<html>404 Not Found</html>')],
  ])('%s: %s', async (code, message, makePath) => {
    const fault = { code, message: expect.stringMatching(message) };
    await expect(measureAudio(makePath())).rejects.toMatchObject(fault);
    await expect(decode(makePath())).rejects.toMatchObject(fault);
  });

  test.each([NaN, Infinity, -Infinity])('a float sample of %s is found wherever it is', async (value) => {
    for (let position = 0; position < 11; position++) {
      const samples = new Float32Array(11).fill(value, position, position + 1);
      const path = write('nan.wav', riff(formatChunk({ tag: 3, bits: 32 }), dataChunk(samples)));
      await expect(decode(path)).rejects.toMatchObject({
        code: 'non-finite',
        message: expect.stringContaining(`${value}`),
      });
    }
  });

  test('a recording over the limit can be measured and read in segments, but not whole', async () => {
    const sampleCount = MAX_SPAN_SAMPLES + 1;
    const path = write('long.wav', riff(formatChunk(), chunk('data', Buffer.alloc(0), 2 * sampleCount)));
    truncateSync(path, 44 + 2 * sampleCount);
    expect((await measureAudio(path)).sampleCount).toBe(sampleCount);
    expect(await decode(path, 8000, 1)).toHaveLength(16_000);
    await expect(decode(path)).rejects.toMatchObject({ code: 'too-long' });
  });

  test('a damaged header gives samples or an AudioError, never another exception', async () => {
    const names = fc.constantFrom(
      's24.wav',
      'f64.wav',
      'rf64.wav',
      'adpcm.wav',
      'big-endian.sph',
      'left-only.flac',
      's16.aiff',
    );
    const edits = fc.array(fc.tuple(fc.nat(120), fc.nat(255)), { minLength: 1, maxLength: 4 });
    await fc.assert(
      fc.asyncProperty(names, edits, fc.option(fc.nat(200)), async (name, changes, cut) => {
        const bytes = fixtureBytes(name);
        for (const [position, value] of changes) bytes[position] = value;
        const outcome = await decode(write('damaged', bytes.subarray(0, cut ?? undefined))).catch((error) => error);
        if (outcome instanceof Error) expect(outcome).toBeInstanceOf(AudioError);
        else expect(outcome.length > 0 && outcome.every(Number.isFinite)).toBe(true);
      }),
      { seed: 2, numRuns: 600 },
    );
  });
});

test('loadClip resamples only when the rates differ, and reports the source', async () => {
  expect((await loadClip(span(fixture('speech.wav')), 16_000)).samples.slice()).toEqual(speech);
  const { samples, source } = await loadClip(span(fixture('speech.wav')), 22_050);
  expect(source).toEqual({ sampleRateHz: 16_000, channels: 1, isWhole: true });
  expect(largestDifference(samples, resample(speech, 16_000, 22_050))).toBe(0);
});
