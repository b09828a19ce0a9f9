import { basename } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { OutputFile } from '../../export/writer.ts';
import { isAudioName } from '../file-names.ts';
import { headOf, type ManifestHead, readHead } from '../manifest.ts';
import { cannotHold, Corrections, editLines, pathMover, replaceSpans, type Span } from '../rewrite.ts';
import type { Correction } from '../source.ts';
import { decodeEachLine, encodingOf, gzipName, lineBreak, readLines } from '../text-file.ts';
import { quote } from '../values.ts';
import { type Dialect, isBlank, splitCells } from './cells.ts';
import type { Layout } from './layout.ts';
import { readRows, type Table, type TableRow } from './rows.ts';

/** Cells are replaced where they stand, so that the rest of each row keeps its quotes and spacing. */
export async function rewriteTable(
  path: string,
  table: Table,
  layoutOf: (head: ManifestHead) => Layout,
  list: Correction[],
  folder: string,
): Promise<OutputFile[]> {
  const layout = layoutOf(await readHead(path));
  const corrections = new Corrections(list);
  const move = pathMover(path, folder);
  const edits = new Map<number, string | null>();
  const expected: { id: string; text: string | null }[] = [];

  const batches = readRows(path, table, layout, readLines(path), (row) => {
    const { clip, record, columns } = row;
    const correction = corrections.take(clip);
    const changes = new Map<number, string>();
    if (!correction?.excluded) {
      if (typeof correction?.text === 'string') {
        checkText(path, row, correction.text, layout);
        for (const [index, text] of textCells(row, correction.text)) changes.set(index, text);
      }
      const written = row.cells[columns.fields.audio]!.trim();
      const moved = isAudioName(written) ? move(written, clip.audio!) : null;
      if (moved !== null) changes.set(columns.fields.audio, moved);
      expected.push({ id: clip.id, text: correction?.text ?? clip.text });
      if (changes.size === 0) return;
    }
    record.text.split('\n').forEach((_, index) => edits.set(record.number + index, null));
    if (changes.size > 0) edits.set(record.number, setCells(row, changes, layout));
  });
  while (!(await batches.next()).done);
  corrections.checkAllTaken(path);

  const content = await editLines(path, ({ number }) => edits.get(number));
  if (expected.length > 0) await checkReadsBack(path, table, layoutOf, content, expected);
  return [{ name: basename(path), content }];
}

function checkText(path: string, { clip, columns }: TableRow, text: string, { quoting, separator }: Dialect): void {
  if (columns.fields.text === undefined) throw cannotHold(clip.id, path, 'it has no column for transcripts');
  if (quoting === 'csv') return;
  if (text.includes(separator))
    throw cannotHold(clip.id, path, `it holds ${quote(separator)}, which sets off the columns`);
  if (lineBreak.test(text)) throw cannotHold(clip.id, path, 'it holds a line break');
}

/** The transcript's cell, and those that copy it: LJSpeech's text as written where it is the same, and KSS's jamo. */
function textCells({ clip, cells, columns: { fields, others } }: TableRow, text: string): [number, string][] {
  const changes: [number, string][] = [[fields.text!, text]];
  // A blank transcript would otherwise be read as the text as written.
  if (fields.raw_text !== undefined && (cells[fields.raw_text] === clip.text || isBlank(text)))
    changes.push([fields.raw_text, text]);
  const decomposed = clip.text?.normalize('NFD');
  const copy = others.find((index) => decomposed !== clip.text && cells[index] === decomposed);
  return copy === undefined ? changes : [...changes, [copy, text.normalize('NFD')]];
}

function setCells({ record, cells, width, columns }: TableRow, changes: Map<number, string>, dialect: Dialect): string {
  const missing = Math.max(0, Math.max(...changes.keys()) + 1 - cells.length);
  const text = record.text + dialect.separator.repeat(missing);
  const starts: number[] = [];
  splitCells(text, dialect, Infinity, starts);
  const replacements = [...changes].map(([index, value]) => {
    const next = starts[index === columns.names.length - 1 ? width + missing : index + 1];
    const span: Span = [starts[index]!, next === undefined ? text.length : next - 1];
    return { span, text: spell(value, text.slice(...span), dialect) };
  });
  return replaceSpans(text, replacements);
}

/** A value as a cell, quoted and padded like the one that it replaces. */
function spell(value: string, old: string, { quoting, separator, padded }: Dialect): string {
  const bare = old.trim();
  // Between tabs or pipes, quotes around commas are what shows that a spreadsheet saved the file.
  const needsQuotes =
    value.includes(separator) || /["\r\n]|^\s|\s$/.test(value) || (separator !== ';' && value.includes(','));
  const cell = quoting === 'csv' && (needsQuotes || /^".*"$/s.test(bare)) ? `"${value.replaceAll('"', '""')}"` : value;
  return padded && bare !== '' ? old.replace(bare, () => cell) : cell;
}

/** A table's quoting and columns are worked out from its rows, so a correction can change how others are read. */
async function checkReadsBack(
  path: string,
  table: Table,
  layoutOf: (head: ManifestHead) => Layout,
  content: Buffer,
  expected: { id: string; text: string | null }[],
): Promise<void> {
  const bytes = gzipName.test(path) ? gunzipSync(content) : content;
  const lines = decodeEachLine(bytes, encodingOf(bytes), 1);
  const texts: (string | null)[] = [];
  for await (const { clips } of readRows(path, table, layoutOf(headOf(path, lines)), [lines])) {
    for (const { text } of clips) texts.push(text);
  }
  const index = expected.findIndex(({ text }, at) => text !== texts[at]);
  if (index < 0) return;
  const outcome =
    texts[index] === undefined ? 'its row would be lost' : `it would be read back as ${quote(texts[index])}`;
  throw cannotHold(expected[index]!.id, path, outcome);
}
