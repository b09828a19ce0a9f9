import { join } from 'node:path';
import type { OutputFile } from '../../export/writer.ts';
import { UserError } from '../../errors.ts';
import { linesOf } from '../clip-files.ts';
import { Corrections, editLines } from '../rewrite.ts';
import type { Correction, SourceBatch } from '../source.ts';
import { quote } from '../values.ts';
import { keysOf, openDirectory } from './directory.ts';
import { type KeyedLine, readKeyedLines, sortedByKey, splitKey, wordsOf } from './keyed-file.ts';
import { whyNotKaldiText } from './text.ts';

/** Every keyed file of the directory, so that they still agree. `batches` are its clips, read afresh. */
export async function rewriteKaldi(
  folder: string,
  batches: AsyncIterable<SourceBatch>,
  list: Correction[],
): Promise<OutputFile[]> {
  const { files, index } = await openDirectory(folder);
  const rowsOf = async (name: string) => {
    const blocks: KeyedLine[][] = [];
    if (files.includes(name)) for await (const { rows } of readKeyedLines(join(folder, name))) blocks.push(rows);
    return blocks.flat();
  };
  const keys = new Map((await rowsOf(index)).map(({ line, key }) => [line, key]));

  const corrections = new Corrections(list);
  const excluded = new Set<string>();
  const texts = new Map<string, string>();
  for await (const { clips } of batches) {
    for (const clip of clips) {
      const correction = corrections.take(clip);
      if (correction?.excluded) excluded.add(keys.get(clip.line!)!);
      else if (correction) texts.set(keys.get(clip.line!)!, checkText(clip.id, correction.text!));
    }
  }
  corrections.checkAllTaken(folder);

  const gone = {
    utterance: excluded,
    recording: leftEmpty(await rowsOf('segments'), excluded),
    speaker: leftEmpty(await rowsOf('utt2spk'), excluded),
  };
  const output: OutputFile[] = [];
  for (const name of files) {
    const kind = keysOf(name, index);
    if (name === 'text' || (!kind && name !== 'frame_shift')) continue;
    const content = await editLines(join(folder, name), ({ text }) => {
      const { key, value } = splitKey(text);
      if (kind && gone[kind].has(key)) return null;
      const utterances = name === 'spk2utt' ? wordsOf(value) : [];
      const kept = utterances.filter((utterance) => !excluded.has(utterance));
      return kept.length === utterances.length ? undefined : `${key} ${kept.join(' ')}`;
    });
    output.push({ name, content });
  }
  if (files.includes('text'))
    output.push({ name: 'text', content: await editTexts(join(folder, 'text'), texts, excluded) });
  else if (texts.size > 0)
    output.push({
      name: 'text',
      content: linesOf(
        sortedByKey([...texts], ([key]) => key),
        textLine,
      ),
    });
  return output;
}

function checkText(id: string, text: string): string {
  const reason = whyNotKaldiText(text);
  if (reason)
    throw new UserError(
      'bad-source',
      `${quote(id)} cannot be corrected. ${reason} Change it, or export in another format.`,
    );
  return text;
}

const textLine = ([key, text]: [string, string]) => `${key} ${text}`.trimEnd();

/** The speakers or recordings that had utterances, all of them now excluded. Each row starts with its owner. */
function leftEmpty(rows: KeyedLine[], excluded: Set<string>): Set<string> {
  const ownerOf = ({ value }: KeyedLine) => splitKey(value).key;
  const kept = new Set(rows.filter(({ key }) => !excluded.has(key)).map(ownerOf));
  return new Set(rows.map(ownerOf).filter((owner) => !kept.has(owner)));
}

/** A transcript for an utterance that had none goes where it keeps the file sorted. */
async function editTexts(path: string, texts: Map<string, string>, excluded: Set<string>): Promise<Buffer> {
  const unplaced = new Map(texts);
  const present: string[] = [];
  await editLines(path, ({ text, fault }) => {
    const { key } = splitKey(text);
    unplaced.delete(key);
    if (key !== '' && !fault) present.push(key);
    return undefined;
  });

  const before = new Map<string, string[]>();
  const waiting: string[] = [];
  for (const key of unplaced.size > 0 ? sortedByKey([...new Set(present), ...unplaced.keys()], (one) => one) : []) {
    if (unplaced.has(key)) waiting.push(textLine([key, unplaced.get(key)!]));
    else if (waiting.length > 0) before.set(key, waiting.splice(0));
  }

  const edit = ({ text }: { text: string }) => {
    const { key } = splitKey(text);
    const corrected = texts.get(key);
    if (corrected === undefined && !excluded.has(key) && !before.has(key)) return undefined;
    const own = excluded.has(key) ? [] : [corrected === undefined ? text : textLine([key, corrected])];
    const lines = [...(before.get(key) ?? []), ...own];
    before.delete(key);
    return lines.join('\n') || null;
  };
  return editLines(path, edit, waiting);
}
