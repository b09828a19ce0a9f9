// Trimming, splitting and merging by hand, and taking a detector's segments. Each is one undoable edit.
import * as z from 'zod';
import { UserError } from '../errors.ts';
import { labelFields } from '../fixes/schema.ts';
import type { Change } from '../project/changes.ts';
import { recutChanges, trimChanges, type Piece } from '../project/cuts.ts';
import type { Dataset } from '../project/dataset.ts';
import { inSource, type EditResult } from '../project/editor.ts';
import type { Journal } from '../project/journal/journal.ts';
import { formatCount, secondsToSamples } from '../units.ts';
import type { Segment } from '../vad/segmenter.ts';
import { recordingOf, type Recording, type RecordingClip } from './recordings.ts';
import { joinTexts, likelyWordCount, shareWords, wordsOf } from './words.ts';

const id = z.string();
const seconds = z.number();
const segment = { start: seconds, end: seconds };

/** Times are seconds into the recording. */
export const cutSchema = z.discriminatedUnion('op', [
  z.object({ op: z.literal('trim'), id, start: seconds.optional(), end: seconds.optional() }),
  // `words` is how many words of the transcript go to the first clip.
  z.object({ op: z.literal('split'), id, at: seconds, words: z.int().min(0).optional() }),
  z.object({ op: z.literal('merge'), id, with: z.enum(['previous', 'next']) }),
  z.object({ op: z.literal('delete'), id }),
  // For these two, `id` names the recording. `ids` are the clips that the segments replace.
  z.object({ op: z.literal('add'), id, ...segment }),
  z.object({
    op: z.literal('accept'),
    id,
    ids: z.array(id).min(1),
    segments: z.array(z.object({ ...segment, text: z.string().nullish() })).min(1),
  }),
]);

export type Cut = z.output<typeof cutSchema>;

const time = (value: number) => `${value.toFixed(3)} s`;

function refuse(message: string): never {
  throw new UserError('bad-request', message);
}

/** On whole samples. An end that was only rounded up, as printed times are, is brought back to the recording's. */
function snapped({ sampleRateHz, sampleCount, seconds: length }: Recording, { start, end }: Segment): Piece {
  const first = secondsToSamples(start, sampleRateHz);
  const last = Math.min(sampleCount, secondsToSamples(end, sampleRateHz));
  if (first < 0 || end > length + 0.001) refuse(`The recording runs from 0 to ${time(length)}.`);
  if (last <= first) refuse(`A clip cannot run from ${time(start)} to ${time(end)}.`);
  return { startSeconds: first / sampleRateHz, endSeconds: last / sampleRateHz };
}

/** Of clips in the order of time, the one that overlaps `segment` most, or else lies nearest. */
function nearest(clips: RecordingClip[], { start, end }: Segment): RecordingClip {
  let [low, high] = [0, clips.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (clips[middle]!.start <= start) low = middle;
    else high = middle - 1;
  }
  const overlap = (clip: Segment) => Math.min(end, clip.end) - Math.max(start, clip.start);
  let best = clips[low]!;
  for (let at = low + 1; at < clips.length && clips[at - 1]!.start < end; at++)
    if (overlap(clips[at]!) > overlap(best)) best = clips[at]!;
  return best;
}

/**
 * Puts `segments` in the place of `clips`. A clip that a segment matches stays as it is, with its id and transcript; so
 * do the clips of a source's row that gets no segment at all, since no row may vanish unlisted.
 */
export function acceptChanges(
  journal: Journal,
  recording: Recording,
  clips: RecordingClip[],
  segments: (Segment & { text?: string | null })[],
) {
  const kept = new Set<RecordingClip>();
  const places = new Set<number>();
  const pieces = segments.flatMap((each) => {
    const [piece, parent] = [snapped(recording, each), nearest(clips, each)];
    const distance = Math.abs(piece.startSeconds - parent.start) + Math.abs(piece.endSeconds - parent.end);
    places.add(parent.place);
    const hasOtherText = Boolean(each.text) && (each.text !== parent.text || parent.draftBy !== null);
    if (distance * recording.sampleRateHz >= 0.5 || hasOtherText) return { ...piece, text: each.text, parent };
    kept.add(parent);
    return [];
  });
  const replaced = clips.filter((clip) => places.has(clip.place) && !kept.has(clip));
  return recutChanges(journal, replaced, pieces);
}

