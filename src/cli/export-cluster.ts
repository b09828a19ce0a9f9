// The steps of an export on several machines.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Command } from 'commander';
import { describeJobs, describeState } from '../cluster/describe.ts';
import { finishParts } from '../cluster/finish-parts.ts';
import { partsPaths } from '../cluster/folders.ts';
import { FrozenPlan } from '../cluster/frozen-plan.ts';
import { withLease } from '../cluster/lease.ts';
import { planParts } from '../cluster/plan-parts.ts';
import { clusterStatus } from '../cluster/status.ts';
import { submitExport } from '../cluster/submit.ts';
import { writePart } from '../cluster/write-part.ts';
import { UserError } from '../errors.ts';
import { realPath } from '../formats/real-path.ts';
import type { Job } from '../jobs/job-board.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { formatCount, formatDuration, formatNumber } from '../units.ts';
import { printResult, withRequest, type ExportOptions } from './export.ts';
import { printJson, printLines, printable, showProgress } from './output.ts';

/** Options that decide no byte of the export. */
const NEUTRAL = 'output workers json slurm plan part finish status parts partition time sbatch'.split(' ');

const print = (options: ExportOptions, json: unknown, lines: string[]) =>
  options.json ? printJson(json) : printLines(lines.map(printable));

const describeKept = (count: number) =>
  count > 0 ? [`Already written, and kept: ${formatCount(count, 'shard')}.`] : [];

async function asJob<T>({ jobs }: Runtime, title: string, unit: string, work: (job: Job) => Promise<T>): Promise<T> {
  const stopProgress = showProgress(jobs);
  const cancel = () => jobs.cancelAll();
  process.once('SIGINT', cancel).once('SIGTERM', cancel);
  try {
    return await jobs.run(title, unit, work);
  } finally {
    process.off('SIGINT', cancel).off('SIGTERM', cancel);
    stopProgress();
  }
}

/** What the command asks for, as text. Null where it leaves everything to the plan. */
function askedBy(paths: string[], command: Command): string | null {
  const given = Object.entries(command.opts())
    .filter(([name]) => command.getOptionValueSource(name) === 'cli' && !NEUTRAL.includes(name))
    .sort(([a], [b]) => (a < b ? -1 : 1));
  return paths.length + given.length > 0 ? JSON.stringify([paths.map((path) => resolve(path)), given]) : null;
}

export async function exportOnCluster(
  runtime: Runtime,
  paths: string[],
  options: ExportOptions,
  command: Command,
): Promise<number> {
  const folder = realPath(resolve(options.output));
  const asked = askedBy(paths, command);
  const plan = () =>
    withRequest(runtime, paths, options, (dataset, request) =>
      dataset.run('Planning', 'clips', (job) => planParts(dataset, request, asked, job)),
    );

  if (options.status) {
    const status = await clusterStatus(folder);
    if (!status) throw new UserError('refused', `${folder} holds no export in parts.`);
    const { shards, submission } = status;
    await print(options, status, [
      describeState(status),
      ...(shards ? [`Written: ${formatNumber(shards.written)} of ${formatCount(shards.total, 'shard')}.`] : []),
      ...(submission ? [describeJobs(submission), `Logs: ${submission.logs}`] : []),
    ]);
    return 0;
  }

  if (options.slurm) {
    const { parts = null, partition = null, time = null, sbatch = [] } = options;
    const submission = await withRequest(runtime, paths, options, (dataset, request) =>
      dataset.run('Planning', 'clips', (job) =>
        submitExport(dataset, request, { parts, partition, time, sbatch }, job),
      ),
    );
    await print(options, submission, [
      describeJobs(submission),
      ...describeKept(submission.reusedShards),
      `Logs: ${submission.logs}`,
      'To follow it, give --status in place of --slurm. If a task fails, run this command again.',
    ]);
    return 0;
  }

  if (options.plan) {
    const { head, isWritten } = await withLease(folder, plan);
    const [shards, reusedShards] = [head.shards.length, isWritten.filter(Boolean).length];
    const seconds = head.shards.reduce((sum, shard) => sum + shard.seconds, 0);
    await print(options, { shards, reusedShards, seconds }, [
      `Planned ${formatDuration(seconds)} as ${formatCount(shards, 'shard')}, for up to as many parts.`,
      ...describeKept(reusedShards),
      'Run export with the same -o and --part i/N, for each i from 1 to N, and then with --finish.',
    ]);
    return 0;
  }

  const finish = async () =>
    printResult(await asJob(runtime, 'Checking', 'shards', (job) => finishParts(runtime, folder, job)), options);
  const hasPlan = () => existsSync(partsPaths(folder).plan);
  if (options.finish && !hasPlan()) return finish();

  // Of parts that start together without a plan, one makes it while the others wait.
  if (options.part && paths.length > 0 && !hasPlan()) await withLease(folder, async () => hasPlan() || plan());
  const frozen = new FrozenPlan(folder);
  try {
    if (asked !== null && asked !== frozen.head.asked)
      throw new UserError(
        'refused',
        `The plan in ${folder} was made by a command with other arguments. Give only -o to follow it, or replace it with --plan.`,
      );
    if (options.part) {
      const { part } = options;
      const result = await asJob(runtime, 'Exporting', 'clips', (job) =>
        writePart(runtime.background, frozen, part, job),
      );
      const written = `${formatCount(result.shards - result.reusedShards, 'shard')} with ${formatCount(result.workers, 'worker')}`;
      await print(options, result, [
        `Part ${part.number} of ${part.count} wrote ${written}.`,
        ...describeKept(result.reusedShards),
      ]);
      return 0;
    }
  } finally {
    frozen.close();
  }
  return finish();
}
