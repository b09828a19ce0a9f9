import { basename, dirname, join } from 'node:path';
import type { OutputFile } from '../../export/writer.ts';
import { UserError } from '../../errors.ts';
import { stemOf } from '../file-names.ts';
import { cannotHold, editText, hasMoved, portablePath, replaceSpans } from '../rewrite.ts';
import type { Correction } from '../source.ts';
import { readTextFile } from '../text-file.ts';
import { listExcluded, parseTranscript, rewriteTranscript } from '../transcript-files.ts';
import { quote } from '../values.ts';
import { parseTimedText } from './recordings.ts';
import { pairSidecars, type Sidecars } from './sidecars.ts';
import { listFolder } from './walk.ts';

/** Only the sidecar files that change, each at its place under the root. */
export async function rewriteSidecars(root: string, corrections: Correction[]): Promise<OutputFile[]> {
  const wholeFiles = corrections.filter(({ file }) => file === undefined);
  const output = listExcluded(root, wholeFiles);

  const retyped = wholeFiles.filter(({ text, excluded }) => text !== null && !excluded);
  for (const [folder, own] of groupBy(retyped, ({ audio }) => dirname(audio!))) {
    const { sidecarsOf } = pairSidecars((await listFolder(folder)).files);
    const stems = groupBy([...sidecarsOf.keys()], stemOf);
    for (const { id, audio, text } of own) {
      const name = basename(audio!);
      const isShared = (stems.get(stemOf(name))?.length ?? 0) > 1;
      const file = join(folder, await transcriptToChange(folder, name, sidecarsOf.get(name), isShared));
      output.push({ name: portablePath(root, file), content: await rewriteTranscript(file, id, text!) });
    }
  }

  const segments = corrections.filter(({ file, text, excluded }) => file !== undefined && (excluded || text !== null));
  for (const [file, own] of groupBy(segments, (correction) => correction.file!)) {
    output.push({
      name: portablePath(root, file),
      content: await editText(file, (text) => correctUtterances(file, text, own)),
    });
  }
  return output;
}

/** Timed labels are left alone, since a plain transcript beside them is read first. So is a file that two recordings share. */
async function transcriptToChange(
  folder: string,
  audio: string,
  sidecars: Sidecars | undefined,
  isShared: boolean,
): Promise<string> {
  const plain = sidecars?.plain ?? [];
  if (isShared) return plain.find((name) => stemOf(name) === audio) ?? `${audio}.txt`;
  for (const name of plain) {
    const content = await readTextFile(join(folder, name)).catch(() => '');
    if (!parseTranscript(content).timed || /\.txt$/i.test(name)) return name;
  }
  return `${stemOf(audio)}.txt`;
}

function correctUtterances(file: string, content: string, corrections: Correction[]): string {
  const { utterances } = parseTimedText(file, content);
  const byLine = new Map(utterances.map((utterance) => [utterance.line, utterance]));
  const replacements = corrections.map(({ id, line, text, excluded }) => {
    const utterance = byLine.get(line!);
    if (!utterance) throw hasMoved(id, file);
    const { edit } = utterance;
    if (!edit) {
      const reason = "it is pieced together from rolling captions or an aligner's words. Export in another format.";
      throw new UserError('bad-source', `${id} cannot be corrected in ${basename(file)}: ${reason}`);
    }
    return excluded ? edit.removal : { span: edit.span, text: edit.spell(text!) };
  });
  const corrected = replaceSpans(content, replacements);

  const changes = new Map(corrections.map((correction) => [correction.line, correction]));
  const readBack = parseTimedText(file, corrected).utterances;
  for (const [index, { line }] of utterances.filter((kept) => !changes.get(kept.line)?.excluded).entries()) {
    const change = changes.get(line);
    const text = readBack[index]?.text ?? '';
    if (change && text !== change.text) throw cannotHold(change.id, file, `it would be read back as ${quote(text)}`);
  }
  return corrected;
}

function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(item);
  }
  return groups;
}
