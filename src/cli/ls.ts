import { checkerOf } from '../align/checker.ts';
import { UserError } from '../errors.ts';
import type { Runtime } from '../jobs/runtime.ts';
import type { Selected, Sort } from '../project/catalogue.ts';
import { presentedColumns } from '../project/dataset.ts';
import { numberFields, parseFilter, textFields } from '../project/filter.ts';
import { overviewOf, type Overview } from '../project/overview.ts';
import { describeCharacter } from '../text/characters.ts';
import { formatCount, formatDuration, formatNumber } from '../units.ts';
import { describeProblem, printJson, printLines, printNote, table } from './output.ts';
import { withDataset, type DatasetOptions } from './with-dataset.ts';

const tableColumns = [
  'id',
  'duration',
  'sampleRate',
  'speaker',
  'split',
  'label',
  'text',
  'excluded',
  'draftBy',
  'retyped',
  'problemCode',
] as const;
type TableRow = Selected<(typeof tableColumns)[number]>;

export function ls(
  runtime: Runtime,
  paths: string[],
  options: DatasetOptions & { sort?: string; summary?: boolean },
): Promise<number> {
  const filter = parseFilter(options.where ?? '');
  const sort = options.sort === undefined ? null : parseSort(options.sort);
  return withDataset(runtime, paths, options, async (dataset) => {
    await dataset.measure();
    if (options.json || sort?.field === 'doubt') await checkerOf(dataset).current();
    const { catalogue } = dataset;
    const totals = await catalogue.totals(filter);
    if (options.summary) {
      const overview = await overviewOf(catalogue, filter);
      await (options.json ? printJson(overview) : printLines(describeOverview(overview)));
    } else if (options.json) {
      for await (const rows of catalogue.list.runs(presentedColumns, filter, sort))
        await printLines(rows.map((row) => JSON.stringify(dataset.present(row))));
    } else {
      let hasHeading = false;
      for await (const rows of catalogue.list.runs(tableColumns, filter, sort)) {
        if (rows.length === 0) continue;
        await printLines(clipTable(rows).slice(hasHeading ? 1 : 0));
        hasHeading = true;
      }
    }

    for (const row of dataset.badRows) printNote(describeProblem(row));
    const broken = await dataset.brokenClips(filter);
    for (const clip of broken) printNote(describeProblem(clip));
    if ((await catalogue.countMissing()) > 1) printNote('If the audio has moved, "earmark relocate" finds it.');
    const counts = [
      formatCount(totals.clips, 'clip'),
      formatDuration(totals.seconds),
      totals.edited && `${formatNumber(totals.edited)} edited`,
      totals.excluded && `${formatNumber(totals.excluded)} excluded`,
      totals.conflicts &&
        `${formatNumber(totals.conflicts)} changed in the source since they were edited (is:conflict)`,
      totals.broken && `${formatNumber(totals.broken)} with unusable audio`,
      dataset.badRows.length && formatCount(dataset.badRows.length, 'bad row'),
    ];
    if (!options.json) printNote(counts.filter(Boolean).join(', '));
    return dataset.badRows.length > 0 || broken.some(({ excluded }) => !excluded) ? 1 : 0;
  });
}

function parseSort(text: string): Sort {
  const fields = [...numberFields, ...textFields];
  const field = fields.find((name) => name.toLowerCase() === text.replace(/^-/, '').toLowerCase());
  if (!field)
    throw new UserError('bad-request', `Clips cannot be sorted by "${text}". Use one of ${fields.join(', ')}.`);
  return { field, descending: text.startsWith('-') };
}

/** Columns that no clip fills are left out. */
function clipTable(clips: TableRow[]): string[] {
  const state = (clip: TableRow) =>
    [clip.excluded && 'excluded', clip.draftBy !== null ? 'model-labelled' : clip.retyped && 'edited', clip.problemCode]
      .filter(Boolean)
      .join(',');
  const cells: Record<string, (clip: TableRow) => string | null | undefined> = {
    ID: (clip) => clip.id,
    SECONDS: (clip) => clip.duration?.toFixed(2),
    RATE: (clip) => clip.sampleRate?.toString(),
    SPEAKER: (clip) => clip.speaker,
    SPLIT: (clip) => clip.split,
    LABEL: (clip) => clip.label,
    STATE: state,
    TEXT: (clip) => clip.text,
  };
  const columns = Object.entries(cells).filter(([, cell], index) => index < 3 || clips.some(cell));
  return table(
    [columns.map(([name]) => name), ...clips.map((clip) => columns.map(([, cell]) => cell(clip) ?? ''))],
    [1, 2],
  );
}

function describeOverview(overview: Overview): string[] {
  const { clips, seconds, words, duration, characters } = overview;
  const lines = [
    `${formatCount(clips, 'clip')} not excluded, ${formatDuration(seconds)}, ${formatCount(words, 'word')}`,
  ];
  if (duration)
    lines.push(
      `Shortest ${formatDuration(duration.min)}, median ${formatDuration(duration.median)}, longest ${formatDuration(duration.max)}`,
    );
  const { speakers, splits, labels, sampleRates, channels, encodings } = overview;
  for (const [title, { distinct, bars }] of Object.entries({
    Speakers: speakers,
    Splits: splits,
    Labels: labels,
    Rates: sampleRates,
    Channels: channels,
    Encodings: encodings,
  })) {
    if (distinct === 0) continue;
    const rows = bars
      .slice(0, 10)
      .map((bar) => [`  ${bar.label || '(none)'}`, formatCount(bar.clips, 'clip'), formatDuration(bar.seconds)]);
    lines.push('', `${title} (${formatNumber(distinct)})`, ...table(rows, [1, 2]));
  }
  if (characters.length > 0) {
    lines.push(
      '',
      `Characters (${characters.length}), commonest first`,
      `  ${characters.map(({ label }) => describeCharacter(label).display).join(' ')}`,
    );
  }
  return lines;
}
