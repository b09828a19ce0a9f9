import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { decodeMono } from '../../../src/audio/decode.ts';
import { resample } from '../../../src/audio/resample.ts';
import { ChannelTally } from '../../../src/audit/signal/channels.ts';
import { checkSignal, signalNorms, signalThresholds } from '../../../src/audit/signal/checks.ts';
import { isPlainlyAudible, levelProblem } from '../../../src/audit/signal/level-problem.ts';
import { measureSignal } from '../../../src/audit/signal/measures.ts';
import { seededRandom } from '../../../src/random.ts';
import {
  chunk,
  dataChunk,
  fixture,
  fixtureSamples,
  formatChunk,
  riff,
  span,
  temporaryFiles,
} from '../audio/helpers.js';

const { write } = temporaryFiles();
const speech = fixtureSamples('speech.wav');
const random = seededRandom('signal');

const times = (samples, gain) => samples.map((sample) => sample * gain);
const hiss = (length, size) => Float32Array.from({ length }, () => (random() + random() - 1) * size);
const withHiss = (samples, size) => hiss(samples.length, size).map((value, at) => value + samples[at]);
const joined = (...parts) => Float32Array.from(parts.flatMap((part) => [...part]));
const tone = (hertz, rate, seconds) =>
  Float32Array.from({ length: rate * seconds }, (_, at) => Math.sin((2 * Math.PI * hertz * at) / rate));
const measure = (samples, sampleRateHz = 16_000, part = {}) => measureSignal({ samples, sampleRateHz }, part, null);
const clipOf = (samples, speaker = null) => ({ measures: measure(samples), seconds: samples.length / 16_000, speaker });
const usual = Array.from({ length: 20 }, (_, n) => clipOf(times(speech, 0.5 + n / 50)));

function findings(clip, { among = usual, set = {}, isSpeech = true } = {}) {
  return checkSignal(clip, signalNorms([...among, clip], set, isSpeech));
}
const codes = (...args) => findings(...args).map(({ code, severity }) => (severity ? `${code} note` : code));

const wavOf = (...channels) =>
  write(
    'clip.wav',
    riff(
      formatChunk({ tag: 3, bits: 32, channels: channels.length }),
      dataChunk(
        Float32Array.from(
          { length: channels.length * channels[0].length },
          (_, at) => channels[at % channels.length][Math.floor(at / channels.length)],
        ),
      ),
    ),
  );

async function clipAt(path, part = {}) {
  const [tally, whole] = [new ChannelTally(), { ...span(path), ...part }];
  const audio = await decodeMono(whole, tally.watch);
  const measures = measureSignal(audio, whole, tally.levels());
  return { measures, seconds: audio.samples.length / audio.sampleRateHz, speaker: null };
}

describe('measures', () => {
  test.each([44_100, 48_000, 96_000, 768_000])("a full-scale 997 Hz sine at %i Hz reads BS.1770's −3.01", (rate) => {
    expect(measure(tone(997, rate, 1), rate).lufs).toBeCloseTo(-3.01, 1);
  });

  test('a clip under one block, or under the gate, is as loud as its sound', () => {
    expect(measure(tone(997, 48_000, 0.1), 48_000).lufs).toBeCloseTo(-3.01, 1);
    expect(measure(times(tone(997, 48_000, 1), 1e-4), 48_000).lufs).toBeCloseTo(-83.01, 1);
  });

  test('silence around speech does not count towards its loudness', () => {
    const padded = (seconds) => joined(new Float32Array(seconds * 16_000), speech, new Float32Array(seconds * 16_000));
    expect(measure(padded(9)).lufs).toBeCloseTo(measure(padded(1)).lufs, 2);
  });

  test('a click is not the start of the sound, but a faint second word is part of it', () => {
    const samples = withHiss(
      joined(new Float32Array(32_000), speech, new Float32Array(16_000), times(speech, 0.02)),
      1e-4,
    );
    samples[4000] = 0.5;
    const { startSeconds, endSeconds } = measure(samples).sound;
    expect(startSeconds).toBeGreaterThan(1.8);
    expect(endSeconds).toBeGreaterThan(samples.length / 16_000 - 0.3);
  });

  test('any audio gives exact totals, finite numbers, and findings that lie inside it', () => {
    const piece = fc.record({
      length: fc.integer({ min: 1, max: 3000 }),
      size: fc.constantFrom(0, 1e-30, 1e-5, 0.01, 1, 2, 1e5, 3e38),
      shape: fc.constantFrom('hiss', 'constant', 'square', 'speech'),
    });
    const rates = fc.constantFrom(1000, 3000, 8000, 11_025, 16_000, 48_000);
    fc.assert(
      fc.property(fc.array(piece, { minLength: 1, maxLength: 4 }), rates, fc.boolean(), (pieces, rate, isSpeech) => {
        const samples = joined(
          ...pieces.map(({ length, size, shape }) =>
            hiss(length, 1).map(
              (value, at) =>
                size * { hiss: value, constant: 1, square: at & 8 ? 1 : -1, speech: speech[4000 + at] }[shape],
            ),
          ),
        );
        const clip = { measures: measure(samples, rate), seconds: samples.length / rate, speaker: 'a' };
        const norms = signalNorms(Array(pieces.length ** 2).fill(clip), {}, isSpeech);
        const found = [...checkSignal(clip, norms), ...findings(clip)];
        const shown = JSON.stringify([clip, norms, found], (_, value) =>
          typeof value === 'number' ? String(value) : value,
        );
        expect(shown).not.toMatch(/NaN|Infinity|undefined/);
        for (const range of [clip.measures.sound, ...found.map((each) => each.span)].filter(Boolean))
          expect(
            0 <= range.startSeconds && range.startSeconds <= range.endSeconds && range.endSeconds <= clip.seconds,
          ).toBe(true);

        const { peak, rms, dcOffset } = clip.measures;
        expect(peak).toBe(samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0));
        if (peak > 1e6 || peak < 1e-10) return;
        const mean = (power) => samples.reduce((sum, sample) => sum + sample ** power, 0) / samples.length;
        expect(rms / Math.sqrt(mean(2))).toBeCloseTo(1, 3);
        expect((dcOffset - mean(1)) / peak).toBeCloseTo(0, 5);
      }),
      { seed: 1, numRuns: 250 },
    );
  });
});

