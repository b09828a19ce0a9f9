import { basename } from 'node:path';
import type { OutputFile } from '../../export/writer.ts';
import { linesOf } from '../clip-files.ts';
import { asRow, isDocument, isRow, type Row } from '../json-rows.ts';
import { BadRow, readHead } from '../manifest.ts';
import { cannotHold, Corrections, editLines, editText } from '../rewrite.ts';
import type { Correction, Source } from '../source.ts';
import { idOf, withoutPadding } from './clips.ts';
import { gzip } from './cuts.ts';
import { kindOf, siblingOf } from './manifests.ts';
import { channelsOf } from './media.ts';
import { listOf, readRows } from './rows.ts';

/** The row to write in a row's place: null drops it, and undefined keeps its text. */
type Edit = (row: Row, line: number) => Row | null | undefined;

export async function rewriteLhotse({ path }: Source, list: Correction[]): Promise<OutputFile[]> {
  const corrections = new Corrections(list);
  const kind = await kindOf(path);
  let files: OutputFile[];
  if (kind === 'supervisions') files = await rewritePair(siblingOf(path, 'recordings')!, path, corrections);
  else if (kind === 'recordings') files = await rewritePair(path, null, corrections);
  else files = [await editRows(path, (row, line) => correctCut(row, line, corrections))];
  corrections.checkAllTaken(path);
  return files;
}

function correctSupervision(row: Row, line: number, corrections: Corrections): ReturnType<Edit> {
  const correction = corrections.take({ id: idOf(row), line });
  return correction && (correction.excluded ? null : { ...row, text: correction.text });
}

function correctCut(row: Row, line: number, corrections: Corrections): ReturnType<Edit> {
  const cut = withoutPadding(row);
  const supervisions = listOf(cut.supervisions, 'supervisions');
  if (supervisions.length === 0) {
    const recordingId = cut.recording ? asRow(cut.recording).id : asRow(cut.features ?? {}).recording_id;
    supervisions.push({
      id: row.id,
      recording_id: recordingId ?? row.id,
      start: 0,
      duration: cut.duration,
      channel: cut.channel,
    });
  }
  const edits = supervisions.map((one) => unlessBad(() => correctSupervision(asRow(one), line, corrections)));
  if (edits.every((edit) => edit === undefined)) return undefined;
  cut.supervisions = supervisions.flatMap((one, index) => (edits[index] === null ? [] : [edits[index] ?? one]));
  return edits.every((edit) => edit === null) ? null : row;
}

/** A recording that had no supervision gains one when it is transcribed. */
async function rewritePair(
  recordings: string,
  supervisions: string | null,
  corrections: Corrections,
): Promise<OutputFile[]> {
  /** For each recording that has supervisions, whether any is left. */
  const isKept = new Map<unknown, boolean>();
  const correct: Edit = (row, line) => {
    const edit = unlessBad(() => correctSupervision(row, line, corrections));
    isKept.set(row.recording_id, edit !== null || isKept.get(row.recording_id) === true);
    return edit;
  };
  const changes = supervisions === null ? null : await collectEdits(supervisions, correct);

  const added: Row[] = [];
  const recordingsFile = await editRows(recordings, (row, line) => {
    if (isKept.has(row.id)) return isKept.get(row.id) ? undefined : null;
    const channels = channelsOf(row);
    const whole = {
      id: row.id,
      recording_id: row.id,
      start: 0,
      duration: row.duration,
      channel: channels.length === 1 ? channels[0] : channels,
    };
    const edit = correctSupervision(whole, line, corrections);
    if (edit) added.push(edit);
    return edit === null ? null : undefined;
  });
  if (changes) return [recordingsFile, await applyEdits(supervisions!, changes, added)];
  if (added.length === 0) return [recordingsFile];

  const name = basename(recordings)
    .replace('recordings', 'supervisions')
    .replace(/\.json(?=\.gz$|$)/i, '.jsonl');
  if (!name.includes('supervisions'))
    throw cannotHold(String(added[0]!.id), recordings, 'it holds only recordings, and its name does not say so');
  const lines = linesOf(added, (row) => JSON.stringify(row));
  return [recordingsFile, { name, content: /\.gz$/i.test(name) ? gzip(lines) : lines }];
}

/** A row that cannot be read was never a clip, so it has no correction. */
function unlessBad<Value>(make: () => Value): Value | undefined {
  try {
    return make();
  } catch (error) {
    if (error instanceof BadRow) return undefined;
    throw error;
  }
}

interface Changes {
  isWhole: boolean;
  /** The rows that each changed line now holds. In a file that is one JSON array, every line's. */
  lines: Map<number, string[]>;
}

async function editRows(path: string, edit: Edit): Promise<OutputFile> {
  return applyEdits(path, await collectEdits(path, edit), []);
}

async function collectEdits(path: string, edit: Edit): Promise<Changes> {
  const head = await readHead(path);
  const isWhole = isDocument(head.lines) || /^\s*\[/.test(head.lines[0]?.text ?? '');
  const lines = new Map<number, string[]>();
  let current = { line: 0, texts: [] as string[] };
  for await (const rows of readRows(path)) {
    for (const row of rows) {
      if (row.line !== current.line) current = { line: row.line, texts: [] };
      const value = 'value' in row && row.value;
      const edited = isRow(value) ? unlessBad(() => edit(value, row.line)) : undefined;
      if (edited !== null) current.texts.push(edited ? JSON.stringify(edited) : (row.text ?? ''));
      if (isWhole || edited !== undefined) lines.set(row.line, current.texts);
    }
  }
  return { isWhole, lines };
}

async function applyEdits(path: string, { isWhole, lines }: Changes, added: Row[]): Promise<OutputFile> {
  const tail = added.map((row) => JSON.stringify(row));
  const content = isWhole
    ? await editText(path, () => `[\n${[...lines.values(), tail].flat().join(',\n')}\n]\n`)
    : await editLines(
        path,
        ({ number }) => (lines.has(number) ? lines.get(number)!.join('\n') || null : undefined),
        tail,
      );
  return { name: basename(path), content };
}
