// Codecs, resampling and features against the Python libraries that do the same. The two sides take turns on the same
// files, and each keeps its best pass by CPU time, so other load on the machine affects both alike.
import { execFileSync, spawn } from 'node:child_process';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { build } from 'esbuild';

const root = resolve(import.meta.dirname, '../..');
const peerScript = join(import.meta.dirname, 'kernels.py');

const ROUNDS = 6;
/** Each side repeats within a round for this long, which warms its caches after the other's turn. */
const ROUND_SECONDS = 0.1;

const features = (preset, peerName, files = '16000.wav') => ({
  name: `${preset} features`,
  kind: 'features',
  preset,
  files,
  peerName,
});
const decode = (name, files) => ({ name: `${name} decode`, kind: 'decode', files, peerName: 'soundfile' });
const encode = (name, codec) => ({
  name: `16 kHz ${name} encode`,
  kind: 'encode',
  codec,
  files: '16000.wav',
  peerName: 'soundfile',
});
const resample = (hz) => ({
  name: `Resample ${hz / 1000} to 16 kHz`,
  kind: 'resample',
  files: `${hz}.wav`,
  peerName: 'soxr HQ',
});

const tasks = [
  features('log-mel', 'torchaudio'),
  { ...features('log-mel', 'soundfile + torchaudio'), name: 'WAV file to log-mel', kind: 'file-to-features' },
  features('kaldi-fbank', 'torchaudio'),
  features('coqui-stt', 'TensorFlow'),
  features('tensorflow-asr', 'TensorFlow'),
  features('whisper', 'transformers'),
  features('whisper-128', 'transformers'),
  features('tacotron', 'librosa', '22050.wav'),
  features('tacotron-linear', 'librosa', '22050.wav'),
  { name: 'Trim silence', kind: 'trim', files: '22050.wav', peerName: 'librosa' },
  decode('16 kHz WAV', '16000.wav'),
  decode('16 kHz FLAC', '16000.flac'),
  decode('48 kHz MP3', '48000.mp3'),
  encode('FLAC', 'flac'),
  encode('Opus', 'opus'),
  ...[22_050, 44_100, 48_000].map(resample),
];

/** Node 20 cannot import TypeScript. The bundle goes beside the others, where it finds the kernels and node-av. */
async function loadEngine() {
  const modules = [
    'audio/decode',
    'audio/encode',
    'audio/resample',
    'audio/trim',
    'features/plan',
    'features/presets',
    'features/simd',
  ];
  const outfile = join(root, `dist/bench-${process.pid}.cjs`);
  await build({
    stdin: { contents: modules.map((name) => `export * from './src/${name}.ts';`).join('\n'), resolveDir: root },
    outfile,
    bundle: true,
    platform: 'node',
    target: 'node18',
    define: { 'import.meta.dirname': '__dirname' },
    external: ['node-av', '@node-rs/crc32', '@duckdb/node-bindings'],
  });
  try {
    return createRequire(import.meta.url)(outfile);
  } finally {
    await rm(outfile);
  }
}

/** What a task does with one clip. */
function stepFor(engine, task, sampleRateHz) {
  const plan = task.preset && engine.buildFeaturePlan(engine.featurePresets[task.preset], sampleRateHz);
  return {
    decode: ({ span }) => engine.decodeMono(span),
    encode: ({ samples }) => engine.encodeAudio(samples, sampleRateHz, task.codec),
    resample: ({ samples }) => engine.resample(samples, sampleRateHz, 16_000),
    trim: ({ samples }) => engine.trimSilence(samples, { topDb: 60, frameSamples: 2048, hopSamples: 512 }),
    features: ({ samples }) => engine.computeFeatures(plan, samples),
    'file-to-features': async ({ span }) => engine.computeFeatures(plan, (await engine.decodeMono(span)).samples),
  }[task.kind];
}

async function bestOfRound(timePass) {
  let best = Infinity;
  for (let spent = 0; spent < ROUND_SECONDS;) {
    const seconds = await timePass();
    best = Math.min(best, seconds);
    spent += seconds;
  }
  return best;
}

async function benchTask(engine, task, paths, timePeer) {
  const sampleRateHz = Number.parseInt(task.files, 10);
  const clips = [];
  for (const path of paths) {
    const span = { path, startSeconds: 0, durationSeconds: null };
    clips.push({ span, samples: (await engine.decodeMono(span)).samples.slice() });
  }
  const step = stepFor(engine, task, sampleRateHz);
  const timeEarmark = async () => {
    const start = process.cpuUsage();
    for (const clip of clips) await step(clip);
    const { user, system } = process.cpuUsage(start);
    return (user + system) / 1e6;
  };

  let earmarkSeconds = Infinity;
  let peerSeconds = Infinity;
  for (let round = 0; round < ROUNDS; round++) {
    earmarkSeconds = Math.min(earmarkSeconds, await bestOfRound(timeEarmark));
    peerSeconds = Math.min(peerSeconds, await bestOfRound(() => timePeer({ ...task, paths })));
  }
  const audioSeconds = clips.reduce((sum, { samples }) => sum + samples.length, 0) / sampleRateHz;
  const { name, peerName } = task;
  return {
    name,
    unit: 'x real time per core',
    earmark: audioSeconds / earmarkSeconds,
    peerName,
    peer: audioSeconds / peerSeconds,
  };
}

/**
 * `speechDir` holds 16 kHz 16-bit WAV clips, of which the first two minutes are used. In every row, higher is better.
 * `only` picks rows by name.
 */
export async function benchKernels({ python, speechDir, only = /./ }) {
  const engine = await loadEngine();
  const workDir = await mkdtemp(join(tmpdir(), 'earmark-bench-'));
  const peer = spawn(python, [peerScript, 'serve']);
  try {
    let peerErrors = '';
    peer.stderr.on('data', (text) => (peerErrors += text));
    const answers = createInterface(peer.stdout)[Symbol.asyncIterator]();
    const timePeer = async (task) => {
      peer.stdin.write(`${JSON.stringify(task)}\n`);
      const { value, done } = await answers.next();
      if (done) throw new Error(`The peers' benchmark stopped:\n${peerErrors}`);
      return Number(value);
    };

    execFileSync(python, [peerScript, 'prepare', speechDir, workDir]);
    const names = await readdir(workDir);
    if (names.length === 0) throw new Error(`${speechDir} holds no WAV files.`);
    const rows = [];
    for (const task of tasks.filter(({ name }) => only.test(name))) {
      const paths = names.filter((name) => name.endsWith(task.files)).map((name) => join(workDir, name));
      rows.push(await benchTask(engine, task, paths, timePeer));
    }
    return rows;
  } finally {
    peer.kill();
    await rm(workDir, { recursive: true });
  }
}
