import { availableParallelism } from 'node:os';
import { installPaths } from '../install-paths.ts';
import { WorkerCrash, WorkerProcess, type TaskInput, type TaskName, type TaskOutput } from './worker-process.ts';

/** One running and one ready, so that a worker never waits for the engine between tasks. */
const TASKS_PER_WORKER = 2;
/** WebAssembly memory never shrinks, so idle workers are stopped to give it back. */
const IDLE_STOP_MS = 60_000;
/** Longer than the pause between two clips that someone is stepping through. */
const ROOM_MS = 1000;

interface Seat {
  worker: WorkerProcess | null;
  tasks: number;
}

/** Worker processes that start when first needed and are replaced when they die. */
export class Pool {
  /** Workers that start from now on have a low priority. */
  givesWay = false;
  private readonly seats: Seat[];
  private readonly queue: ((seat: Seat) => void)[] = [];
  private idleTimer: NodeJS.Timeout | undefined;
  private closed = false;
  private roomUntilMs = 0;

  constructor(
    readonly size = availableParallelism(),
    private readonly script = installPaths.worker,
    /** Added to the workers' environment. */
    private readonly env: NodeJS.ProcessEnv = {},
  ) {
    this.seats = Array.from({ length: size }, () => ({ worker: null, tasks: 0 }));
  }

  /** Starts a few workers now, so that they load while the engine does something else. */
  warmUp(): void {
    for (const seat of this.seats.slice(0, 8)) this.workerIn(seat);
  }

  /** Leaves one core to the window for a moment. A low priority alone does not make a busy core answer quickly. */
  makeRoom(): void {
    if (this.givesWay && this.size > 1) this.roomUntilMs = performance.now() + ROOM_MS;
  }

  /** Rejects with WorkerCrash if this task was running when its process died. */
  async run<T extends TaskName>(name: T, input: TaskInput<T>): Promise<TaskOutput<T>> {
    return (await this.runAndKeepWorker(name, input)).output;
  }

  /** Also gives the worker, for a task that leaves something behind there for a later one. */
  async runAndKeepWorker<T extends TaskName>(
    name: T,
    input: TaskInput<T>,
  ): Promise<{ output: TaskOutput<T>; worker: WorkerProcess }> {
    const seat = await this.takeSeat();
    try {
      for (;;) {
        const worker = this.workerIn(seat);
        try {
          return { output: await worker.run(name, input), worker };
        } catch (error) {
          if (!(error instanceof WorkerCrash) || error.wasRunning) throw error;
        }
      }
    } finally {
      this.leaveSeat(seat);
    }
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.idleTimer);
    this.stopWorkers();
  }

  private get openSeats(): Seat[] {
    return performance.now() < this.roomUntilMs ? this.seats.slice(0, -1) : this.seats;
  }

  private takeSeat(): Promise<Seat> {
    clearTimeout(this.idleTimer);
    const seat = this.openSeats.reduce((best, each) => (each.tasks < best.tasks ? each : best));
    if (seat.tasks >= TASKS_PER_WORKER) return new Promise((resolve) => this.queue.push(resolve));
    seat.tasks++;
    return Promise.resolve(seat);
  }

  private leaveSeat(seat: Seat): void {
    const next = this.openSeats.includes(seat) ? this.queue.shift() : undefined;
    if (next) return next(seat);
    seat.tasks--;
    if (this.seats.every(({ tasks }) => tasks === 0))
      this.idleTimer = setTimeout(() => this.stopWorkers(), IDLE_STOP_MS).unref();
  }

  private workerIn(seat: Seat): WorkerProcess {
    if (this.closed) throw new DOMException('The engine has closed.', 'AbortError');
    if (seat.worker?.alive) return seat.worker;
    seat.worker = new WorkerProcess(this.script, this.env);
    if (this.givesWay) seat.worker.giveWay();
    return seat.worker;
  }

  private stopWorkers(): void {
    for (const { worker } of this.seats) worker?.stop();
  }
}
