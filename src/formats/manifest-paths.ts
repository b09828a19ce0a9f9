import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, posix, relative, resolve, sep } from 'node:path';
import { parseAudioPath } from '../audio/embedded.ts';
import { existsSync, noteLook, readdirSync, realpathSync } from './disk.ts';
import { BadRow } from './manifest.ts';
import { quote } from './values.ts';

export interface Located {
  /** The path from the manifest's folder, with forward slashes and no leading `../`. */
  id: string;
  /** Absolute. No file need be there. */
  path: string;
}

/** One directory as the manifest spells it. */
interface Directory {
  idPrefix: string;
  /** The folders that it may mean, likeliest first, each ending in a separator. */
  places: string[];
  /** How many more of its files may be looked for before the likeliest place is taken. */
  probesLeft: number;
}

const probesPerDirectory = 25;
const absolutePath = /^(\/|[a-z]:\/)/i;
const nonAscii = /[^ -~]/;

/**
 * Finds the files that a manifest names. A relative path starts from the manifest's folder, one of its ancestors or the
 * working directory. That is decided once for each directory, so the disk is not asked about each row.
 */
export class ManifestPaths {
  private readonly root: string;
  private readonly homes: string[];
  private readonly fixedBases: string[];
  private readonly bases: string[];
  private readonly directories = new Map<string, Directory>();
  private readonly holders = new Map<string, string[]>();
  private readonly listings = new Map<string, Set<string>>();

  /** `homes` are the folders in which the format keeps its audio, from the manifest's folder. */
  constructor(manifest: string, homes: readonly string[] = []) {
    this.root = dirname(manifest);
    const all = homes.map((home) => resolve(this.root, home));
    const present = all.filter((home) => existsSync(home));
    this.homes = present.length > 0 ? present : all.slice(0, 1);
    this.fixedBases = [...new Set([this.root, ...present, ...ancestorsOf(this.root)])];
    this.bases = [...new Set([...this.fixedBases, process.cwd()])];
  }

  locate(written: string): Located {
    const path = checkPath(written).replaceAll('\\', '/');
    const cut = path.lastIndexOf('/') + 1;
    const name = path.slice(cut);
    if (name === '') throw new BadRow(`The path ${quote(written)} names a folder, not a file.`);

    const directory = remember(this.directories, path.slice(0, cut), (spelled) => this.describe(spelled));
    if (directory.places.length > 1 && directory.probesLeft-- > 0) {
      if (directory.idPrefix === '') this.noteWorkingDirectory(path);
      const found = directory.places.find((place) => existsSync(this.asOnDisk(place + name)));
      if (found) directory.places = [found];
    }
    const id = directory.idPrefix + name;
    const file = directory.places[0] + name;
    return nonAscii.test(path) ? { id: id.normalize(), path: this.asOnDisk(file) } : { id, path: file };
  }

  private describe(spelled: string): Directory {
    const fromHome = spelled.startsWith('~/');
    if (fromHome || absolutePath.test(spelled)) {
      const place = fromHome ? join(homedir(), spelled.slice(2)) : resolve('/', spelled);
      return { idPrefix: this.prefixWithinRoot(place) ?? spelled, places: [withSeparator(place)], probesLeft: 0 };
    }
    const tidy = posix.normalize(`${spelled}.`);
    if (tidy !== '.') this.noteWorkingDirectory(/^(\.\.\/)*[^/]*/.exec(tidy)![0]);
    const bases = tidy === '.' ? [...this.homes, ...this.bases] : this.basesHolding(tidy);
    return {
      idPrefix: `${tidy}/`.replace(/^(\.\.?\/)+/, ''),
      places: [...new Set(bases.map((base) => withSeparator(resolve(base, tidy))))],
      probesLeft: probesPerDirectory,
    };
  }

  private noteWorkingDirectory(path: string): void {
    noteLook('fromWorkingDirectory', [path, ...this.fixedBases].join('\0'));
  }

  /** The bases under which a directory exists, or the likeliest one if it exists under none. */
  private basesHolding(directory: string): string[] {
    if (directory === '.') return this.bases;
    return remember(this.holders, directory, () => {
      const candidates = this.basesHolding(posix.dirname(directory));
      if (candidates.length === 1) return candidates;
      const holding = candidates.filter((base) => existsSync(this.asOnDisk(resolve(base, directory))));
      return holding.length > 0 ? holding : candidates.slice(0, 1);
    });
  }

  /** The root is a real path, while the manifest may reach the same folder through a link. */
  private prefixWithinRoot(place: string): string | null {
    const prefixOf = (folder: string) => {
      const path = relative(this.root, folder);
      if (path.split(sep)[0] === '..' || isAbsolute(path)) return null;
      return path === '' ? '' : `${path.replaceAll(sep, '/')}/`;
    };
    return prefixOf(place) ?? (existsSync(place) ? prefixOf(realpathSync(place)) : null);
  }

  /** macOS stores `é` as two code points where a manifest has one, so such names are looked up in both forms. */
  private asOnDisk(path: string): string {
    if (path.normalize('NFC') === path.normalize('NFD') || dirname(path) === path) return path;
    const folder = this.asOnDisk(dirname(path));
    const name = basename(path);
    const forms = [name, name.normalize('NFC'), name.normalize('NFD')];
    if (forms[1] === forms[2]) return join(folder, name);
    const listing = remember(this.listings, folder, namesIn);
    return join(folder, forms.find((form) => listing.has(form)) ?? name);
  }
}

/** False for a path that leads to the same file wherever its manifest is. */
export function isRelativePath(written: string): boolean {
  const path = written.trim().replaceAll('\\', '/');
  return !path.startsWith('~/') && !absolutePath.test(path);
}

function checkPath(written: string): string {
  const path = written.trim();
  if (path === '') throw new BadRow('The path is empty.');
  if (/^[a-z][a-z\d+.-]+:\/\//i.test(path)) {
    throw new BadRow(`${quote(path)} is a URL. Earmark reads only local files: download it and give its path.`);
  }
  if (path.endsWith('|') || path.startsWith('pipe:')) {
    throw new BadRow(`${quote(path)} is a command, and Earmark runs none. Save its output and give that file's path.`);
  }
  if (/[\0\t\n\r]/.test(path)) throw new BadRow(`The path ${quote(path)} holds a control character.`);
  // Such a path can take any file for bare samples, which would let a manifest show or export what is not audio.
  if (path.includes('#') && parseAudioPath(path).file !== path)
    throw new BadRow(`${quote(path)} names a part of a shard, which a manifest may not do. Open the shard itself.`);
  if (path.length > 4096) throw new BadRow(`The path ${quote(path)} is too long to name a file.`);
  return path;
}

function ancestorsOf(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [] : [parent, ...ancestorsOf(parent)];
}

function withSeparator(folder: string): string {
  return folder.endsWith(sep) ? folder : folder + sep;
}

/** A folder that cannot be listed is as good as empty: measuring says what is wrong with each of its files. */
function namesIn(folder: string): Set<string> {
  try {
    return new Set(readdirSync(folder));
  } catch {
    return new Set();
  }
}

function remember<Value>(cache: Map<string, Value>, key: string, make: (key: string) => Value): Value {
  const known = cache.get(key);
  if (known !== undefined) return known;
  // A slice of a string keeps the whole alive, and keys are sliced from blocks of the manifest.
  const copy = structuredClone(key);
  const value = make(copy);
  cache.set(copy, value);
  return value;
}
