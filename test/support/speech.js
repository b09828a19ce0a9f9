import { join } from 'node:path';
import { seededRandom } from '../../src/random.ts';
import { manifest, wav, writeFile } from './fixtures.js';

const WORDS =
  'the kettle river morning window yellow garden quickly under stone letter seven apple cloud never bright'.split(' ');

/**
 * A stand-in for an utterance that no check objects to: syllables of a gliding buzz and of hiss, between quiet ends.
 * Each seed gives another one. Returns 16-bit values.
 */
export function babble(seed, { seconds = 2, quietSeconds = 0.25, rate = 16000, gain = 1 } = {}) {
  const random = seededRandom(0, 0, String(seed), 'babble');
  const samples = Float64Array.from(
    { length: Math.round((seconds + 2 * quietSeconds) * rate) },
    () => (random() - 0.5) * 12,
  );
  for (let start = quietSeconds; start < quietSeconds + seconds - 0.1;) {
    const length = Math.min(0.1 + random() * 0.15, quietSeconds + seconds - start);
    const [pitch, glide, hiss] = [100 + random() * 120, (random() - 0.5) * 300, 1500 + random() ** 2 * 4000];
    const formants = [300 + random() * 600, 1000 + random() * 1200, 2400 + random() * 1200];
    const weights = Array.from({ length: 18 }, (_, k) =>
      formants.reduce((sum, hz) => sum + 1 / (1 + (((k + 1) * pitch - hz) / 150) ** 2), 0),
    );
    for (let n = 0; n < length * rate; n++) {
      const phase = 2 * Math.PI * (pitch + (glide * n) / rate / 2) * (n / rate);
      const buzz = weights.reduce((sum, weight, k) => sum + weight * Math.sin((k + 1) * phase + k * k), 0);
      samples[Math.round(start * rate) + n] +=
        Math.sin((Math.PI * n) / (length * rate)) * (buzz * 2500 + (random() - 0.5) * hiss);
    }
    start += length + random() * 0.04;
  }
  return Int16Array.from(samples, (value) => Math.max(-32768, Math.min(32767, Math.round(value * gain))));
}

export const wavOf = (samples, rate = 16000) => wav(samples.length, { rate, sample: (n) => samples[n] });

export function sentence(seed) {
  const random = seededRandom(0, 0, String(seed), 'sentence');
  return Array.from({ length: 5 }, () => WORDS[Math.floor(random() * WORDS.length)]).join(' ');
}

const made = new Map();

/** A manifest of `count` sound clips, `0.wav` and so on. `change(n)` may give `samples`, `rate`, `name` or any field. */
export function speechSet(folder, count, change = () => ({})) {
  const rows = Array.from({ length: count }, (_, n) => {
    if (!made.has(n)) made.set(n, babble(n));
    const { samples = made.get(n), rate, name = `${n}.wav`, ...fields } = change(n, made.get(n)) ?? {};
    if (samples) writeFile(join(folder, name), wavOf(samples, rate));
    return { name, text: sentence(n), ...fields };
  });
  return manifest(folder, rows);
}
