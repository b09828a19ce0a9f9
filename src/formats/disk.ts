// The only way in which readers look at the disk. Each look can be noted with its answer, so that rows which were kept
// from an earlier reading can be shown to be what a new reading would give.
import { AsyncLocalStorage } from 'node:async_hooks';
import * as fs from 'node:fs';
import { resolve } from 'node:path';
import { stampOfFile } from '../project/stamp.ts';

const questions = {
  /** Covers a file's bytes, and the names in a folder. */
  content: stampOfFile,
  presence: (path: string) => String(fs.existsSync(path)),
  target(path: string) {
    try {
      return fs.realpathSync.native(path);
    } catch {
      return null;
    }
  },
  /** What the working directory adds to the places where a relative path is looked for anyway. */
  fromWorkingDirectory(subject: string) {
    const [path, ...bases] = subject.split('\0') as [string, ...string[]];
    return !bases.includes(process.cwd()) && fs.existsSync(path) ? resolve(path) : null;
  },
  /** Stands for a read that failed for no lasting reason, so its answer never holds. */
  mishap: () => String(Math.random()),
};
type Question = keyof typeof questions;

/** Answers, by "question subject". */
export type Looks = Map<string, string | null>;

/** Asking more again would hold up the first rows, so no more than one beyond this many are noted. */
export const MOST_LOOKS = 200_000;

const noting = new AsyncLocalStorage<Looks>();
let readings = 0;

export function noteLook(question: Question, subject: string): void {
  const looks = noting.getStore();
  const key = `${question} ${subject}`;
  if (looks && looks.size <= MOST_LOOKS && !looks.has(key)) looks.set(key, questions[question](subject));
}

/** Passes on what a reader yields, and adds what it looks at to `looks`. */
export async function* notingLooks<T>(reader: AsyncGenerator<T>, looks: Looks): AsyncGenerator<T> {
  const next = () => noting.run(looks, () => reader.next());
  readings++;
  try {
    for (let step = await next(); !step.done; step = await next()) yield step.value;
  } finally {
    await reader.return(undefined);
    // While it is enabled, every promise in the process is slower.
    if (--readings === 0) noting.disable();
  }
}

export function answersStand(looks: Iterable<[key: string, answer: string | null]>): boolean {
  for (const [key, answer] of looks) {
    const space = key.indexOf(' ');
    if (questions[key.slice(0, space) as Question](key.slice(space + 1)) !== answer) return false;
  }
  return true;
}

function noted<Look>(question: Question, look: Look): Look {
  return ((path: string, ...options: unknown[]) => {
    noteLook(question, path);
    return (look as (...all: unknown[]) => unknown)(path, ...options);
  }) as Look;
}

export const existsSync = noted('presence', fs.existsSync);
export const realpath = noted('target', fs.promises.realpath);
export const realpathSync = noted('target', fs.realpathSync.native);
export const createReadStream = noted('content', fs.createReadStream);
export const openSync = noted('content', fs.openSync);
export const readdir = noted('content', fs.promises.readdir);
export const readdirSync = noted('content', fs.readdirSync);
export const readFile = noted('content', fs.promises.readFile);
export const stat = noted('content', fs.promises.stat);
export const statSync = noted('content', fs.statSync);
export { closeSync, readSync } from 'node:fs';
