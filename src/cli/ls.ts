import { checkerOf } from '../align/checker.ts';
import { UserError } from '../errors.ts';
import type { Runtime } from '../jobs/runtime.ts';
import type { Sort } from '../project/catalogue.ts';
import type { Clip } from '../project/clip.ts';
import { numberFields, parseFilter, textFields } from '../project/filter.ts';
import { overviewOf, type Overview } from '../project/overview.ts';
import { describeCharacter } from '../text/characters.ts';
import { formatCount, formatDuration, formatNumber } from '../units.ts';
import { describeProblem, printJson, printLines, printNote, table } from './output.ts';
import { withDataset, type DatasetOptions } from './with-dataset.ts';

const PAGE_CLIPS = 100_000;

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
    } else {
      for (let offset = 0; offset < totals.clips; offset += PAGE_CLIPS) {
        const clips = (await catalogue.page(filter, sort, offset, PAGE_CLIPS)).map((row) => dataset.present(row));
        await printLines(
          options.json ? clips.map((clip) => JSON.stringify(clip)) : clipTable(clips).slice(offset === 0 ? 0 : 1),
        );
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
function clipTable(clips: Clip[]): string[] {
  const state = (clip: Clip) =>
    [
      clip.excluded && 'excluded',
      clip.draftBy !== null ? 'model-labelled' : clip.text !== clip.sourceText && 'edited',
      clip.problemCode,
    ]
      .filter(Boolean)
      .join(',');
  const cells: Record<string, (clip: Clip) => string | null | undefined> = {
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
