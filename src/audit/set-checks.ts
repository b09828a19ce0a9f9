// What shows only when clips are compared: copies, leaks between splits, and classes out of balance.
import { soundsHeldOut } from '../formats/file-names.ts';
import { sentenceKey } from '../text/words.ts';
import { formatCount, formatDuration, formatNumber, formatShare } from '../units.ts';
import { countsOf, inSourceOrder, type AuditedClip } from './audited-clip.ts';
import type { Verdict } from './clip-groups.ts';
import type { CopyGroup } from './copies.ts';
import type { Check, Observation, Threshold } from './finding.ts';

const RESPLIT = 'Move or exclude these clips, or make the splits again.';

export const setChecks = {
  'duplicate-audio': {
    title: 'Duplicate audio',
    severity: 'warning',
    harm: 'The model sees it more often than the rest, and under two transcripts learns neither.',
    advice: 'Keep one of each.',
    fix: { kind: 'keep-one' },
  },
  'audio-in-two-splits': {
    title: 'Same audio in two splits',
    severity: 'warning',
    harm: 'The model is tested on what it was trained on, so its score is too good.',
    advice: 'Keep one of each. Where both are whole, the held-out one stays.',
    fix: { kind: 'keep-one' },
  },
  'duplicates-not-sought': {
    title: 'Too large to search for duplicates',
    severity: 'warning',
    harm: 'Copies in different files go unnoticed, also across splits.',
    advice: 'Audit it in parts.',
  },
  'recording-in-two-splits': {
    title: 'Recording in two splits',
    severity: 'warning',
    harm: 'The test shares its room, microphone and voice with training.',
    advice: RESPLIT,
  },
  'speaker-in-two-splits': {
    title: 'Speaker in two splits',
    severity: 'warning',
    harm: 'The score says little about voices that the model has not heard.',
    advice: RESPLIT,
  },
  'sentence-in-two-splits': {
    title: 'Sentence in two splits',
    severity: 'warning',
    harm: 'A model that has learnt the sentence by heart scores well on it.',
    advice: RESPLIT,
  },
  'class-imbalance': {
    title: 'Classes out of balance',
    severity: 'warning',
    harm: 'The model learns to answer with the common classes, and accuracy hides it.',
    advice: 'Add or augment the rare classes, or weight the loss.',
  },
  'class-not-trained': {
    title: 'Class absent from training',
    severity: 'warning',
    harm: 'The model cannot get these right. It is often a misspelt label.',
    advice: 'Correct the label, or move some of the class into training.',
  },
} satisfies Record<string, Check>;

export const setThresholds = {
  classRatio: { title: 'Largest class over the smallest', unit: '×', codes: ['class-imbalance'] },
} satisfies Record<string, Threshold>;

export const DEFAULT_CLASS_RATIO = 4;
/** Phrases as short as "yes" or "thank you" recur in any speech. */
const SHORTEST_SENTENCE_BYTES = 12;
export const TRAINING = 'train';
/** An excerpt of this share of a clip is that clip, trimmed. */
const MOST_OF_A_CLIP = 0.6;
/** Segments that were cut end to end, or padded, overlap by less. */
const LEAST_OVERLAP_SECONDS = 0.5;

type SetObservation = Observation<keyof typeof setChecks>;

/** The splits that must stay apart. Those for training are one with the clips that have no split, and Common Voice's pools, which overlap by design, are none. */
export function sideOf({ row: { split } }: AuditedClip): string | null {
  if (split !== lastSide.split) lastSide = { split, side: sideOfSplit(split) };
  return lastSide.side;
}

/** Neighbours mostly share their split. */
let lastSide: { split: string | null; side: string | null } = { split: null, side: TRAINING };

function sideOfSplit(split: string | null): string | null {
  if (split === null || (/^train/i.test(split) && !soundsHeldOut(split))) return TRAINING;
  return /^((in)?validated|other)$/i.test(split) ? null : split;
}

const splitOf = ({ row }: AuditedClip) => row.split ?? 'no split';

