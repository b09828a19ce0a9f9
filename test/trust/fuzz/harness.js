import { spawn } from 'node:child_process';
import { copyFileSync, mkdirSync, symlinkSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { build } from 'esbuild';

const root = resolve(import.meta.dirname, '../../..');
const HEAP_MEGABYTES = 256;

/** Feeds cases to a child process, and starts another when one hangs or dies. */
export class Harness {
  #child = null;

  constructor(folder) {
    this.folder = folder;
    this.samples = join(folder, 'samples');
  }

  async build() {
    symlinkSync(join(root, 'node_modules'), join(this.folder, 'node_modules'), 'junction');
    await build({
      entryPoints: [join(import.meta.dirname, 'child.js')],
      outfile: join(this.folder, 'child.cjs'),
      ...{ bundle: true, platform: 'node', logLevel: 'error' },
      define: { 'import.meta.dirname': JSON.stringify(join(root, 'dist')) },
      external: ['node-av', 'onnxruntime-node', '@duckdb/*', '@node-rs/*', '@tensorflow/*', 'webgpu'],
    });
  }

  /** The input of each fault is saved in `keepIn`, if that is given. */
  async run(name, { count, seed = 1, hangMs = 30_000, keepIn }) {
    const outcome = { faults: [], refused: 0 };
    let current = { index: -1 };
    const kept = keepIn && join(keepIn, `${name}-${seed}`);
    if (keepIn) mkdirSync(keepIn, { recursive: true });
    const record = (fault) => outcome.faults.push(`Case ${current.index}, ${basename(current.file)}: ${fault}`);
    for (;;) {
      const { process: child, lines } = (this.#child ??= this.#start());
      const first = current.index + 1;
      child.stdin.write(`${JSON.stringify({ name, samples: this.samples, seed, first, count, kept })}\n`);
      let timer;
      for (let line; (line = (await lines.next()).value);) {
        const message = JSON.parse(line);
        clearTimeout(timer);
        if (message.isDone) return outcome;
        timer = setTimeout(() => child.kill('SIGKILL'), hangMs);
        if (message.file) current = message;
        else if (message.fault) record(message.fault);
        else outcome.refused++;
      }
      clearTimeout(timer);
      const log = await this.#child.log;
      this.#child = null;
      if (current.index < first) throw new Error(`The cases could not start:\n${log}`);
      const cause = /heap out of memory|^\w*Error.*/m.exec(log)?.[0] ?? log.slice(0, 200);
      record(child.killed ? 'It hung' : `It crashed: ${cause}`);
      if (kept) copyFileSync(current.file, `${kept}-${current.index}-${basename(current.file)}`);
      copyFileSync(current.original, current.file);
      if (current.index + 1 >= count) return outcome;
    }
  }

  close() {
    this.#child?.process.kill('SIGKILL');
  }

  #start() {
    const child = spawn(process.execPath, [`--max-old-space-size=${HEAP_MEGABYTES}`, join(this.folder, 'child.cjs')]);
    return {
      process: child,
      lines: createInterface(child.stdout)[Symbol.asyncIterator](),
      log: child.stderr.toArray().then((chunks) => chunks.join('')),
    };
  }
}
