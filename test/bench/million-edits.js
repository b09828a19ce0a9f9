// The benchmark's rows for edits. `call` is the API with a large dataset open and measured, as the page calls it.
import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

async function secondsOf(work) {
  const startedMs = performance.now();
  await work();
  return (performance.now() - startedMs) / 1000;
}

/** As long as it takes to choose the next fix. */
const BETWEEN_EDITS_MS = 3000;

const bulkFixes = {
  Exclude: { kind: 'exclude' },
  'Set the speaker of': { kind: 'set', field: 'speaker', value: 'someone' },
  'Change the case of': { kind: 'case', to: 'upper' },
  'Remove the punctuation of': { kind: 'punctuation', mode: 'remove' },
  'Replace every space in': { kind: 'replace', find: ' ', with: '  ' },
};

/** Rows of a name and seconds. Each edit is undone, so the dataset ends as it began, with a longer journal. */
export async function timeBulkEdits(call) {
  const rows = [];
  for (const [name, fix] of Object.entries(bulkFixes)) {
    rows.push([`${name} every row`, await secondsOf(() => call('applyFix', { fix, filter: [] }))]);
    rows.push([`${name} every row: undo`, await secondsOf(() => call('undo'))]);
    await sleep(BETWEEN_EDITS_MS);
  }
  return rows;
}

/** The median over `ids` of retyping one clip and of undoing that. */
export async function timeSingleEdits(call, ids) {
  const [edits, undos] = [[], []];
  for (const id of ids) {
    edits.push(await secondsOf(() => call('edit', { id, text: 'typed anew' })));
    undos.push(await secondsOf(() => call('undo')));
  }
  const median = (values) => values.sort((a, b) => a - b)[values.length >> 1];
  return [
    ['Retype one clip', median(edits)],
    ['Retype one clip: undo', median(undos)],
  ];
}

/** Adds to a journal what retyping or, for one in four, excluding each of `clips` ({ key, text }) by hand would have. */
export function appendSingleEdits(journalPath, clips) {
  const lines = clips.map(({ key: clip, text }, index) => {
    const change =
      index % 4 === 0
        ? { clip, field: 'excluded', from: false, to: true }
        : { clip, field: 'text', from: text, to: `${text} again`, source: text };
    return `${JSON.stringify({ op: 'edit', id: randomUUID(), at: new Date().toISOString(), changes: [change] })}\n`;
  });
  appendFileSync(journalPath, lines.join(''));
}
