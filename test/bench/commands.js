// Every command that needs no model, from the start of its process to its exit, on a minute of speech and on ten hours.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { makeCorpus, timeEarmark } from './export.js';

const peerScript = join(import.meta.dirname, 'commands_peer.py');
const ROUNDS = 3;
const SMALL_LIMIT_MS = 400;
const MANIFEST = 'source/manifest.jsonl';
const FILE = 'source/0.wav';

/** `peer` is its name and its argument. `onlySmall` is for what takes one file, or has a group of its own for large input. */
const commands = [
  { args: ['ls', MANIFEST, '--json'], peer: ['soundfile.info', MANIFEST] },
  { args: ['words', MANIFEST], peer: ['a Counter over the manifest', MANIFEST] },
  { args: ['edit', MANIFEST, '0.wav', '--text', 'typed anew'] },
  { args: ['fix', MANIFEST, '--replace', 'quick', '--with', 'slow'], peer: ['rewriting the manifest', MANIFEST] },
  { args: ['cut', MANIFEST, '0.wav', '--start', '0.1', '--end', '1.5'] },
  { args: ['history', MANIFEST] },
  { args: ['batches', MANIFEST, '--max-seconds', '600', '--buckets', '2'], peer: ["Lhotse's sampler", MANIFEST] },
  { args: ['verify', 'shards'], peer: ['zlib.crc32 on threads', 'shards'] },
  { args: ['audit', MANIFEST], onlySmall: true },
  { args: ['export', MANIFEST, '--format', 'tfrecord', '--recipe', 'kaldi-fbank', '-o', 'out'], onlySmall: true },
  { args: ['features', FILE, '--recipe', 'kaldi-fbank', '-o', 'a.npy'], peer: ['torchaudio', FILE], onlySmall: true },
  {
    args: ['augment', FILE, '--augment', 'noise[snr=10]', '--seed', '1', '-o', 'out.wav'],
    peer: ['audiomentations', FILE],
    onlySmall: true,
  },
  { args: ['split', FILE], onlySmall: true },
  { args: ['columns', MANIFEST], onlySmall: true },
  { args: ['recipe', 'whisper'], onlySmall: true },
  { args: ['doctor'], onlySmall: true },
];

async function leastMs(work) {
  const times = [];
  for (let round = 0; round < ROUNDS; round++) times.push(await work());
  return Math.min(...times) * 1000;
}

/** Each round meets the dataset for the first time. */
export async function benchCommands({ python, workDir }) {
  const clear = (...names) => names.forEach((name) => rmSync(join(workDir, name), { recursive: true, force: true }));
  const earmark = async (args) => {
    clear('home', 'out', 'out.wav');
    return (await timeEarmark(args, workDir, join(workDir, 'home'))).seconds;
  };
  const peerSeconds = (...args) => {
    const startedMs = performance.now();
    execFileSync(python, [peerScript, ...args], { cwd: workDir, stdio: ['ignore', 'ignore', 'inherit'] });
    return (performance.now() - startedMs) / 1000;
  };

  const rows = [];
  for (const [size, hours] of Object.entries({ '1 min': 1 / 60, '10 h': 10 })) {
    const isSmall = hours < 1;
    clear('source', 'shards');
    makeCorpus(python, join(workDir, 'source'), { hours, rate: 16_000, extension: 'wav' });
    await earmark(['export', MANIFEST, '--format', 'webdataset', '--shard-mb', '200', '-o', 'shards']);
    for (const { args, peer } of commands.filter(({ onlySmall }) => isSmall || !onlySmall)) {
      const against = peer
        ? { peerName: peer[0], peer: await leastMs(() => peerSeconds(args[0], peer[1])) }
        : isSmall && { peerName: 'Limit', peer: SMALL_LIMIT_MS };
      const input = args[1] === FILE ? ', one clip' : [MANIFEST, 'shards'].includes(args[1]) ? `, ${size}` : '';
      rows.push({ name: args[0] + input, unit: 'ms', earmark: await leastMs(() => earmark(args)), ...against });
    }
  }
  return rows;
}
