// Slurm's own commands. Each is run without a shell.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { hasCode, messageOf, UserError } from '../errors.ts';

export function hasSlurm(): boolean {
  return (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, 'sbatch')));
}

export async function slurm(command: 'sbatch' | 'squeue' | 'scancel' | 'scontrol', args: string[]): Promise<string> {
  // A job would inherit the CPU count of the job that submitted it, and a user's defaults for squeue could hide jobs.
  const env = Object.entries(process.env).filter(([name]) => !/^(SLURM_CPUS_PER_TASK$|SQUEUE_|SCANCEL_)/.test(name));
  try {
    return (await promisify(execFile)(command, args, { env: Object.fromEntries(env), maxBuffer: 1 << 26 })).stdout;
  } catch (error) {
    if (hasCode(error, 'ENOENT'))
      throw new UserError('refused', `Slurm's ${command} is not on PATH. Run this on a login node of the cluster.`);
    throw new UserError('refused', (error as { stderr?: string }).stderr?.trim() || messageOf(error));
  }
}

/** The most tasks in an array whose indices start at 1. */
export async function mostTasks(): Promise<number> {
  const config = await slurm('scontrol', ['show', 'config']);
  const size = Number(/^MaxArraySize\s*=\s*(\d+)/m.exec(config)?.[1] ?? 1001);
  if (size < 2)
    throw new UserError('refused', 'This cluster allows no job arrays. Run each part as a job: see --part.');
  return Math.min(size - 1, Number(/max_array_tasks=(\d+)/.exec(config)?.[1] ?? Infinity));
}
