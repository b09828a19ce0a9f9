// From a detector's curve to segments. Pure and quick, so the page runs it on every move of a slider.
import { CERTAIN, type Scan } from './scan.ts';
import type { SplitSettings } from './settings.ts';

/** Seconds into the recording. */
export interface Segment {
  start: number;
  end: number;
}

/** In frames. The detector's rule keeps `start` to `end`, in which speech runs from `voiceStart` to `voiceEnd`. */
interface Run extends Segment {
  voiceStart: number;
  voiceEnd: number;
}

type Curve = Pick<Scan, 'layout' | 'frameMs' | 'frames'> & { arrays: Pick<Scan['arrays'], 'speech' | 'quietness'> };

const RING_FRAMES = 10;
/** A longer pause is taken for the end of a thought, and the target length never joins across it. */
const LONGEST_JOINED_PAUSE_MS = 1000;
/** A pause is judged over each of these distances to either side, so that a long one beats the closure of a stop. */
const PAUSE_REACHES = [1, 4, 10];
/** How many dB of quiet it is worth that the detector hears no speech. */
const UNVOICED_DB = 20;
/** Digital silence is no better a place to cut than any other silence. */
const QUIETEST_DB = 70;

/** How sure the detector is that a frame holds speech, from 0 to 1. */
export function speechReader({ layout, arrays: { speech } }: Curve, { aggressiveness }: SplitSettings) {
  return layout.vad === 'webrtc'
    ? (frame: number) => (speech[frame]! >> aggressiveness) & 1
    : (frame: number) => speech[frame]! / CERTAIN;
}

type Reader = ReturnType<typeof speechReader>;

/** Coqui STT's rule: the state switches once more than half of a ring of the latest frames disagrees with it. */
function ringRuns(speechAt: Reader, first: number, end: number): Run[] {
  const runs: Run[] = [];
  let [ringStart, against, isOpen] = [first, 0, 0];
  let start = first;
  const close = (stop: number) => {
    const run = { start, end: stop, voiceStart: start, voiceEnd: stop };
    while (!speechAt(run.voiceStart)) run.voiceStart++;
    while (!speechAt(run.voiceEnd - 1)) run.voiceEnd--;
    runs.push(run);
  };
  for (let frame = first; frame < end; frame++) {
    if (frame - ringStart === RING_FRAMES) against -= speechAt(ringStart++) ^ isOpen;
    against += speechAt(frame) ^ isOpen;
    if (against <= RING_FRAMES / 2) continue;
    if (isOpen) close(frame + 1);
    else start = ringStart;
    isOpen ^= 1;
    ringStart = frame + 1;
    against = 0;
  }
  if (isOpen) close(end);
  return runs;
}

/** As in Silero's own code, speech goes on until the probability is 0.15 under the threshold. */
function thresholdRuns(speechAt: Reader, first: number, end: number, threshold: number): Run[] {
  const runs: Run[] = [];
  const release = Math.max(threshold - 0.15, 0.01);
  for (let frame = first; frame < end; frame++) {
    if (speechAt(frame) < threshold) continue;
    const start = frame;
    while (frame < end && speechAt(frame) >= release) frame++;
    runs.push({ start, end: frame, voiceStart: start, voiceEnd: frame });
  }
  return runs;
}

function joined(runs: Run[], belongTogether: (before: Run, after: Run) => boolean): Run[] {
  const result: Run[] = [];
  for (const run of runs) {
    const last = result.at(-1);
    if (last && belongTogether(last, run)) [last.end, last.voiceEnd] = [run.end, run.voiceEnd];
    else result.push(run);
  }
  return result;
}

/** Running totals from 0, kept between calls: a long recording makes thousands on every move of a slider. */
let sums = new Float64Array(0);

/** The time between `fromMs` and `toMs` that lies deepest in a pause. */
function bestPause({ frameMs, frames, arrays }: Curve, speechAt: Reader, fromMs: number, toMs: number): number {
  const [first, last] = [Math.ceil(fromMs / frameMs), Math.floor(toMs / frameMs)];
  const margin = PAUSE_REACHES.at(-1)!;
  const count = last - first + 2 * margin + 2;
  if (sums.length < count) sums = new Float64Array(count);
  for (let at = 1; at < count; at++) {
    const frame = Math.max(0, Math.min(frames - 1, first - margin + at - 1));
    sums[at] = sums[at - 1]! + Math.min(arrays.quietness[frame]!, QUIETEST_DB) + UNVOICED_DB * (1 - speechAt(frame));
  }
  let [bestMs, bestScore] = [toMs, -1];
  for (let frame = first; frame <= last; frame++) {
    const at = frame - first + margin;
    let score = 0;
    for (const reach of PAUSE_REACHES) score += (sums[at + reach]! - sums[at - reach]!) / reach;
    if (score >= bestScore) [bestMs, bestScore] = [frame * frameMs, score];
  }
  return bestMs;
}

