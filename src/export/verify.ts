import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseAudioPath } from '../audio/embedded.ts';
import { UserError } from '../errors.ts';
import { realPath } from '../formats/real-path.ts';
import type { SourceProblem } from '../formats/source.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { Dataset } from '../project/dataset.ts';
import { formatCount, formatDuration } from '../units.ts';
import { changedFiles } from './changed-files.ts';
import { filesOf, readReport, REPORT_FILE, type ExportReport } from './report.ts';

export interface Verification {
  ok: boolean;
  files: number;
  /** What was read back. Null where only checksums were compared. */
  clips: number | null;
  problems: SourceProblem[];
}

/** Checks every file against its checksum, then opens the export as a dataset and counts what is in it. */
export async function verifyExport(runtime: Runtime, path: string): Promise<Verification> {
  const folder = resolve(path);
  const report = await readReport(join(folder, REPORT_FILE));
  if (!report)
    throw new UserError('bad-source', `${folder} holds no readable ${REPORT_FILE}, so it is not a finished export.`);
  const files = filesOf(report);
  const changed = await runtime.jobs.run('Checking', 'files', (job) =>
    changedFiles(runtime.background, job, folder, files),
  );
  const problems = changed.map(({ file, message }): SourceProblem => ({
    file: join(folder, file),
    line: null,
    message,
  }));
  // A corrected manifest keeps its source's faults, and its audio lies elsewhere.
  const canOpen = problems.length === 0 && report.format !== 'source' && report.clips.written > 0;
  const clips = canOpen ? await readBack(runtime, folder, report, problems) : null;
  return { ok: problems.length === 0, files: files.length, clips, problems };
}

async function readBack(
  runtime: Runtime,
  folder: string,
  report: ExportReport,
  problems: SourceProblem[],
): Promise<number> {
  // A project of its own, so that edits made to the export do not count, and none is left behind.
  const projectFolder = await mkdtemp(join(tmpdir(), 'earmark-verify-'));
  let dataset: Dataset | undefined;
  try {
    dataset = await Dataset.open(runtime, [folder], { projectFolder });
    await dataset.measure();
    for (const problem of [...dataset.badRows, ...(await dataset.brokenClips())]) problems.push(problem);
    const listed = new Set(filesOf(report).map(({ file }) => join(realPath(folder), file)));
    const sources = (await dataset.catalogue.select(['audio'])).flatMap(({ audio }) =>
      audio ? parseAudioPath(audio).file : [],
    );
    for (const file of new Set(sources)) {
      if (!listed.has(file))
        problems.push({
          file,
          line: null,
          message: 'Readers take clips from this file, which the report does not list.',
        });
    }
    const { clips, seconds } = await dataset.catalogue.totals();
    // Batches may hold a clip twice.
    const expected =
      report.format === 'npz' ? report.shards.reduce((sum, shard) => sum + shard.clips, 0) : report.clips.written;
    const mismatch = (found: string, stated: string) =>
      problems.push({ file: folder, line: null, message: `Readers find ${found} here; the report says ${stated}.` });
    if (clips !== expected) mismatch(formatCount(clips, 'clip'), formatCount(expected, 'clip'));
    else if (report.audio && Math.abs(seconds - report.seconds) > clips * 1e-3)
      mismatch(formatDuration(seconds), formatDuration(report.seconds));
    return clips;
  } finally {
    await dataset?.close();
    await rm(projectFolder, { recursive: true, force: true });
  }
}
