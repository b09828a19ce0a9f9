import { createReadStream, statSync } from 'node:fs';
import { UserError } from '../../errors.ts';
import type { Source, SourceFormat } from '../../formats/source.ts';
import { gzipName } from '../../formats/text-file.ts';
import { formatNumber } from '../../units.ts';

/** Of all the sources that are open together. */
export const MOST_CLIPS = 12_000_000;

/** Those whose manifest has a line for each clip. */
const lineFormats: SourceFormat[] = [
  'nemo',
  'ljspeech',
  'kss',
  'coqui-csv',
  'tensorflow-asr',
  'common-voice',
  'audiofolder',
  'lhotse',
  'table',
];
const LF = 10;

export function tooManyClips({ path }: Source, what: string): UserError {
  const limit = `Earmark opens up to ${formatNumber(MOST_CLIPS)} clips at a time`;
  return new UserError('bad-source', `${path} ${what}. ${limit}: divide the dataset, and open each part alone.`);
}

/** Refuses a manifest that is past the limit by counting its lines, which is a hundred times quicker than reading them. */
export async function refuseLongManifest(source: Source): Promise<void> {
  if (!lineFormats.includes(source.format) || gzipName.test(source.path)) return;
  const stats = statSync(source.path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size < 2 * MOST_CLIPS) return;
  let [lines, bytes] = [0, 0];
  for await (const chunk of createReadStream(source.path, { highWaterMark: 2 ** 20 }) as AsyncIterable<Buffer>) {
    // Blank lines are not rows.
    for (let at = 0, end; (end = chunk.indexOf(LF, at)) >= 0; at = end + 1) if (end - at > 1 || at === 0) lines++;
    bytes += chunk.length;
    if (lines > MOST_CLIPS + stats.size / 2 ** 20 + 1)
      throw tooManyClips(source, `has more than ${formatNumber(MOST_CLIPS)} lines`);
    // One that looks well short of the limit is not kept waiting. Should that be wrong, reading it stops at the limit.
    if ((lines / bytes) * stats.size < MOST_CLIPS * 0.9) return;
  }
}
