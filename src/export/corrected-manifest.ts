import { basename, join } from 'node:path';
import { UserError } from '../errors.ts';
import { readers } from '../formats/registry.ts';
import { DRAFT_FIELD, sourceFormats, type Correction } from '../formats/source.ts';
import type { Dataset } from '../project/dataset.ts';
import { EXCLUDED, type LeftOut } from '../recipes/left-out.ts';
import { chosenColumns, leaveOut } from '../recipes/training-set.ts';
import { seriesNamer } from './names.ts';
import type { ExportReport } from './report.ts';
import { settingsOf, type ExportRequest } from './settings.ts';
import type { OutputFile } from './writer.ts';

function refuseAdjusted(id: string): never {
  const limit =
    'A corrected manifest holds only new transcripts and exclusions, but the audio, speaker, label or split of';
  throw new UserError('refused', `${limit} ${id} has been edited. Export in another format, such as nemo or lhotse.`);
}

const isMarkedDraft = (extra: string | null) =>
  Boolean(extra?.includes(DRAFT_FIELD) && (JSON.parse(extra) as Record<string, unknown>)[DRAFT_FIELD]);

function refuseMarked(id: string): never {
  throw new UserError(
    'refused',
    `The draft of ${id} has been corrected or accepted, but its ${DRAFT_FIELD} can be cleared only in a NeMo manifest. Export in another format, such as nemo or lhotse.`,
  );
}

/** Each source's own manifest with the edits made. Clips that the filter does not choose are dropped from it, like excluded ones. */
export async function correctManifests(dataset: Dataset, request: ExportRequest) {
  const { filter, recipe } = request;
  const settings = settingsOf(request, { isMostlyFlac: false, blankId: 0 });
  const { folder } = settings;
  const chosen = new Set((await dataset.catalogue.select([], filter)).map(({ n }) => n));
  const corrections = dataset.projects.map((): Correction[] => []);
  const leftOut: LeftOut[] = [];
  const modelLabelled: ExportReport['modelLabelled'] = [];
  const kept = { clips: 0, seconds: 0 };
  for await (const rows of dataset.catalogue.scan(
    [...chosenColumns, 'sourceText', 'sourceId', 'adjusted', 'extra'],
    [],
    'listed',
  )) {
    for (const clip of rows) {
      // A clip that was cut is not among the chosen, and none of its pieces may be, so its row is dropped.
      const excluded = clip.excluded || !chosen.has(clip.n);
      if (!excluded && clip.adjusted) refuseAdjusted(clip.id);
      if (!excluded) {
        kept.clips++;
        kept.seconds += clip.duration ?? 0;
      } else if (chosen.has(clip.n)) leftOut.push(leaveOut(dataset, clip, EXCLUDED));
      // A manifest has no place to mark a draft, which would then pass for a person's words.
      if (!excluded && clip.draftBy !== null) modelLabelled.push({ id: clip.id, by: clip.draftBy });
      const isUnchanged = clip.text === clip.sourceText || clip.draftBy !== null;
      const unmarks = !excluded && clip.draftBy === null && Boolean(clip.text) && isMarkedDraft(clip.extra);
      if (unmarks && dataset.projects[clip.source]!.source.format !== 'nemo') refuseMarked(clip.id);
      if (clip.n < 0 || (!excluded && isUnchanged && !unmarks)) continue;
      corrections[clip.source]!.push({
        id: clip.sourceId ?? clip.key,
        audio: clip.audio,
        file: clip.file ?? undefined,
        line: clip.line,
        text: isUnchanged ? null : clip.text,
        excluded,
        unmarks,
      });
    }
  }

  const rewriteInto = async (subfolders: string[]) => {
    const files: OutputFile[] = [];
    for (const [index, { source }] of dataset.projects.entries()) {
      const reader = readers[source.format];
      if (!reader.rewrite)
        throw new UserError(
          'refused',
          `This source (${sourceFormats[source.format]}) has no manifest to correct. Export in another format.`,
        );
      const subfolder = subfolders[index]!;
      for (const file of await reader.rewrite(source, corrections[index]!, join(folder, subfolder)))
        files.push({ ...file, name: subfolder + file.name });
    }
    return files;
  };
  // train.csv and dev.csv can lie side by side, but two Kaldi directories each need their own folder.
  let files = await rewriteInto(dataset.projects.map(() => ''));
  if (new Set(files.map(({ name }) => name.toLowerCase())).size < files.length) {
    const nameOf = seriesNamer(recipe);
    files = await rewriteInto(
      dataset.projects.map(({ source }) => `${nameOf(source.split ?? basename(source.path))}/`),
    );
  }
  return { settings, files, leftOut, modelLabelled, ...kept };
}
