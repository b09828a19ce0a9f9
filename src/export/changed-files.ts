import { join } from 'node:path';
import { runInOrder } from '../jobs/in-order.ts';
import type { Job } from '../jobs/job-board.ts';
import type { Pool } from '../jobs/pool.ts';
import { formatNumber } from '../units.ts';
import type { FileSummary } from './report.ts';

/** Reads each file on all cores, and says what is wrong with those that do not match their summaries. */
export async function changedFiles(
  pool: Pool,
  job: Pick<Job, 'signal' | 'progress'>,
  folder: string,
  files: FileSummary[],
): Promise<{ file: string; message: string }[]> {
  const changed = [];
  let done = 0;
  const chunks = runInOrder(files, {
    chunkSize: files.some(({ bytes }) => bytes > 50e6) ? 1 : 64,
    workers: pool.size,
    signal: job.signal,
    run: (chunk) =>
      pool.run(
        'checksumFiles',
        chunk.map(({ file }) => join(folder, file)),
      ),
    countOf: (sums) => sums.length,
  });
  for await (const { items, output } of chunks) {
    for (const [at, { file, bytes, crc32 }] of items.entries()) {
      const found = output?.[at];
      if (!found) changed.push({ file, message: 'It is missing, or cannot be read.' });
      else if (found.bytes !== bytes)
        changed.push({
          file,
          message: `It has ${formatNumber(found.bytes)} bytes; the report says ${formatNumber(bytes)}.`,
        });
      else if (found.crc32 !== crc32)
        changed.push({ file, message: 'Its bytes do not match the checksum in the report.' });
    }
    job.progress((done += items.length), files.length);
  }
  return changed;
}
