// Every kind of fix as the window offers it.
import type { Fix, FixInput, FixOf } from '../../src/fixes/schema.ts';

export type FixKind = Fix['kind'];
export const fixFamilies = ['Text', 'Audio', 'Clips', 'Findings'] as const;

interface Offer<Kind extends FixKind> {
  family: (typeof fixFamilies)[number];
  title: string;
  about: string;
  defaults: Omit<FixOf<Kind>, 'kind'>;
}

export const fixKinds: { [Kind in FixKind]: Offer<Kind> } = {
  replace: {
    family: 'Text',
    title: 'Find and replace',
    about: 'With a regular expression, $1 in the replacement is its first group.',
    defaults: { find: '', with: '', regex: false, ignoreCase: false, wholeWord: false },
  },
  case: {
    family: 'Text',
    title: 'Change case',
    about: 'A language such as tr matters only where it has case rules of its own.',
    defaults: { to: 'lower', language: null },
  },
  punctuation: {
    family: 'Text',
    title: 'Tidy punctuation',
    about: 'Simplifying makes curly quotes, dashes and ellipses plain.',
    defaults: { mode: 'simplify', keep: '' },
  },
  unicode: {
    family: 'Text',
    title: 'Use one Unicode form',
    about:
      'NFC joins letters with their accents and NFD parts them. The K forms also flatten ligatures and wide letters.',
    defaults: { form: 'NFC' },
  },
  map: {
    family: 'Text',
    title: 'Map characters',
    about: 'All pairs apply in one pass. Write an invisible character as its code, such as U+200B.',
    defaults: { pairs: [['', '']] },
  },
  'remove-invisible': {
    family: 'Text',
    title: 'Remove invisible characters',
    about: 'They leave no mark on screen, yet a model has to learn each of them.',
    defaults: {},
  },
  'look-alikes': {
    family: 'Text',
    title: 'Replace look-alikes',
    about: 'A letter from another script, such as a Cyrillic а in a Latin word, becomes the one that it resembles.',
    defaults: {},
  },
  'remove-markup': {
    family: 'Text',
    title: 'Remove markup',
    about: 'Tags and annotations that nobody speaks are taken out.',
    defaults: {},
  },
  'accept-drafts': {
    family: 'Text',
    title: 'Accept drafts',
    about: 'A transcript that a model drafted is taken as it stands, and loses its mark.',
    defaults: {},
  },
  'trim-silence': {
    family: 'Audio',
    title: 'Trim silence',
    about: 'Shortens the silence at both ends.',
    defaults: { keepSeconds: 0.2 },
  },
  loudness: {
    family: 'Audio',
    title: 'Normalise loudness',
    about: 'Gives each clip the gain that brings it to the target.',
    defaults: { targetLufs: null },
  },
  'remove-offset': {
    family: 'Audio',
    title: 'Remove DC offset',
    about: 'Centres each waveform on zero.',
    defaults: {},
  },
  channel: {
    family: 'Audio',
    title: 'Pick a channel',
    about: 'Uses one channel in place of the mix of all.',
    defaults: { channel: 'loudest' },
  },
  'real-duration': {
    family: 'Audio',
    title: 'Use the real duration',
    about: 'Takes the length that the audio has, in place of the one that the manifest states.',
    defaults: {},
  },
  'reset-audio': {
    family: 'Audio',
    title: 'Reset the audio',
    about: 'Takes back every gain, offset, channel and trim.',
    defaults: {},
  },
  set: {
    family: 'Clips',
    title: 'Set speaker, label or split',
    about: 'An empty value clears it.',
    defaults: { field: 'speaker', value: null },
  },
  splits: {
    family: 'Clips',
    title: 'Make train, dev and test splits',
    about: 'Train gets the rest. Duplicates always stay together.',
    defaults: { devHours: 1, testHours: 1, speakersApart: true, sentencesApart: true, recordingsApart: true, seed: 0 },
  },
  'keep-one': {
    family: 'Clips',
    title: 'Keep one of each duplicate',
    about: 'The other copies are excluded.',
    defaults: {},
  },
  exclude: { family: 'Clips', title: 'Exclude', about: 'Leaves the clips out of every export.', defaults: {} },
  include: { family: 'Clips', title: 'Include', about: 'Puts excluded clips back.', defaults: {} },
  accept: {
    family: 'Findings',
    title: 'Accept findings',
    about: 'Each stays accepted until its clip changes. Errors cannot be accepted.',
    defaults: { code: '' },
  },
  reopen: {
    family: 'Findings',
    title: 'Reopen findings',
    about: 'Accepted findings count again.',
    defaults: { code: '' },
  },
};

export const withDefaults = (fix: FixInput | { kind: FixKind }) => ({ ...fixKinds[fix.kind].defaults, ...fix }) as Fix;

export function replacementOf(isWord: boolean, text: string, replacement: string): FixInput {
  if (isWord) return { kind: 'replace', find: text, with: replacement, wholeWord: true };
  return { kind: 'map', pairs: [[text, replacement]] };
}

/** The fix as the engine takes it, or what is still to be filled in. */
export function completed(fix: Fix): Fix | string {
  if (fix.kind === 'replace' && fix.find === '') return 'Type what to find';
  if ('code' in fix && fix.code === '') return 'Choose a kind of finding';
  if (fix.kind !== 'map') return fix;
  const pairs = fix.pairs.filter(([from]) => from !== '');
  return pairs.length > 0 ? { ...fix, pairs } : 'Type a character to replace';
}