export function sentenceOf(clip: AuditedClip): string | null {
  if (clip.sentence === undefined) clip.sentence = sentenceKey(clip.row.text ?? '') || null;
  return clip.sentence;
}

function disagreement(a: AuditedClip, b: AuditedClip): 'transcripts' | 'labels' | null {
  return sentenceOf(a) !== sentenceOf(b) ? 'transcripts' : a.row.label !== b.row.label ? 'labels' : null;
}

export function copyOf(
  { clip, isWhole, startSeconds, endSeconds }: CopyGroup['others'][number],
  { kept, keptHasError }: CopyGroup,
): SetObservation {
  const [side, keptSide] = [sideOf(clip), sideOf(kept)];
  const isLeak = side !== null && keptSide !== null && side !== keptSide;
  const where = isLeak ? `, which is in ${splitOf(kept)} while this is in ${splitOf(clip)}` : '';
  const isMostOfIt = isWhole || endSeconds - startSeconds >= kept.row.duration! * MOST_OF_A_CLIP;
  const disagree = isMostOfIt ? disagreement(clip, kept) : null;
  // Dropping a sentence in favour of the chapter that holds it may lose the only usable copy, or its only transcript.
  const isSpare = isWhole || (!keptHasError && (isMostOfIt || disagreement(clip, kept) === null));
  return {
    code: isLeak ? 'audio-in-two-splits' : 'duplicate-audio',
    message: `${isWhole ? 'It is the same audio as' : 'It is an excerpt of'} ${kept.row.id}${where}.${disagree ? ` Their ${disagree} differ.` : ''}`,
    observed: isLeak ? `${splitOf(clip)} and ${splitOf(kept)}` : isWhole ? 'a copy' : 'an excerpt',
    expected: isLeak ? 'one split' : 'one of a kind',
    weight: Number(disagree !== null),
    span: { startSeconds, endSeconds },
    related: [kept.row.id],
    ...(!isSpare && { fix: { kind: 'exclude' } }),
  };
}

/** The recording of a clip that is a segment of one, and has a side. */
export function segmentKey(clip: AuditedClip | undefined): string | null {
  if (!clip || clip.row.duration === null || sideOf(clip) === null) return null;
  const { spanSeconds, start, channel, audio } = clip.row;
  return spanSeconds !== null || start > 0 ? `${channel} ${audio}` : null;
}

/** Segments of one recording that share some of their samples across splits. `copies` have been named already. */
export function findOverlaps(segments: AuditedClip[], copies: Map<number, unknown>): Verdict | null {
  const endOf = ({ row }: AuditedClip) => row.start + row.duration!;
  const found = new Map<number, SetObservation>();
  const isNamed = ({ row }: AuditedClip) => found.has(row.n) || copies.has(row.n);
  /** For each side, the segment so far that reaches furthest. */
  const furthest = new Map<string | null, AuditedClip>();
  for (const later of segments.sort((a, b) => a.row.start - b.row.start || inSourceOrder(a, b))) {
    for (const [side, earlier] of furthest) {
      const [start, end] = [later.row.start, Math.min(endOf(earlier), endOf(later))];
      const [clip, other] = side === TRAINING ? [earlier, later] : [later, earlier];
      if (side === sideOf(later) || end - start < LEAST_OVERLAP_SECONDS || isNamed(clip) || isNamed(other)) continue;
      found.set(clip.row.n, {
        code: 'audio-in-two-splits',
        message: `It shares ${formatDuration(end - start)} with ${other.row.id}, which is in ${splitOf(other)} while this is in ${splitOf(clip)}.`,
        observed: `${splitOf(clip)} and ${splitOf(other)}`,
        expected: 'one split',
        span: { startSeconds: start - clip.row.start, endSeconds: end - clip.row.start },
        related: [other.row.id],
        fix: { kind: 'exclude' },
      });
    }
    const own = furthest.get(sideOf(later));
    if (!own || endOf(later) > endOf(own)) furthest.set(sideOf(later), later);
  }
  return found.size > 0 ? { found: [...found] } : null;
}

