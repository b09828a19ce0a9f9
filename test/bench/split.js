// Splitting with WebRTC's detector and the ring rule, from starting the process to its exit, with nothing cached.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import createFvad from '@echogarden/fvad-wasm';

const cli = resolve(import.meta.dirname, '../../dist/cli.cjs');
const peerScript = join(import.meta.dirname, 'split_peer.py');
const ROUNDS = 3;
const RULE_ALONE = ['min-speech', 'min-silence', 'pad', 'target'].map((name) => `--${name}-seconds=0`);
const FRAME_BYTES = 960;

const corpora = [
  { name: 'ten 1 h recordings', files: 10, hours: 1 },
  { name: 'one 10 h recording', files: 1, hours: 10 },
];

function timed(program, args, env) {
  const startedMs = performance.now();
  const output = execFileSync(program, args, {
    env,
    encoding: 'utf8',
    maxBuffer: 1e9,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  return { seconds: (performance.now() - startedMs) / 1000, output };
}

const spansOf = ({ output }) =>
  output
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
    .map(({ start, end }) => `${start}-${end}`)
    .join();

/** What libfvad alone takes, with the samples already in memory. */
async function detectorSeconds(file) {
  const [fvad, pcm] = [await createFvad(), readFileSync(file).subarray(44)];
  const [detector, frame] = [fvad._fvad_new(), fvad._malloc(FRAME_BYTES)];
  fvad._fvad_set_mode(detector, 3);
  fvad._fvad_set_sample_rate(detector, 16_000);
  const startedMs = performance.now();
  for (let at = 0; at + FRAME_BYTES <= pcm.length; at += FRAME_BYTES) {
    pcm.copy(fvad.HEAPU8, frame, at, at + FRAME_BYTES);
    fvad._fvad_process(detector, frame, FRAME_BYTES / 2);
  }
  return (performance.now() - startedMs) / 1000;
}

export async function benchSplit({ python, workDir }) {
  const rows = [];
  const [folder, home] = [join(workDir, 'talks'), join(workDir, 'home')];
  const common = { unit: 'x real time', peerName: 'webrtcvad' };
  for (const { name, files, hours } of corpora) {
    execFileSync(python, [peerScript, 'corpus', folder, files, hours]);
    const path = files === 1 ? join(folder, '0.wav') : folder;
    const args = [cli, 'split', path, '--aggressiveness=3', ...RULE_ALONE, '--max-seconds=36000', '--json'];
    const earmark = () => timed(process.execPath, args, { ...process.env, EARMARK_HOME: home });
    let [ours, theirs] = [Infinity, Infinity];
    for (let round = 0; round < ROUNDS; round++) {
      rmSync(home, { recursive: true, force: true });
      const [own, peer] = [earmark(), timed(python, [peerScript, 'split', folder])];
      if (spansOf(own) !== spansOf(peer)) throw new Error(`The segments of ${name} differ from the peer's.`);
      [ours, theirs] = [Math.min(ours, own.seconds), Math.min(theirs, peer.seconds)];
    }
    const speed = (seconds) => (files * hours * 3600) / seconds;
    rows.push({ ...common, name: `Split ${name}`, earmark: speed(ours), peer: speed(theirs) });
    if (files === 1) {
      rows.push({
        ...common,
        name: 'The same again, from the cached curve',
        earmark: speed(earmark().seconds),
        peer: speed(theirs),
      });
    } else {
      const file = join(folder, '0.wav');
      const [own, peer] = [await detectorSeconds(file), Number(execFileSync(python, [peerScript, 'detector', file]))];
      rows.push({ ...common, name: 'The detector library alone, one core', earmark: 3600 / own, peer: 3600 / peer });
    }
    rmSync(folder, { recursive: true });
  }
  return rows;
}
