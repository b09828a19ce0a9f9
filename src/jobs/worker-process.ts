import { fork, type ChildProcess } from 'node:child_process';
import { getPriority, setPriority } from 'node:os';
import { AudioError, type AudioErrorCode } from '../audio/errors.ts';
import { UserError } from '../errors.ts';
import type { tasks } from './tasks.ts';

export type TaskName = keyof typeof tasks;
export type TaskInput<T extends TaskName> = Parameters<(typeof tasks)[T]>[0];
export type TaskOutput<T extends TaskName> = Awaited<ReturnType<(typeof tasks)[T]>>;

export interface TaskMessage {
  name: TaskName;
  input: unknown;
}

export interface TaskFailure {
  kind: 'audio' | 'user' | 'other';
  code: string | undefined;
  message: string;
  stack: string | undefined;
}

export type TaskReply = { output: unknown } | { failure: TaskFailure };

/** The process ended. `wasRunning` is false for a task that was only waiting its turn there, and so is not to blame. */
export class WorkerCrash extends Error {
  constructor(
    readonly wasRunning: boolean,
    how: string,
  ) {
    super(`A worker process ended unexpectedly (${how}).`);
  }
}

function revive({ kind, code, message, stack }: TaskFailure): Error {
  if (kind === 'audio') return new AudioError(code as AudioErrorCode, message);
  if (kind === 'user') return new UserError(code as UserError['code'], message);
  return Object.assign(new Error(message), { code, stack });
}

/** A tenth of a core that is shared. Much less, and any other busy program would stall an export. */
const NICENESS = 10;

/** One child process, which runs its tasks one at a time, in the order sent. */
export class WorkerProcess {
  private readonly child: ChildProcess;
  private readonly waiting: { resolve(output: never): void; reject(error: Error): void }[] = [];
  private started = false;
  private ended: string | null = null;

  constructor(script: string, env: NodeJS.ProcessEnv = {}) {
    this.child = fork(script, {
      serialization: 'advanced',
      execArgv: [],
      // Workers use no network, and Node spends 50 ms of its start on reading certificates.
      env: { ...process.env, ...env, NODE_EXTRA_CA_CERTS: undefined },
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    });
    this.child.on('message', (reply: TaskReply | 'started') => {
      if (reply === 'started') this.started = true;
      else if ('output' in reply) this.waiting.shift()?.resolve(reply.output as never);
      else this.waiting.shift()?.reject(revive(reply.failure));
    });
    // 'close' comes after the last reply has been read; 'exit' may come before it.
    this.child.on('close', (code, signal) => this.end(signal ?? `exit code ${code}`));
    this.child.on('error', (error) => this.end(error.message));
  }

  get alive(): boolean {
    return this.ended === null;
  }

  run<T extends TaskName>(name: T, input: TaskInput<T>): Promise<TaskOutput<T>> {
    if (this.ended !== null) return Promise.reject(new WorkerCrash(false, this.ended));
    return new Promise((resolve, reject) => {
      this.waiting.push({ resolve, reject });
      // A failed send means that the process is dying, which 'close' reports.
      this.child.send({ name, input } satisfies TaskMessage, () => {});
    });
  }

  /** Puts it behind the engine and the window. A system that refuses costs only latency. */
  giveWay(): void {
    try {
      setPriority(this.child.pid ?? NaN, Math.min(19, getPriority() + NICENESS));
    } catch {
      return;
    }
  }

  stop(): void {
    this.child.kill('SIGKILL');
    this.ended ??= 'stopped';
  }

  private end(how: string): void {
    this.ended ??= how;
    // A worker that cannot even start is a broken install, and no clip's fault.
    const brokenInstall = !this.started && !how.startsWith('SIG');
    this.waiting.splice(0).forEach((task, position) => {
      task.reject(
        brokenInstall ? new Error(`A worker process could not start (${how}).`) : new WorkerCrash(position === 0, how),
      );
    });
  }
}