/** What two splits should not share. */
export const leakKeys = {
  recording: ({ row }: AuditedClip) => row.audio,
  speaker: ({ row }: AuditedClip) => row.speaker,
  sentence: (clip: AuditedClip) =>
    Buffer.byteLength(sentenceOf(clip) ?? '') >= SHORTEST_SENTENCE_BYTES ? sentenceOf(clip) : null,
};
export type Shared = keyof typeof leakKeys;

/** `heldOut` counts the group's clips that are not for training. */
export type Leak = Verdict & { heldOut: number };

/** Names the clips outside the split that has most of their speaker, sentence or recording. In a tie, training gives way. */
export function findLeak(what: Shared, key: string, members: AuditedClip[]): Leak | null {
  const firstSide = sideOf(members[0]!);
  if (members.every((clip) => sideOf(clip) === firstSide)) return null;
  const sides = members.sort(inSourceOrder).map(sideOf);
  const [[home, count]] = [...countsOf(sides)].sort(
    (a, b) => b[1] - a[1] || Number(a[0] === TRAINING) - Number(b[0] === TRAINING),
  ) as [[string, number]];
  const related = members.filter((_, at) => sides[at] === home).slice(0, 3);
  const [{ row: example }, homeSplit] = [related[0]!, splitOf(related[0]!)];
  const subject = what === 'speaker' ? `The speaker ${key}` : `Its ${what}`;
  const counted = formatCount(count, 'clip');
  const observationOf = (clip: AuditedClip): SetObservation => ({
    code: `${what}-in-two-splits`,
    message: `${subject} is here in ${splitOf(clip)}, and in ${counted} of ${homeSplit}, such as ${example.id}.`,
    observed: `${splitOf(clip)} and ${homeSplit}`,
    expected: 'one split',
    related: related.map(({ row }) => row.id),
    fix: { kind: 'set', field: 'split', value: example.split },
  });
  return {
    found: members.filter((_, at) => sides[at] !== home).map((clip) => [clip.row.n, observationOf(clip)]),
    heldOut: sides.filter((side) => side !== TRAINING).length,
  };
}

/** Where the splits were never made this way, that is one fault of the dataset, and not one of each of the `strays`. */
export function leakOfWhole(
  what: Shared,
  groups: number,
  strays: number,
  heldOut: { all: number; shared: number },
): SetObservation | null {
  const code = `${what}-in-two-splits` as const;
  if (groups === 1 && strays > 0) {
    // Nothing could have been kept apart, as in a set for one synthetic voice.
    const message = `The dataset has one ${what}, so every split shares it.`;
    return { code, message, observed: `1 ${what}`, expected: 'several', severity: 'info' };
  }
  if (strays <= 5 || heldOut.shared <= heldOut.all / 2) return null;
  const observed = formatShare(heldOut.shared / heldOut.all);
  const message = `The splits do not keep ${what}s apart: ${observed} of the held-out clips share theirs with another split.`;
  return { code, message, observed, expected: '0%' };
}

export function notTrained(label: string): SetObservation {
  const message = `No training clip has its label, "${label}".`;
  return { code: 'class-not-trained', message, observed: '0 training clips', expected: 'at least 1' };
}

/** `trained` counts each class's training clips. */
export function imbalanceOf(trained: { name: string; count: number }[], classRatio: number): SetObservation | null {
  const [common, ...others] = trained.sort((a, b) => b.count - a.count || (a.name < b.name ? -1 : 1));
  const rare = others.filter(({ count }) => count * classRatio < common!.count).reverse();
  if (!common || rare.length === 0) return null;
  const named = rare.slice(0, 5).map(({ name, count }) => `"${name}" has ${formatNumber(count)}`);
  const more = rare.length > 5 ? `, and ${formatNumber(rare.length - 5)} more are nearly as rare` : '';
  return {
    code: 'class-imbalance',
    message: `"${common.name}" has ${formatCount(common.count, 'training clip')}, while ${named.join(', ')}${more}.`,
    observed: `${(common.count / rare[0]!.count).toFixed(1)} to 1`,
    expected: `at most ${classRatio} to 1`,
  };
}