describe('checks', () => {
  const clipped = speech.map((sample) => Math.max(-0.25, Math.min(0.25, sample)));
  const faults = {
    'nearly-silent': times(speech, 0.003),
    'loudness-outlier': times(speech, 0.1),
    clipped,
    'dc-offset': speech.map((sample) => sample - 0.02),
    noisy: withHiss(speech, 0.2),
    'long-silence': withHiss(joined(speech, new Float32Array(64_000)), 1e-3),
    'speech-cut': joined(speech, speech.slice(0, speech.indexOf(Math.max(...speech)))),
    'narrow-band': resample(resample(speech, 16_000, 8000), 8000, 16_000),
  };
  const longSilence = faults['long-silence'];

  test('clean speech has no findings, alone or among others', () => {
    expect([codes(clipOf(speech)), codes(clipOf(speech), { among: [] })]).toEqual([[], []]);
    const empty = signalNorms([], {}, true);
    expect(Object.keys(empty.thresholds).sort()).toEqual(Object.keys(signalThresholds).sort());
    expect(empty.distributions).toEqual([]);
  });

  test.each(Object.keys(faults))('%s is the one finding of its fault', (code) => {
    expect(codes(clipOf(faults[code]))).toEqual([code]);
  });

  test.each(Object.keys(faults).filter((code) => code !== 'loudness-outlier'))(
    '%s is still named when it is the only clip, or all clips have it',
    (code) => {
      const clip = clipOf(faults[code]);
      for (const among of [[], Array(20).fill(clip)])
        expect(findings(clip, { among }).map((each) => each.code)).toEqual([code]);
    },
  );

  test('what every clip has is a note, which a chosen threshold settles either way', () => {
    const [clip, among] = [clipOf(longSilence), Array(20).fill(clipOf(longSilence))];
    expect(codes(clip, { among })).toEqual(['long-silence note']);
    expect(codes(clip, { among, set: { silenceSeconds: 1 } })).toEqual(['long-silence']);
    expect(codes(clip, { among, set: { silenceSeconds: 9 } })).toEqual([]);
  });

  test('findings point at their moment', () => {
    const [{ span: silence }] = findings(clipOf(longSilence));
    expect(silence.startSeconds).toBeCloseTo(speech.length / 16_000, 0);
    expect(silence.endSeconds).toBe(longSilence.length / 16_000);
    const [{ span: flat }] = findings(clipOf(joined(times(speech, 0.3), clipped)));
    expect(flat.startSeconds).toBeGreaterThan(speech.length / 16_000);
  });

  test('a set of sounds is checked only for what is a fault in any sound', () => {
    const named = Object.keys(faults).filter((code) => codes(clipOf(faults[code]), { isSpeech: false }).length > 0);
    expect(named).toEqual(['clipped', 'dc-offset']);
    expect(codes(clipOf(times(tone(441, 16_000, 1), 0.9)), { isSpeech: false })).toEqual([]);
  });

  test('a few levels are not clipping, and samples over full scale can still be turned down', () => {
    const coarse = (samples) => samples.map((sample) => Math.round(sample * 128) / 128);
    expect(measure(coarse(speech)).clipping).toBeNull();
    expect(measure(coarse(clipped)).clipping).toMatchObject({ kind: 'flat' });
    expect(findings(clipOf(times(speech, 3)), { among: [] })).toMatchObject([
      { code: 'clipped', fix: { kind: 'loudness' } },
    ]);
  });

  test('a tight edge is no finding for a speaker whose clips all have one', () => {
    const tight = clipOf(speech, 'tight');
    tight.measures.startDb = -8;
    expect(codes(tight, { among: [...usual, ...usual] })).toEqual(['speech-cut']);
    expect(codes(tight, { among: [...usual, ...usual, ...Array(7).fill(tight)] })).toEqual([]);
  });

  test('a clip unlike its own speaker is named, until a fix has set its level', () => {
    const among = [1, 0.4, 0.15, 0.06].flatMap((gain) => Array(6).fill(clipOf(times(speech, gain), `at ${gain}`)));
    const quiet = clipOf(times(speech, 0.15), 'at 1');
    expect(findings(quiet, { among })).toMatchObject([
      { code: 'loudness-outlier', message: expect.stringContaining('its speaker') },
    ]);
    expect(codes({ ...quiet, measures: { ...quiet.measures, hasGain: true } }, { among })).toEqual([]);
  });
});

