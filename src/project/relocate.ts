import { existsSync } from 'node:fs';
import { dirname, resolve, sep } from 'node:path';
import { parseAudioPath } from '../audio/embedded.ts';
import { UserError } from '../errors.ts';
import type { Dataset } from './dataset.ts';
import type { Relocation } from './project-file.ts';

/** How many missing files are searched for one by one. Each that is found gives a rule for all the others near it. */
const MOST_SEARCHES = 200;

export interface Relocated {
  rules: Relocation[];
  /** Counts of files that were missing. */
  found: number;
  stillMissing: number;
}

export function relocated(path: string, rules: Relocation[]): string {
  return rules.reduce((moved, { from, to }) => (moved.startsWith(from) ? to + moved.slice(from.length) : moved), path);
}

const asPrefix = (folder: string) => (folder.endsWith(sep) ? folder : folder + sep);
const isThere = (path: string) => existsSync(parseAudioPath(path).file);

/**
 * Points missing audio at the folder `to`, and saves that in the projects. With `from`, that prefix is replaced;
 * without, the prefix is worked out. The dataset must be opened again to see the result.
 */
export async function relocate(
  dataset: Dataset,
  { from, to }: { from: string | null; to: string },
): Promise<Relocated> {
  await dataset.measure();
  const folder = asPrefix(resolve(to));
  if (!existsSync(folder)) throw new UserError('bad-request', `There is no folder ${resolve(to)}.`);
  const missing = new Set<string>();
  const present = new Set<string>();
  for await (const rows of dataset.catalogue.scan(['audio', 'problemCode'])) {
    for (const { audio, problemCode } of rows)
      if (audio !== null) (problemCode === 'missing' ? missing : present).add(audio);
  }
  if (missing.size === 0 && from === null) throw new UserError('refused', 'No audio is missing.');

  const rules =
    from === null
      ? searchRules([...missing], [...present], folder)
      : [{ from: prefixAsRead(dataset, from), to: folder }];
  const moved = [...missing, ...present].filter(
    (path) => relocated(path, rules) !== path && isThere(relocated(path, rules)),
  );
  if (moved.length === 0) {
    const [example] = [...missing, ...present];
    throw new UserError(
      'refused',
      `None of the audio was found in ${folder}, so nothing was changed. One of the paths is ${example}.`,
    );
  }
  for (const project of dataset.projects) await project.update({ relocations: [...project.relocations, ...rules] });
  const found = moved.filter((path) => missing.has(path)).length;
  return { rules, found, stillMissing: missing.size - found };
}

export async function forgetRelocations({ projects }: Dataset): Promise<void> {
  for (const project of projects) await project.update({ relocations: [] });
}

/** A prefix as the manifest spells it, perhaps relative or from Windows, made into what its reader turned it into. */
function prefixAsRead({ projects }: Dataset, typed: string): string {
  const prefix = typed.replaceAll('\\', '/');
  return asPrefix(resolve(/^[a-z]:/i.test(prefix) ? '/' : dirname(projects[0].source.path), prefix));
}

/** The longest tail of a path that exists under the folder shows which prefix has moved. */
function searchRules(missing: string[], present: string[], to: string): Relocation[] {
  const rules: Relocation[] = [];
  const sources = new Set<string>();
  let searches = 0;
  for (const path of missing) {
    if (relocated(path, rules) !== path) continue;
    if (searches++ === MOST_SEARCHES) break;
    const prefixes = [...path.matchAll(/[\\/]/g)].map(({ index }) => path.slice(0, index + 1));
    const from = prefixes.find((prefix) => isThere(to + path.slice(prefix.length)));
    if (from === undefined || sources.has(from)) continue;
    sources.add(from);
    // The rule is narrowed until it spares the files that are fine where they are.
    const narrow = prefixes.find(
      (prefix) => prefix.length >= from.length && !present.some((each) => each.startsWith(prefix)),
    );
    const rule = narrow === undefined ? { from, to } : { from: narrow, to: to + narrow.slice(from.length) };
    const losesFiles = present.some((each) => each.startsWith(rule.from) && !isThere(relocated(each, [rule])));
    if (!losesFiles) rules.push(rule);
  }
  // Speakers' folders often repeat file names, and one speaker's file must never stand in for another's.
  const targets = missing.map((path) => relocated(path, rules));
  if (new Set(targets).size === targets.length) return rules;
  throw new UserError(
    'refused',
    `Files from different folders would become the same file in ${to}. Choose the folder above it, or give the prefix to replace.`,
  );
}
