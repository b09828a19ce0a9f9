import { UserError } from '../errors.ts';
import { formatCount, formatDuration } from '../units.ts';
import type { FixOf } from './schema.ts';
import { assign, DROPPED, groupsOf, type Request } from './splits-assign.ts';
import { NONE, sumOf, tableOf, totalsBy, type ClipTable } from './splits-graph.ts';
import { countPresent, lengthsIn, notesOn } from './splits-notes.ts';

export interface SplitClip {
  id: string;
  seconds: number;
  speaker: string | null;
  /** From `sentenceKey`. Null without a transcript. */
  sentence: string | null;
  label: string | null;
  /** Clips that share any of these always stay together: their recording, and their group of duplicates. */
  ties: string[];
}

export const madeSplits = ['train', 'dev', 'test'] as const;

export interface SplitPlan {
  splits: {
    name: (typeof madeSplits)[number];
    wantedSeconds: number | null;
    clips: number;
    seconds: number;
    speakers: number;
    sentences: number;
  }[];
  /** What keeping things apart costs: the clips that fit no split. They are excluded. */
  dropped: { clips: number; seconds: number };
  /** Sentences for the user: why a target was missed, or what another choice would cost. */
  notes: string[];
}

/** As in keyword spotting, where to hold out a sentence would be to hold out its class. */
function classesAreSentences({ labels, sentences }: ClipTable): boolean {
  const firsts = new Int32Array(labels.count).fill(NONE);
  const repeats = new Float64Array(labels.count);
  labels.of.forEach((label, clip) => {
    const sentence = sentences.of[clip]!;
    if (label === NONE || sentence === NONE) return;
    if (firsts[label] === NONE) firsts[label] = sentence;
    else repeats[label]! += firsts[label] === sentence ? 1 : -Infinity;
  });
  return countPresent(repeats) > labels.count / 2;
}

/** What was asked for, less what the data gives no meaning to, and a note on each such thing. */
function requestFor(table: ClipTable, fix: FixOf<'splits'>): { request: Request; notes: string[] } {
  const { speakers, sentences } = table;
  const notes: string[] = [];
  if (fix.speakersApart) {
    const unnamed = speakers.of.filter((speaker) => speaker === NONE).length;
    if (speakers.count === 0) notes.push('No clip names its speaker, so one voice may be in several splits.');
    else if (speakers.count === 1) notes.push('Only one speaker is named, so speakers cannot be kept apart.');
    else if (unnamed > 0)
      notes.push(`With no speaker named, ${formatCount(unnamed, 'clip')} may share a voice with another split.`);
  }
  if (fix.sentencesApart && sentences.count === 1) {
    notes.push('There is only one sentence, so sentences cannot be kept apart.');
  }
  const areClasses = fix.sentencesApart && sentences.count > 1 && classesAreSentences(table);
  if (areClasses)
    notes.push('Most classes are a single word or phrase, so splits share sentences: each needs every class.');
  const request = {
    devMs: fix.devHours * 3_600_000,
    testMs: fix.testHours * 3_600_000,
    speakersApart: fix.speakersApart && speakers.count > 1,
    sentencesApart: fix.sentencesApart && sentences.count > 1 && !areClasses,
    seed: fix.seed,
  };
  return { request, notes };
}

function whyInseparable(table: ClipTable, request: Request): string {
  const needed = 1 + Number(request.devMs > 0) + Number(request.testMs > 0);
  const { count } = groupsOf(table, { ...request, sentencesApart: false });
  if (count >= needed) {
    return request.sentencesApart
      ? 'Too few different sentences are left to keep them apart. Ask for fewer hours, or let splits share sentences.'
      : 'Too little is left to train on. Ask for fewer hours.';
  }
  const groups = `${formatCount(count, 'group')}, too few for ${needed} splits`;
  return request.speakersApart
    ? `Clips of one speaker, one recording or the same audio stay together. That makes ${groups}. Let splits share speakers.`
    : `Clips of one recording or the same audio stay together. That makes ${groups}.`;
}

/** `splitOf` runs beside `clips`, and is null for a dropped one. The result does not depend on the clips' order. */
export function planSplits(
  clips: SplitClip[],
  fix: FixOf<'splits'>,
): { splitOf: ((typeof madeSplits)[number] | null)[]; plan: SplitPlan } {
  const table = tableOf(clips);
  const { request, notes } = requestFor(table, fix);
  const [totalMs, heldMs] = [sumOf(table.lengthsMs), request.devMs + request.testMs];
  if (clips.length === 0) throw new UserError('bad-request', 'There are no clips to split.');
  if (heldMs >= totalMs) {
    const [held, total] = [formatDuration(heldMs / 1000), formatDuration(totalMs / 1000)];
    throw new UserError(
      'bad-request',
      `Dev and test ask for ${held} of only ${total}, which leaves nothing to train on.`,
    );
  }
  const splits = assign(table, request);
  if (!splits) throw new UserError('bad-request', whyInseparable(table, request));

  const splitOf = new Array<(typeof madeSplits)[number] | null>(clips.length).fill(null);
  const totals = Array.from({ length: DROPPED + 1 }, () => ({ clips: 0, seconds: 0 }));
  table.positions.forEach((position, clip) => {
    splitOf[position] = madeSplits[splits[clip]!] ?? null;
    totals[splits[clip]!]!.clips++;
    totals[splits[clip]!]!.seconds += clips[position]!.seconds;
  });
  const wantedSeconds = [null, fix.devHours * 3600, fix.testHours * 3600];
  const summaries = madeSplits.map((name, split) => {
    const lengthsMs = lengthsIn(table, splits, split);
    const speakers = countPresent(totalsBy(table.speakers, lengthsMs));
    const sentences = countPresent(totalsBy(table.sentences, lengthsMs));
    return { name, wantedSeconds: wantedSeconds[split] ?? null, ...totals[split]!, speakers, sentences };
  });
  notes.push(...notesOn(table, request, splits, fix));
  return { splitOf, plan: { splits: summaries, dropped: totals[DROPPED]!, notes } };
}
