import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { lstat, mkdir, readdir, rename, rm, rmdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join, posix } from 'node:path';
import { hasCode, messageOf, UserError } from '../errors.ts';
import { isLitter } from '../formats/file-names.ts';
import { inTurns } from '../jobs/in-turns.ts';
import { stampOf } from '../project/stamp.ts';
import { filesOf, readReport, REPORT_FILE, reportText, type ExportReport, type FileSummary } from './report.ts';

const STAGING = /^\.earmark-partial-(\d+)-/;
/** In a staging folder, nothing has a name that a reader's wildcard would match. */
const [NEW_REPORT, OLD_REPORT] = ['new-report', 'old-report'];

/** This process's own. Another folder with its id was left by an earlier process, as happens in containers. */
const stagingHere = new Set<string>();

/** The top-level names that an export may write. */
export interface Territory {
  folders: string[];
  hasFile(name: string): boolean;
}

/** A file of the export. It waits in `folder` under its `number`, unless that is null because the export's folder has it. */
export interface Delivery {
  summary: FileSummary;
  folder: string | null;
  number: number;
}

/**
 * The folder of an export. Files are written in a hidden folder inside it and take their names only when all are
 * complete. The only files ever replaced or removed are those that an earlier export's report lists, unchanged.
 */
export class Destination {
  readonly staging: string;
  private createdFolder = false;

  private constructor(
    readonly folder: string,
    /** The files of earlier exports that are there, with their sizes unchanged. */
    readonly earlier: Map<string, FileSummary>,
    /** What else a file may rightly hold, after a kill while an export's files were taking their names. */
    readonly alternatives: Map<string, FileSummary>,
    /** Of those files and the report, when the folder was inspected. */
    private readonly stamps: Map<string, string | null>,
    readonly earlierSplits: string[],
    /** Staging folders of exports that were killed or ran out of room. */
    readonly abandoned: string[],
  ) {
    this.staging = join(folder, `.earmark-partial-${process.pid}-${randomUUID().slice(0, 8)}`);
  }

  /** Changes nothing. Refuses if anything that Earmark did not write lies in the export's territory. */
  static async inspect(folder: string, territory: Territory): Promise<Destination> {
    const names = await readdir(folder).catch((error: unknown): string[] => {
      if (hasCode(error, 'ENOENT')) return [];
      throw new UserError('refused', hasCode(error, 'ENOTDIR') ? `${folder} is not a folder.` : messageOf(error));
    });
    const stagings = abandonedAmong(folder, names);

    // An export that was killed while moving its files into place left both reports in its staging folder.
    const current = await readReport(join(folder, REPORT_FILE));
    const interrupted = await Promise.all(
      stagings.flatMap((name) => [OLD_REPORT, NEW_REPORT].map((report) => readReport(join(folder, name, report)))),
    );
    const earlier = new Map<string, FileSummary>();
    const alternatives = new Map<string, FileSummary>();
    const stamps = new Map([[REPORT_FILE, stampOf(join(folder, REPORT_FILE))]]);
    for (const summary of [current, ...interrupted].flatMap((report) => (report ? filesOf(report) : []))) {
      const status = await lstat(join(folder, summary.file)).catch(() => null);
      if (!status?.isFile() || status.size !== summary.bytes) continue;
      (earlier.has(summary.file) ? alternatives : earlier).set(summary.file, summary);
      stamps.set(summary.file, stampOf(join(folder, summary.file)));
    }

    // Some file systems ignore letter case.
    const folders = new Set(territory.folders.map((name) => name.toLowerCase()));
    const strangers = names.filter((name) =>
      name === REPORT_FILE ? !current : territory.hasFile(name) && !earlier.has(name),
    );
    for (const name of names.filter((each) => folders.has(each.toLowerCase()))) {
      for await (const file of filesUnder(folder, name)) if (!earlier.has(file) && strangers.push(file) > 3) break;
    }
    if (strangers.length > 0) throw inTheWay(folder, strangers);
    return new Destination(
      folder,
      earlier,
      alternatives,
      stamps,
      current?.splits.map(({ name }) => name) ?? [],
      stagings.map((name) => join(folder, name)),
    );
  }

  async begin(): Promise<void> {
    this.createdFolder = await makeFolder(this.folder);
    stagingHere.add(this.staging);
    await mkdir(this.staging);
    // Of two exports that start together, at least one sees the other here.
    abandonedAmong(
      this.folder,
      (await readdir(this.folder)).filter((name) => name !== basename(this.staging)),
    );
  }

  /** Frees the room that abandoned exports take, once what can be used of them has been moved out. */
  async clearAbandoned(): Promise<void> {
    for (const path of this.abandoned) if (!existsSync(join(path, NEW_REPORT))) await removeFolder(path);
  }

