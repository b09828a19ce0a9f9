// Lets one process at a time, on any machine, plan or finish an export in parts. It only saves work: shards are known by
// their fingerprints, so two holders could waste time but not mix two plans.
import { readFile, rm, rmdir, stat, utimes, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { setTimeout } from 'node:timers/promises';
import { hasCode } from '../errors.ts';
import { writeFailure } from '../export/deliver.ts';
import { isAnotherProcess, makeFolder } from '../export/destination.ts';
import { oneAtATime } from '../jobs/one-at-a-time.ts';
import { partsPaths } from './folders.ts';

const RENEW_MS = 5000;
/** Planning millions of clips can keep the holder from renewing for many seconds. */
const EXPIRY_MS = 90_000;
/** A holder writes its name as soon as it has made the file. */
const NAMELESS_MS = 2000;

const inTurn = oneAtATime();

async function take(lease: string, signal?: AbortSignal): Promise<void> {
  // Machines' clocks differ, so a lease's age is how long this one has seen it unchanged.
  let seen = { state: '', sinceMs: 0 };
  for (let waitMs = 50; ; waitMs = Math.min(waitMs * 1.5, 3000)) {
    try {
      return await writeFile(lease, `${process.pid} ${hostname()}`, { flag: 'wx' });
    } catch (error) {
      if (!hasCode(error, 'EEXIST')) throw error;
    }
    const holder = await readFile(lease, 'utf8').catch(() => '');
    const state = `${holder} ${(await stat(lease).catch(() => null))?.mtimeMs}`;
    if (state !== seen.state) seen = { state, sinceMs: performance.now() };
    const [pid, host] = holder.split(' ');
    const hasDied = host === hostname() && !isAnotherProcess(Number(pid));
    if (hasDied || performance.now() - seen.sinceMs > (holder ? EXPIRY_MS : NAMELESS_MS))
      await rm(lease, { force: true });
    else await setTimeout(waitMs, null, { signal });
  }
}

/** Waits its turn. Folders that it had to make are removed again if `work` leaves them empty. */
export function withLease<T>(folder: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  const { root, lease } = partsPaths(folder);
  return inTurn(async () => {
    let madeFolder = false;
    for (let isTaken = false; !isTaken;) {
      try {
        madeFolder ||= await makeFolder(folder);
        await makeFolder(root);
        await take(lease, signal);
        isTaken = true;
      } catch (error) {
        // The holder has finished, and cleared up.
        const wasCleared = hasCode(error, 'ENOENT') && (error as NodeJS.ErrnoException).path === lease;
        if (!wasCleared) throw writeFailure(folder, error);
      }
    }
    const renewing = setInterval(() => void utimes(lease, new Date(), new Date()).catch(() => {}), RENEW_MS);
    try {
      return await work();
    } finally {
      clearInterval(renewing);
      await rm(lease, { force: true });
      for (const made of madeFolder ? [root, folder] : [root]) await rmdir(made).catch(() => {});
    }
  });
}
