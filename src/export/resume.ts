// A shard is used again when everything that decides its bytes is the same: what the plan says, as its fingerprint, and
// its audio files' sizes and times. Receipts of an interrupted export lie in its staging folder, and those of a finished
// one in the project's cache. Without a receipt a shard is only encoded again.
import { createHash } from 'node:crypto';
import { mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Job } from '../jobs/job-board.ts';
import type { Pool } from '../jobs/pool.ts';
import { version } from '../version.ts';
import { changedFiles } from './changed-files.ts';
import type { Destination } from './destination.ts';
import type { ExportPlan, PlannedShard } from './plan.ts';
import { hashStamps, RECEIPT_FILE, type Receipt } from './staged-shard.ts';
import type { OutputFile } from './writer.ts';

const sha256 = () => createHash('sha256');

export class Resumer {
  private readonly fingerprints = new Map<PlannedShard, string>();
  private readonly cacheFile: string;
  private readonly common: string;

  constructor(
    private readonly plan: ExportPlan,
    private readonly destination: Destination,
    cacheFolder: string,
    vocabularyFiles: OutputFile[],
  ) {
    this.cacheFile = join(cacheFolder, `export-${sha256().update(destination.folder).digest('hex').slice(0, 16)}.json`);
    const hash = sha256().update(JSON.stringify([version, plan.settings]));
    for (const { content } of vocabularyFiles) hash.update(content);
    this.common = hash.digest('hex');
  }

  /** Where a shard is staged. */
  folderOf(planned: PlannedShard): string {
    return join(this.destination.staging, this.fingerprintOf(planned));
  }

  /** The shards that need no writing. Those of an interrupted export are moved into this one's staging folder. */
  async findFinished(pool: Pool, job: Job): Promise<Map<PlannedShard, Receipt & { isInPlace: boolean }>> {
    const { earlier, abandoned } = this.destination;
    const found = new Map<PlannedShard, Receipt & { isInPlace: boolean }>();
    if (earlier.size === 0 && abandoned.length === 0) return found;
    const cached = (await readJson<Record<string, Receipt>>(this.cacheFile)) ?? {};

    for (const planned of this.plan.shards) {
      job.signal.throwIfAborted();
      const fingerprint = this.fingerprintOf(planned);
      // A clip that failed may have failed for a passing reason, such as a permission, so it gets another try.
      const isCurrent = async ({ stamps, results }: Receipt) =>
        !results.some((result) => 'code' in result && ['crashed', 'unreadable'].includes(result.code)) &&
        stamps ===
          hashStamps(
            await pool.run(
              'stampFiles',
              planned.members.map((member) => this.plan.set.clips[member]!.audio!),
            ),
          );

      const inPlace = cached[fingerprint];
      if (inPlace?.files.every(({ file, crc32 }) => earlier.get(file)?.crc32 === crc32) && (await isCurrent(inPlace))) {
        found.set(planned, { ...inPlace, isInPlace: true });
        continue;
      }
      for (const folder of abandoned.map((staging) => join(staging, fingerprint))) {
        const receipt = await readJson<Receipt>(join(folder, RECEIPT_FILE));
        if (!receipt || !(await isCurrent(receipt))) continue;
        const staged = receipt.files.map((summary, at) => ({ ...summary, file: String(at) }));
        if ((await changedFiles(pool, { signal: job.signal, progress() {} }, folder, staged)).length > 0) continue;
        await rename(folder, this.folderOf(planned));
        found.set(planned, { ...receipt, isInPlace: false });
        break;
      }
    }
    return found;
  }

  /** Failing to remember only makes the next export slower. */
  async remember(receipts: Map<PlannedShard, Receipt>): Promise<void> {
    try {
      await mkdir(join(this.cacheFile, '..'), { recursive: true });
      await writeFile(
        this.cacheFile,
        JSON.stringify(
          Object.fromEntries([...receipts].map(([planned, receipt]) => [this.fingerprintOf(planned), receipt])),
        ),
      );
    } catch {
      await rm(this.cacheFile, { force: true }).catch(() => {});
    }
  }

  private fingerprintOf(planned: PlannedShard): string {
    let fingerprint = this.fingerprints.get(planned);
    if (fingerprint) return fingerprint;
    const { plan } = this;
    const hash = sha256().update(JSON.stringify([this.common, planned.shard, planned.pass]));
    for (const member of plan.words ? planned.members : [])
      hash.update(JSON.stringify(plan.words!.byId.get(plan.set.clips[member]!.id) ?? null));
    for (let at = 0; at < planned.members.length; at += 500)
      hash.update(JSON.stringify(planned.members.slice(at, at + 500).map(plan.essenceOf)));
    fingerprint = hash.digest('hex').slice(0, 32);
    this.fingerprints.set(planned, fingerprint);
    return fingerprint;
  }
}

async function readJson<T>(path: string): Promise<T | null> {
  try {
    return JSON.parse(await readFile(path, 'utf8')) as T;
  } catch {
    return null;
  }
}
