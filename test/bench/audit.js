// A whole audit, from starting the process to its exit, against a tuned NumPy script that only measures.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { timeEarmark } from './export.js';

const peerScript = join(import.meta.dirname, 'audit_peer.py');
const HOURS = 10;
const ROUNDS = 3;
/** Without this, glibc hands every clip's arrays back to the system, and the peer spends its time on page faults. */
const peerEnv = { ...process.env, MALLOC_TRIM_THRESHOLD_: '268435456', MALLOC_MMAP_THRESHOLD_: '33554432' };

/** The two sides take turns, and each keeps its best of three. Each round starts with no project and no cache. */
export async function benchAudit({ python, workDir }) {
  const [source, home] = [join(workDir, 'source'), join(workDir, 'home')];
  const manifest = join(source, 'manifest.jsonl');
  const peer = (...args) => Number(execFileSync(python, [peerScript, ...args], { env: peerEnv }));
  const audioSeconds = peer('corpus', source, HOURS);
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    rmSync(home, { recursive: true, force: true });
    const audit = () => timeEarmark(['audit', manifest, '--json'], workDir, home);
    rounds.push({
      first: await audit(),
      second: await audit(),
      fingerprints: { seconds: peer('fingerprints', manifest) },
      measures: { seconds: peer('measures', manifest) },
    });
  }

  const speedOf = (side) => audioSeconds / Math.min(...rounds.map((round) => round[side].seconds));
  const row = (name, ours, peerName, theirs) => ({
    name,
    unit: `x real time, in ${Math.round(Math.max(...rounds.map((round) => round[ours].bytes)) / 1e6)} MB`,
    earmark: speedOf(ours),
    peerName,
    peer: speedOf(theirs),
  });
  return [
    row(`Audit ${HOURS} h of 16 kHz WAV`, 'first', 'NumPy, the same measures', 'fingerprints'),
    row('The same audit', 'first', 'NumPy, without fingerprints', 'measures'),
    row('A second audit, from the cache', 'second', 'NumPy, the same measures', 'fingerprints'),
  ];
}
