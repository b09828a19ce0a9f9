// A NeMo manifest of any number of clips, each with a file of its own name. The files are hard links to a few thousand
// WAVs of real speech, so that a million fit in half a gigabyte.
import { execFileSync } from 'node:child_process';
import { appendFileSync, linkSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const DEMO = resolve(import.meta.dirname, '../../assets/demo');
const RATE_HZ = 16_000;
const RECORDINGS = 2000;
const CLIPS_PER_SPEAKER = 400;
const WORDS_PER_SECOND = 2.6;

function seeded(state) {
  return () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}

function wavOf(pcm) {
  const header = Buffer.from('RIFF....WAVEfmt \x10\0\0\0\x01\0\x01\0........\x02\0\x10\0data....', 'latin1');
  header.writeUInt32LE(36 + pcm.length, 4);
  header.writeUInt32LE(RATE_HZ, 24);
  header.writeUInt32LE(RATE_HZ * 2, 28);
  header.writeUInt32LE(pcm.length, 40);
  return Buffer.concat([header, pcm]);
}

/** Stretches of the demo's speech, of 1 to 15 s. */
function writeRecordings(folder, demo, random) {
  const decode = ({ audio_filepath: path }) =>
    execFileSync('ffmpeg', ['-v', 'error', '-i', join(DEMO, path), '-ac', '1', '-ar', RATE_HZ, '-f', 's16le', '-']);
  const speech = Buffer.concat(demo.filter(({ audio_filepath: path }) => path.startsWith('june/')).map(decode));
  const looped = Buffer.alloc(speech.length + 15 * RATE_HZ * 2, speech);
  mkdirSync(folder, { recursive: true });
  return Array.from({ length: RECORDINGS }, (_, index) => {
    const samples = Math.round((1 + 14 * random() * (0.4 + 0.6 * random())) * RATE_HZ);
    const first = Math.floor((random() * speech.length) / 2);
    const path = join(folder, `${index}.wav`);
    writeFileSync(path, wavOf(looped.subarray(first * 2, (first + samples) * 2)));
    return { path, seconds: samples / RATE_HZ };
  });
}

/** The demo's words in three languages, then compounds of them, so that there is a long tail. */
function vocabularyOf(demo, random) {
  const words = [...new Set(demo.flatMap(({ text }) => text?.toLowerCase().match(/\p{L}+/gu) ?? []))];
  const part = () => words[Math.floor(random() * words.length)].slice(0, 4);
  return [...words.sort((a, b) => a.length - b.length), ...Array.from({ length: 50_000 }, () => part() + part())];
}

/** Returns the manifest's path. */
export function makeMillionCorpus(folder, clips) {
  const random = seeded(1);
  // Some of the demo's lines are broken on purpose.
  const demo = readFileSync(join(DEMO, 'manifest.jsonl'), 'utf8')
    .match(/^\{.*\}$/gm)
    .map((line) => JSON.parse(line));
  const recordings = writeRecordings(join(folder, 'recordings'), demo, random);
  const vocabulary = vocabularyOf(demo, random);
  // Zipf's law: the chance of a word falls with its rank.
  const word = () => vocabulary[Math.floor(vocabulary.length ** random()) - 1];
  const manifest = join(folder, 'manifest.jsonl');
  writeFileSync(manifest, '');
  for (let first = 0; first < clips; first += CLIPS_PER_SPEAKER) {
    const speaker = `s${String(first / CLIPS_PER_SPEAKER).padStart(5, '0')}`;
    const split = ['dev', 'test'][Math.floor(random() * 50)] ?? 'train';
    mkdirSync(join(folder, 'audio', speaker), { recursive: true });
    let lines = '';
    for (let clip = first; clip < Math.min(clips, first + CLIPS_PER_SPEAKER); clip++) {
      const { path, seconds } = recordings[Math.floor(random() * RECORDINGS)];
      const audio = `audio/${speaker}/${String(clip).padStart(8, '0')}.wav`;
      linkSync(path, join(folder, audio));
      const words = Array.from({ length: Math.ceil(seconds * WORDS_PER_SECOND) }, word).join(' ');
      const text = `${words[0].toUpperCase()}${words.slice(1)}${'...?!'[Math.floor(random() * 5)]}`;
      lines += `${JSON.stringify({ audio_filepath: audio, duration: Number(seconds.toFixed(3)), text, speaker, split })}\n`;
    }
    appendFileSync(manifest, lines);
  }
  return manifest;
}
