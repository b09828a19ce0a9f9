import { UserError } from '../errors.ts';
import { applyFix, previewFix } from '../fixes/apply.ts';
import type { FixPreview } from '../fixes/preview.ts';
import { replayFixes, type Replay } from '../fixes/replay.ts';
import type { SplitPlan } from '../fixes/splits.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { parseFilter } from '../project/filter.ts';
import { formatCount, formatDuration, formatNumber } from '../units.ts';
import { fixOf } from './fix-options.ts';
import { printable, printJson, printLines, table } from './output.ts';
import { withDataset, type DatasetOptions } from './with-dataset.ts';

const SAVED_EXAMPLES = 3;
const TRIAL_EXAMPLES = 20;

export function fix(
  runtime: Runtime,
  paths: string[],
  options: DatasetOptions & { dryRun?: boolean; replay?: string },
): Promise<number> {
  const [chosen, filter] = [fixOf({ ...options }), parseFilter(options.where ?? '')];
  // An unset shell variable must not turn a fix of a few clips into one of all.
  if (options.where !== undefined && filter.length === 0)
    throw new UserError('bad-request', '--where is empty. To fix every clip, leave it out.');
  const { dryRun = false, json } = options;
  return withDataset(runtime, paths, options, async (dataset) => {
    if (chosen === null) {
      const replay = await replayFixes(dataset, options.replay!, dryRun);
      await (json ? printJson({ ...replay, saved: !dryRun }) : printLines(describeReplay(replay, dryRun)));
      return 0;
    }
    const request = { fix: chosen, filter };
    const preview = dryRun ? await previewFix(dataset, request) : (await applyFix(dataset, request)).preview;
    await (json
      ? printJson({ ...preview, saved: !dryRun && preview.changed > 0 })
      : printLines(describePreview(preview, dryRun)));
    return 0;
  });
}

function describePreview(
  { title, matched, changed, seconds, examples, isText, notes, splits }: FixPreview,
  dryRun: boolean,
): string[] {
  const shown = splits ? [] : examples.slice(0, dryRun ? TRIAL_EXAMPLES : SAVED_EXAMPLES);
  const lines = shown.flatMap(({ id, before, after }) =>
    isText ? [id, `  - ${before}`, `  + ${after}`] : [`${id}: ${before} → ${after}`],
  );
  if (changed > shown.length && !splits) lines.push(`and ${formatNumber(changed - shown.length)} more`);
  const outcome =
    changed === 0
      ? matched === 0
        ? 'No clip passes the filter.'
        : `Nothing to change in ${formatCount(matched, 'clip')}.`
      : dryRun
        ? `Would change ${formatNumber(changed)} of ${formatCount(matched, 'clip')} (${formatDuration(seconds)}). Nothing was saved.`
        : `Saved: ${title}. "earmark edit --undo" takes it back.`;
  return [...lines, ...(splits ? describeSplits(splits) : []), ...notes, outcome].map(printable);
}

function describeSplits({ splits, dropped, notes }: SplitPlan): string[] {
  const rows = splits.map(({ name, wantedSeconds, seconds, clips, speakers, sentences }) => [
    name,
    wantedSeconds === null ? '' : formatDuration(wantedSeconds),
    formatDuration(seconds),
    ...[clips, speakers, sentences].map(formatNumber),
  ]);
  return [
    ...table([['SPLIT', 'WANTED', 'LENGTH', 'CLIPS', 'SPEAKERS', 'SENTENCES'], ...rows], [1, 2, 3, 4, 5]),
    dropped.clips === 0
      ? 'Keeping them apart costs no clip.'
      : `Keeping them apart excludes ${formatCount(dropped.clips, 'clip')} (${formatDuration(dropped.seconds)}): readings of a sentence that went to another split.`,
    ...notes,
  ];
}

function describeReplay({ fixes, skipped }: Replay, dryRun: boolean): string[] {
  return [
    ...table(
      [['CLIPS', 'FIX', 'WHERE'], ...fixes.map(({ title, where, count }) => [formatNumber(count), title, where])],
      [0],
    ),
    ...(skipped > 0 ? [`Not replayed: ${formatCount(skipped, 'edit')} made by hand or by ear.`] : []),
    dryRun
      ? 'Each count is for the dataset as it is now. Nothing was saved.'
      : 'Saved. "earmark history" lists the edits.',
  ];
}
