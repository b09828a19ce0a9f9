// Where a model's files are: in a folder that the user chose, or in Hugging Face's cache. Nothing here uses the network.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { UserError } from '../errors.ts';

export interface ModelKind<Role extends string = string> {
  /** "Silero VAD". */
  title: string;
  /** The repository that is used when the user names none. */
  hubName: string;
  /** The paths at which each file may lie in a repository or folder, the preferred one first. */
  files: Record<Role, readonly string[]>;
  /** Files that are fetched too, where a repository has them. */
  extras?: readonly string[];
  /** What to do about a repository or folder that lacks the files. */
  advice?: (source: string) => string;
}

/** A hub name is "owner/name". One that also exists on disk is taken for the folder. */
export function isHubName(source: string): boolean {
  return /^\w[\w.-]*\/\w[\w.-]*$/.test(source) && !existsSync(source);
}

/** A mistyped folder such as "models/mine" looks like a name on the hub. */
export const noSuchFolder = ({ hubName }: ModelKind, source: string) =>
  source === hubName ? '' : ' There is no such folder here either.';

/** Laid out as Python's huggingface_hub has it, so that each finds what the other fetched. */
export function repositoryFolder(hubName: string): string {
  const { HF_HUB_CACHE, HUGGINGFACE_HUB_CACHE, HF_HOME, XDG_CACHE_HOME } = process.env;
  const home = HF_HOME || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'huggingface');
  return resolve(HF_HUB_CACHE || HUGGINGFACE_HUB_CACHE || join(home, 'hub'), `models--${hubName.replace('/', '--')}`);
}

const isFile = (path: string) => existsSync(path) && statSync(path).isFile();

/** For each role, the first of its paths that is there. Null if a role has none. */
export function chooseFiles<Role extends string>(kind: ModelKind<Role>, isThere: (path: string) => boolean) {
  const chosen = Object.entries<readonly string[]>(kind.files).map(([role, paths]) => [role, paths.find(isThere)]);
  return chosen.every(([, path]) => path) ? (Object.fromEntries(chosen) as Record<Role, string>) : null;
}

function filesIn<Role extends string>(kind: ModelKind<Role>, folder: string): Record<Role, string> | null {
  const chosen = chooseFiles(kind, (path) => isFile(join(folder, path)));
  for (const role in chosen) chosen[role as Role] = resolve(folder, chosen[role as Role]);
  return chosen;
}

/** "silero_vad.onnx or model.onnx, and config.json". */
export function describeFiles({ files }: ModelKind): string {
  return Object.values(files)
    .map((paths) => paths.join(' or '))
    .join(', and ');
}

export const adviceOn = ({ advice }: ModelKind, source: string) => (advice ? ` ${advice(source)}` : '');

/** The model's files, by role. Null for a hub model that has not been downloaded. A model of one file may be named by it. */
export function findModel<Role extends string>(kind: ModelKind<Role>, source: string): Record<Role, string> | null {
  if (isHubName(source)) {
    const folder = repositoryFolder(source);
    const main = join(folder, 'refs', 'main');
    return isFile(main) ? filesIn(kind, join(folder, 'snapshots', readFileSync(main, 'utf8').trim())) : null;
  }
  if (!existsSync(source))
    throw new UserError(
      'bad-request',
      `There is no such folder as ${source}. Give one with ${describeFiles(kind)}, or a name on Hugging Face, such as ${kind.hubName}.`,
    );
  const [role, ...others] = Object.keys(kind.files);
  if (others.length === 0 && isFile(source)) return { [role!]: resolve(source) } as Record<Role, string>;
  const found = !isFile(source) && filesIn(kind, source);
  if (found) return found;
  throw new UserError(
    'bad-request',
    `${source} does not hold ${kind.title}. Give a folder with ${describeFiles(kind)}, or a name on Hugging Face, such as ${kind.hubName}.${adviceOn(kind, source)}`,
  );
}
