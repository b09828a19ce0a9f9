import { resolve } from 'node:path';
import envPaths from 'env-paths';
import { AudioError } from '../audio/errors.ts';
import { CRASH_MESSAGE } from './in-order.ts';
import { JobBoard } from './job-board.ts';
import { Pool } from './pool.ts';
import { WorkerCrash, type TaskInput, type TaskName, type TaskOutput } from './worker-process.ts';

/** Where Slurm does not bind a job to its CPUs, the process sees all of the node's. */
function allottedCpus(): number | undefined {
  const { SLURM_CPUS_PER_TASK, SLURM_CPUS_ON_NODE } = process.env;
  const count = Number(SLURM_CPUS_PER_TASK ?? SLURM_CPUS_ON_NODE);
  return Number.isInteger(count) && count > 0 ? count : undefined;
}

/** What every host gives the engine: a data folder, worker processes, and the board that shows their work. */
export class Runtime {
  /** Holds projects, saved recipes and the list of recent datasets. */
  readonly home: string;
  readonly jobs = new JobBoard();
  readonly background: Pool;
  /** A worker of its own, so that a clip which the user is waiting for never queues behind an export. */
  readonly foreground = new Pool(1);

  constructor({ home, workers }: { home?: string; workers?: number } = {}) {
    this.home = resolve(home ?? (process.env.EARMARK_HOME || envPaths('earmark', { suffix: '' }).data));
    this.background = new Pool(workers ?? allottedCpus());
  }

  /** For what the user is waiting for. A crash is tried once more, and is then the audio's fault. */
  readonly inForeground = async <T extends TaskName>(name: T, input: TaskInput<T>): Promise<TaskOutput<T>> => {
    for (let attempt = 0; attempt < 2; attempt++) {
      try {
        return await this.foreground.run(name, input);
      } catch (error) {
        if (!(error instanceof WorkerCrash)) throw error;
      }
    }
    throw new AudioError('undecodable', CRASH_MESSAGE);
  };

  /** Starts the workers that an open dataset will want. */
  warmUp(): void {
    this.background.warmUp();
    this.foreground.warmUp();
  }

  close(): void {
    this.jobs.cancelAll();
    this.background.close();
    this.foreground.close();
  }
}
