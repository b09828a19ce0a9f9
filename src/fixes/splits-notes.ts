// What a user should know about a plan: targets that it misses, what it lets leak, and what the other choices would do.
import { formatCount, formatDuration, formatNumber, formatShare } from '../units.ts';
import { assign, DEV, DROPPED, TEST, TRAIN, type Request } from './splits-assign.ts';
import { NONE, sumOf, totalsBy, type ClipTable, type Column } from './splits-graph.ts';

const NOTED_MISS = 0.05;
const FEW_SPEAKERS = 5;
/** The share of a split's audio that would have to change class for it to match the whole. */
const NOTED_IMBALANCE = 0.1;

const duration = (lengthMs: number) => formatDuration(lengthMs / 1000);

export function lengthsIn({ lengthsMs }: ClipTable, splits: Uint8Array, split: number): Float64Array {
  return lengthsMs.map((lengthMs, clip) => (splits[clip] === split ? lengthMs : 0));
}

export const countPresent = (totals: Float64Array) => totals.reduce((count, total) => count + Number(total > 0), 0);

/** The share of dev and test clips whose value is also in training. */
function leakOf({ of, count }: Column, splits: Uint8Array): number {
  const isTrained = new Uint8Array(count);
  of.forEach((value, clip) => value !== NONE && splits[clip] === TRAIN && (isTrained[value] = 1));
  const held = of.filter((_, clip) => splits[clip] === DEV || splits[clip] === TEST);
  return held.filter((value) => value !== NONE && isTrained[value]).length / Math.max(1, held.length);
}

function costOf(table: ClipTable, splits: Uint8Array): string {
  const dropped = lengthsIn(table, splits, DROPPED);
  const droppedMs = sumOf(dropped);
  if (droppedMs === 0) return 'no clips';
  const share = formatShare(droppedMs / sumOf(table.lengthsMs));
  return `${formatCount(countPresent(dropped), 'clip')} (${duration(droppedMs)}, ${share} of the audio)`;
}

function* heldOutNotes(
  table: ClipTable,
  request: Request,
  splits: Uint8Array,
  name: string,
  split: number,
  targetMs: number,
) {
  if (targetMs === 0) return;
  const lengthsMs = lengthsIn(table, splits, split);
  const totalMs = sumOf(lengthsMs);
  if (Math.abs(totalMs - targetMs) > NOTED_MISS * targetMs) {
    const units = [request.speakersApart && 'speakers', request.sentencesApart && 'sentences'].filter(Boolean);
    const whole = units.length > 0 ? `${units.join(', ')} and recordings` : 'recordings';
    yield `${name} has ${duration(totalMs)}, not ${duration(targetMs)}: whole ${whole} came no nearer.`;
  }
  const speakers = countPresent(totalsBy(table.speakers, lengthsMs));
  if (request.speakersApart && speakers > 0 && speakers < FEW_SPEAKERS) {
    yield `${name} has only ${formatCount(speakers, 'speaker')}, so its scores will say little about other voices.`;
  }

  if (table.labels.count < 2) return;
  const [all, own] = [totalsBy(table.labels, table.lengthsMs), totalsBy(table.labels, lengthsMs)];
  const [allMs, ownMs] = [sumOf(all), sumOf(own)];
  const absent = all.length - countPresent(own);
  const imbalance = sumOf(all.map((lengthMs, label) => Math.abs(lengthMs / allMs - own[label]! / ownMs))) / 2;
  if (absent > 0) yield `${name} lacks ${formatNumber(absent)} of the ${formatNumber(all.length)} classes.`;
  else if (imbalance > NOTED_IMBALANCE) {
    yield `${name}'s classes are out of proportion: ${formatShare(imbalance)} of its audio would have to change class.`;
  }
}

function* choiceNotes(table: ClipTable, request: Request, splits: Uint8Array, noun: 'speaker' | 'sentence') {
  const [option, column] = [`${noun}sApart`, table[`${noun}s`]] as const;
  const leaking = (share: number) => `${formatShare(share)} of the clips in dev and test`;
  if (column.count < 2) return;
  if (request[option]) {
    const shared = splits.includes(DROPPED) && assign(table, { ...request, [option]: false });
    if (!shared) return;
    yield (
      `Letting splits share ${noun}s would drop ${costOf(table, shared)}, and ${leaking(leakOf(column, shared))} ` +
      `would have a ${noun} that is also in train.`
    );
  } else if (leakOf(column, splits) > 0) {
    const apart = assign(table, { ...request, [option]: true });
    yield (
      `${leaking(leakOf(column, splits))} have a ${noun} that is also in train. Keeping ${noun}s apart ` +
      (apart ? `would drop ${costOf(table, apart)}.` : 'is not possible with this data.')
    );
  }
}

/** `asked` is the user's choice, which `request` may have had to waive. That has a note of its own. */
export function* notesOn(
  table: ClipTable,
  request: Request,
  splits: Uint8Array,
  asked: Pick<Request, 'sentencesApart'>,
): Generator<string> {
  if (request.sentencesApart === asked.sentencesApart) yield* choiceNotes(table, request, splits, 'sentence');
  yield* choiceNotes(table, request, splits, 'speaker');
  yield* heldOutNotes(table, request, splits, 'Dev', DEV, request.devMs);
  yield* heldOutNotes(table, request, splits, 'Test', TEST, request.testMs);

  const untrained = table.labels.count - countPresent(totalsBy(table.labels, lengthsIn(table, splits, TRAIN)));
  if (untrained > 0) {
    yield `Train lacks ${formatNumber(untrained)} of the ${formatCount(table.labels.count, 'class', 'classes')}.`;
  }
}