/** The segments of speech within `scope`, in order and without overlap. */
export function findSegments(curve: Curve, settings: SplitSettings, scope: Segment): Segment[] {
  const { frameMs } = curve;
  const speechAt = speechReader(curve, settings);
  const [fromMs, toMs] = [scope.start * 1000, scope.end * 1000];
  const [first, end] = [Math.floor(fromMs / frameMs), Math.min(curve.frames, Math.ceil(toMs / frameMs))];
  const [padMs, targetMs] = [settings.padSeconds * 1000, settings.targetSeconds * 1000];
  // The spare millisecond keeps the maximum firm through the rounding of seconds and samples.
  const maxMs = Math.floor(settings.maxSeconds * 1000) - 1;
  const pauseMs = (before: Run, after: Run) => (after.voiceStart - before.voiceEnd) * frameMs;
  const paddedMs = (from: Run, to: Run) => (to.end - from.start) * frameMs + 2 * padMs;

  const heard =
    curve.layout.vad === 'webrtc'
      ? ringRuns(speechAt, first, end)
      : thresholdRuns(speechAt, first, end, settings.threshold);
  const phrases = joined(heard, (before, after) => pauseMs(before, after) < settings.minSilenceSeconds * 1000).filter(
    ({ voiceStart, voiceEnd }) => (voiceEnd - voiceStart) * frameMs >= settings.minSpeechSeconds * 1000,
  );
  const runs = joined(
    phrases,
    (before, after) =>
      pauseMs(before, after) <= LONGEST_JOINED_PAUSE_MS &&
      paddedMs(before, after) <= maxMs &&
      paddedMs(before, after) - targetMs < targetMs - paddedMs(before, before),
  );

  const segments: Segment[] = [];
  const add = (startMs: number, endMs: number) =>
    segments.push({
      start: startMs === fromMs ? scope.start : startMs / 1000,
      end: endMs === toMs ? scope.end : endMs / 1000,
    });
  const halfway = (before: Run, after: Run) => ((before.end + after.start) * frameMs) / 2;
  runs.forEach((run, at) => {
    // Padding gives way before speech is cut.
    const roomMs = (maxMs - (run.end - run.start) * frameMs) / 2;
    const ownPadMs = Math.floor(roomMs >= 0 ? Math.min(padMs, roomMs) : Math.min(padMs, maxMs / 8));
    const [previous, next] = [runs[at - 1], runs[at + 1]];
    let startMs = Math.max(run.start * frameMs - ownPadMs, previous ? halfway(previous, run) : fromMs);
    const endMs = Math.min(run.end * frameMs + ownPadMs, next ? halfway(run, next) : toMs);
    while (endMs - startMs > maxMs) {
      // Neither side of a cut is left as a scrap.
      const latestMs = Math.min(startMs + maxMs, endMs - maxMs / 4);
      const cutMs = bestPause(curve, speechAt, startMs + maxMs / 4, latestMs);
      add(startMs, cutMs);
      startMs = cutMs;
    }
    if (endMs - startMs >= 1) add(startMs, endMs);
  });
  return segments;
}

export function findAllSegments(curve: Curve, settings: SplitSettings, scopes: Segment[]): Segment[] {
  return scopes.flatMap((scope) => findSegments(curve, settings, scope)).sort((a, b) => a.start - b.start);
}

export const totalSeconds = (segments: Segment[]) => segments.reduce((sum, { start, end }) => sum + end - start, 0);

/** What to tell a user for whom WebRTC heard next to no pauses, as happens in loud, steady noise. Otherwise null. */
export function noiseAdvice(curve: Curve, settings: SplitSettings): string | null {
  if (curve.layout.vad !== 'webrtc' || curve.frames * curve.frameMs < 60_000) return null;
  const speechAt = speechReader(curve, settings);
  let voiced = 0;
  for (let frame = 0; frame < curve.frames; frame++) voiced += speechAt(frame);
  if (voiced < 0.98 * curve.frames) return null;
  const remedy = settings.aggressiveness < 3 ? 'raise the aggressiveness, or use Silero' : 'use Silero';
  return `WebRTC hears almost no pauses. If that is noise, ${remedy}.`;
}
