// Finds the segments of many recordings at once, and saves them as one edit.
import { AudioError } from '../audio/errors.ts';
import { UserError } from '../errors.ts';
import type { Job } from '../jobs/job-board.ts';
import type { Runtime } from '../jobs/runtime.ts';
import type { Change } from '../project/changes.ts';
import type { Dataset } from '../project/dataset.ts';
import type { EditResult } from '../project/editor.ts';
import type { Condition } from '../project/filter.ts';
import { formatCount } from '../units.ts';
import { CANCELLING_CHANNELS, channelsCancel, hasSpeech } from '../vad/antiphase.ts';
import { scanPlans, scanRecording, type DetectorChoice, type ScannedAudio } from '../vad/scanner.ts';
import { findAllSegments, totalSeconds, type Segment } from '../vad/segmenter.ts';
import type { SplitSettings, TranscriptRule } from '../vad/settings.ts';
import { acceptChanges } from './cut-clips.ts';
import { reasonToKeep, recordingsOf, targetsOf, type Recording, type RecordingClip } from './recordings.ts';

export interface SplitRequest extends DetectorChoice {
  settings: SplitSettings;
  transcripts: TranscriptRule;
}

const keptReasons = {
  transcribed: 'Has a transcript, whose words a detector cannot place',
  excluded: 'Excluded',
  'no-speech': 'No speech was found',
  'long-silence': 'No speech was found, and it is over the maximum, so saving excludes it',
  antiphase: CANCELLING_CHANNELS,
  broken: 'Its audio cannot be used',
};

export interface KeptClip {
  id: string;
  code: keyof typeof keptReasons;
  /** What is wrong with the audio. */
  problem: string | null;
}

export interface SplitPlan {
  cuts: { recording: Recording; clips: RecordingClip[]; scopes: Segment[]; segments: Segment[] }[];
  /** Clips over the maximum in which no speech was found. Saving excludes them, since the maximum is firm. */
  silent: RecordingClip[];
  /** The chosen clips that are left as they are. */
  kept: KeptClip[];
  /** The dataset's, when the clips were read. */
  editRevision: number;
}

type Detected = Segment[][] | AudioError | 'antiphase';

/** For each recording, the segments of each list of scopes; or why it could not be read; or that its channels cancel. */
async function detectSegments(
  runtime: Runtime,
  work: { audio: ScannedAudio; scopeLists: Segment[][] }[],
  request: SplitRequest,
  job: Job,
): Promise<Detected[]> {
  const plans = scanPlans(request, request.settings);
  const minutes = Math.ceil(work.reduce((sum, { audio }) => sum + audio.seconds, 0) / 60);
  let done = 0;
  const onSeconds = (seconds: number) => job.progress(Math.floor((done += seconds) / 60), minutes);
  const options = { signal: job.signal, isAlone: work.length === 1, onSeconds };
  const results = new Array<Detected>(work.length);
  // The longest go first, so that no core is left with one at the end.
  const queue = [...work.entries()].sort(([, a], [, b]) => a.audio.seconds - b.audio.seconds);
  const drain = async () => {
    for (let next = queue.pop(); next; next = queue.pop()) {
      const [at, { audio, scopeLists }] = next;
      try {
        const scan = await scanRecording(runtime, audio, plans, options);
        const found = scopeLists.map((scopes) => findAllSegments(scan, request.settings, scopes));
        const isSilent = found.flat().length === 0 && !hasSpeech(scan, request.settings, audio);
        const cancels = isSilent && (await channelsCancel(runtime, audio, plans, request.settings, job.signal));
        results[at] = cancels ? 'antiphase' : found;
      } catch (error) {
        if (!(error instanceof AudioError)) {
          queue.length = 0;
          throw error;
        }
        results[at] = error;
      }
    }
  };
  await Promise.all(Array.from({ length: runtime.background.size }, drain));
  return results;
}

export async function planSplit(dataset: Dataset, filter: Condition[], request: SplitRequest): Promise<SplitPlan> {
  await dataset.measure();
  const plan: SplitPlan = { cuts: [], silent: [], kept: [], editRevision: dataset.editRevision };
  const keep = ({ id }: RecordingClip, code: KeptClip['code'], problem: string | null = null) =>
    plan.kept.push({ id, code, problem });
  const work = (await recordingsOf(dataset.catalogue, filter)).flatMap((recording) => {
    for (const clip of recording.clips) {
      const code = clip.isChosen && reasonToKeep(clip, request.transcripts);
      if (code) keep(clip, code, code === 'broken' ? clip.problem : null);
    }
    const targets = targetsOf(recording, request.transcripts);
    return targets.length > 0 ? { audio: recording, targets, scopeLists: targets.map(({ scopes }) => scopes) } : [];
  });
  const results = await dataset.run('Finding speech in every recording', 'minutes', (job) =>
    detectSegments(dataset.runtime, work, request, job),
  );
  work.forEach(({ audio: recording, targets }, at) => {
    const result = results[at]!;
    targets.forEach(({ clips, scopes }, index) => {
      if (result instanceof AudioError) for (const clip of clips) keep(clip, 'broken', result.message);
      else if (result === 'antiphase') for (const clip of clips) keep(clip, result);
      else if (result[index]!.length > 0) plan.cuts.push({ recording, clips, scopes, segments: result[index]! });
      else {
        for (const clip of clips) {
          const isTooLong = clip.end - clip.start > request.settings.maxSeconds;
          keep(clip, isTooLong ? 'long-silence' : 'no-speech');
          if (isTooLong) plan.silent.push(clip);
        }
      }
    });
  });
  return plan;
}

export function totalsOf({ cuts }: SplitPlan) {
  const segments = cuts.flatMap((cut) => cut.segments);
  const clips = cuts.flatMap((cut) => cut.clips);
  return {
    recordings: new Set(cuts.map(({ recording }) => recording)).size,
    clips: clips.length,
    transcribed: clips.filter(({ text }) => text?.trim()).length,
    clipSeconds: totalSeconds(cuts.flatMap((cut) => cut.scopes)),
    segments: segments.length,
    segmentSeconds: totalSeconds(segments),
  };
}

export function groupKept({ kept }: SplitPlan) {
  return (Object.keys(keptReasons) as KeptClip['code'][]).flatMap((code) => {
    const clips = kept.filter((clip) => clip.code === code);
    return clips.length > 0 ? { code, title: keptReasons[code], count: clips.length, clips } : [];
  });
}

export function saveSplit(dataset: Dataset, plan: SplitPlan): Promise<EditResult> {
  return dataset.editor.commit(() => {
    if (dataset.editRevision !== plan.editRevision)
      throw new UserError(
        'refused',
        'The dataset was edited while speech was being found. Split it again; that is quick now.',
      );
    const changes = dataset.projects.map((): Change[] => []);
    for (const { recording, clips, segments } of plan.cuts) {
      const { journal } = dataset.projects[recording.source]!;
      for (const change of acceptChanges(journal, recording, clips, segments)) changes[recording.source]!.push(change);
    }
    for (const { source, key } of plan.silent)
      changes[source]!.push({ clip: key, field: 'excluded', from: false, to: true });
    const { recordings, segments } = totalsOf(plan);
    const what = recordings === 1 ? plan.cuts[0]!.recording.id : formatCount(recordings, 'recording');
    return Promise.resolve({ title: `Split ${what} into ${formatCount(segments, 'clip')}`, changes });
  });
}
