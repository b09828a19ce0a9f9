import { join } from 'node:path';
import type { OutputFile } from '../../export/writer.ts';
import { walkFolders } from '../folder/walk.ts';
import { cannotHold, Corrections, editLines, portablePath } from '../rewrite.ts';
import type { Correction } from '../source.ts';
import { isTranscriptName, readChapter } from './chapters.ts';
import type { Edition } from './editions.ts';

/** Every chapter's transcript file at its place under the root, and the corrected clips' own text files. */
export async function rewriteChapters(root: string, edition: Edition, list: Correction[]): Promise<OutputFile[]> {
  const corrections = new Corrections(list);
  const output: OutputFile[] = [];
  for await (const folder of walkFolders(root)) {
    const nameOf = (name: string) => portablePath(root, join(folder.path, name));
    const transcripts = folder.files.filter((name) => isTranscriptName(name, edition));
    const edits = new Map<string, string | null>();
    /** Lines for audio that had none. */
    const added: string[] = [];

    for (const clip of (await readChapter(folder, edition)).clips) {
      const correction = corrections.take(clip);
      const place = `${clip.file}:${clip.line}`;
      if (correction?.excluded) edits.set(place, null);
      if (!correction || correction.excluded || correction.text === null) continue;

      const { id } = clip;
      const { text } = correction;
      if (/[\t\r\n]/.test(text)) throw cannotHold(id, clip.file ?? root, 'it holds a tab or a line break');
      const rawText = clip.extra?.raw_text as string | undefined;
      const line = edition.spell({ id, text, rawText: rawText === clip.text ? text : rawText });
      if (clip.file) edits.set(place, line);
      else added.push(line);

      const sidecar = edition.sidecars[0] && id + edition.sidecars[0];
      if (sidecar && folder.files.includes(sidecar)) output.push({ name: nameOf(sidecar), content: text });
    }

    if (transcripts.length === 0 && added.length > 0) {
      const chapter = added[0]!.split(/\s/)[0]!.split(edition.joiner).slice(0, 2).join(edition.joiner);
      output.push({ name: nameOf(chapter + edition.ending), content: `${added.splice(0).join('\n')}\n` });
    }
    for (const name of transcripts) {
      const file = join(folder.path, name);
      const content = await editLines(file, ({ number }) => edits.get(`${file}:${number}`), added.splice(0));
      output.push({ name: nameOf(name), content });
    }
  }
  corrections.checkAllTaken(root);
  return output;
}
