import { once } from 'node:events';
import type { SourceProblem } from '../formats/source.ts';
import type { JobBoard } from '../jobs/job-board.ts';
import type { LeftOutGroup } from '../recipes/left-out.ts';
import { formatDuration, formatNumber } from '../units.ts';

const CLEAR_LINE = '\r\x1b[K';

/** A dataset's text must not be able to steer the terminal, so control characters are spelled out. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

// eslint-disable-next-line no-control-regex -- all but tab and line feed
const CONTROLS = /[\0-\x08\x0b-\x1f\x7f-\x9f]/g;

/** The last defence, for every command. The escape is JSON's, which itself leaves the controls above U+007E bare. */
const withoutControls = (text: string) =>
  text.replace(CONTROLS, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

export async function printLines(lines: string[]): Promise<void> {
  if (process.stderr.isTTY) process.stderr.write(CLEAR_LINE);
  if (lines.length > 0 && !process.stdout.write(`${withoutControls(lines.join('\n'))}\n`))
    await once(process.stdout, 'drain');
}

export function printJson(value: unknown): Promise<void> {
  return printLines([JSON.stringify(value)]);
}

/** For the person, not the pipe. */
export function printNote(text: string): void {
  process.stderr.write(`${process.stderr.isTTY ? CLEAR_LINE : ''}${text.split('\n').map(printable).join('\n')}\n`);
}

export function describeProblem({ file, line, message, id }: SourceProblem & { id?: string | null }): string {
  return printable(`${file}${line === null ? '' : `:${line}`}: ${id ? `${id}: ` : ''}${message}`);
}

/** Columns padded to line up. Those in `right` are aligned right; the last is not padded. */
export function table(rows: string[][], right: number[] = []): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths = (cells[0] ?? []).map((_, column) =>
    cells.reduce((widest, row) => Math.max(widest, row[column]!.length), 0),
  );
  const pad = (cell: string, column: number) =>
    right.includes(column)
      ? cell.padStart(widths[column]!)
      : cell.padEnd(column === widths.length - 1 ? 0 : widths[column]!);
  return cells.map((row) => row.map(pad).join('  ').trimEnd());
}

/** Each reason with its count and its first few clips. */
export function describeLeftOut(groups: LeftOutGroup[], examples = 3): string[] {
  return groups.flatMap(({ title, count, clips }) => [
    `  ${title}: ${formatNumber(count)}`,
    ...clips
      .slice(0, examples)
      .map((clip) => `    ${clip.id === null ? describeProblem(clip) : printable(`${clip.id}: ${clip.message}`)}`),
    ...(count > examples ? [`    and ${formatNumber(count - examples)} more`] : []),
  ]);
}

/** Shows running jobs on standard error until the returned function is called: live on a terminal, now and then in a log. */
export function showProgress(jobs: JobBoard): () => void {
  const { isTTY } = process.stderr;
  const timer = setInterval(
    () => {
      const job = jobs.list().at(-1);
      if (!job?.total) return;
      const left = job.secondsLeft === null ? '' : `, ${formatDuration(job.secondsLeft)} left`;
      const line = `${job.title}: ${formatNumber(job.done)} of ${formatNumber(job.total)} ${job.unit}, ${job.perSecond < 10 ? job.perSecond.toFixed(1) : formatNumber(Math.round(job.perSecond))} a second${left}`;
      process.stderr.write(isTTY ? CLEAR_LINE + line.slice(0, process.stderr.columns - 1) : `${line}\n`);
    },
    isTTY ? 100 : 5000,
  );
  return () => {
    clearInterval(timer);
    if (isTTY) process.stderr.write(CLEAR_LINE);
  };
}
