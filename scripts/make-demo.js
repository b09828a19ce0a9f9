// Rebuilds assets/demo from Debian's Asterisk prompts. Needs ffmpeg and these packages:
//   asterisk-core-sounds-{en,fr,it} asterisk-core-sounds-{en,fr,it}-g722
// Usage: node scripts/make-demo.js [ROOT...]
// Each ROOT is a folder that packages were unpacked into with `dpkg -x`. Installed packages are found without one.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';

const demo = fileURLToPath(new URL('../assets/demo', import.meta.url));
const roots = [...process.argv.slice(2), '/'];
const g722BytesPerSecond = 8000;

/** Clips are drawn from the spans between these lengths, in seconds, so that the set has a long tail. */
const lengthEdges = [1, 1.5, 2, 3, 4.5, 7, 11, 15];
const voices = [
  { speaker: 'allison', lang: 'en', folder: 'en_US_f_Allison', clipsPerSpan: [24, 20, 13, 6, 3, 1, 1] },
  { speaker: 'june', lang: 'fr', folder: 'fr_CA_f_June', clipsPerSpan: [5, 4, 3, 1, 1, 0, 0] },
  { speaker: 'carlo', lang: 'it', folder: 'it_IT_m_Carlo', clipsPerSpan: [4, 3, 2, 1, 0, 1, 0] },
];

/** The demo ships in every installer, so it is kept small: G.722 carries 14 bits, and the longest clips are lossy. */
const longestFlacSeconds = 6;
const to14Bits = ['-af', 'aeval=round(val(0)*8192)/8192', '-sample_fmt', 's16'];
const encoders = {
  flac: [...to14Bits, '-compression_level', '12', '-metadata_header_padding', '0'],
  mp3: ['-b:a', '48k'],
};

/** The first rows, which are what a new user sees and hears first. */
const openers = ['at-tone-time-exactly', 'agent-pass', 'conf-getchannel', 'tt-weasels'];

/** By English prompt. `encode` overrides ffmpeg's options and `text` the transcript; `spoil` and `line` do damage. */
const faults = {
  'conf-full': { spoil: (file) => rmSync(file) },
  'conf-getpin': { spoil: (file) => truncateSync(file, Math.floor(statSync(file).size * 0.4)) },
  'conf-locked': { spoil: (file) => rmSync(file), line: (json) => json.slice(0, -48) },
  'all-circuits-busy-now': { encode: ['-ar', '8000'] },
  'check-number-dial-again': { extension: 'mp3', encode: ['-ar', '44100', '-ac', '2', '-b:a', '64k'] },
  'conf-extended': { encode: ['-af', 'volume=16dB'] },
  'cannot-complete-as-dialed': { text: () => 'Please enter your new password.' },
  'agent-loggedoff': { text: () => '' },
  'conf-hasjoin': { text: (text) => text.replace(' ', ' \u200b') },
  'auth-thankyou': { text: (_, prompts) => prompts.get('agent-alreadyon').text },
};

function find(path) {
  const found = roots.map((root) => join(root, path)).find(existsSync);
  if (!found) throw new Error(`${path} is missing. The top of this script names the packages that it needs.`);
  return found;
}

/** A voice's prompts that have both audio and a transcript, by name. */
function readPrompts(voice) {
  const sounds = find(`usr/share/asterisk/sounds/${voice.folder}`);
  const list = find(`usr/share/doc/asterisk-core-sounds-${voice.lang}/core-sounds-${voice.lang}.txt.gz`);
  const prompts = new Map();
  for (const [, name, text] of String(gunzipSync(readFileSync(list))).matchAll(/^([\w-]+): *(.+)$/gm)) {
    const file = join(sounds, `${name}.g722`);
    if (!existsSync(file)) continue;
    const seconds = statSync(file).size / g722BytesPerSecond;
    prompts.set(name, { voice, name, file, seconds, text: text.trim().replace(/\s+/g, ' ') });
  }
  return prompts;
}

/** A fixed stand-in for a random number in [0, 1). */
function draw(purpose, { voice, name }) {
  return createHash('sha256').update(`${purpose}/${voice.lang}/${name}`).digest().readUInt32BE() / 2 ** 32;
}

/** Brackets describe tones, and a rate of speech out of the ordinary means that the list and the recording differ. */
function isPlainSpeech({ text, seconds }) {
  return !/[[\]()<>*#"]| \? /.test(text) && text.length / seconds > 8 && text.length / seconds < 20;
}

function choose(prompts, { clipsPerSpan }, taken) {
  const texts = new Set(taken.map(({ text }) => text));
  const pool = [...prompts.values()]
    .filter((prompt) => isPlainSpeech(prompt) && !texts.has(prompt.text) && texts.add(prompt.text))
    .sort((a, b) => draw('choice', a) - draw('choice', b));
  return clipsPerSpan.flatMap((count, span) =>
    pool.filter(({ seconds }) => seconds >= lengthEdges[span] && seconds < lengthEdges[span + 1]).slice(0, count),
  );
}

/** Writes one clip's audio and returns its line of the manifest. */
function writeClip(prompt, prompts) {
  const { voice, name, seconds } = prompt;
  const fault = (voice.lang === 'en' && faults[name]) || {};
  const extension = fault.extension ?? (seconds > longestFlacSeconds ? 'mp3' : 'flac');
  const path = `${voice.speaker}/${name}.${extension}`;
  const file = join(demo, path);
  const input = ['-v', 'error', '-f', 'g722', '-i', prompt.file];
  execFileSync('ffmpeg', [...input, ...encoders[extension], ...(fault.encode ?? []), '-bitexact', file]);
  fault.spoil?.(file);

  const share = draw('split', prompt);
  const json = JSON.stringify({
    audio_filepath: path,
    duration: Number(seconds.toFixed(3)),
    text: fault.text?.(prompt.text, prompts) ?? prompt.text,
    speaker: voice.speaker,
    split: share < 0.78 ? 'train' : share < 0.89 ? 'dev' : 'test',
    lang: voice.lang,
  });
  return fault.line?.(json) ?? json;
}

const catalogues = voices.map(readPrompts);
const [english] = catalogues;
const first = openers.map((name) => english.get(name));
const faulty = Object.keys(faults).map((name) => english.get(name));
const chosen = voices.flatMap((voice, index) => choose(catalogues[index], voice, [...first, ...faulty]));
const rest = [...chosen, ...faulty].sort((a, b) => draw('order', a) - draw('order', b));

for (const { speaker } of voices) {
  rmSync(join(demo, speaker), { recursive: true, force: true });
  mkdirSync(join(demo, speaker), { recursive: true });
}
const lines = [...first, ...rest].map((prompt) => writeClip(prompt, english));
writeFileSync(join(demo, 'manifest.jsonl'), `${lines.join('\n')}\n`);
console.log(`Wrote ${lines.length} rows to ${demo}`);
