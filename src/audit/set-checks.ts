// What shows only when clips are compared: copies, leaks between splits, and classes out of balance.
import { soundsHeldOut } from '../formats/file-names.ts';
import type { Recipe } from '../recipes/schema.ts';
import { isEvaluationSplit } from '../recipes/training-set.ts';
import { sentenceKey } from '../text/words.ts';
import { formatCount, formatDuration, formatNumber, formatShare } from '../units.ts';
import { countsOf, type AuditedClip } from './audited-clip.ts';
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
const TRAINING = 'train';
/** An excerpt of this share of a clip is that clip, trimmed. */
const MOST_OF_A_CLIP = 0.6;
/** Segments that were cut end to end, or padded, overlap by less. */
const LEAST_OVERLAP_SECONDS = 0.5;

type SetObservation = Observation<keyof typeof setChecks>;

export interface SetFindings {
  byClip: Map<AuditedClip, Observation[]>;
  whole: Observation[];
}

/** The splits that must stay apart. Those for training are one with the clips that have no split, and Common Voice's pools, which overlap by design, are none. */
function sideOf({ row: { split } }: AuditedClip): string | null {
  if (split === null || (/^train/i.test(split) && !soundsHeldOut(split))) return TRAINING;
  return /^((in)?validated|other)$/i.test(split) ? null : split;
}

const splitOf = ({ row }: AuditedClip) => row.split ?? 'no split';

export function sentenceOf(clip: AuditedClip): string | null {
  if (clip.sentence === undefined) clip.sentence = sentenceKey(clip.row.text ?? '') || null;
  return clip.sentence;
}

export function checkSet(clips: AuditedClip[], copies: CopyGroup[], recipe: Recipe, classRatio: number): SetFindings {
  const found: SetFindings = { byClip: new Map(), whole: [] };
  for (const group of copies) for (const copy of group.others) note(found, copy.clip, copyOf(copy, group));

  const placed = clips.filter((clip) => sideOf(clip) !== null);
  if (new Set(placed.map(sideOf)).size > 1) {
    const longSentence = (clip: AuditedClip) =>
      Buffer.byteLength(sentenceOf(clip) ?? '') >= SHORTEST_SENTENCE_BYTES ? sentenceOf(clip) : null;
    findOverlaps(found, placed);
    // A copy has been named as such, and naming its recording, speaker and sentence too would say it four times.
    const originals = placed.filter((clip) => !found.byClip.has(clip));
    findLeaks(found, originals, 'recording', ({ row }) => row.audio);
    findLeaks(found, originals, 'speaker', ({ row }) => row.speaker);
    findLeaks(found, originals, 'sentence', longSentence);
  }
  checkClasses(found, clips, recipe, classRatio);
  return found;
}

function note({ byClip }: SetFindings, clip: AuditedClip, observation: SetObservation): void {
  if (!byClip.get(clip)?.push(observation)) byClip.set(clip, [observation]);
}

function disagreement(a: AuditedClip, b: AuditedClip): 'transcripts' | 'labels' | null {
  return sentenceOf(a) !== sentenceOf(b) ? 'transcripts' : a.row.label !== b.row.label ? 'labels' : null;
}

