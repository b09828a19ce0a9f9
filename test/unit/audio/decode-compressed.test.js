import { existsSync, readdirSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { measureAudio } from '../../../src/audio/decode.ts';
import { describeDecoders } from '../../../src/audio/decoders.ts';
import { FfmpegDecoder } from '../../../src/audio/ffmpeg-decoder.ts';
import { resample } from '../../../src/audio/resample.ts';
import {
  decode,
  fixture,
  fixtureBytes,
  fixtureSamples,
  forFfmpeg,
  largestDifference,
  temporaryFiles,
} from './helpers.js';

const { write } = temporaryFiles();
const speech = fixtureSamples('speech.wav');
const excerpt = speech.slice(4000, 4800);
const long = new Float32Array(5 * speech.length).map((_, n) => speech[n % speech.length]);

/** The shift of `actual`, within a few samples, at which it is most like `expected`. */
function bestLag(actual, expected) {
  const lags = [-3, -2, -1, 0, 1, 2, 3];
  const errors = lags.map((lag) => expected.reduce((sum, value, n) => sum + (value - (actual[n + lag] ?? 0)) ** 2, 0));
  const energy = expected.reduce((sum, value) => sum + value * value, 0);
  return { lag: lags[errors.indexOf(Math.min(...errors))], snrDb: 10 * Math.log10(energy / Math.min(...errors)) };
}

describe('whole files', () => {
  test('FLAC is exact', async () => {
    const info = { container: 'flac', encoding: 'flac', sampleRateHz: 16_000, channels: 1, sampleCount: long.length };
    expect(await measureAudio(fixture('long.flac'))).toEqual(info);
    expect(largestDifference(await decode(fixture('long.flac')), long)).toBe(0);
  });

  test.each([
    ['long.mp3', 'mp3', 'mp3', 16_000, 0],
    ['long.ogg', 'ogg', 'vorbis', 44_100, 1],
    ['long.opus', 'ogg', 'opus', 48_000, 0],
    // MP4 states its length in milliseconds.
    ['long.m4a', 'mp4', 'aac', 16_000, 16],
    ['long.webm', 'matroska', 'opus', 48_000, 0],
  ])("%s has neither the encoder's delay nor its padding", async (name, container, encoding, sampleRateHz, slack) => {
    const samples = await decode(fixture(name));
    const original = resample(long, 16_000, sampleRateHz);
    expect(await measureAudio(fixture(name))).toEqual({
      container,
      encoding,
      sampleRateHz,
      channels: 1,
      sampleCount: samples.length,
    });
    expect(Math.abs(samples.length - original.length)).toBeLessThanOrEqual(slack);
    const { lag, snrDb } = bestLag(samples, original);
    // Opus's speech mode shifts phase by a fraction of a 16 kHz sample.
    expect(Math.abs(lag)).toBeLessThan(sampleRateHz / 16_000);
    expect(snrDb).toBeGreaterThan(10);
  });

  test('an MP3 without a gapless tag is measured at its decoded length, in whole frames', async () => {
    const { sampleCount } = await measureAudio(fixture('long-untagged.mp3'));
    expect(sampleCount).toBe(576 * Math.ceil((long.length + 1105) / 576));
    expect(await decode(fixture('long-untagged.mp3'))).toHaveLength(sampleCount);
  });

  test.each(['left-only.flac', 'left-only.wv'])('the channels of %s are averaged', async (name) => {
    expect((await measureAudio(fixture(name))).channels).toBe(2);
    expect(
      largestDifference(
        await decode(fixture(name)),
        excerpt.map((value) => value / 2),
      ),
    ).toBe(0);
  });

  test('AIFF and ADPCM go through FFmpeg', async () => {
    expect(await decode(fixture('s16.aiff'))).toEqual(excerpt);
    expect(await measureAudio(fixture('adpcm.wav'))).toMatchObject({ container: 'wav', encoding: 'adpcm_ima_wav' });
    expect(bestLag(await decode(fixture('adpcm.wav')), excerpt).snrDb).toBeGreaterThan(15);
  });

  test('shorten inside SPHERE', async () => {
    const rice = (value, bits) => '0'.repeat(value >> bits) + ((1 << bits) | (value % (1 << bits))).toString(2);
    const word = (value) => rice(10, 2) + rice(value, 10);
    const zigzag = (value) => (value < 0 ? -2 * value - 1 : 2 * value);
    // Signed 16-bit, 1 channel, blocks of 800, and no predictor, means or skipped bytes; one plain block; the end.
    const bits =
      [5, 1, 800, 0, 0, 0].map(word).join('') +
      rice(0, 2) +
      rice(12, 3) +
      [...excerpt].map((value) => rice(zigzag(value * 32768), 13)).join('') +
      rice(4, 2);
    const bytes = bits
      .padEnd(32 * Math.ceil(bits.length / 32), '0')
      .match(/.{8}/g)
      .map((byte) => parseInt(byte, 2));
    const header = fixtureBytes('little-endian.sph')
      .toString('latin1', 0, 1024)
      .replace('-s3 pcm', '-s26 pcm,embedded-shorten-v2.00');
    const path = write('shorten.sph', header.slice(0, 1024), 'ajkg\x02', bytes);
    expect(await measureAudio(path)).toMatchObject({ container: 'sphere', encoding: 'shorten', sampleCount: 800 });
    expect(await decode(path)).toEqual(excerpt);
  });

  test('an MP3 is found after padding, under any name', async () => {
    const path = write('take %d #1.wav', Buffer.alloc(500), fixtureBytes('long-untagged.mp3'));
    expect(largestDifference(await decode(path), await decode(fixture('long-untagged.mp3')))).toBeLessThan(1e-5);
  });
});

describe('segments', () => {
  const id3v1 = 'TAG'.padEnd(128, ' ');
  const joined =
    (...names) =>
    () =>
      write(`joined-${names[0]}`, ...names.map((name) => (name === id3v1 ? name : fixtureBytes(name))));

  test.each([
    ...['long.mp3', 'long-untagged.mp3'].map((name) => [name, () => write(name, forFfmpeg(fixtureBytes(name))), 0]),
    ...['long.flac', 'long.ogg', 'long.m4a', 'long.webm'].map((name) => [name, () => fixture(name), 0]),
    // Opus converges after a seek, but never to the last bit.
    ['long.opus', () => fixture('long.opus'), 1e-4],
    ['joined MP3s', joined('long.mp3', id3v1, 'long-untagged.mp3', 'long.mp3'), 0],
  ])('of %s equal the same samples of the whole, in any order', async (_, makePath, tolerance) => {
    const path = makePath();
    const { sampleRateHz, sampleCount } = await measureAudio(path);
    const whole = await decode(path);
    expect(whole).toHaveLength(sampleCount);
    const starts = fc.sample(fc.noBias(fc.nat(sampleCount - 1)), { seed: 3, numRuns: 150 });
    for (const start of [...starts, sampleCount - 1, 0, 1]) {
      const expected = whole.subarray(start, start + 3000);
      const segment = await decode(path, start / sampleRateHz, expected.length / sampleRateHz);
      expect(largestDifference(segment, expected), `from ${start}`).toBeLessThanOrEqual(tolerance);
    }
  });

  test.each(['long.flac', 'long-untagged.mp3', 'long.ogg', 'long.webm'])('past the end of %s', async (name) => {
    const { sampleRateHz, sampleCount } = await measureAudio(fixture(name));
    const seconds = sampleCount / sampleRateHz;
    expect(await decode(fixture(name), seconds - 1, 1.05)).toHaveLength(sampleRateHz);
    const fault = { code: 'segment-out-of-range', message: expect.stringContaining(`lasts ${seconds.toFixed(3)} s`) };
    await expect(decode(fixture(name), seconds - 1, 1.2)).rejects.toMatchObject(fault);
    await expect(decode(fixture(name), 4540, 1)).rejects.toMatchObject(fault);
    await expect(decode(fixture(name), 0, 1e6)).rejects.toMatchObject(fault);
  });

  test('come from the new file after it is replaced', async () => {
    await decode(write('replaced', fixtureBytes('long.ogg')), 0, 0.01);
    expect(await decode(write('replaced', fixtureBytes('long.flac')), 3, 0.01)).toEqual(long.slice(48_000, 48_160));
  });
});

describe('faults', () => {
  test.each(['long.flac', 'long.mp3', 'long.ogg', 'long.opus', 'long.m4a', 's16.aiff', 'adpcm.wav'])(
    '%s cut short',
    async (name) => {
      const bytes = fixtureBytes(name);
      for (const share of [0.5, 0.85]) {
        const path = write('cut', bytes.subarray(0, Math.floor(share * bytes.length)));
        await expect(measureAudio(path)).rejects.toMatchObject({ code: 'truncated' });
        await expect(decode(path)).rejects.toMatchObject({ code: 'truncated' });
      }
    },
  );

  test.each(['long.flac', 'long.mp3', 'long.opus'])(
    '%s damaged in the middle is not silently shortened',
    async (name) => {
      const bytes = fixtureBytes(name);
      bytes.fill(0x55, bytes.length >> 1, (bytes.length >> 1) + 600);
      const fault = { code: 'undecodable', message: expect.stringMatching(/damaged at [12]\.\d\d s/) };
      await expect(decode(write('damaged', bytes))).rejects.toMatchObject(fault);
    },
  );

  test("an Ogg file cut anywhere in a page's header", async () => {
    const bytes = fixtureBytes('long.opus');
    for (let kept = 1; kept < 30; kept++) {
      const path = write('cut.opus', bytes.subarray(0, bytes.lastIndexOf('OggS') + kept));
      await expect(measureAudio(path), `${kept} bytes`).rejects.toMatchObject({ code: 'truncated' });
    }
  });

  test('a stated length over the limit is refused before decoding', async () => {
    const bytes = fixtureBytes('long.flac');
    bytes.writeUInt32BE(2 ** 31, 22); // STREAMINFO's sample count
    await expect(decode(write('endless.flac', bytes))).rejects.toMatchObject({ code: 'too-long' });
  });

  test.each([
    ['list.wav', 'ffconcat version 1.0\nfile target.mp3\n'],
    ['list.m3u8', '#EXTM3U\n#EXT-X-TARGETDURATION:5\n#EXTINF:5,\ntarget.mp3\n#EXT-X-ENDLIST\n'],
  ])('the playlist %s does not lead to the file that it names', async (name, text) => {
    write('target.mp3', fixtureBytes('long.mp3'));
    await expect(decode(write(name, text))).rejects.toMatchObject({ code: 'undecodable' });
  });

  test.runIf(existsSync('/proc/self/fd'))('no file is left open', async () => {
    const cut = write('leak.flac', fixtureBytes('long.flac').subarray(0, 9000));
    const paths = [fixture('long.ogg'), fixture('speech.wav'), cut, write('leak.ogg', 'OggS'), write('leak.mp3', '')];
    const openFilesAfterRound = async () => {
      for (const path of paths) {
        for (const read of [measureAudio, decode, (path) => decode(path, 0, 0.1)]) await read(path).catch(() => {});
      }
      return readdirSync('/proc/self/fd').length;
    };
    const before = await openFilesAfterRound();
    expect(await openFilesAfterRound()).toBeLessThanOrEqual(before);
  });
});

test('both decoders describe themselves', async () => {
  expect(await describeDecoders()).toEqual([
    { name: 'Built-in', available: true, detail: expect.stringContaining('WAV') },
    { name: 'FFmpeg', available: true, detail: expect.stringMatching(/flac, ogg, mp4, aac, mp3/) },
  ]);
});

test('seeking back in a long MP3 decodes only the run-up, though FFmpeg has thinned its index', async () => {
  const path = write('hours.mp3', ...Array(2500).fill(fixtureBytes('long-untagged.mp3')));
  const { sampleCount, sampleRateHz } = await measureAudio(path);
  const seconds = sampleCount / sampleRateHz;
  const fresh = await decode(path, seconds / 10, 1);
  await decode(path, seconds - 5, 1);
  const frames = vi.spyOn(FfmpegDecoder.prototype, 'receive');
  expect(await decode(path, seconds / 10, 1)).toEqual(fresh);
  expect(frames.mock.calls.length).toBeLessThan(100);
  frames.mockRestore();
});
