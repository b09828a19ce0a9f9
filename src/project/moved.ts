// Carrying edits over to a dataset that has moved. They are copied, since the old place may only be a disk that is not mounted now.
import { createHash } from 'node:crypto';
import { createReadStream, existsSync, statSync } from 'node:fs';
import { appendFile, mkdir, readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { appendLine } from './journal/journal-file.ts';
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
  const known = new Set<string>();
  for await (const line of linesOf(journal)) known.add(digestOf(line));
  let copied = 0;
  for await (const line of linesOf(from.journal.path)) {
    if (known.has(digestOf(line))) continue;
    if (copied++ === 0) await mkdir(folder, { recursive: true });
    await appendLine(journal, [Buffer.from(line)], { sync: false });
  }
  if (copied > 0) await appendFile(journal, '', { flush: true });
}

const digestOf = (line: string) => createHash('sha1').update(line).digest('base64');

/** A journal may be longer than a string can be. */
async function* linesOf(path: string): AsyncGenerator<string> {
  if (!existsSync(path)) return;
  for await (const line of createInterface({ input: createReadStream(path), crlfDelay: Infinity }))
    if (line) yield line;
}