function copyOf(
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

/** Segments of one file that share some of their samples across splits. */
function findOverlaps(found: SetFindings, clips: AuditedClip[]): void {
  const endOf = ({ row }: AuditedClip) => row.start + row.duration!;
  const segments = clips.filter(({ row }) => row.duration !== null && (row.spanSeconds !== null || row.start > 0));
  /** For each recording and side, the segment so far that reaches furthest. */
  const furthest = new Map<string, Map<string | null, AuditedClip>>();
  for (const later of segments.sort((a, b) => a.row.start - b.row.start)) {
    const recording = `${later.row.channel} ${later.row.audio}`;
    const bySide = furthest.get(recording) ?? new Map<string | null, AuditedClip>();
    furthest.set(recording, bySide);
    for (const [side, earlier] of bySide) {
      const [start, end] = [later.row.start, Math.min(endOf(earlier), endOf(later))];
      const [clip, other] = side === TRAINING ? [earlier, later] : [later, earlier];
      if (
        side === sideOf(later) ||
        end - start < LEAST_OVERLAP_SECONDS ||
        found.byClip.has(clip) ||
        found.byClip.has(other)
      )
        continue;
      note(found, clip, {
        code: 'audio-in-two-splits',
        message: `It shares ${formatDuration(end - start)} with ${other.row.id}, which is in ${splitOf(other)} while this is in ${splitOf(clip)}.`,
        observed: `${splitOf(clip)} and ${splitOf(other)}`,
        expected: 'one split',
        span: { startSeconds: start - clip.row.start, endSeconds: end - clip.row.start },
        related: [other.row.id],
        fix: { kind: 'exclude' },
      });
    }
    const own = bySide.get(sideOf(later));
    if (!own || endOf(later) > endOf(own)) bySide.set(sideOf(later), later);
  }
}

/** Names the clips outside the split that has most of their speaker, sentence or recording. In a tie, training gives way. */
function findLeaks(
  found: SetFindings,
  clips: AuditedClip[],
  what: 'recording' | 'speaker' | 'sentence',
  keyOf: (clip: AuditedClip) => string | null,
): void {
  const groups = new Map<string, AuditedClip[]>();
  for (const clip of clips) {
    const key = keyOf(clip);
    if (key !== null && !groups.get(key)?.push(clip)) groups.set(key, [clip]);
  }
  const code = `${what}-in-two-splits` as const;
  const strays: [AuditedClip, SetObservation][] = [];
  const heldOut = { all: 0, shared: 0 };
  for (const [key, members] of groups) {
    const held = members.filter((clip) => sideOf(clip) !== TRAINING).length;
    heldOut.all += held;
    if (members.every((clip) => sideOf(clip) === sideOf(members[0]!))) continue;
    heldOut.shared += held;
    const [[home, count]] = [...countsOf(members.map(sideOf))].sort(
      (a, b) => b[1] - a[1] || Number(a[0] === TRAINING) - Number(b[0] === TRAINING),
    ) as [[string, number]];
    const related = members.filter((clip) => sideOf(clip) === home).slice(0, 3);
    const homeSplit = splitOf(related[0]!);
    const subject = what === 'speaker' ? `The speaker ${key}` : `Its ${what}`;
    for (const clip of members.filter((each) => sideOf(each) !== home)) {
      strays.push([
        clip,
        {
          code,
          message: `${subject} is here in ${splitOf(clip)}, and in ${formatCount(count, 'clip')} of ${homeSplit}, such as ${related[0]!.row.id}.`,
          observed: `${splitOf(clip)} and ${homeSplit}`,
          expected: 'one split',
          related: related.map(({ row }) => row.id),
          fix: { kind: 'set', field: 'split', value: related[0]!.row.split },
        },
      ]);
    }
  }
  if (groups.size === 1 && strays.length > 0) {
    // Nothing could have been kept apart, as in a set for one synthetic voice.
    const message = `The dataset has one ${what}, so every split shares it.`;
    return void found.whole.push({ code, message, observed: `1 ${what}`, expected: 'several', severity: 'info' });
  }
  // Where the splits were never made this way, that is one fault of the dataset, and not one of each clip.
  const isUsual = strays.length > 5 && heldOut.shared > heldOut.all / 2;
  for (const [clip, observation] of strays)
    note(found, clip, isUsual ? { ...observation, severity: 'info' } : observation);
  if (!isUsual) return;
  const observed = formatShare(heldOut.shared / heldOut.all);
  const message = `The splits do not keep ${what}s apart: ${observed} of the held-out clips share theirs with another split.`;
  found.whole.push({ code, message, observed, expected: '0%' });
}

function checkClasses(found: SetFindings, clips: AuditedClip[], recipe: Recipe, classRatio: number): void {
  const isTested = ({ row }: AuditedClip) => isEvaluationSplit(recipe, row.split);
  const labelled = clips.filter(({ row }) => row.label !== null);
  const trained = countsOf(labelled.filter((clip) => !isTested(clip)).map(({ row }) => row.label));
  if (trained.size < 2) return;
  for (const clip of labelled.filter(({ row }) => !trained.has(row.label!))) {
    const message = `No training clip has its label, "${clip.row.label}".`;
    note(found, clip, { code: 'class-not-trained', message, observed: '0 training clips', expected: 'at least 1' });
  }
  const classes = [...trained];
  const [commonName, most] = classes[0]!;
  const rare = classes.filter(([, count]) => count * classRatio < most).reverse();
  if (rare.length === 0) return;
  const named = rare.slice(0, 5).map(([name, count]) => `"${name}" has ${formatNumber(count)}`);
  const more = rare.length > 5 ? `, and ${formatNumber(rare.length - 5)} more are nearly as rare` : '';
  found.whole.push({
    code: 'class-imbalance',
    message: `"${commonName}" has ${formatCount(most, 'training clip')}, while ${named.join(', ')}${more}.`,
    observed: `${(most / rare[0]![1]).toFixed(1)} to 1`,
    expected: `at most ${classRatio} to 1`,
  });
}
