// Every code and every threshold.
import { UserError } from '../errors.ts';
import { errorChecks } from './errors.ts';
import { fileChecks } from './file-checks.ts';
import type { Check, Observation, Severity, Threshold } from './finding.ts';
import { recipeChecks, recipeThresholds } from './recipe-checks.ts';
import { setChecks, setThresholds } from './set-checks.ts';
import { signalChecks, signalThresholds } from './signal/checks.ts';
import type { Family } from './summary.ts';
import { textChecks, textThresholds } from './text/checks.ts';

const inFamily = (family: Family, table: Record<string, Check>) =>
  Object.entries(table).map(([code, check]) => [code, { ...check, family }] as const);

export const checks = new Map<string, Check & { family: Family }>([
  ...Object.entries(errorChecks),
  ...inFamily('Files', fileChecks),
  ...inFamily('Signal', signalChecks),
  ...inFamily('Text', textChecks),
  ...inFamily('Recipe', recipeChecks),
  ...inFamily('Across the set', setChecks),
]);

export const thresholds = new Map<string, Threshold>(
  Object.entries({ ...signalThresholds, ...textThresholds, ...recipeThresholds, ...setThresholds }),
);

export function severityOf({ code, severity }: Observation): Severity {
  return severity ?? checks.get(code)!.severity;
}

export function checkOf(code: string): Check & { family: Family } {
  const check = checks.get(code);
  if (check) return check;
  throw new UserError(
    'bad-request',
    `There is no finding "${code}". Use error, warning, info or one of ${[...checks.keys()].sort().join(', ')}.`,
  );
}

/** Its proper spelling. */
export function thresholdNamed(name: string): string {
  const plain = (text: string) => text.toLowerCase().replace(/[\s_-]/g, '');
  const names = [...thresholds.keys()];
  const found = names.find((each) => plain(each) === plain(name));
  if (found) return found;
  throw new UserError('bad-request', `There is no threshold "${name}". Use ${names.join(', ')}.`);
}