describe('channels', () => {
  const silence = new Float32Array(speech.length);
  const late = joined(new Float32Array(40), speech.slice(0, -40));

  test.each([
    ['channels-repeat', 0, [speech, speech]],
    ['channels-repeat', 0, [speech, speech, speech]],
    ['channel-dead', 1, [silence, speech]],
    ['channel-dead', 2, [times(speech, 0.9), hiss(speech.length, 1e-4), speech]],
    ['channels-opposed', 1, [times(speech, -0.8), speech]],
    [undefined, 0, [speech, times(late, 0.7)]],
  ])('%s, with channel %i the loudest', async (code, loudestChannel, channels) => {
    const path = wavOf(...channels);
    const mixed = await clipAt(path, { gainDb: -3 });
    expect(codes(mixed, { among: [] })).toEqual(code ? [code] : []);
    const picked = await clipAt(path, { channel: loudestChannel });
    expect(codes(picked, { among: [] })).toEqual([]);
    expect([mixed.measures.loudestChannel, picked.measures.loudestChannel]).toEqual([loudestChannel, loudestChannel]);
  });

  test.each(['mid_side.flac', 'left_side.flac', 'right_side.flac', 'left-only.wv', 'left-only.flac'])(
    'one decode of %s gives the level that each channel has alone',
    async (name) => {
      const part = { startSeconds: 0.0101, durationSeconds: 0.0303 };
      const { levelsDb } = (await clipAt(fixture(name), part)).measures.channels;
      for (const [channel, db] of levelsDb.entries()) {
        const { rms, dcOffset } = (await clipAt(fixture(name), { ...part, channel })).measures;
        expect(db).toBeCloseTo(10 * Math.log10(Math.max(1e-20, rms ** 2 - dcOffset ** 2)), 3);
      }
    },
  );

  test('silent channels are silence, and audible ones that mix to silence cancel', async () => {
    const problemOf = async (part, ...channels) => {
      const whole = { ...span(wavOf(...channels)), ...part };
      return (await levelProblem(await decodeMono(whole), whole))?.code;
    };
    expect(await problemOf({}, speech, times(speech, -1))).toBe('channels-cancel');
    expect(await problemOf({}, silence, silence)).toBe('silent');
    expect(await problemOf({ channel: 0 }, silence, speech)).toBe('silent');
    expect(await problemOf({}, silence, speech)).toBeUndefined();
  });
});

test('a glance passes ordinary audio, and never what decoding finds silent, whatever chunks surround it', async () => {
  const notes = chunk('LIST', Buffer.from('data\xff\x7f\0\x80!', 'latin1'));
  const fileOf = (samples) => riff(formatChunk(), notes, dataChunk(samples), notes);
  expect(isPlainlyAudible(fileOf(Int16Array.from(times(speech, 32_768))))).toBe(true);
  const steps = fc.array(fc.integer({ min: -1, max: 1 }), { minLength: 1, maxLength: 900, size: 'max' });
  await fc.assert(
    fc.asyncProperty(
      steps,
      fc.integer({ min: -999, max: 999 }),
      fc.nat(),
      fc.nat(6),
      async (dither, offset, at, blip) => {
        const samples = Int16Array.from(dither, (step, n) => offset + step + (n === at % dither.length ? blip : 0));
        const whole = span(write('glance.wav', fileOf(samples)));
        const isSilent = Math.max(...samples) - Math.min(...samples) <= 2;
        expect((await levelProblem(await decodeMono(whole), whole))?.code).toBe(isSilent ? 'silent' : undefined);
        if (isSilent) expect(isPlainlyAudible(fileOf(samples))).toBe(false);
      },
    ),
    { seed: 1 },
  );
});
