// Submits an export as a job array, and a job that finishes it. The scripts hold no text of the user's: the command and
// the folder reach them as arguments, which Slurm passes on as they are.
import { mkdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { UserError } from '../errors.ts';
import { writeFailure } from '../export/deliver.ts';
import type { ExportRequest } from '../export/settings.ts';
import { realPath } from '../formats/real-path.ts';
import { installPaths } from '../install-paths.ts';
import type { Job } from '../jobs/job-board.ts';
import type { Dataset } from '../project/dataset.ts';
import { divide, formatRanges } from './divide.ts';
import { partsPaths, slurmFolderOf, submissionFile } from './folders.ts';
import { withLease } from './lease.ts';
import { planParts } from './plan-parts.ts';
import { parseSbatchOptions } from './sbatch-options.ts';
import { mostTasks, slurm } from './slurm.ts';
import { clusterOption, type Submission } from './submission.ts';

/** Few enough for the usual limits on a user's jobs, and more than most shared file systems can feed. */
const DEFAULT_MOST_PARTS = 64;

/** The variable makes the installed app run as Node, and means nothing to Node itself. */
const script = (body: string) => `#!/bin/sh\nexport ELECTRON_RUN_AS_NODE=1\n${body}\n`;
const scripts = {
  part: script('parts=$1\nshift\nexec "$@" --part "$SLURM_ARRAY_TASK_ID/$parts"'),
  finish: script('exec "$@" --finish'),
};

export interface SlurmOptions {
  /** Null is one for each shard, up to a limit. */
  parts: number | null;
  partition: string | null;
  time: string | null;
  /** Further options, each text divided into words. */
  sbatch: string[];
}

function ownCommand(): string[] {
  const { EARMARK_COMMAND } = process.env;
  return EARMARK_COMMAND ? [EARMARK_COMMAND] : [process.execPath, installPaths.cli];
}

/** Slurm expands `%` anywhere in a log's path, unless the path has a backslash. Jobs then share a log. */
function logPattern(logs: string, name: string): string {
  return logs.includes('\\') ? join(logs.replaceAll('\\', '\\\\'), 'all.log') : join(logs.replaceAll('%', '%%'), name);
}

export async function submitExport(
  dataset: Dataset,
  request: ExportRequest,
  { parts: wantedParts, partition, time, sbatch }: SlurmOptions,
  job: Job,
): Promise<Submission> {
  const { options, throttle } = parseSbatchOptions(sbatch);
  if (partition) options.push(`--partition=${partition}`);
  if (time) options.push(`--time=${time}`);
  const limit = await mostTasks();
  const folder = realPath(resolve(request.folder));
  const logs = slurmFolderOf(folder);
  const command = [...ownCommand(), 'export', `--output=${folder}`];

  async function submit(name: keyof typeof scripts, log: string, own: string[], args: string[]) {
    const path = join(logs, `${name}.sh`);
    await writeFile(path, scripts[name]);
    const defaults = [
      `--job-name=earmark-${name}`,
      `--output=${logPattern(logs, log)}`,
      '--open-mode=append',
      '--nodes=1',
      '--ntasks=1',
    ];
    const answer = await slurm('sbatch', [
      ...defaults,
      ...options,
      ...own,
      '--parsable',
      `--chdir=${logs}`,
      path,
      ...args,
    ]);
    const [, id, cluster = null] = /^(\d+)(?:;(\S+))?$/m.exec(answer) ?? [];
    if (!id) throw new UserError('refused', `sbatch gave no job id. It said: ${answer}`);
    return { id, cluster };
  }

  return withLease(folder, planAndSubmit, job.signal);

  async function planAndSubmit() {
    const { head, isWritten, snippets } = await planParts(dataset, request, null, job);
    const parts = Math.max(1, Math.min(wantedParts ?? DEFAULT_MOST_PARTS, head.shards.length, limit));
    const submittedParts = formatRanges(divide(head.shards, parts).filter((_, at) => !isWritten[at]));
    let array: Awaited<ReturnType<typeof submit>> | null = null;
    try {
      await mkdir(logs, { recursive: true });
      await writeFile(partsPaths(folder).partCount, String(parts));
      job.signal.throwIfAborted();
      const indices = `--array=${submittedParts}${throttle}`;
      if (submittedParts) array = await submit('part', 'part-%A_%a.log', [indices], [String(parts), ...command]);
      // It runs after failures too, to say which parts are missing.
      const after = array ? [`--dependency=afterany:${array.id}`, ...clusterOption(array.cluster)] : [];
      const finish = await submit('finish', 'finish-%j.log', after, command);
      const submission: Submission = {
        arrayJob: array?.id ?? null,
        finishJob: finish.id,
        cluster: finish.cluster,
        parts,
        submittedParts,
        shards: head.shards.length,
        reusedShards: isWritten.filter(Boolean).length,
        logs,
        submittedMs: Date.now(),
        snippets,
      };
      await writeFileAtomic(submissionFile(folder), `${JSON.stringify(submission, null, 2)}\n`);
      return submission;
    } catch (error) {
      if (array) await slurm('scancel', [...clusterOption(array.cluster), array.id]).catch(() => {});
      throw writeFailure(logs, error);
    }
  }
}
