// Carrying edits over to a dataset that has moved. They are copied, since the old place may only be a disk that is not mounted now.
import { existsSync, statSync } from 'node:fs';
import { appendFile, mkdir, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { JOURNAL_FILE, PROJECT_FILE, readProjectFile, type ProjectSettings } from './project-file.ts';
import { Project } from './project.ts';

const textOf = (path: string) => readFile(path, 'utf8').catch(() => '');

/** The projects of sources that looked like this one and are no longer where they were, the last edited first. */
export async function findMoved(home: string, { likeness, source }: ProjectSettings): Promise<Project[]> {
  const names = likeness ? await readdir(join(home, 'projects')).catch(() => []) : [];
  const found = [];
  for (const folder of names.map((name) => join(home, 'projects', name))) {
    if (!(await textOf(join(folder, PROJECT_FILE))).includes(likeness)) continue;
    const settings = await readProjectFile(folder).catch(() => null);
    if (
      !settings ||
      !('source' in settings) ||
      settings.source.format !== source.format ||
      existsSync(settings.source.path)
    )
      continue;
    const journal = statSync(join(folder, JOURNAL_FILE), { throwIfNoEntry: false });
    found.push({ project: new Project(folder, settings), editedMs: journal?.size ? journal.mtimeMs : 0 });
  }
  return found.sort((a, b) => b.editedMs - a.editedMs).map(({ project }) => project);
}

/** Appends the lines of `from`'s journal that the one in `folder` lacks. Every line has an id of its own. */
export async function copyNewEdits(from: Project, folder: string): Promise<void> {
  const journal = join(folder, JOURNAL_FILE);
  const own = await textOf(journal);
  const known = new Set(['', ...own.split('\n')]);
  const lines = (await textOf(from.journal.path)).split('\n').filter((line) => !known.has(line));
  if (lines.length === 0) return;
  await mkdir(folder, { recursive: true });
  await appendFile(journal, `${own === '' || own.endsWith('\n') ? '' : '\n'}${lines.join('\n')}\n`, { flush: true });
}
