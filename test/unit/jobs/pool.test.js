import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runInOrder } from '../../../src/jobs/in-order.ts';
import { Pool } from '../../../src/jobs/pool.ts';
import { WorkerCrash } from '../../../src/jobs/worker-process.ts';
import { scratch, writeFile } from '../../support/fixtures.js';

const never = new AbortController().signal;

function poolOf(script) {
  const pool = new Pool(2, writeFile(join(scratch(), 'worker.cjs'), script));
  onTestFinished(() => pool.close());
  return pool;
}

async function collect(chunks) {
  const results = [];
  for await (const { items, output } of chunks)
    results.push(...items.map((item, at) => [item, output?.[at] ?? 'crashed']));
  return results;
}

test('an item that kills its worker costs only itself', async () => {
  const pool = poolOf(`
    let previous = new Promise((sent) => process.send('started', sent));
    process.on('message', ({ input }) => {
      previous = previous.then(() => new Promise((sent) => {
        if (input.includes(13)) process.kill(process.pid, 'SIGKILL');
        process.send({ output: input.map((n) => n * 2) }, sent);
      }));
    });`);
  const items = Array.from({ length: 60 }, (_, n) => n);
  const options = {
    chunkSize: 5,
    workers: 2,
    signal: never,
    run: (chunk) => pool.run('double', chunk),
    countOf: (output) => output.length,
  };
  expect(await collect(runInOrder(items, options))).toEqual(items.map((n) => [n, n === 13 ? 'crashed' : n * 2]));
});

test('a worker that cannot start is not blamed on the data', async () => {
  await expect(poolOf('process.exit(3)').run('anything', null)).rejects.toThrow(/could not start \(exit code 3\)/);
});

test('every item comes out once and in order, however tasks stop early, crash or overtake each other', async () => {
  const property = fc.asyncProperty(
    fc.scheduler(),
    fc.nat(80),
    fc.integer({ min: 1, max: 9 }),
    fc.integer({ min: 1, max: 9 }),
    fc.nat(80),
    async (scheduler, count, chunkSize, most, flaky) => {
      const items = Array.from({ length: count }, (_, n) => n);
      let hasCrashed = false;
      const run = async (chunk) => {
        await scheduler.schedule(Promise.resolve());
        if (chunk.includes(flaky) && !hasCrashed) {
          hasCrashed = true;
          throw new WorkerCrash(true, 'SIGSEGV');
        }
        return chunk.slice(0, most).map((n) => n + 1);
      };
      const results = await scheduler.waitFor(
        collect(runInOrder(items, { chunkSize, workers: 1, signal: never, run, countOf: (output) => output.length })),
      );
      expect(results).toEqual(items.map((n) => [n, n + 1]));
    },
  );
  await fc.assert(property, { seed: 3, numRuns: 60 });
});

test('cancelling stops new work, and hands back what was finished but not used', async () => {
  const controller = new AbortController();
  const [started, used, discarded] = [[], [], []];
  const chunks = runInOrder(
    Array.from({ length: 100 }, (_, n) => n),
    {
      chunkSize: 1,
      workers: 1,
      signal: controller.signal,
      run: async ([n]) => started[started.push(n) - 1],
      countOf: () => 1,
      discard: (n) => discarded.push(n),
    },
  );
  await expect(async () => {
    for await (const { output } of chunks) if (used.push(output) === 2) controller.abort();
  }).rejects.toMatchObject({ name: 'AbortError' });
  expect(started.length).toBeLessThan(10);
  expect([...used, ...discarded]).toEqual(started);
});

test('a pool that makes room gives one worker no tasks, and loses none', async () => {
  const pool = poolOf(`process.send('started'); process.on('message', () => process.send({ output: process.pid }));`);
  const workersOfSix = async () => new Set(await Promise.all(Array.from({ length: 6 }, () => pool.run('pid')))).size;
  pool.makeRoom();
  expect(await workersOfSix()).toBe(2);
  pool.givesWay = true;
  const clock = vi.spyOn(performance, 'now').mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  pool.makeRoom();
  expect(await workersOfSix()).toBe(1);
  clock.mockReturnValue(2000);
  expect(await workersOfSix()).toBe(2);
});
