// The entry point of a worker process.
import { AudioError } from '../audio/errors.ts';
import { messageOf, UserError } from '../errors.ts';
import { tasks } from './tasks.ts';
import type { TaskMessage, TaskReply } from './worker-process.ts';

async function answer({ name, input }: TaskMessage): Promise<TaskReply> {
  try {
    return { output: await tasks[name](input as never) };
  } catch (error) {
    const kind = error instanceof AudioError ? 'audio' : error instanceof UserError ? 'user' : 'other';
    const { code, stack } = error as NodeJS.ErrnoException;
    return { failure: { kind, code, stack, message: messageOf(error) } };
  }
}

/** Resolves once the reply has left, so that a crash in the next task cannot be blamed on this one. */
const send = (reply: TaskReply | 'started') => new Promise((sent) => process.send!(reply, sent));

let previous = send('started');
process.on('message', (message: TaskMessage) => {
  previous = previous.then(() => answer(message)).then(send);
});
process.on('disconnect', () => process.exit());
// Ctrl+C reaches the whole process group. The engine decides what it means, and cleans up through its workers.
process.on('SIGINT', () => {});
