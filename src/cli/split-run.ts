import { resolve } from 'node:path';
import type { Command } from 'commander';
import { UserError } from '../errors.ts';
import { isAudioName } from '../formats/file-names.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { formatCount, formatDuration, formatNumber } from '../units.ts';
import { CANCELLING_CHANNELS, channelsCancel } from '../vad/antiphase.ts';
import { SCAN_JOB, scanPlans, scanRecording } from '../vad/scanner.ts';
import { findSegments, noiseAdvice, speechReader, totalSeconds, type Segment } from '../vad/segmenter.ts';
import type { SplitSettings, TranscriptRule, Vad } from '../vad/settings.ts';
import { printable, printLines, printNote, showProgress } from './output.ts';
import type { DatasetOptions } from './with-dataset.ts';

interface SplitOptions extends DatasetOptions, SplitSettings {
  vad: Vad;
  model?: string;
  transcripts: TranscriptRule;
  text?: string | true;
  save?: boolean;
  curve?: boolean;
}

const requestOf = (options: SplitOptions) => ({ ...options, model: options.model ?? null, settings: options });

function lineOf({ start, end }: Segment, { json }: SplitOptions, about?: { id: string; audio: string }): string {
  if (json) return JSON.stringify({ start, end, ...about });
  return [start.toFixed(3), end.toFixed(3), ...(about ? [printable(about.id)] : [])].join('\t');
}

const describeTotals = (count: number, seconds: number, ofSeconds: number) =>
  `${formatCount(count, 'segment')}, with ${formatDuration(seconds)} of ${formatDuration(ofSeconds)}`;

/** All of one file, whatever its transcript or earlier cuts. It needs no project, and starts faster without one. */
async function splitFile(runtime: Runtime, path: string, options: SplitOptions): Promise<number> {
  const plans = scanPlans(requestOf(options), options);
  const [measured] = await runtime.background.run('measureFiles', [{ path, stamp: null }]);
  if (!measured || !('info' in measured))
    throw new UserError('bad-source', `Cannot split ${path}. ${measured?.message}`);
  const { sampleCount, sampleRateHz, container, encoding } = measured.info;
  const audio = { path, channel: null, seconds: sampleCount / sampleRateHz, encoding: `${container}/${encoding}` };
  const stopProgress = showProgress(runtime.jobs);
  const scan = await runtime.jobs
    .run(...SCAN_JOB, (job) => {
      let done = 0;
      const onSeconds = (seconds: number) =>
        job.progress(Math.floor((done += seconds) / 60), Math.ceil(audio.seconds / 60));
      return scanRecording(runtime, audio, plans, { signal: job.signal, isAlone: true, onSeconds });
    })
    .finally(stopProgress);

  if (options.curve) {
    const speechAt = speechReader(scan, options);
    const lines = Array.from({ length: scan.frames }, (_, frame) => {
      const [start, speech] = [(frame * scan.frameMs) / 1000, Number(speechAt(frame).toFixed(5))];
      return options.json ? JSON.stringify({ start, speech }) : `${start.toFixed(3)}\t${speech}`;
    });
    return printLines(lines).then(() => 0);
  }
  const segments = findSegments(scan, options, { start: 0, end: audio.seconds });
  await printLines(segments.map((segment) => lineOf(segment, options)));
  const totals = describeTotals(segments.length, totalSeconds(segments), audio.seconds);
  const cancels = segments.length === 0 && (await channelsCancel(runtime, audio, plans, options));
  printNote(`${totals}. ${cancels ? `${CANCELLING_CHANNELS}.` : (noiseAdvice(scan, options) ?? '')}`.trim());
  return 0;
}

async function splitDataset(runtime: Runtime, paths: string[], options: SplitOptions): Promise<number> {
  const { parseFilter } = await import('../project/filter.ts');
  const { withDataset } = await import('./with-dataset.ts');
  const { groupKept, planSplit, saveSplit, totalsOf } = await import('../split/split-recordings.ts');
  const filter = parseFilter(options.where ?? '');
  return withDataset(runtime, paths, options, async (dataset) => {
    const plan = await planSplit(dataset, filter, requestOf(options));
    // The edit is on disk before a reader such as `head` can end the command.
    const saved = options.save ? await saveSplit(dataset, plan) : null;
    for (const { recording, segments } of plan.cuts)
      await printLines(
        segments.map((segment) => lineOf(segment, options, { id: recording.id, audio: recording.path })),
      );

    const totals = totalsOf(plan);
    const found = describeTotals(totals.segments, totals.segmentSeconds, totals.clipSeconds);
    printNote(`${found}, in ${formatCount(totals.recordings, 'recording')}.`);
    if (totals.transcribed > 0) printNote(`This drops up to ${formatCount(totals.transcribed, 'transcript')}.`);
    for (const { code, title, count, clips } of groupKept(plan)) {
      const named = code === 'broken' ? clips : clips.slice(0, 3);
      printNote(`${formatCount(count, 'clip')} left uncut. ${title}:`);
      for (const { id, problem } of named) printNote(printable(`  ${id}${problem ? `: ${problem}` : ''}`));
      if (count > named.length) printNote(`  and ${formatNumber(count - named.length)} more`);
    }
    if (saved) printNote(saved.count === 0 ? 'Nothing changed.' : `Saved: ${saved.description}`);
    else if (totals.segments > 0) printNote('Nothing was saved. Add --save to make them clips.');
    return plan.kept.some(({ code }) => code === 'broken') ? 1 : 0;
  });
}

/** Each detector has one setting of its own, which the other would ignore. */
function refuseIdleSetting(command: Command, { vad }: SplitOptions): void {
  const [idle, own] = vad === 'webrtc' ? ['threshold', 'aggressiveness'] : ['aggressiveness', 'threshold'];
  if (command.getOptionValueSource(idle) !== 'cli') return;
  const other = vad === 'webrtc' ? 'silero' : 'webrtc';
  throw new UserError('bad-request', `--${idle} is a setting of --vad ${other}. With ${vad}, use --${own}.`);
}

export function split(runtime: Runtime, paths: string[], options: SplitOptions, command: Command): Promise<number> {
  refuseIdleSetting(command, options);
  const { text } = options;
  if (text === true) return import('./draft-split.ts').then((own) => own.splitByOwnTexts(runtime, paths, options));
  if (text !== undefined)
    return import('./draft-split.ts').then((own) => own.splitByText(runtime, paths, { ...options, text }));
  const isOneFile = paths.length === 1 && isAudioName(paths[0]!);
  if (options.curve && !isOneFile) throw new UserError('bad-request', '--curve takes one audio file.');
  return isOneFile && !options.save && options.where === undefined
    ? splitFile(runtime, resolve(paths[0]!), options)
    : splitDataset(runtime, paths, options);
}
