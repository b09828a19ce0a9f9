// Makes one dataset's bulk fixes again on another, such as its next release.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readPathBytes } from '../audio/embedded.ts';
import { auditorOf } from '../audit/auditor.ts';
import { UserError } from '../errors.ts';
import type { Edit } from '../project/changes.ts';
import type { Dataset } from '../project/dataset.ts';
import { parseFilter } from '../project/filter.ts';
import { findProjects } from '../project/find-projects.ts';
import { historyOf } from '../project/journal/history.ts';
import { Journal } from '../project/journal/journal.ts';
import { JOURNAL_FILE } from '../project/project-file.ts';
import { parseRecipe } from '../recipes/parse.ts';
import { applyFix, previewFix } from './apply.ts';
import { describeFix } from './titles.ts';

export interface Replay {
  fixes: { title: string; where: string; count: number }[];
  skipped: number;
}

/** A journal is read where it lies, so that the old release itself need no longer exist. */
async function journalsAt(home: string, path: string): Promise<Journal[]> {
  const file = statSync(path, { throwIfNoEntry: false })?.isDirectory() ? join(path, JOURNAL_FILE) : path;
  const head = existsSync(file) ? await readPathBytes(file, 64).catch(() => '') : '';
  const journals = Buffer.from(head).includes('{"op":')
    ? [new Journal(file)]
    : (await findProjects(home, [path], {})).map(({ journal }) => journal);
  for (const journal of journals) await journal.catchUp();
  return journals;
}

const originOf = ({ replays, id }: Edit) => replays ?? id;

/** Oldest first, each once. */
function editsInForce(journals: Journal[]): Edit[] {
  const partOf = (id: string) => journals.map((journal) => journal.editWithId(id)).find((edit) => edit && !edit.undone);
  return historyOf(journals).flatMap(({ id }) => partOf(id) ?? []);
}

/**
 * Fixes that this dataset has had already, as when a release has overwritten the old one, are reverted first. So each is
 * made once, in order, on the rows as they are now. If one is refused, everything is put back.
 */
export async function replayFixes(dataset: Dataset, path: string, isTrial: boolean): Promise<Replay> {
  const inForce = editsInForce(await journalsAt(dataset.runtime.home, path));
  // Accepting is a judgement of what was heard, and does not carry over to clips that nobody has heard.
  const fixes = inForce.filter(({ fix }) => fix && !['accept', 'reopen', 'accept-drafts'].includes(fix.kind));
  if (fixes.length === 0) throw new UserError('bad-request', `No bulk fix has been made in ${path}.`);
  const { editor, projects } = dataset;
  const journals = projects.map(({ journal }) => journal);
  const origins = new Set(fixes.map(originOf));
  const madeHere = () => (isTrial ? [] : editsInForce(journals).filter((edit) => origins.has(originOf(edit))));

  await dataset.catchUp();
  const earlier = madeHere();
  const replay: Replay = { fixes: [], skipped: inForce.length - fixes.length };
  try {
    for (const { id } of [...earlier].reverse()) await editor.revisit('undo', id);
    for (const edit of fixes) {
      const first = journals.flatMap((journal) => journal.allEdits()).find((own) => originOf(own) === originOf(edit));
      const request = {
        fix: edit.fix!,
        filter: parseFilter(edit.where ?? ''),
        replays: { id: originOf(edit), firstMadeAt: first?.madeAt },
      };
      const { changed } = await auditingAs(dataset, edit.audited, async () =>
        isTrial ? previewFix(dataset, request) : (await applyFix(dataset, request)).preview,
      );
      replay.fixes.push({ title: describeFix(request.fix), where: edit.where ?? '', count: changed });
    }
    return replay;
  } catch (error) {
    for (const { id } of madeHere().reverse()) await editor.revisit('undo', id);
    for (const { id } of earlier) await editor.revisit('redo', id);
    throw error;
  }
}

/** A filter on findings has to mean what it meant, under the same recipe and thresholds. */
async function auditingAs<T>(dataset: Dataset, audited: Edit['audited'], work: () => Promise<T>): Promise<T> {
  if (!audited) return work();
  const auditor = auditorOf(dataset);
  const [recipe, thresholds] = [dataset.trialRecipe, auditor.trialThresholds];
  [dataset.trialRecipe, auditor.trialThresholds] = [parseRecipe(audited.recipe), audited.thresholds];
  try {
    return await work();
  } finally {
    [dataset.trialRecipe, auditor.trialThresholds] = [recipe, thresholds];
  }
}
