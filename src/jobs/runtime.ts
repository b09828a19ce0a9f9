import { resolve } from 'node:path';
import envPaths from 'env-paths';
import { JobBoard } from './job-board.ts';
import { Pool } from './pool.ts';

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
    this.background = new Pool(workers);
  }

  close(): void {
    this.jobs.cancelAll();
    this.background.close();
    this.foreground.close();
  }
}
