export interface JobStatus {
  id: number;
  /** "Measuring audio", "Exporting". */
  title: string;
  done: number;
  /** Null while it is not known. */
  total: number | null;
  /** What `done` counts: "clips", "files". */
  unit: string;
  perSecond: number;
  secondsLeft: number | null;
}

export interface Job {
  readonly id: number;
  readonly signal: AbortSignal;
  progress(done: number, total: number | null): void;
}

/** The long work that is running now, for progress displays and for cancelling. */
export class JobBoard {
  private nextId = 1;
  private readonly running = new Map<number, { status: JobStatus; startedMs: number; controller: AbortController }>();

  /** The job is also cancelled when `owner` aborts. */
  async run<T>(title: string, unit: string, work: (job: Job) => Promise<T>, owner?: AbortSignal): Promise<T> {
    owner?.throwIfAborted();
    const id = this.nextId++;
    const status: JobStatus = { id, title, unit, done: 0, total: null, perSecond: 0, secondsLeft: null };
    const controller = new AbortController();
    this.running.set(id, { status, controller, startedMs: performance.now() });
    const cancel = () => controller.abort();
    owner?.addEventListener('abort', cancel);
    try {
      return await work({
        id,
        signal: controller.signal,
        progress: (done, total) => Object.assign(status, { done, total }),
      });
    } finally {
      owner?.removeEventListener('abort', cancel);
      this.running.delete(id);
    }
  }

  list(): JobStatus[] {
    return [...this.running.values()].map(({ status, startedMs }) => {
      const perSecond = (status.done * 1000) / Math.max(1, performance.now() - startedMs);
      const secondsLeft = status.total !== null && perSecond > 0 ? (status.total - status.done) / perSecond : null;
      return { ...status, perSecond, secondsLeft };
    });
  }

  cancel(id: number): void {
    this.running.get(id)?.controller.abort();
  }

  cancelAll(): void {
    for (const id of this.running.keys()) this.cancel(id);
  }
}

export function isCancellation(error: unknown): boolean {
  return (error as Error | null)?.name === 'AbortError';
}
