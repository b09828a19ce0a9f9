// Where an export in parts keeps its work. All of it is hidden inside the export's folder, and goes when that is finished.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readdir, rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { hasCode } from '../errors.ts';

export function partsPaths(folder: string) {
  const root = join(folder, '.earmark-parts');
  return {
    root,
    lease: join(root, 'lease'),
    plan: join(root, 'plan'),
    /** What the plan is renamed to once its export is whole. All that lies beside it is then litter. */
    spentPlan: join(root, 'spent-plan'),
    /** The N of the latest `--part i/N`, so that messages can name parts. */
    partCount: join(root, 'part-count'),
    /** A folder for each fingerprint, and in that one for each attempt, so that no two processes share a file. */
    shards: join(root, 'shards'),
    scratch: join(root, 'scratch'),
  };
}

/** Scripts, logs and job ids. They lie beside the export, which so stays identical to a local one. */
export const slurmFolderOf = (folder: string) => `${folder}.slurm-logs`;
export const submissionFile = (folder: string) => join(slurmFolderOf(folder), 'submission');

/** For when the folder is exported to anew, and the last jobs no longer describe it. */
export const forgetSubmission = (folder: string) => rm(submissionFile(folder), { force: true }).catch(() => {});

export async function foldersIn(parent: string): Promise<string[]> {
  const names = await readdir(parent).catch((error: unknown) => {
    if (hasCode(error, 'ENOENT')) return [];
    throw error;
  });
  return names.map((name) => join(parent, name));
}

export function attemptsAt(folder: string, fingerprint: string): Promise<string[]> {
  return foldersIn(join(partsPaths(folder).shards, fingerprint));
}

/** Renames it first, so that a process which still writes there fails, and cannot leave files with holes. */
export async function discard(folder: string, path: string): Promise<void> {
  const aside = join(partsPaths(folder).root, `discarded-${randomUUID()}`);
  await rename(path, aside).catch((error: unknown) => {
    if (!hasCode(error, 'ENOENT')) throw error;
  });
  await rm(aside, { recursive: true, force: true, maxRetries: 3 });
}

export async function removeParts(folder: string): Promise<void> {
  const { plan, spentPlan, root } = partsPaths(folder);
  if (existsSync(plan)) await rename(plan, spentPlan);
  for (const path of [...(await foldersIn(root)).filter((each) => each !== spentPlan), root])
    await rm(path, { recursive: true, force: true, maxRetries: 3 });
}
