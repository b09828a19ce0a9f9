import { UserError } from '../errors.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { forgetRelocations, relocate } from '../project/relocate.ts';
import { formatCount, formatNumber } from '../units.ts';
import { printable, printJson, printLines } from './output.ts';
import { withDataset, type DatasetOptions } from './with-dataset.ts';

export function relocateAudio(
  runtime: Runtime,
  paths: string[],
  options: DatasetOptions & { to?: string; from?: string; reset?: boolean },
): Promise<number> {
  const { to, from = null, reset, json } = options;
  if (to === undefined && !reset)
    throw new UserError('bad-request', 'Give the folder that the audio is in now, with --to.');
  return withDataset(runtime, paths, options, async (dataset) => {
    if (to === undefined) {
      await forgetRelocations(dataset);
      await (json ? printJson({ rules: [] }) : printLines(["The manifest's own paths apply again."]));
      return 0;
    }
    const result = await relocate(dataset, { from, to });
    const summary = `Found ${formatCount(result.found, 'missing file')}; ${formatNumber(result.stillMissing)} still missing.`;
    await (json
      ? printJson(result)
      : printLines([...result.rules.map((rule) => printable(`${rule.from} -> ${rule.to}`)), summary]));
    return result.stillMissing > 0 ? 1 : 0;
  });
}
