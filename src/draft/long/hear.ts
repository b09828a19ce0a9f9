// Runs a CTC model over a long recording, a window to a worker, and caches what it hears.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { windowsOf } from '../../align/listen.ts';
import { prepareCtcModel } from '../../align/model.ts';
import { AudioError } from '../../audio/errors.ts';
import { AnalysisCache } from '../../audit/analysis-cache.ts';
import { UserError } from '../../errors.ts';
import { lineBreak, readTextFile, TextFileError } from '../../formats/text-file.ts';
import { CRASH_MESSAGE, runInOrder } from '../../jobs/in-order.ts';
import type { Job } from '../../jobs/job-board.ts';
import type { Runtime } from '../../jobs/runtime.ts';
import { stampOf } from '../../project/stamp.ts';
import type { ScannedAudio } from '../../vad/scanner.ts';
import { LEVEL_FRAME_SECONDS } from '../sound.ts';
import type { HeardWindow } from '../tasks.ts';
import type { Hearing } from './letters.ts';
import { readScript, type ScriptWord } from './script.ts';

/** About a hundred hours of speech. */
const LARGEST_TEXT_BYTES = 6e6;

export const HEAR_JOB = ['Listening to the recording', 'seconds'] as const;

export async function readScriptFile(path: string): Promise<ScriptWord[]> {
  const text = await readTextFile(path, LARGEST_TEXT_BYTES);
  // These would end up inside transcripts. Zeros also mean UTF-16 without its mark.
  const line = text.split(lineBreak).findIndex((each) => each.includes('\0') || each.includes('\x1b')) + 1;
  if (line > 0)
    throw new TextFileError(path, line, "It holds zero bytes or a terminal's codes. Save it as plain text in UTF-8.");
  const words = readScript(text);
  if (words.length === 0) throw new UserError('bad-request', `${path} has no words.`);
  return words;
}

/** `source` names the model, and null is the usual one. A run that was cancelled goes on where it stopped. */
export async function hearRecording(
  runtime: Runtime,
  { path, channel, seconds }: ScannedAudio,
  source: string | null,
  job: Job,
): Promise<Hearing> {
  const model = await prepareCtcModel(runtime, source ?? undefined);
  const span = { path, channel, startSeconds: 0, durationSeconds: null };
  const identity = [model.key, span, stampOf(path)];
  const name = createHash('sha256').update(JSON.stringify(identity)).digest('hex').slice(0, 32);
  const cache = await AnalysisCache.open<HeardWindow>(join(runtime.home, 'cache', 'heard', name));
  const windows = windowsOf(model, seconds);
  const due = windows.filter(({ firstFrame }) => !cache.get(String(firstFrame)));
  const dueSeconds = (count: number) => Math.round((count * seconds) / windows.length);
  let done = 0;
  for await (const { items, output } of runInOrder(due, {
    chunkSize: 1,
    workers: runtime.background.size,
    signal: job.signal,
    run: ([window]) => runtime.background.run('hearWindow', { model, span, window: window! }),
    countOf: () => 1,
  })) {
    if (!output) throw new AudioError('undecodable', CRASH_MESSAGE);
    cache.add([[String(items[0]!.firstFrame), output]]);
    job.progress(dueSeconds(++done), dueSeconds(due.length));
  }

  const levels = new Float32Array(Math.ceil(seconds / LEVEL_FRAME_SECONDS) + 1);
  const tokens = windows.flatMap(({ firstFrame }) => {
    const heard = cache.get(String(firstFrame))!;
    const first = Math.round((firstFrame * model.frameSeconds) / LEVEL_FRAME_SECONDS);
    // The model has no frame for the last few milliseconds, which are taken to be like those before.
    levels.fill(heard.levels.at(-1) ?? 0, first + heard.levels.length, first + heard.levels.length + 5);
    levels.set(heard.levels.subarray(0, levels.length - first), first);
    return heard.tokens;
  });
  return { start: 0, end: seconds, tokens, levels };
}
