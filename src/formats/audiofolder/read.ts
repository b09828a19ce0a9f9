import { basename, dirname } from 'node:path';
import { isAudioName } from '../file-names.ts';
import { ManifestPaths } from '../manifest-paths.ts';
import { type ManifestHead, readHead } from '../manifest.ts';
import type { Reader } from '../reader.ts';
import type { Source } from '../source.ts';
import { headingKey } from '../table/columns.ts';
import { mappedTable } from '../table/mapped.ts';
import { planMapping } from '../table/plan.ts';
import { tableFormat } from '../table/read.ts';
import { surveyTable } from '../table/survey.ts';

const fileColumn = /^(\w+_)?file[_ ]?name$/i;

/** Hugging Face's audiofolder: a table named `metadata`, in which only the column `file_name` has a fixed meaning. */
export const audiofolder: Reader = {
  recognise,
  async *read(path) {
    const { reader, source } = await readerOf(path);
    yield* reader.read(path, source);
  },
  async rewrite({ path }, corrections) {
    const { reader, source } = await readerOf(path);
    // `datasets` refuses a path that leaves the metadata's folder, so paths stay as they are.
    return reader.rewrite!(source, corrections, dirname(path));
  },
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
async function readerOf(path: string): Promise<{ reader: Reader; source: Source }> {
  const { columns, mapping: guess } = await planMapping(await readHead(path), {});
  const audio = columns.includes('file_name') ? 'file_name' : columns.find((column) => fileColumn.test(column));
  const id = columns.includes('clip_id') ? 'clip_id' : null;
  const source: Source = { format: 'audiofolder', path, mapping: { audio, id, start: null, end: null } };
  if (!/\.csv$/i.test(path)) return { reader: mappedTable, source };

  // Left to itself, a mapped table of this shape would follow LJSpeech, and look in `wavs/` first.
  const heading = (column?: string | null) => (column ? [headingKey(column)] : []);
  const { text, speaker, label } = guess;
  const reader = tableFormat({
    isCsv: true,
    headings: { audio: heading(audio), text: heading(text), speaker: heading(speaker), label: heading(label) },
    required: [],
    locator() {
      const paths = new ManifestPaths(path);
      return (cell) => paths.locate(cell);
    },
  });
  return { reader, source };
}
