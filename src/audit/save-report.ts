import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { basename, dirname, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { readPathBytes } from '../audio/embedded.ts';
import { messageOf, UserError } from '../errors.ts';
import type { Dataset } from '../project/dataset.ts';
import { formatFilter, type Condition } from '../project/filter.ts';
import { overviewOf } from '../project/overview.ts';
import type { Audit } from './audit.ts';
import { renderReport } from './report.ts';

const MOST_PER_GROUP = 500;
const OUR_MARK = '<meta name="generator" content="Earmark"';

/** A slip of the hand must not put a report in the place of a manifest. */
export async function refuseToReplace(path: string): Promise<void> {
  if (!existsSync(path)) return;
  const head = await readPathBytes(path, 4096).catch((error: { code?: string }) =>
    error.code === 'empty-file' ? OUR_MARK : '',
  );
  if (!Buffer.from(head).includes(OUR_MARK))
    throw new UserError('refused', `${path} is not a report of Earmark's, so it was left alone. Choose another name.`);
}

/** The page goes to other people, so it names files without their folders. Returns its full path. */
export async function saveReport(dataset: Dataset, audit: Audit, filter: Condition[], path: string): Promise<string> {
  const file = resolve(path);
  await refuseToReplace(file);
  const [summary, { tally }] = [await audit.summary(filter), await audit.groupedWithin(filter)];
  const page = renderReport({
    datasetName: dataset.name,
    recipeName: audit.norms.recipe.recipe.name,
    where: formatFilter(filter),
    madeAt: new Date().toISOString(),
    summary,
    overview: await overviewOf(dataset.catalogue, filter),
    findings: summary.groups.map((group) =>
      tally
        .entriesOf(group)
        .slice(0, MOST_PER_GROUP)
        .map((entry) => audit.present(entry))
        .map((finding) => ({ ...finding, file: basename(finding.file) })),
    ),
  });
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFileAtomic(file, page);
  } catch (error) {
    throw new UserError('refused', `The report could not be saved as ${file}: ${messageOf(error)}`);
  }
  return file;
}
