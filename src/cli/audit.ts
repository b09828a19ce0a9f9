import type { Audit } from '../audit/audit.ts';
import { auditorOf } from '../audit/auditor.ts';
import { thresholdNamed } from '../audit/checks.ts';
import { setThresholds } from '../audit/set-thresholds.ts';
import type { AuditSummary } from '../audit/summary.ts';
import type { Tally } from '../audit/tally.ts';
import { UserError } from '../errors.ts';
import type { Runtime } from '../jobs/runtime.ts';
import type { Dataset } from '../project/dataset.ts';
import { parseFilter } from '../project/filter.ts';
import { ctcSubsampling, mayUseCtc, USUAL_CTC_STEP_MS } from '../recipes/ctc-step.ts';
import type { Recipe } from '../recipes/schema.ts';
import { formatCount, formatDuration, formatNumber } from '../units.ts';
import { describeProblem, printable, printLines, printNote, table } from './output.ts';
import { withDataset, type DatasetOptions } from './with-dataset.ts';

interface AuditOptions extends DatasetOptions {
  report?: string;
  examples: number;
  accepted?: boolean;
  threshold?: string[];
  saveThresholds?: boolean;
  thresholds?: boolean;
}

const LINES_AT_ONCE = 10_000;

export async function audit(runtime: Runtime, paths: string[], options: AuditOptions): Promise<number> {
  const filter = parseFilter(options.where ?? '');
  const thresholds = Object.fromEntries((options.threshold ?? []).map(parseThreshold));
  const report = options.report === undefined ? null : await import('../audit/save-report.ts');
  await report?.refuseToReplace(options.report!);

  const beforeAudit = async (dataset: Dataset) => {
    auditorOf(dataset).trialThresholds = thresholds;
    if (options.saveThresholds) await setThresholds(dataset, thresholds);
  };
  return withDataset(runtime, paths, { ...options, beforeAudit }, async (dataset) => {
    const result = await auditorOf(dataset).current();
    const summary = await result.summary(filter);
    const { tally } = await result.groupedWithin(filter);

    if (options.thresholds)
      await printLines(
        options.json ? summary.thresholds.map((each) => JSON.stringify(each)) : describeThresholds(summary),
      );
    else if (options.json) {
      const entries = (await result.within(filter)).entries.filter(
        ({ isAccepted }) => isAccepted === (options.accepted ?? false),
      );
      for (let start = 0; start < entries.length; start += LINES_AT_ONCE)
        await printLines(
          entries.slice(start, start + LINES_AT_ONCE).map((entry) => JSON.stringify(result.present(entry))),
        );
    } else
      await printLines([
        ...describeGroups(result, summary, tally, options),
        describeTotals(summary),
        ...ctcNote(dataset.trialRecipe ?? dataset.recipe),
      ]);
    if (report) printNote(`Report: ${await report.saveReport(dataset, result, filter, options.report!)}`);
    return summary.totals.error.findings > 0 ? 1 : 0;
  });
}

function ctcNote(recipe: Recipe): string[] {
  if (!mayUseCtc(recipe) || recipe.limits.ctc) return [];
  const subsampling = ctcSubsampling(recipe, USUAL_CTC_STEP_MS);
  return [
    `Not checked for CTC. For a model with ${USUAL_CTC_STEP_MS} ms frames: --set limits.ctc=true --set limits.subsampling=${subsampling}`,
  ];
}

function parseThreshold(assignment: string): [string, number | null] {
  const [name = '', text = ''] = assignment.split('=').map((part) => part.trim());
  const value = text.toLowerCase() === 'auto' ? null : Number(text.replace('−', '-') || NaN);
  if (value === null || Number.isFinite(value)) return [thresholdNamed(name), value];
  throw new UserError(
    'bad-request',
    `--threshold takes a name and a number or "auto", as in classRatio=2.5, not "${assignment}".`,
  );
}

function describeThresholds({ thresholds }: AuditSummary): string[] {
  const rows = thresholds.map(({ name, value, unit, isSet, title }) => [
    name,
    formatNumber(value),
    unit,
    isSet ? 'set' : 'auto',
    title,
  ]);
  return table([['NAME', 'VALUE', 'UNIT', 'FROM', 'MEANING'], ...rows], [1]);
}

function describeGroups(
  result: Audit,
  { groups }: AuditSummary,
  tally: Tally,
  { examples, accepted = false }: AuditOptions,
): string[] {
  return groups.flatMap((group) => {
    const own = tally.entriesOf(group, accepted);
    if (own.length === 0) return [];
    const length = group.seconds > 0 && !accepted ? `, ${formatDuration(group.seconds)}` : '';
    const lines = own.slice(0, examples).map((entry) => {
      const { id, message, ...place } = result.present(entry);
      return entry.place
        ? describeProblem({ ...place, message })
        : printable(id === null ? message : `${id}: ${message}`);
    });
    if (own.length > examples && examples > 0) lines.push(`and ${formatNumber(own.length - examples)} more`);
    const label = { error: 'ERROR', warning: 'warning', info: 'note' }[group.severity];
    return [
      `${label}  ${group.title} [${group.code}]: ${formatNumber(own.length)}${length}`,
      ...lines.map((line) => `    ${line}`),
      `    → ${group.advice}`,
      '',
    ];
  });
}

function describeTotals({ clips, seconds, totals: { error, warning, info }, accepted }: AuditSummary): string {
  const counts = [
    formatCount(error.findings, 'error'),
    formatCount(warning.findings, 'warning'),
    formatCount(info.findings, 'note'),
  ];
  if (accepted > 0) counts.push(`${formatNumber(accepted)} accepted`);
  const loss = error.clips > 0 ? ` An export would leave out ${formatCount(error.clips, 'clip')}.` : '';
  return `${formatCount(clips, 'clip')}, ${formatDuration(seconds)}: ${counts.join(', ')}.${loss}`;
}
