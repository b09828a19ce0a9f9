import { seededRandom } from '../random.ts';
import { NONE, partitionBy, sumOf, totalsBy, type ClipTable, type Column, type Partition } from './splits-graph.ts';
import { holdOut } from './splits-hold-out.ts';

/** Positions in `madeSplits`, and one more for a clip in none. */
export const [TRAIN, DEV, TEST, DROPPED] = [0, 1, 2, 3];

export interface Request {
  devMs: number;
  testMs: number;
  speakersApart: boolean;
  sentencesApart: boolean;
  seed: number;
}

/** The sets of clips that go to a split whole. */
export function groupsOf({ ties, speakers, sentences }: ClipTable, request: Request): Partition {
  const bound = partitionBy(request.speakersApart ? [ties, speakers] : [ties]);
  if (!request.sentencesApart) return bound;
  // A clip that nothing else binds can simply follow its sentence.
  const isLoose = (clip: number) =>
    bound.starts[bound.of[clip]! + 1]! - bound.starts[bound.of[clip]!]! === 1 &&
    !(request.speakersApart && speakers.of[clip] !== NONE);
  return partitionBy([bound, { ...sentences, of: sentences.of.map((each, clip) => (isLoose(clip) ? each : NONE)) }]);
}

/** Each clip's split. Null if the data does not hold enough that is separable. */
export function assign(table: ClipTable, request: Request): Uint8Array | null {
  const { labels } = table;
  const clips = table.lengthsMs.length;
  const groups = groupsOf(table, request);
  const sentences: Column = request.sentencesApart
    ? table.sentences
    : { of: new Int32Array(clips).fill(NONE), count: 0 };
  const components = request.sentencesApart ? partitionBy([groups, sentences]) : groups;
  const totalMs = sumOf(table.lengthsMs);
  const labelShares = totalsBy(labels, table.lengthsMs).map((lengthMs) => lengthMs / totalMs);

  const groupSplits = new Uint8Array(groups.count).fill(TRAIN);
  const sentenceSplits = new Uint8Array(sentences.count).fill(TRAIN);
  const splitOf = (clip: number) => {
    const [split, sentence] = [groupSplits[groups.of[clip]!]!, sentences.of[clip]!];
    return sentence === NONE || sentenceSplits[sentence] === split ? split : DROPPED;
  };

  const wanted = [[TEST, request.testMs] as const, [DEV, request.devMs] as const].filter(
    ([, targetMs]) => targetMs > 0,
  );
  for (const [turn, [split, targetMs]] of wanted.entries()) {
    const lengthsMs = table.lengthsMs.map((lengthMs, clip) => (splitOf(clip) === TRAIN ? lengthMs : 0));
    const pool = { groups, components, sentences, labels, labelShares, lengthsMs };
    const held = holdOut(pool, targetMs, wanted.length - turn, seededRandom(request.seed, 'splits', split));
    if (!held) return null;
    for (const group of held.groups) groupSplits[group] = split;
    for (const sentence of held.sentences) sentenceSplits[sentence] = split;

    // A group that was given none of its sentences is of more use in training.
    const isUsed = new Uint8Array(groups.count);
    for (let clip = 0; clip < clips; clip++) if (splitOf(clip) === split) isUsed[groups.of[clip]!] = 1;
    for (const group of held.groups) if (!isUsed[group]) groupSplits[group] = TRAIN;
  }

  const splits = new Uint8Array(clips).map((_, clip) => splitOf(clip));
  const totalsMs = totalsBy({ of: new Int32Array(splits), count: DROPPED + 1 }, table.lengthsMs);
  // Dropping most of the data and still falling far short serves nobody.
  const fallsShort = wanted.some(([split, targetMs]) => totalsMs[split]! < targetMs / 2);
  return fallsShort && totalsMs[DROPPED]! > totalsMs[TRAIN]! ? null : splits;
}
