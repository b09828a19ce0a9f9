// Makes one dataset's bulk fixes again on another, such as its next release.
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readPathBytes } from '../audio/embedded.ts';
import { UserError } from '../errors.ts';
import type { Change } from '../project/changes.ts';
import type { Dataset } from '../project/dataset.ts';
import { textChange } from '../project/editor.ts';
import { parseFilter } from '../project/filter.ts';
import { findProjects } from '../project/find-projects.ts';
import { historyOf } from '../project/history.ts';
import { Journal } from '../project/journal.ts';
import { JOURNAL_FILE } from '../project/project-file.ts';
import { formatCount } from '../units.ts';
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

export async function replayFixes(dataset: Dataset, path: string, isTrial: boolean): Promise<Replay> {
  const inForce = historyOf(await journalsAt(dataset.runtime.home, path)).filter(({ undone }) => !undone);
  // Accepting is a judgement of what was heard, and does not carry over to clips that nobody has heard.
  const replayable = inForce.filter(
    ({ fix }) => fix !== null && !['accept', 'reopen', 'accept-drafts'].includes(fix.kind),
  );
  if (replayable.length === 0) throw new UserError('bad-request', `No bulk fix has been made in ${path}.`);
  const replay: Replay = { fixes: [], skipped: inForce.length - replayable.length };
  if (!isTrial) await takeNewTranscripts(dataset);

  const seen = new Set<string>();
  for (const { id, fix, where, replays } of replayable) {
    const request = { fix: fix!, filter: parseFilter(where ?? ''), replays: replays ?? id };
    if (seen.has(request.replays)) continue;
    seen.add(request.replays);
    const { changed } = isTrial ? await previewFix(dataset, request) : (await applyFix(dataset, request)).preview;
    replay.fixes.push({ title: describeFix(fix!), where: where ?? '', count: changed });
  }
  return replay;
}

/** Where a release has replaced the old one in place, a transcript that only rules had changed starts again from the new words. */
function takeNewTranscripts({ editor, catalogue, projects }: Dataset) {
  return editor.commit(async () => {
    const changes = projects.map((): Change[] => []);
    const conflicts = await catalogue.select(
      ['source', 'key', 'text', 'sourceText'],
      [{ field: 'is', op: '=', values: ['conflict'] }],
    );
    for (const clip of conflicts) {
      const wasTyped = projects[clip.source]!.journal.stepsOf(clip.key).some(
        ({ edit, change }) => change.field === 'text' && !edit.undone && !edit.fix && change.to !== change.source,
      );
      if (!wasTyped && clip.sourceText !== null) changes[clip.source]!.push(textChange(clip, clip.sourceText));
    }
    return { title: `Take the source's new transcripts: ${formatCount(changes.flat().length, 'clip')}`, changes };
  });
}
