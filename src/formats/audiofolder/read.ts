import { basename, dirname } from 'node:path';
import { isAudioName } from '../file-names.ts';
import { type ManifestHead, readHead } from '../manifest.ts';
import type { Reader } from '../reader.ts';
import type { Source } from '../source.ts';
import { mappedTable } from '../table/mapped.ts';
import { planMapping } from '../table/plan.ts';
import { surveyTable } from '../table/survey.ts';

const fileColumn = /^(\w+_)?file[_ ]?name$/i;

/** Hugging Face's audiofolder: a table named `metadata`, in which only the column `file_name` has a fixed meaning. */
export const audiofolder: Reader = {
  recognise,
  async *read(path, source) {
    yield* mappedTable.read(path, await withMapping(source));
  },
  // `datasets` refuses a path that leaves the metadata's folder, so paths stay as they are.
  rewrite: async (source, corrections) =>
    mappedTable.rewrite!(await withMapping(source), corrections, dirname(source.path)),
};

function recognise(head: ManifestHead): boolean {
  const name = basename(head.path).toLowerCase();
  if (name === 'metadata.jsonl') return head.lines.some(({ text }) => /"(\w+_)?file_name"\s*:/.test(text));
  const table = name === 'metadata.csv' ? surveyTable(head) : null;
  // LJSpeech's file has the same name, with pipes, or with ids in place of file names.
  if (!table || table.separator === '|') return false;
  const index = table.names.findIndex((column) => fileColumn.test(column));
  return table.sample.some((cells) => isAudioName(cells[index]?.trim() ?? ''));
}

/** Each row is a whole file. Columns named `start` and `end` only say where it was cut from, and `id` may be anything. */
async function withMapping(source: Source): Promise<Source> {
  const { columns } = await planMapping(await readHead(source.path), {});
  const audio = columns.includes('file_name') ? 'file_name' : columns.find((column) => fileColumn.test(column));
  const id = columns.includes('clip_id') ? 'clip_id' : null;
  return { ...source, mapping: { audio, id, start: null, end: null } };
}
