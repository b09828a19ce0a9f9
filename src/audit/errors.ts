// The errors. They are the export's own reasons for leaving a clip out, so the two cannot disagree.
import { leftOutTitles, type LeftOutCode, type Reason } from '../recipes/left-out.ts';
import type { Check, Observation } from './finding.ts';
import type { Family } from './summary.ts';

/** What is a choice of the user's, of the batching or of one format is no finding. */
type ErrorCode = Exclude<LeftOutCode, 'excluded' | 'last-batch' | 'over-limit' | 'other-language' | 'cannot-hold'>;

/** `observed` and `expected` stand in where a reason has no figures of its own. */
type ErrorFacts = Pick<Check, 'harm' | 'advice' | 'fix'> & { family: Family; observed: string; expected: string };

const STOPS = 'A data loader stops on it in the middle of an epoch, often without naming it.';
const FETCH = 'Fetch the file again, or exclude the clip.';
const badFile = (observed: string, expected: string, advice = FETCH): ErrorFacts => ({
  family: 'Files',
  harm: STOPS,
  advice,
  observed,
  expected,
});

const errors: Record<ErrorCode, ErrorFacts> = {
  'bad-row': {
    family: 'Files',
    harm: 'The row is no clip, so whatever it stood for is missing from training.',
    advice: 'Correct the line in the source, or add the audio that the transcript belongs to.',
    observed: 'no clip',
    expected: 'a clip',
  },
  missing: badFile('no file', 'a file', 'Relocate the audio if it has moved, or exclude the clip.'),
  unreadable: badFile('no access', 'a readable file', 'Check the path and its permissions.'),
  'empty-file': badFile('0 bytes', 'audio'),
  'no-samples': badFile('0 samples', 'audio'),
  truncated: badFile('less than the header states', 'a whole file'),
  undecodable: badFile('damaged or unknown data', 'audio'),
  crashed: badFile('a crash', 'audio'),
  'no-audio': badFile('features only', 'audio', 'Open the audio that the features were made from.'),
  'segment-out-of-range': badFile(
    'outside the audio',
    'within it',
    'Correct the times or the channel, or exclude the clip.',
  ),
  'audio-changed': {
    family: 'Files',
    harm: 'Cuts and a gain that were chosen for other audio would ruin this.',
    advice: 'Reset its audio, or replay the fixes. A recording that was split has to be split again.',
    fix: { kind: 'reset-audio' },
    observed: 'another length',
    expected: 'the file that was edited',
  },
  'duration-mismatch': {
    family: 'Files',
    harm: 'Lhotse stops on it. If the end of the audio is lost, the transcript has words that are never spoken.',
    advice: 'Listen to the end. If it is whole, take the real duration; otherwise fetch the file again.',
    fix: { kind: 'real-duration' },
    observed: 'shorter',
    expected: 'as stated',
  },
  'non-finite': {
    family: 'Signal',
    harm: 'One NaN makes the loss, and then every weight, NaN.',
    advice: 'Make the file again from its source, or exclude the clip.',
    observed: 'NaN or infinity',
    expected: 'finite samples',
  },
  silent: {
    family: 'Signal',
    harm: 'Normalising it divides by zero, and its transcript teaches the model to invent words.',
    advice: 'Exclude it.',
    fix: { kind: 'exclude' },
    observed: 'no signal',
    expected: 'sound',
  },
  'over-full-scale': {
    family: 'Signal',
    harm: 'Storing it in 16 bits would turn it into a square wave.',
    advice: 'Normalise its loudness.',
    fix: { kind: 'loudness' },
    observed: 'a peak over 2',
    expected: 'at most 1',
  },
  'channels-cancel': {
    family: 'Signal',
    harm: 'Mixed to mono, it is silence with a transcript.',
    advice: 'Pick one channel.',
    fix: { kind: 'channel', channel: 'loudest' },
    observed: 'a silent mix',
    expected: 'sound',
  },
  'no-text': {
    family: 'Text',
    harm: 'Some trainers stop on it, and the rest learn to ignore speech.',
    advice: 'Type what is said, or exclude the clip.',
    observed: '0 tokens',
    expected: 'at least 1',
  },
  'outside-alphabet': {
    family: 'Text',
    harm: 'The trainer stops on the first such character, or learns to write <unk>.',
    advice: 'Replace the characters, or add them to the alphabet.',
    observed: 'unknown characters',
    expected: 'only the alphabet',
  },
  'too-short': {
    family: 'Recipe',
    harm: 'With no frame, or one, normalising and convolutions give NaN or stop.',
    advice: "Exclude it, or lower the recipe's limit.",
    fix: { kind: 'exclude' },
    observed: 'too short',
    expected: "the recipe's minimum",
  },
  'too-long': {
    family: 'Recipe',
    harm: 'It overflows a fixed shape or the memory, or is cut while its transcript is not.',
    advice: "Split it, trim its silence, or raise the recipe's limit.",
    observed: 'too long',
    expected: "the recipe's maximum",
  },
  'too-many-tokens': {
    family: 'Recipe',
    harm: 'It overflows the fixed shape of the labels.',
    advice: "Split it, or raise the recipe's limit.",
    observed: 'too many tokens',
    expected: "the recipe's maximum",
  },
  'too-few-frames': {
    family: 'Recipe',
    harm: 'No CTC alignment exists, so the loss is infinite.',
    advice: 'Check the transcript, which is often wrong. Otherwise subsample less, or use larger tokens.',
    observed: 'too few frames',
    expected: 'tokens plus repeats',
  },
  'no-label': {
    family: 'Recipe',
    harm: 'The model has no target for it.',
    advice: 'Set its label, or exclude it.',
    observed: 'no usable label',
    expected: "one of the recipe's",
  },
  'labels-do-not-fit': {
    family: 'Recipe',
    harm: 'Every label lands on the wrong frame, and nothing complains.',
    advice: 'Set frameLabels.downsampling, or make the labels again from this audio.',
    observed: 'another count',
    expected: 'one label for each frame',
  },
};

export const errorChecks = Object.fromEntries(
  Object.entries(errors).map(([code, { family, harm, advice, fix }]) => [
    code,
    { title: leftOutTitles[code as ErrorCode], severity: 'error', family, harm, advice, fix } as const,
  ]),
);

export function observationOf(reason: Reason): Observation {
  const { observed, expected } = errors[reason.code as ErrorCode];
  return { observed, expected, ...reason };
}
