// Cuts each recording of a book by the text file beside it.
import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { AudioError } from '../audio/errors.ts';
import { cutByText, type Lengths, type TextSplit } from '../draft/long/cut.ts';
import { HEAR_JOB, hearRecording, readScriptFile } from '../draft/long/hear.ts';
import { transcriptsLost } from '../draft/long/replaced.ts';
import { readScript, type ScriptWord } from '../draft/long/script.ts';
import { UserError } from '../errors.ts';
import type { Job } from '../jobs/job-board.ts';
import type { Dataset } from '../project/dataset.ts';
import type { EditResult } from '../project/editor.ts';
import { NOT_EXCLUDED, type Condition } from '../project/filter.ts';
import type { TranscriptRule } from '../vad/settings.ts';
import { recordingsOf, type Recording } from './recordings.ts';
import { saveSplit } from './split-recordings.ts';

export interface TextsRequest extends Lengths {
  model: string | null;
  transcripts: TranscriptRule;
}

export interface Uncut {
  id: string;
  message: string;
  /** False where it is only that the recording has been cut before. */
  isFault: boolean;
}

export interface TextsPlan {
  cuts: { recording: Recording; split: TextSplit }[];
  uncut: Uncut[];
  editRevision: number;
}

/** The transcripts that a cut would lose. A model's drafts do not count. */
export function ownTranscripts({ clips, seconds }: Recording): number {
  return transcriptsLost(
    clips.filter(({ draftBy }) => draftBy === null),
    seconds,
  );
}

/** The text file beside it, or else a transcript of the whole recording. */
export async function scriptOf({ path, problem, clips, seconds }: Recording): Promise<ScriptWord[]> {
  if (problem) throw new UserError('bad-clip', problem);
  const file = `${path.replace(/\.\w+$/, '')}.txt`;
  if (existsSync(file)) return readScriptFile(file);
  const whole = transcriptsLost(clips, seconds) === 0 && clips.find(({ text }) => text?.trim());
  if (whole) return readScript(whole.text!);
  throw new UserError('bad-request', `There is no ${basename(file)} beside it, and it has no transcript as a whole.`);
}

/** Changes nothing. What the model hears is cached, so a second plan is quick. */
export async function planTextSplits(dataset: Dataset, filter: Condition[], request: TextsRequest): Promise<TextsPlan> {
  await dataset.measure();
  const plan: TextsPlan = { cuts: [], uncut: [], editRevision: dataset.editRevision };
  const leave = ({ id }: Recording, message: string, isFault = true) => plan.uncut.push({ id, message, isFault });
  const due: { recording: Recording; words: ScriptWord[] }[] = [];
  for (const recording of await recordingsOf(dataset.catalogue, [...filter, NOT_EXCLUDED])) {
    try {
      if (request.transcripts === 'keep' && ownTranscripts(recording) > 0)
        leave(recording, 'It already has transcribed clips.', false);
      else due.push({ recording, words: await scriptOf(recording) });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      leave(recording, error.message);
    }
  }

  const total = Math.round(due.reduce((sum, { recording }) => sum + recording.seconds, 0));
  let passed = 0;
  await dataset.run(...HEAR_JOB, async (job) => {
    for (const { recording, words } of due) {
      passed += recording.seconds;
      const progress: Job['progress'] = (done, own) => job.progress(Math.round(passed - (own ?? 0) + done), total);
      try {
        const hearing = await hearRecording(dataset.runtime, recording, request.model, { ...job, progress });
        const split = cutByText(words, hearing, request);
        if (split.clips.length > 0) plan.cuts.push({ recording, split });
        else leave(recording, 'None of its text was heard.');
      } catch (error) {
        if (!(error instanceof AudioError)) throw error;
        leave(recording, error.message);
      }
    }
  });
  return plan;
}

/** As one edit. */
export function saveTextSplits(dataset: Dataset, { cuts, editRevision }: TextsPlan): Promise<EditResult> {
  return saveSplit(dataset, {
    cuts: cuts.map(({ recording, split }) => ({
      recording,
      clips: recording.clips,
      scopes: [],
      segments: split.clips,
    })),
    silent: [],
    kept: [],
    editRevision,
  });
}
