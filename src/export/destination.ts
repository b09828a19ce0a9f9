import { createHash, randomUUID } from 'node:crypto';
import { lstat, mkdir, readdir, readFile, rename, rm, rmdir } from 'node:fs/promises';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { hasCode, messageOf, UserError } from '../errors.ts';
import type { Sidecar } from '../recipes/targets.ts';
import { REPORT_FILE, type ExportReport } from './report.ts';

const STAGING = /^\.earmark-partial-(\d+)-/;
const PREVIOUS_REPORT_FILE = 'previous-report.json';

export const sha256 = (content: string | Uint8Array) => createHash('sha256').update(content).digest('hex');

/**
 * The folder of an export. Files are written in a hidden folder inside it and take their names only when all are
 * complete. The only files ever replaced or removed are those that an earlier export's report lists, unchanged.
 */
export class Destination {
  readonly staging: string;
  private createdFolder = false;

  private constructor(
    readonly folder: string,
    private readonly mightWrite: (name: string) => boolean,
    /** The files of earlier exports. */
    private readonly ownFiles: Set<string>,
    /** Staging folders of exports that were killed. */
    private readonly abandoned: string[],
  ) {
    this.staging = join(folder, `.earmark-partial-${process.pid}-${randomUUID().slice(0, 8)}`);
  }

  /** Changes nothing. Refuses if anything that Earmark did not write has a name that the export might need. */
  static async inspect(
    folder: string,
    mightWrite: (name: string) => boolean,
    ownStaging?: string,
  ): Promise<Destination> {
    const names = await readdir(folder).catch((error: unknown): string[] => {
      if (hasCode(error, 'ENOENT')) return [];
      throw new UserError('refused', hasCode(error, 'ENOTDIR') ? `${folder} is not a folder.` : messageOf(error));
    });
    const stagings = names.filter((name) => STAGING.test(name) && join(folder, name) !== ownStaging);
    const busy = stagings.find((name) => isRunning(Number(STAGING.exec(name)![1])));
    if (busy)
      throw new UserError(
        'refused',
        `Another export is writing to ${folder}. If none is, delete ${join(folder, busy)}.`,
      );

    // An export that was killed while moving its files into place left both reports in its staging folder.
    const reportFiles = [
      REPORT_FILE,
      ...stagings.flatMap((name) => [join(name, REPORT_FILE), join(name, PREVIOUS_REPORT_FILE)]),
    ];
    const ownFiles = new Set<string>();
    for (const file of reportFiles) {
      const report = await readReport(join(folder, file));
      if (report && file === REPORT_FILE) ownFiles.add(REPORT_FILE);
      for (const name of report ? await unchangedFiles(folder, new Set(names), report) : []) ownFiles.add(name);
    }
    const inTheWay = names.filter((name) => !ownFiles.has(name) && (name === REPORT_FILE || mightWrite(name)));
    if (inTheWay.length > 0) {
      const listed = inTheWay.slice(0, 3).join(', ') + (inTheWay.length > 3 ? ` and ${inTheWay.length - 3} more` : '');
      throw new UserError(
        'refused',
        `${folder} holds ${listed}, which Earmark did not write or which changed since. Choose another folder.`,
      );
    }
    return new Destination(folder, mightWrite, ownFiles, stagings);
  }

  get replaces(): boolean {
    return this.ownFiles.size > 0;
  }

  async begin(): Promise<void> {
    this.createdFolder = (await mkdir(this.folder, { recursive: true })) !== undefined;
    await mkdir(this.staging);
    for (const name of this.abandoned) {
      if (!(await readReport(join(this.folder, name, REPORT_FILE)))) await removeFolder(join(this.folder, name));
    }
  }

  /** The shards that `report` lists are already in `staging`. The report takes its name last. */
  async commit(report: ExportReport, sidecars: Sidecar[]): Promise<void> {
    for (const { name, content } of sidecars) await writeFileAtomic(join(this.staging, name), Buffer.from(content));
    await writeFileAtomic(join(this.staging, REPORT_FILE), reportText(report));
    // The export may have run for hours, so the folder is looked at again.
    const { ownFiles, abandoned } = await Destination.inspect(this.folder, this.mightWrite, this.staging);
    if (ownFiles.delete(REPORT_FILE))
      await rename(join(this.folder, REPORT_FILE), join(this.staging, PREVIOUS_REPORT_FILE));
    for (const name of ownFiles) await rm(join(this.folder, name));
    for (const name of [...report.shards.map(({ file }) => file), ...report.files, REPORT_FILE]) {
      await rename(join(this.staging, name), join(this.folder, name));
    }
    for (const path of [this.staging, ...abandoned.map((name) => join(this.folder, name))]) await removeFolder(path);
  }

  /** Leaves the folder as it was found. */
  async abandon(): Promise<void> {
    await removeFolder(this.staging);
    if (this.createdFolder) await rmdir(this.folder).catch(() => {});
  }
}

const removeFolder = (path: string) => rm(path, { recursive: true, force: true });

/** Indented, with each shard and each clip left out on a line of its own. */
function reportText({ shards, leftOut, ...head }: ExportReport): string {
  const list = (rows: object[]) =>
    rows.length > 0 ? `[\n${rows.map((row) => `    ${JSON.stringify(row)}`).join(',\n')}\n  ]` : '[]';
  return `${JSON.stringify(head, null, 2).slice(0, -2)},\n  "shards": ${list(shards)},\n  "leftOut": ${list(leftOut)}\n}\n`;
}

async function readReport(path: string): Promise<ExportReport | null> {
  try {
    const report = JSON.parse(await readFile(path, 'utf8')) as ExportReport;
    return report.earmarkExport === 1 && Array.isArray(report.shards) && report.checksums ? report : null;
  } catch {
    return null;
  }
}

/** Only names that the folder really lists count, so no report can point outside it. */
async function unchangedFiles(folder: string, names: Set<string>, report: ExportReport): Promise<string[]> {
  const unchanged = [];
  for (const { file, bytes } of report.shards) {
    const status = names.has(file) ? await lstat(join(folder, file)) : null;
    if (status?.isFile() && status.size === bytes) unchanged.push(file);
  }
  for (const [file, checksum] of Object.entries(report.checksums)) {
    const isFile = names.has(file) && (await lstat(join(folder, file))).isFile();
    if (isFile && sha256(await readFile(join(folder, file))) === checksum) unchanged.push(file);
  }
  return unchanged;
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, 'EPERM');
  }
}
