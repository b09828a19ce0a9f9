import type { Check, Threshold } from '../finding.ts';

export const textChecks = {
  'invisible-character': {
    title: 'Invisible character',
    severity: 'warning',
    harm: 'It becomes a token with no sound, and a tab or a line break splits the row in most manifests.',
    advice: 'Remove invisible characters. Joiners that are part of the spelling are kept.',
    fix: { kind: 'remove-invisible' },
  },
  'look-alike': {
    title: 'Letter from another script',
    severity: 'warning',
    harm: 'It looks right but is another token, so the model learns two spellings of one sound.',
    advice: "Replace it with the letter of the word's own script.",
    fix: { kind: 'look-alikes' },
  },
  'mixed-unicode': {
    title: 'Mixed Unicode forms',
    severity: 'warning',
    harm: 'The same letter has different codes in different clips, and so different tokens.',
    advice: 'Convert it to the form that the rest of the dataset uses.',
    fix: { kind: 'unicode', form: 'NFC' },
  },
  'garbled-text': {
    title: 'Garbled text',
    severity: 'warning',
    harm: 'It was read in the wrong encoding, so the model is taught characters that nobody said.',
    advice: 'Put back the characters that were meant, or make the manifest again as UTF-8.',
  },
  'rare-character': {
    title: 'Rare character',
    severity: 'warning',
    harm: 'The alphabet comes from the transcripts, so it gains a class with too few examples to learn.',
    advice: 'Spell it out, replace it or remove it. The character table shows every clip that has it.',
  },
  digits: {
    title: 'Digits',
    severity: 'warning',
    harm: 'A number can be read in several ways, and its digits spell none of them.',
    advice: 'Write it as it is spoken, unless the model is meant to write digits.',
  },
  markup: {
    title: 'Markup',
    severity: 'warning',
    harm: 'Tags, entities and notes in brackets are not spoken, but the model is trained to spell them.',
    advice: 'Remove the markup, unless the tokenizer has a symbol for it.',
    fix: { kind: 'remove-markup' },
  },
  'speaking-rate': {
    title: 'Text does not fit the length',
    severity: 'warning',
    harm: "The transcript is probably another clip's, cut short or repeated, which teaches a model to skip or invent words.",
    advice: 'Listen, then correct the transcript or exclude the clip.',
  },
  'prediction-differs': {
    title: 'Differs from the prediction',
    severity: 'warning',
    harm: 'Where a model heard something else, the transcript is often the one that is wrong.',
    advice: 'Listen, then correct the transcript, or accept it if the model misheard.',
  },
  'erased-characters': {
    title: 'Erased by normalising',
    severity: 'warning',
    harm: 'The recipe drops these characters, so the model hears speech that has no text.',
    advice: "Spell them out in the recipe's alphabet, or add them to it.",
  },
} satisfies Record<string, Check>;

export type TextCode = keyof typeof textChecks;

export const textThresholds = {
  slowestSpeech: { title: 'Slowest speech', unit: '× usual', codes: ['speaking-rate'] },
  fastestSpeech: { title: 'Fastest speech', unit: '× usual', codes: ['speaking-rate'] },
  mostErrorRate: { title: 'Highest error rate against the prediction', unit: '%', codes: ['prediction-differs'] },
} satisfies Record<string, Threshold>;
