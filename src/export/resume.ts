// A shard is used again when everything that decides its bytes is the same: what the plan says, as its fingerprint, and
// its audio files' sizes and times. Receipts of an interrupted export lie beside its staged shards, and those of a finished
// one in the project's cache. Without a receipt a shard is only encoded again.
import { createHash } from 'node:crypto';
import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Pool } from '../jobs/pool.ts';
import { changedFiles } from './changed-files.ts';
import type { ExportPlan, PlannedShard } from './plan.ts';
import type { FileSummary } from './report.ts';
import { hashStamps, RECEIPT_FILE, resultsOf, type Receipt } from './staged-shard.ts';

/** Reasons that another try, or another plan, may not find in the same files. */
const PASSING_CODES = ['crashed', 'unreadable', 'duration-mismatch'];

/** `folder` holds those of a shard's files that the export's folder lacks. It is null where that lacks none. */
export type Finished = Map<PlannedShard, Receipt & { folder: string | null }>;

export interface Search {
  pool: Pool;
  signal: AbortSignal;
  /** The files that the export's folder already holds. */
  earlier: Map<string, FileSummary>;
  /** By fingerprint. */
  remembered?: Record<string, Receipt>;
  foldersOf(fingerprint: string): string[] | Promise<string[]>;
  /** Takes a shard although one of its clips failed for what may be a passing reason, such as a permission. */
  acceptsFailures?: boolean;
  /** Takes the receipt's word for what is staged, and does not read it. */
  skipsChecksums?: boolean;
  onFound?(count: number): void;
}

/** Why clips of a shard were left out. Null for a damaged receipt. */
function codesIn(receipt: Receipt): string[] | null {
  try {
    return resultsOf(receipt).flatMap((result) => ('code' in result ? result.code : []));
  } catch {
    return null;
  }
}

/** Those of `shards` that need no writing. */
export async function findFinished(plan: ExportPlan, shards: PlannedShard[], search: Search): Promise<Finished> {
  const { pool, signal, earlier } = search;
  const isInPlace = ({ file, bytes, crc32 }: FileSummary) =>
    earlier.get(file)?.crc32 === crc32 && earlier.get(file)?.bytes === bytes;

  async function holds(receipt: Receipt, folder: string | null, { members }: PlannedShard) {
    const { files, stamps, adapter } = receipt;
    if (plan.gpu && adapter?.name !== plan.gpu.adapter.name) return false;
    const staged = files.flatMap((summary, at) => (isInPlace(summary) ? [] : { ...summary, file: String(at) }));
    if (folder === null && staged.length > 0) return false;
    const codes = codesIn(receipt);
    if (!codes || (!search.acceptsFailures && codes.some((code) => PASSING_CODES.includes(code)))) return false;
    const paths = members.map((member) => plan.factsOf(member).span.path);
    if (stamps !== hashStamps(await pool.run('stampFiles', paths))) return false;
    if (folder === null || search.skipsChecksums) return true;
    return (await changedFiles(pool, { signal, progress() {} }, folder, staged)).length === 0;
  }

  const found: Finished = new Map();
  const waiting = shards.values();
  async function searchOn() {
    for (const planned of waiting) {
      signal.throwIfAborted();
      const fingerprint = plan.fingerprintOf(planned);
      for (const folder of [null, ...(await search.foldersOf(fingerprint))]) {
        const receipt = folder ? await readJson<Receipt>(join(folder, RECEIPT_FILE)) : search.remembered?.[fingerprint];
        if (!receipt || !(await holds(receipt, folder, planned))) continue;
        found.set(planned, { ...receipt, folder });
        search.onFound?.(found.size);
        break;
      }
    }
  }
  await Promise.all(Array.from({ length: pool.size }, searchOn));
  return found;
}

/** Where a project keeps the receipts of its export to `folder`. */
export function receiptsFile(cacheFolder: string, folder: string): string {
  return join(cacheFolder, `export-${createHash('sha256').update(folder).digest('hex').slice(0, 16)}.json`);
}

export async function recallReceipts(file: string): Promise<Record<string, Receipt>> {
  return (await readJson<Record<string, Receipt>>(file)) ?? {};
}

/** One JSON object, a shard at a time. */
function* receiptsText(plan: ExportPlan, finished: Finished): Generator<string> {
  let separator = '';
  yield '{';
  for (const [planned, { files, results, stamps, adapter }] of finished) {
    yield `${separator}"${plan.fingerprintOf(planned)}":${JSON.stringify({ files, results, stamps, adapter })}`;
    separator = ',';
  }
  yield '}';
}

/** Failing to remember only makes the next export slower. */
export async function rememberReceipts(file: string, plan: ExportPlan, finished: Finished): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, receiptsText(plan, finished));
  } catch {
    await rm(file, { force: true }).catch(() => {});
  }
}

/** Null for a file that is missing or damaged. */
export async function readJson<T>(path: string): Promise<T | null> {
  try {
    return JSON.parse(await readFile(path, 'utf8')) as T;
  } catch {
    return null;
  }
}
