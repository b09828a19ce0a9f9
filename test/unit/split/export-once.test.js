import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { decodeMono } from '../../../src/audio/decode.ts';
import { wav16Bytes, writeWav16 } from '../../../src/audio/encode-wav.ts';
import { exportTo, filesIn } from '../../support/export.js';
import { manifest, openDataset, scratch, writeFile } from '../../support/fixtures.js';
import { fixture, fixtureBytes, forFfmpeg } from '../audio/helpers.js';

const SEGMENTS = 24;

/** Counts the frames that FFmpeg decodes in every worker that starts from now on. */
function countFrames() {
  const log = writeFile(join(scratch(), 'frames'), '');
  const counter = resolve(import.meta.dirname, '../../support/count-frames.cjs');
  vi.stubEnv('FRAME_LOG', log).stubEnv('NODE_OPTIONS', `--require ${JSON.stringify(counter)}`);
  onTestFinished(() => vi.unstubAllEnvs());
  return async (work) => {
    const before = statSync(log).size;
    await work();
    return statSync(log).size - before;
  };
}

test.each(['long.mp3', 'long.opus', 'long.webm'])(
  'the segments of %s, in any order, are decoded once and match a whole decode to the sample',
  async (name) => {
    const path = name === 'long.mp3' ? writeFile(join(scratch(), name), forFfmpeg(fixtureBytes(name))) : fixture(name);
    const whole = { path, startSeconds: 0, durationSeconds: null };
    const { samples: decoded, sampleRateHz } = await decodeMono(whole);
    const samples = decoded.slice();
    const step = Math.floor(samples.length / SEGMENTS);
    const starts = Array.from({ length: SEGMENTS }, (_, at) => ((at * 7) % SEGMENTS) * step + 3);
    const rows = starts.map((start, at) => ({
      name: whole.path,
      offset: start / sampleRateHz,
      duration: (step - 5) / sampleRateHz,
      text: `${at}`,
    }));
    const framesOf = countFrames();
    const dataset = await openDataset(scratch(), manifest(scratch(), rows));
    await dataset.measure();

    const once = await framesOf(() => dataset.runtime.foreground.run('clipAudio', whole));
    const folder = join(scratch(), 'out');
    const recipe = { extends: 'espnet', audio: { sampleRateHz } };
    const frames = await framesOf(() => exportTo(dataset, folder, { format: 'nemo', recipe }));
    expect(once).toBeGreaterThan(100);
    expect(frames).toBeGreaterThan(once * 0.9);
    expect(frames).toBeLessThanOrEqual(once);

    const files = filesIn(folder);
    expect(files.join()).not.toContain('decoded');
    const lines = readFileSync(
      join(
        folder,
        files.find((file) => /^(?!earmark).*\.jsonl?$/.test(file)),
      ),
      'utf8',
    )
      .trim()
      .split('\n');
    expect(lines.length).toBeGreaterThan(SEGMENTS * 0.75);
    for (const { audio_filepath: file, text } of lines.map((line) => JSON.parse(line))) {
      const expected = Buffer.alloc(wav16Bytes(step - 5));
      writeWav16(samples.subarray(starts[text], starts[text] + step - 5), sampleRateHz, expected, 0);
      expect(readFileSync(resolve(folder, file)).equals(expected), text).toBe(true);
    }
  },
);
