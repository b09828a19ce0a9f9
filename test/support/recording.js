import { readFileSync } from 'node:fs';
import { join } from 'node:path';

const phrase = readFileSync(join(import.meta.dirname, '../fixtures/audio/speech.wav'));

export const PHRASE_SECONDS = (phrase.length - 44) / 32_000;

/** A 16 kHz WAV file of `seconds`, silent but for one real phrase at each of `starts`. */
export function recordingWav(seconds, starts) {
  const file = Buffer.alloc(44 + seconds * 32_000);
  phrase.copy(file, 0, 0, 44);
  file.writeUInt32LE(file.length - 8, 4);
  file.writeUInt32LE(file.length - 44, 40);
  for (const start of starts) phrase.copy(file, 44 + Math.round(start * 16_000) * 2, 44);
  return file;
}
