// Edits until it is killed, and says on standard output what has been acknowledged. With `journal` it writes to that file
// alone, which starts ten times as fast as a whole dataset does.
import { writeSync } from 'node:fs';
import { EditWriter } from '../../../src/project/journal/edit-writer.ts';
import { Journal } from '../../../src/project/journal/journal.ts';
import { seededRandom } from '../../../src/random.ts';

const [mode, seed, path, bulkClips] = process.argv.slice(2);
const say = (message) => writeSync(1, `${JSON.stringify(message)}\n`);

async function journalEditor() {
  const journal = new Journal(path);
  await journal.catchUp();
  const set = async (clips, field, to) => {
    const writer = new EditWriter(journal);
    await writer.add(Array.from({ length: clips }, (_, n) => ({ clip: `${n}`, field, from: null, to, source: null })));
    await writer.finish();
  };
  return {
    journal,
    single: (value) => set(1, 'text', value),
    bulk: (value) => set(Number(bulkClips), 'speaker', value),
    undo: () => journal.revisit('undo', journal.nextUndo),
  };
}

async function datasetEditor() {
  const { Runtime } = await import('../../../src/jobs/runtime.ts');
  const { Dataset } = await import('../../../src/project/dataset.ts');
  const { applyFix } = await import('../../../src/fixes/apply.ts');
  const dataset = await Dataset.open(new Runtime({ workers: 1 }), [path]);
  await dataset.measure();
  const [{ id }] = await dataset.catalogue.select(['id']);
  return {
    journal: dataset.projects[0].journal,
    single: (text) => dataset.editor.edit(id, { text }),
    bulk: (value) => applyFix(dataset, { fix: { kind: 'set', field: 'speaker', value }, filter: [] }),
    undo: () => dataset.editor.revisit('undo'),
  };
}

async function editForEver() {
  const editor = await (mode === 'journal' ? journalEditor() : datasetEditor());
  const random = seededRandom(Number(seed), 'edits');
  for (let step = 0; ; step++) {
    const op = ['single', 'bulk', 'bulk', 'undo'][Math.floor(random() * (editor.journal.nextUndo ? 4 : 3))];
    say({ op, value: `${seed} ${step}` });
    await editor[op](`${seed} ${step}`);
    say({ isAcknowledged: true });
  }
}

void editForEver();
