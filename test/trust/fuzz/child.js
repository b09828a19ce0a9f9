// Runs cases in a process of its own, which the harness can end. A line on standard output announces each case.
import { readdirSync, readFileSync, utimesSync, writeFileSync, writeSync } from 'node:fs';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { kernels } from '../../../src/kernels/kernels.ts';
import { seededRandom } from '../../../src/random.ts';
import { mutate } from './mutate.js';
import { isClear, parsers, plantedFaults } from './parsers.js';

/** No sample is over a megabyte. */
const MOST_BYTES = 64e6;
const MOST_CPU_MS = 2000;

/** The words of JavaScript's and Node's own errors, which tell a user nothing. */
const LEAK =
  /Cannot (read|convert|destructure|use 'in')|is not (a function|iterable)|is out of range|outside [\w ]*bounds|Invalid (typed array|array|string|code point|DataView|time value)|multiple of \d|call stack|allocation failed|argument (must|'path')|(?<!received )\bundefined\b|\[object |BigInt|unreachable|memory access/;

// Pages that are never touched do not show in a process's size, so the requests themselves are watched.
let largestBytes = 0;
const noted = (array) => ((largestBytes = Math.max(largestBytes, array.byteLength)), array);
for (const name of Object.getOwnPropertyNames(globalThis).filter((each) => /^ArrayBuffer$|\dArray$/.test(each))) {
  globalThis[name] = new Proxy(globalThis[name], {
    construct: (type, args) => (typeof args[0] === 'number' ? noted(new type(...args)) : new type(...args)),
  });
}
for (const name of ['alloc', 'allocUnsafe', 'allocUnsafeSlow', 'concat']) {
  const allocate = Buffer[name];
  Buffer[name] = (...args) => noted(allocate(...args));
}

const say = (message) => writeSync(1, `${JSON.stringify(message)}\n`);
const kernelBytes = () => kernels().memory.buffer.byteLength;

async function attempt(run, file, root) {
  largestBytes = 0;
  const [cpu, kernelsBefore] = [process.cpuUsage(), kernelBytes()];
  let messages;
  try {
    messages = (await run(file, root)) ?? [];
  } catch (error) {
    if (!isClear(error)) return { fault: `It threw ${error.stack.split('\n', 4).join(' ').slice(0, 500)}` };
    messages = [error.message];
  }
  const [cpuMs, bytes] = [process.cpuUsage(cpu).user / 1000, Math.max(largestBytes, kernelBytes() - kernelsBefore)];
  const leak = messages.find((message) => LEAK.test(message));
  if (leak) return { fault: `It said: ${leak.slice(0, 300)}` };
  if (bytes > MOST_BYTES) return { fault: `It allocated ${bytes} bytes` };
  if (cpuMs > MOST_CPU_MS) return { fault: `It took ${Math.round(cpuMs)} ms` };
  return { messages };
}

/** The first cases are the samples as they are, which must be read without complaint. */
async function runCases({ name, samples, seed, first, count, kept }) {
  const { sample, files, run } = parsers[name] ?? plantedFaults[name];
  const root = join(samples, sample);
  const names = readdirSync(root, { recursive: true }).filter((each) => files.test(each));
  for (let index = first; index < count; index++) {
    const file = join(root, names.sort()[index % names.length]);
    const original = readFileSync(file);
    const isValid = index < names.length;
    const bytes = isValid ? original : mutate(file, original, seededRandom(seed, name, index));
    writeFileSync(`${root}.original`, original);
    writeFileSync(file, bytes);
    // Readers cache by a file's size and time.
    utimesSync(file, index, index);
    say({ index, file, original: `${root}.original` });
    const { fault, messages } = await attempt(run, file, root);
    if (fault && kept) writeFileSync(`${kept}-${index}-${basename(file)}`, bytes);
    if (fault) say({ fault });
    else if (messages.length > 0)
      say(isValid ? { fault: `The sample was refused: ${messages[0]}` } : { isRefused: true });
    writeFileSync(file, original);
  }
  say({ isDone: true });
}

createInterface(process.stdin).on('line', (line) => void runCases(JSON.parse(line)));
