// A whole export, from starting the process to its exit, against a tuned Python script. Needs Linux, for /proc.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const cli = resolve(import.meta.dirname, '../../dist/cli.cjs');
const peerScript = join(import.meta.dirname, 'export_peer.py');
const ROUNDS = 3;

/** What `MelSpectrogram(16000, n_fft=512, win_length=400, hop_length=160, n_mels=80)` and a logarithm compute. */
const logMelRecipe = {
  extends: 'kaldi-fbank',
  features: {
    gain: 1,
    preemphasis: 0,
    removeDcOffset: false,
    window: 'hann',
    framing: 'centred',
    mel: { lowHz: 0, filters: 'htk' },
    log: { floor: 1e-10 },
  },
};

const toLogMel = (format) => ({
  name: `log-mel ${format}`,
  args: ['--format', format, '--recipe', 'log-mel.json'],
  peer: 'log-mel',
  peerName: 'Python script',
});
const toLogMelBesideLhotse = { ...toLogMel('tfrecord'), alsoLhotse: true };
const toShar = (codec) => ({
  name: `Shar, ${codec}`,
  args: ['--format', 'shar', '--audio', codec],
  peer: codec,
  peerName: "Lhotse's SharWriter",
});

const corpora = [
  {
    name: '10 h of 16 kHz WAV',
    hours: 10,
    rate: 16_000,
    extension: 'wav',
    tasks: [toLogMelBesideLhotse, toLogMel('webdataset'), toShar('flac'), toShar('wav')],
  },
  { name: '5 h of 22.05 kHz WAV', hours: 5, rate: 22_050, extension: 'wav', tasks: [toLogMelBesideLhotse] },
  {
    name: '5 h of 16 kHz FLAC',
    hours: 5,
    rate: 16_000,
    extension: 'flac',
    tasks: [toLogMelBesideLhotse, toShar('flac')],
  },
  { name: '5 h of 48 kHz MP3', hours: 5, rate: 48_000, extension: 'mp3', tasks: [toLogMelBesideLhotse] },
  { name: '1 h of 16 kHz WAV', hours: 1, rate: 16_000, extension: 'wav', tasks: [toShar('opus')] },
];

export function makeCorpus(python, folder, { hours, rate, extension }) {
  return Number(execFileSync(python, [peerScript, 'corpus', folder, hours, rate, extension]));
}

/** Adds up the highest resident size of a process and each of its children. Shared libraries count once for each. */
function watchMemory(pid) {
  const peaks = new Map();
  const timer = setInterval(() => {
    try {
      for (const each of [pid, ...readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g)]) {
        peaks.set(Number(each), Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${each}/status`, 'utf8'))[1]) * 1024);
      }
    } catch {
      // It has no children yet, or has just ended.
    }
  }, 50);
  return () => {
    clearInterval(timer);
    return [...peaks.values()].reduce((sum, bytes) => sum + bytes, 0);
  };
}

export async function timeEarmark(args, cwd, home) {
  const start = performance.now();
  const child = spawn(process.execPath, [cli, ...args], {
    cwd,
    env: { ...process.env, EARMARK_HOME: home },
    stdio: 'ignore',
  });
  const peakBytes = watchMemory(child.pid);
  const [code] = await once(child, 'exit');
  const result = { seconds: (performance.now() - start) / 1000, bytes: peakBytes() };
  if (code !== 0) throw new Error(`earmark ${args.join(' ')} exited with ${code}.`);
  return result;
}

/** The two sides take turns, and each keeps its best of three. Earmark meets the dataset for the first time in every round. */
export async function benchExport({ python, workDir }) {
  const [source, out, home, recipe] = ['source', 'out', 'home', 'log-mel.json'].map((name) => join(workDir, name));
  const clear = (...paths) => paths.forEach((path) => rmSync(path, { recursive: true, force: true }));
  writeFileSync(recipe, JSON.stringify(logMelRecipe));
  const rows = [];
  for (const corpus of corpora) {
    const audioSeconds = makeCorpus(python, source, corpus);
    const manifest = join(source, 'manifest.jsonl');
    for (const task of corpus.tasks) {
      const results = [];
      let peerSeconds = Infinity;
      for (let round = 0; round < ROUNDS; round++) {
        results.push(await timeEarmark(['export', manifest, ...task.args, '-o', out], workDir, home));
        clear(out, home);
        peerSeconds = Math.min(peerSeconds, Number(execFileSync(python, [peerScript, task.peer, manifest, out])));
        clear(out);
      }
      rows.push({
        name: `${corpus.name} to ${task.name}`,
        unit: `x real time, in ${Math.round(Math.max(...results.map(({ bytes }) => bytes)) / 1e6)} MB`,
        earmark: audioSeconds / Math.min(...results.map(({ seconds }) => seconds)),
        peerName: task.peerName,
        peer: audioSeconds / peerSeconds,
      });
      if (!task.alsoLhotse) continue;
      // It is several times slower than the script, so it runs once.
      const lhotseSeconds = Number(execFileSync(python, [peerScript, 'lhotse', manifest, out]));
      rows.push({
        ...rows.at(-1),
        peerName: "Lhotse's compute_and_store_features",
        peer: audioSeconds / lhotseSeconds,
      });
      clear(out);
    }
    clear(source);
  }
  return rows;
}
