import { basename, dirname, join } from 'node:path';
import { isAudioName, splitNamed, stemOf } from '../file-names.ts';
import type { Listing } from '../folder/walk.ts';
import { BadRow, tryRow } from '../manifest.ts';
import { blankClip, type SourceBatch } from '../source.ts';
import { readLines, TextFileError } from '../text-file.ts';
import { attachTranscripts, type PendingTranscript } from '../transcript-files.ts';
import { quote } from '../values.ts';
import type { Edition } from './editions.ts';

export function isTranscriptName(name: string, { ending }: Edition): boolean {
  return name.toLowerCase().endsWith(ending);
}

/** The clips of one folder: those that its transcripts list, and then any audio that they leave out. */
export async function readChapter({ path, files, problems }: Listing, edition: Edition): Promise<SourceBatch> {
  const batch: SourceBatch = { clips: [], problems };
  const audioNames = new Map<string, string>();
  for (const name of files.filter(isAudioName)) {
    // A converted copy may lie beside the original.
    if (!audioNames.has(stemOf(name)) || name.endsWith(edition.audioExtension)) audioNames.set(stemOf(name), name);
  }
  const split = splitOfChapter(path);
  const add = (id: string) => {
    const clip = blankClip(id, join(path, audioNames.get(id) ?? id + edition.audioExtension));
    clip.speaker = id.includes(edition.joiner) ? id.split(edition.joiner)[0]! : null;
    clip.split = split;
    batch.clips.push(clip);
    return clip;
  };

  for (const file of files.filter((name) => isTranscriptName(name, edition)).map((name) => join(path, name))) {
    try {
      for await (const lines of readLines(file)) {
        for (const { number, text: line, fault } of lines.filter(({ text }) => text.trim() !== '')) {
          tryRow(batch, file, number, () => {
            if (fault) throw new BadRow(fault);
            const { id, text, rawText } = edition.parse(line);
            if (!audioNames.has(id) && !/^\w+[-_][\w-]*\d$/.test(id))
              throw new BadRow(`${quote(id)} is not a clip's id.`);
            Object.assign(add(id), { text, file, line: number, extra: rawText ? { raw_text: rawText } : null });
          });
        }
      }
    } catch (error) {
      if (!(error instanceof TextFileError)) throw error;
      problems.push({ file, line: error.line, message: error.reason });
    }
  }

  const listed = new Set(batch.clips.map(({ id }) => id));
  const present = new Set(files);
  const pending: PendingTranscript[] = [];
  for (const id of audioNames.keys()) {
    if (listed.has(id)) continue;
    const names = edition.sidecars.map((ending) => id + ending).filter((name) => present.has(name));
    pending.push({ clip: add(id), files: names.map((name) => join(path, name)) });
  }
  problems.push(...(await attachTranscripts(pending)));
  return batch;
}

/** The subset is two folders above a chapter, whichever of them was opened. Flattened copies have it nearer. */
function splitOfChapter(chapter: string): string | null {
  const subset = basename(dirname(dirname(chapter)));
  const nearer = splitNamed(basename(chapter)) ?? splitNamed(basename(dirname(chapter)));
  const hasSpeakerFolder = /^\d+$/.test(basename(dirname(chapter)));
  return (
    nearer ??
    (hasSpeakerFolder && /^(train|dev|test)([-_]|$)/i.test(subset) ? subset.toLowerCase() : splitNamed(subset))
  );
}