  /** The report takes its name last. A file that is already there with the same bytes is not touched. Returns the files removed. */
  async commit(report: ExportReport, deliveries: Delivery[]): Promise<string[]> {
    const { folder, staging, earlier } = this;
    const moving = deliveries.filter(
      ({ summary: { file, bytes, crc32 } }) => earlier.get(file)?.crc32 !== crc32 || earlier.get(file)?.bytes !== bytes,
    );
    // The export may have run for hours, so the folder is looked at again.
    const movingFiles = moving.map(({ summary }) => summary.file);
    const touched = [...this.stamps.keys()].concat(movingFiles.filter((file) => !this.stamps.has(file)));
    const strangers: string[] = [];
    await inTurns(touched.length, (at) => {
      const file = touched[at]!;
      if (stampOf(join(folder, file)) !== (this.stamps.get(file) ?? null)) strangers.push(file);
    });
    if (strangers.length > 0) throw inTheWay(folder, strangers);

    await writeFile(join(staging, 'draft'), reportText(report), { flush: true });
    await rename(join(staging, 'draft'), join(staging, NEW_REPORT));
    if (existsSync(join(folder, REPORT_FILE))) await rename(join(folder, REPORT_FILE), join(staging, OLD_REPORT));
    const wanted = new Set(earlier.size > 0 ? deliveries.map(({ summary }) => summary.file) : []);
    const stale = [...earlier.keys()].filter((file) => !wanted.has(file));
    for (const file of stale) rmSync(join(folder, file), { force: true });
    for (const parent of parentsOf(stale).reverse()) removeIfEmpty(join(folder, parent));
    for (const parent of parentsOf(movingFiles)) mkdirSync(join(folder, parent), { recursive: true });
    await inTurns(moving.length, (at) => {
      const waiting = moving[at]!;
      renameSync(join(waiting.folder!, String(waiting.number)), join(folder, waiting.summary.file));
    });
    await rename(join(staging, NEW_REPORT), join(folder, REPORT_FILE));
    for (const path of [staging, ...this.abandoned]) await removeFolder(path);
    return stale;
  }

  /** Keeps what is staged for the next export to use. No process has the id 0, so none seems to own it. */
  async leaveToResume(): Promise<void> {
    await rename(this.staging, join(this.folder, `.earmark-partial-0-${randomUUID().slice(0, 8)}`));
  }

  /** Leaves the folder as it was found. Staging stays if it took over earlier work, or holds the reports of a half-done naming. */
  async abandon(): Promise<void> {
    stagingHere.delete(this.staging);
    if (this.abandoned.length > 0 || existsSync(join(this.staging, NEW_REPORT))) return this.leaveToResume();
    await removeFolder(this.staging);
    if (this.createdFolder) await rmdir(this.folder);
  }
}

export function inTheWay(folder: string, files: string[]): UserError {
  const listed = files.slice(0, 3).join(', ') + (files.length > 3 ? ' and more' : '');
  return new UserError(
    'refused',
    `${folder} holds ${listed}, which Earmark did not write or which changed since. Move or delete ${files.length > 1 ? 'those' : 'it'}, or choose another folder.`,
  );
}

/** Says whether it had to be made. Node's recursive mkdir never returns on a file system that answers ENOENT, as /proc does. */
export async function makeFolder(path: string): Promise<boolean> {
  if (existsSync(path)) return false;
  await makeFolder(dirname(path));
  await mkdir(path).catch((error: unknown) => (hasCode(error, 'EEXIST') ? null : Promise.reject(error as Error)));
  return true;
}

const removeFolder = (path: string) => rm(path, { recursive: true, force: true });

function removeIfEmpty(path: string): void {
  try {
    rmdirSync(path);
  } catch (error) {
    if (!hasCode(error, 'ENOTEMPTY', 'EEXIST', 'ENOENT')) throw error;
  }
}

/** Every folder above these files, outermost first. */
function parentsOf(files: string[]): string[] {
  const parents = new Set<string>();
  for (const file of files)
    for (let parent = posix.dirname(file); parent !== '.' && !parents.has(parent); parent = dirname(parent))
      parents.add(parent);
  return [...parents].sort();
}

/** A link counts as a file, since writing through one would reach outside the folder. */
async function* filesUnder(root: string, name: string): AsyncGenerator<string, void, void> {
  if (!(await lstat(join(root, name))).isDirectory()) return yield name;
  for (const entry of await readdir(join(root, name), { withFileTypes: true })) {
    if (entry.isDirectory()) yield* filesUnder(root, `${name}/${entry.name}`);
    else if (!isLitter(entry.name)) yield `${name}/${entry.name}`;
  }
}

/** The staging folders among these names. Refuses if one is still in use. */
function abandonedAmong(folder: string, names: string[]): string[] {
  const stagings = names.filter((name) => STAGING.test(name));
  const busy = stagings.find(
    (name) => stagingHere.has(join(folder, name)) || isAnotherProcess(Number(STAGING.exec(name)![1])),
  );
  if (!busy) return stagings;
  throw new UserError('refused', `Another export is writing to ${folder}. If none is, delete ${join(folder, busy)}.`);
}

export function isAnotherProcess(pid: number): boolean {
  try {
    return pid > 0 && pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, 'EPERM');
  }
}