function splitPieces(recording: Recording, clip: RecordingClip, { at, words }: Cut & { op: 'split' }) {
  if (!(at > clip.start && at < clip.end))
    refuse(
      `${clip.id} runs from ${time(clip.start)} to ${time(clip.end)} of its recording, so it cannot be split at ${time(at)}.`,
    );
  const text = clip.text ?? '';
  const { length } = wordsOf(text);
  if (words === undefined && length > 0) {
    const likely = likelyWordCount(text, (at - clip.start) / (clip.end - clip.start));
    const [first, second] = shareWords(text, likely);
    refuse(
      `Say how many words come before the cut. At an even pace, --words ${likely} gives "${first}" and "${second}".`,
    );
  }
  if ((words ?? 0) > length) refuse(`The transcript of ${clip.id} has only ${formatCount(length, 'word')}.`);
  const texts = shareWords(text, words ?? 0);
  return [
    { ...snapped(recording, { start: clip.start, end: at }), text: texts[0], draftBy: clip.draftBy, parent: clip },
    { ...snapped(recording, { start: at, end: clip.end }), text: texts[1], draftBy: clip.draftBy, parent: clip },
  ];
}

const MOST_MERGED_GAP_SECONDS = 3;

function mergeChanges(journal: Journal, recording: Recording, clip: RecordingClip, side: 'previous' | 'next') {
  const at = recording.clips.indexOf(clip) - (side === 'previous' ? 1 : 0);
  const [first, second] = [recording.clips[at], recording.clips[at + 1]];
  if (!first || !second) refuse(`${clip.id} has no ${side} clip in its recording.`);
  const unlike = labelFields.find((field) => first[field] !== second[field]);
  if (unlike) refuse(`${first.id} and ${second.id} differ in their ${unlike}. Give them the same one first.`);
  if (first.excluded !== second.excluded) refuse(`Only one of ${first.id} and ${second.id} is excluded.`);
  // Either would give a transcript that covers only part of what is said.
  const transcribed = [first, second].filter(({ text }) => text?.trim());
  if (transcribed.length === 1)
    refuse(`Only ${transcribed[0]!.id} has a transcript. Type the other's first, or move its end instead.`);
  if (transcribed.length === 2 && second.start - first.end > MOST_MERGED_GAP_SECONDS)
    refuse(
      `${time(second.start - first.end)} lie between them, which no transcript covers. If nothing is said there, move an end across it first.`,
    );
  const piece = snapped(recording, { start: first.start, end: Math.max(first.end, second.end) });
  const text = joinTexts(first.text, second.text);
  const draftBy = first.draftBy ?? second.draftBy;
  const title = `Merge ${first.id} and ${second.id}`;
  return { title, changes: recutChanges(journal, [first, second], [{ ...piece, text, draftBy, parent: first }]) };
}

function propose(journal: Journal, recording: Recording, cut: Cut): { title: string; changes: Change[] } {
  const byId = new Map(recording.clips.map((clip) => [clip.id, clip]));
  const find = (wanted: string) => byId.get(wanted) ?? refuse(`${wanted} has been cut, and is no longer a clip.`);
  if (cut.op === 'add') {
    const piece = snapped(recording, cut);
    const parent = recording.clips.length > 0 ? nearest(recording.clips, cut) : find(cut.id);
    const changes = recutChanges(journal, [], [{ ...piece, parent: { ...parent, excluded: false } }]);
    return { title: `Add a clip to ${recording.id}`, changes };
  }
  if (cut.op === 'accept') {
    const clips = [...new Set(cut.ids)].map(find).sort((a, b) => a.start - b.start);
    const title = `Split ${recording.id} into ${formatCount(cut.segments.length, 'clip')}`;
    return { title, changes: acceptChanges(journal, recording, clips, cut.segments) };
  }
  const clip = find(cut.id);
  switch (cut.op) {
    case 'trim': {
      const piece = snapped(recording, { start: cut.start ?? clip.start, end: cut.end ?? clip.end });
      return { title: `Trim ${clip.id}`, changes: trimChanges(clip, piece) };
    }
    case 'split': {
      const pieces = splitPieces(recording, clip, cut);
      return { title: `Split ${clip.id} at ${time(cut.at)}`, changes: recutChanges(journal, [clip], pieces) };
    }
    case 'merge':
      return mergeChanges(journal, recording, clip, cut.with);
    case 'delete': {
      // What the source lists, or someone has transcribed, stays in the list.
      const mayVanish =
        clip.n < 0 && !clip.text && recording.clips.some((other) => other !== clip && other.place === clip.place);
      if (mayVanish) return { title: `Delete ${clip.id}`, changes: recutChanges(journal, [clip], []) };
      const changes: Change[] = clip.excluded ? [] : [{ clip: clip.key, field: 'excluded', from: false, to: true }];
      return { title: `Exclude ${clip.id}`, changes };
    }
  }
}

export async function cutClip(dataset: Dataset, cut: Cut): Promise<EditResult> {
  await dataset.measure();
  return dataset.editor.commit(async () => {
    const recording = await recordingOf(dataset.catalogue, cut.id);
    const { title, changes } = propose(dataset.projects[recording.source]!.journal, recording, cut);
    return { title, changes: inSource(recording.source, changes) };
  });
}
