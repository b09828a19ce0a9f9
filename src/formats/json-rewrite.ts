import { basename } from 'node:path';
import type { OutputFile } from '../export/writer.ts';
import { type JsonFormat, readJsonClips } from './json-clips.ts';
import { asRow, isDocument, type JsonRow, jsonString } from './json-rows.ts';
import { readHead } from './manifest.ts';
import { cannotHold, Corrections, editLines, editText, pathMover, replaceSpans, type Span } from './rewrite.ts';
import { DRAFT_FIELD, type Correction, type SourceClip } from './source.ts';

/** A row's text, and what takes its place: null drops it. */
type Change = [before: string, after: string | null];

/** Values are replaced where they stand, so that key order, spacing and the spelling of numbers all stay. */
export async function rewriteJson(
  path: string,
  format: JsonFormat,
  list: Correction[],
  folder: string,
): Promise<OutputFile[]> {
  const head = await readHead(path);
  const corrections = new Corrections(list);
  const move = pathMover(path, folder);

  const correct = (row: JsonRow, before: string, clip: SourceClip | undefined): string | null => {
    if (!clip || !('value' in row)) return before;
    const correction = corrections.take(clip);
    if (correction?.excluded) return null;
    let after = before;
    for (const { field, written, path: file } of format.pathsOf(asRow(row.value), clip)) {
      const moved = move(written, file);
      if (moved !== null) after = setField(after, field, moved);
    }
    if (correction?.unmarks) after = setField(after, [DRAFT_FIELD], '');
    if (typeof correction?.text !== 'string') return after;
    if (!format.textField) throw cannotHold(clip.id, path, 'no field is mapped to the text');
    return setField(after, format.textField, correction.text);
  };

  const changes = new Map<number, Change[]>();
  const batches = readJsonClips(head, format, (row, clip) => {
    if (row.text === undefined) return;
    if (!changes.has(row.line)) changes.set(row.line, []);
    changes.get(row.line)!.push([row.text, correct(row, row.text, clip)]);
  });
  while (!(await batches.next()).done);
  corrections.checkAllTaken(path);

  const isWhole = isDocument(head.lines) || /^\s*\[/.test(head.lines[0]?.text ?? '');
  const content = isWhole
    ? await editText(path, (text) => applyChanges(text, [...changes.values()].flat()))
    : await editLines(path, ({ number, text }) => {
        const own = changes.get(number) ?? [];
        return own.every(([before, after]) => before === after) ? undefined : applyChanges(text, own) || null;
      });
  return [{ name: basename(path), content }];
}

/** The changes are those of all the text's rows, in order. A dropped row takes one of the gaps beside it along. */
function applyChanges(text: string, changes: Change[]): string {
  let result = '';
  let at = 0;
  let keptAny = false;
  for (const [before, after] of changes) {
    const start = text.indexOf(before, at);
    const gap = text.slice(at, start);
    if (at === 0 || (keptAny && after !== null) || /[^\s,]/.test(gap)) result += gap;
    result += after ?? '';
    keptAny ||= after !== null;
    at = start + before.length;
  }
  return result + text.slice(at);
}

/** Sets a field in the text of a JSON object, adding it at the end if it is not there. */
function setField(object: string, [key, ...inner]: string[], value: string): string {
  const span = valueSpan(object, key!);
  const old = span ? object.slice(...span) : '';
  const text = inner.length > 0 ? setField(old.startsWith('{') ? old : '{}', inner, value) : JSON.stringify(value);
  if (span) return replaceSpans(object, [{ span, text: old.startsWith('[') ? `[${text}]` : text }]);

  const body = object.slice(0, object.lastIndexOf('}')).trimEnd();
  const space = /"\s*: /.test(object) ? ' ' : '';
  const comma = body.endsWith('{') ? '' : `,${space}`;
  return `${body}${comma}${JSON.stringify(key)}:${space}${text}${object.slice(body.length)}`;
}

const token = new RegExp(`${jsonString}|[{}[\\],:]`, 'gs');

/** Of two fields with one key, the last counts, as in JSON.parse. */
function valueSpan(object: string, key: string): Span | null {
  let found: Span | null = null;
  let depth = 0;
  let previous = '';
  let start = -1;
  for (const { 0: text, index } of object.matchAll(token)) {
    if (depth === 1 && text === ':' && JSON.parse(previous) === key) start = index + 1;
    else if (depth === 1 && start >= 0 && (text === ',' || text === '}')) {
      const value = object.slice(start, index);
      found = [index - value.trimStart().length, start + value.trimEnd().length];
      start = -1;
    }
    if (text === '{' || text === '[') depth++;
    else if (text === '}' || text === ']') depth--;
    previous = text;
  }
  return found;
}
