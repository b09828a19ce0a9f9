import { expect, test } from 'vitest';
import { wav16Bytes, writeWav16 } from '../../../src/audio/encode-wav.ts';
import { fixtureBytes, fixtureSamples } from './helpers.js';

function encode(samples, sampleRateHz = 16_000) {
  const bytes = Buffer.alloc(wav16Bytes(samples.length));
  writeWav16(samples, sampleRateHz, bytes, 0);
  return bytes;
}

const storedValues = (bytes) => new Int16Array(new Uint8Array(bytes.subarray(44)).buffer);

test("gives FFmpeg's file, byte for byte", () => {
  expect(encode(fixtureSamples('speech-22050.wav'), 22_050).equals(fixtureBytes('speech-22050.wav'))).toBe(true);
});

test('every 16-bit value survives', () => {
  const values = new Int16Array(65_536).map((_, n) => n);
  expect(storedValues(encode(Float32Array.from(values, (value) => value / 32768)))).toEqual(values);
});

test('rounds to the nearest value and clamps', () => {
  const samples = Float32Array.of(0.4 / 32768, 0.6 / 32768, -0.6 / 32768, 1, -1.5, 1e20, -Infinity, NaN, 0.5);
  expect([...storedValues(encode(samples))]).toEqual([0, 1, -1, 32767, -32768, 32767, -32768, 0, 16384]);
});

test('writes only its own bytes, at any offset, and refuses a target that is too small', () => {
  const samples = Float32Array.of(0.1, 0.2, 0.3);
  const target = Buffer.alloc(60, 0xee);
  writeWav16(samples, 16_000, target.subarray(2), 1);
  expect(target).toEqual(Buffer.concat([Buffer.alloc(3, 0xee), encode(samples), Buffer.alloc(7, 0xee)]));
  expect(() => writeWav16(samples, 16_000, target, 11)).toThrow(/needs 50 bytes, but 49/);
});
