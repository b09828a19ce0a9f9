import { createHash } from 'node:crypto';
import { version } from '../version.ts';
import type { PlannedShard } from './plan.ts';
import type { ExportSettings, OutputFile } from './writer.ts';

/** Returns a function that hashes what decides a shard's bytes, besides its audio. It does the work when first asked. */
export function fingerprinter(
  settings: ExportSettings,
  vocabularyFiles: OutputFile[],
  essenceOf: (member: number) => unknown,
): (planned: PlannedShard) => string {
  const known = new Map<PlannedShard, string>();
  const common = createHash('sha256').update(JSON.stringify([version, settings]));
  for (const { content } of vocabularyFiles) common.update(content);
  return (planned) => {
    if (!known.has(planned)) {
      const hash = common.copy().update(JSON.stringify([planned.shard, planned.pass]));
      for (let at = 0; at < planned.members.length; at += 500)
        hash.update(JSON.stringify(planned.members.slice(at, at + 500).map((member) => essenceOf(member))));
      known.set(planned, hash.digest('hex').slice(0, 32));
    }
    return known.get(planned)!;
  };
}
