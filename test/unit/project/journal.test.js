import { appendFileSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { EditWriter } from '../../../src/project/journal/edit-writer.ts';
import { Journal } from '../../../src/project/journal/journal.ts';
import { scratch, writeFile } from '../../support/fixtures.js';

const setText = (clip, to) => [{ clip, field: 'text', from: null, to, source: 'source' }];
const textOf = (journal, clip) => journal.editsOf(clip)?.text?.to;

async function edit(journal, changes) {
  const writer = new EditWriter(journal);
  await writer.add(changes);
  await writer.finish();
}

async function reopened(path) {
  const journal = new Journal(path);
  await journal.catchUp();
  return journal;
}

test('two writers and a fresh reader agree with a plain undo stack', async () => {
  const folder = scratch();
  let run = 0;
  const step = fc.tuple(
    fc.nat(1),
    fc.constantFrom('edit', 'edit', 'undo', 'redo'),
    fc.constantFrom('a', 'b'),
    fc.string({ unit: 'binary' }),
  );
  const property = fc.asyncProperty(fc.array(step, { maxLength: 12 }), async (steps) => {
    const path = join(folder, `${run++}.jsonl`);
    const writers = [new Journal(path), new Journal(path)];
    const states = [{}];
    let at = 0;
    for (const [writer, op, clip, text] of steps) {
      const journal = writers[writer];
      await journal.catchUp();
      if (op === 'edit') {
        await edit(journal, setText(clip, text));
        states.splice(++at, Infinity, { ...states[at - 1], [clip]: text });
        continue;
      }
      const next = op === 'undo' ? journal.nextUndo : journal.nextRedo;
      expect(next !== undefined).toBe(op === 'undo' ? at > 0 : at < states.length - 1);
      if (!next) continue;
      await journal.revisit(op, next);
      at += op === 'undo' ? -1 : 1;
    }
    for (const journal of [...writers, new Journal(path)]) {
      await journal.catchUp();
      expect([textOf(journal, 'a'), textOf(journal, 'b')]).toEqual([states[at].a, states[at].b]);
    }
  });
  await fc.assert(property, { seed: 2, numRuns: 40 });
});

test('a journal cut at any byte keeps every whole edit and takes new ones', async () => {
  const folder = scratch();
  const whole = new Journal(join(folder, 'whole.jsonl'));
  await edit(whole, setText('a', 'first'));
  const firstLine = readFileSync(whole.path).length;
  await edit(whole, setText('b', 'schön'));
  const bytes = readFileSync(whole.path);

  for (let cut = firstLine; cut <= bytes.length; cut += cut > bytes.length - 4 ? 1 : 3) {
    const journal = await reopened(writeFile(join(folder, `${cut}.jsonl`), bytes.subarray(0, cut)));
    await edit(journal, setText('c', 'after'));
    const again = await reopened(journal.path);
    const secondIsWhole = cut >= bytes.length - 1;
    expect(['a', 'b', 'c'].map((clip) => textOf(again, clip))).toEqual([
      'first',
      secondIsWhole ? 'schön' : undefined,
      'after',
    ]);
    expect(again.problems.map(({ line }) => line)).toEqual(cut === firstLine || secondIsWhole ? [] : [2]);
  }
});

test('edits written at the same moment are all kept', async () => {
  const path = join(scratch(), 'edits.jsonl');
  await Promise.all(
    Array.from({ length: 30 }, (_, n) => edit(new Journal(path), setText(`clip ${n}`, 'x'.repeat(n * 500 + 1)))),
  );
  expect((await reopened(path)).allEdits()).toHaveLength(30);
});

test('an edit that two processes undo at once is undone once', async () => {
  const first = new Journal(join(scratch(), 'edits.jsonl'));
  await edit(first, setText('a', 'one'));
  await edit(first, setText('a', 'two'));
  const second = await reopened(first.path);
  await Promise.all([first, second].map((journal) => journal.revisit('undo', journal.nextUndo)));
  expect(textOf(await reopened(first.path), 'a')).toBe('one');
});

test('a journal that is replaced on disk is read afresh', async () => {
  const folder = scratch();
  const [journal, other] = ['edits', 'other'].map((name) => new Journal(join(folder, name)));
  await edit(journal, setText('a', 'old'));
  await edit(other, setText('b', 'new'));
  appendFileSync(other.path, '\r\n');
  const { generation } = journal;
  renameSync(other.path, journal.path);
  await journal.catchUp();
  expect([textOf(journal, 'a'), textOf(journal, 'b')]).toEqual([undefined, 'new']);
  expect(journal.generation).toBe(generation + 1);

  writeFile(journal.path, readFileSync(journal.path, 'utf8').replace('"new"', '"written over"'));
  await journal.catchUp();
  expect([textOf(journal, 'b'), journal.problems]).toEqual(['written over', []]);
});

test('an edit that cannot be written is not acknowledged', async () => {
  const journal = new Journal(join(scratch(), 'no-such-folder', 'edits.jsonl'));
  await expect(edit(journal, setText('a', 'x'))).rejects.toThrow(/was not saved/);
  expect(journal.editsOf('a')).toBeNull();
});

test('an edit of many lines counts whole or not at all', async () => {
  const journal = new Journal(join(scratch(), 'edits.jsonl'));
  await edit(
    journal,
    Array.from({ length: 9000 }, (_, n) => setText(String(n), 'bulk')[0]),
  );
  const lines = readFileSync(journal.path, 'utf8').trim().split('\n');
  expect([lines.length, textOf(await reopened(journal.path), '8999')]).toEqual([4, 'bulk']);

  const cutShort = await reopened(writeFile(join(scratch(), 'edits.jsonl'), `${lines.slice(0, 3).join('\n')}\n`));
  expect([cutShort.allEdits(), cutShort.problems]).toEqual([[], []]);
  const holed = await reopened(writeFile(join(scratch(), 'edits.jsonl'), `${lines.slice(1).join('\n')}\n`));
  expect([holed.allEdits(), holed.problems.map(({ line }) => line)]).toEqual([[], [3]]);
});
