import { verifyExport } from '../export/verify.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { formatCount } from '../units.ts';
import { describeProblem, printJson, printLines, showProgress } from './output.ts';

export async function verify(runtime: Runtime, folder: string, options: { json?: boolean }): Promise<number> {
  const result = await verifyExport(runtime, folder).finally(showProgress(runtime.jobs));
  const { ok, files, clips, problems } = result;
  const readBack = clips === null ? '' : `, and ${formatCount(clips, 'clip')} read back`;
  const verdict = ok
    ? `The report holds: ${formatCount(files, 'file')} checked${readBack}.`
    : `${formatCount(problems.length, 'problem')}: the export does not match its report.`;
  await (options.json ? printJson(result) : printLines([...problems.map(describeProblem), verdict]));
  return ok ? 0 : 1;
}
