import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const speech = resolve(import.meta.dirname, '../fixtures/audio/speech.wav');

/** Markup, SQL, a terminal's escape sequences and a shell's. */
export const hostileText = `"'><img src=x onerror=alert(1) class=planted>'); DROP TABLE listed; -- $(id) \x1b]0;t\x07\x1b[2J\x9b31m`;

/** Writes a dataset with that text in every field, and in the names of its folder and files. Gives its manifest. */
export function hostileDataset(parent) {
  const text = hostileText;
  const folder = join(parent, text);
  mkdirSync(folder);
  for (const file of [`${text}.wav`, 'plain.wav']) copyFileSync(speech, join(folder, file));
  const fields = { text, speaker: text, label: text, split: 'train', [text]: text };
  const rows = [
    { audio_filepath: `${text}.wav`, ...fields },
    { audio_filepath: 'plain.wav', id: text, ...fields, split: text },
    { audio_filepath: `${text} missing.wav`, ...fields },
    { audio_filepath: 'plain.wav', duration: text },
  ];
  const path = join(folder, 'manifest.jsonl');
  writeFileSync(path, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
  return path;
}
