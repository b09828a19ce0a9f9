// `split --text`.
import { resolve } from 'node:path';
import { cutByText, type Lengths, type TextSplit } from '../draft/long/cut.ts';
import { HEAR_JOB, hearRecording, readScriptFile } from '../draft/long/hear.ts';
import { UserError } from '../errors.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { parseFilter } from '../project/filter.ts';
import { cutClip } from '../split/cut-clips.ts';
import { recordingsOf, type Recording } from '../split/recordings.ts';
import { ownTranscripts, planTextSplits, saveTextSplits } from '../split/split-by-texts.ts';
import { formatCount, formatDuration } from '../units.ts';
import { totalSeconds } from '../vad/segmenter.ts';
import type { TranscriptRule } from '../vad/settings.ts';
import { printable, printLines, printNote } from './output.ts';
import { withDataset, type DatasetOptions } from './with-dataset.ts';

interface TextOptions extends DatasetOptions, Lengths {
  model?: string;
  transcripts: TranscriptRule;
  save?: boolean;
}

function refuseToLoseTranscripts(recording: Recording): void {
  const [{ id }, count] = [recording, ownTranscripts(recording)];
  const advice = 'To put the new clips in their place, add --transcripts drop.';
  if (count > 0)
    throw new UserError('refused', `${id} already has ${formatCount(count, 'transcribed clip')}. ${advice}`);
}

const lineOf = ({ start, end, text }: TextSplit['clips'][number]) =>
  [start.toFixed(3), end.toFixed(3), printable(text)].join('\t');

function describeLeftOut({ extraSpeech, unspokenText }: TextSplit): string[] {
  const speech = extraSpeech.map(({ start, end, heard }) => `  ${start.toFixed(3)} to ${end.toFixed(3)} s: ${heard}`);
  const text = unspokenText.map(({ line, text }) => `  line ${line}: ${text}`);
  return [
    ...(speech.length > 0 ? ['Left out, speech that the text lacks, as the model heard it:', ...speech] : []),
    ...(text.length > 0 ? ['Left out, text that was not spoken:', ...text] : []),
  ];
}

export async function splitByText(
  runtime: Runtime,
  paths: string[],
  options: TextOptions & { text: string },
): Promise<number> {
  const words = await readScriptFile(resolve(options.text));
  return withDataset(runtime, paths, options, async (dataset) => {
    await dataset.measure();
    const [recording, ...others] = await recordingsOf(dataset.catalogue, parseFilter(options.where ?? ''));
    if (!recording || others.length > 0) {
      const found = formatCount(recording ? others.length + 1 : 0, 'recording');
      throw new UserError(
        'bad-request',
        `One text goes with one recording, and here are ${found}. Choose it with --where, or give --text no file, to use the .txt beside each.`,
      );
    }
    if (recording.problem) throw new UserError('bad-source', `Cannot split ${recording.path}. ${recording.problem}`);
    if (options.save && options.transcripts === 'keep') refuseToLoseTranscripts(recording);
    const hearing = await dataset.run(...HEAR_JOB, (job) =>
      hearRecording(runtime, recording, options.model ?? null, job),
    );
    const split = cutByText(words, hearing, options);
    const { clips } = split;
    // The edit is on disk before a reader such as `head` can end the command.
    const ids = recording.clips.map(({ id }) => id);
    const saved =
      options.save &&
      clips.length > 0 &&
      (await cutClip(dataset, { op: 'accept', id: recording.id, ids, segments: clips }));
    await printLines(clips.map((clip) => (options.json ? JSON.stringify(clip) : lineOf(clip))));

    for (const line of describeLeftOut(split)) printNote(line);
    printNote(
      `${formatCount(clips.length, 'clip')}, with ${formatDuration(totalSeconds(clips))} of ${formatDuration(recording.seconds)}.`,
    );
    if (clips.length === 0)
      printNote('None of the text was heard. Is it this recording’s, and is the model for its language?');
    else if (!saved) printNote('Nothing was saved. Add --save to make them clips.');
    else printNote(saved.count === 0 ? 'Nothing changed.' : `Saved: ${saved.description}`);
    return clips.length === 0 ? 1 : 0;
  });
}

/** `--text` without a file. */
export function splitByOwnTexts(runtime: Runtime, paths: string[], options: TextOptions): Promise<number> {
  return withDataset(runtime, paths, options, async (dataset) => {
    const request = { ...options, model: options.model ?? null };
    const plan = await planTextSplits(dataset, parseFilter(options.where ?? ''), request);
    const saved = options.save && plan.cuts.length > 0 && (await saveTextSplits(dataset, plan));
    for (const { recording, split } of plan.cuts) {
      const { id, path: audio, seconds } = recording;
      await printLines(
        split.clips.map((clip) =>
          options.json ? JSON.stringify({ id, audio, ...clip }) : `${printable(id)}\t${lineOf(clip)}`,
        ),
      );
      const held = `${formatDuration(totalSeconds(split.clips))} of ${formatDuration(seconds)}`;
      printNote(`${printable(id)}: ${formatCount(split.clips.length, 'clip')}, with ${held}.`);
      for (const line of describeLeftOut(split)) printNote(`  ${line}`);
    }
    for (const { id, message, isFault } of plan.uncut)
      printNote(printable(`${id} is left uncut. ${message}${isFault ? '' : ' --transcripts drop replaces them.'}`));
    if (saved) printNote(saved.count === 0 ? 'Nothing changed.' : `Saved: ${saved.description}`);
    else if (plan.cuts.length > 0) printNote('Nothing was saved. Add --save to make them clips.');
    return plan.uncut.some(({ isFault }) => isFault) ? 1 : 0;
  });
}
