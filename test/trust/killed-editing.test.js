import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { build } from 'esbuild';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { foldSteps } from '../../src/project/journal/fold.ts';
import { Journal } from '../../src/project/journal/journal.ts';
import { openDataset, scratch, segmentSet } from '../support/fixtures.js';

// Two parts, and enough for a checkpoint.
const BULK_CLIPS = 5000;
// In dist/, it finds the worker and the native packages as the command does.
const bundle = resolve(import.meta.dirname, `../../dist/editing-child-${process.pid}.cjs`);

beforeAll(() =>
  build({
    entryPoints: [join(import.meta.dirname, 'editing/child.js')],
    outfile: bundle,
    bundle: true,
    minify: true,
    platform: 'node',
    define: { 'import.meta.dirname': '__dirname' },
    external: ['node-av', 'onnxruntime-node', '@duckdb/node-bindings', '@node-rs/crc32', '@tensorflow/*', 'webgpu'],
    logLevel: 'error',
  }),
);
afterAll(() => rmSync(bundle, { force: true }));

/** Kills the child `afterMs` into its editing. Returns the operations that it began, all acknowledged but perhaps the last. */
async function killWhileEditing({ mode, seed, path, home, afterMs }) {
  const child = spawn(process.execPath, [bundle, mode, seed, path, BULK_CLIPS], {
    env: { ...process.env, EARMARK_HOME: home },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  const closed = once(child, 'close');
  await Promise.race([once(child.stdout, 'data'), closed]);
  await sleep(afterMs);
  child.kill('SIGKILL');
  expect((await closed)[1]).toBe('SIGKILL');
  const operations = [];
  for (const message of output.trim().split('\n').map(JSON.parse))
    if (message.op) operations.push(message);
    else operations.at(-1).isAcknowledged = true;
  return operations;
}

/** `stack` holds the edits in force. It takes the acknowledged operations, and the last one if `found` shows that it landed. */
function expectNothingLost(stack, operations, found) {
  const perform = (operation) => (operation.op === 'undo' ? stack.pop() : stack.push(operation));
  for (const operation of operations.filter(({ isAcknowledged }) => isAcknowledged)) perform(operation);
  if (found.inForce !== stack.length && !operations.at(-1).isAcknowledged) perform(operations.at(-1));
  const last = (op) => stack.findLast((each) => each.op === op)?.value ?? null;
  expect(found).toEqual({ inForce: stack.length, text: last('single'), speakers: [last('bulk')] });
}

const delaysMs = (seed, count, most) => fc.sample(fc.noBias(fc.nat(most)), { seed, numRuns: count });

test('kill -9 at 94 moments of writing a journal loses no acknowledged edit, and leaves no half of one', async () => {
  const clips = Array.from({ length: BULK_CLIPS }, (_, n) => `${n}`);
  const killedIn = new Set();
  let unfinishedBulks = 0;
  const lane = async (number) => {
    let path, stack;
    for (const [index, afterMs] of delaysMs(number, 47, 50).entries()) {
      // Each child takes up what the last few left.
      if (index % 4 === 0) [path, stack] = [join(scratch(), 'edits.jsonl'), []];
      const operations = await killWhileEditing({ mode: 'journal', seed: number * 100 + index, path, afterMs });
      const journal = new Journal(path);
      await journal.catchUp();
      const states = foldSteps(journal.steps.of(clips, 'speaker', 'state'));
      expectNothingLost(stack, operations, {
        inForce: journal.allEdits().filter(({ undone }) => !undone).length,
        text: journal.editsOf('0', 'text')?.text.to ?? null,
        speakers: [...new Set(states.map(({ speaker }) => speaker ?? null))],
      });
      killedIn.add(operations.at(-1).op);
      if (journal.bytesRead > 0 && /"op":"part"[^\n]*\n?$/.test(readFileSync(path, 'latin1'))) unfinishedBulks++;
    }
  };
  await Promise.all([lane(1), lane(2)]);
  // Otherwise the kills are not falling where they matter.
  expect([killedIn.size > 1, unfinishedBulks > 0]).toEqual([true, true]);
}, 240_000);

test('nor does kill -9 at 6 moments of editing an open dataset, whose checkpoints are being written too', async () => {
  const [home, path] = [scratch(), segmentSet(scratch(), BULK_CLIPS, () => ({ text: 'as it was' }))];
  const stack = [];
  for (const [seed, afterMs] of delaysMs(3, 6, 400).entries()) {
    const operations = await killWhileEditing({ mode: 'dataset', seed, path, home, afterMs });
    const dataset = await openDataset(home, path);
    const rows = await dataset.catalogue.select(['text', 'speaker']);
    expectNothingLost(stack, operations, {
      inForce: dataset.editor.history().filter(({ undone }) => !undone).length,
      text: rows[0].text === 'as it was' ? null : rows[0].text,
      speakers: [...new Set(rows.map(({ speaker }) => speaker))],
    });
    await dataset.close();
  }
}, 240_000);
