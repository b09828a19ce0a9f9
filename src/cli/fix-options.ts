// From the flags of `earmark fix` to the one fix that they name.
import { UserError } from '../errors.ts';
import { fixSchema, type Fix } from '../fixes/schema.ts';

type Flags = Record<string, unknown>;

function refuse(message: string): never {
  throw new UserError('bad-request', message);
}

const flagName = (key: string) => `--${key.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
const spelled = (text: string) =>
  text.replace(/U\+([\da-f]{4,5})/gi, (_, hex: string) => String.fromCodePoint(parseInt(hex, 16)));
const numberOr = (text: unknown, words: Record<string, unknown>) => {
  const word = String(text).trim().toLowerCase();
  return Object.hasOwn(words, word) ? words[word] : Number(word.replace('−', '-') || NaN);
};

function pairOf(assignment: string): [string, string] {
  // The first character may itself be "=".
  const [, from, to] =
    /^(.+?)=(.*)$/su.exec(assignment) ?? refuse(`--map takes from=to, as in é=e or U+200B=, not "${assignment}".`);
  return [spelled(from!), spelled(to!)];
}

/** For each flag that names a fix: the flags that go with it, and the fix. */
const fixes: Record<string, [companions: string[], (flags: Flags) => object]> = {
  replace: [
    ['with', 'regex', 'ignoreCase', 'wholeWord'],
    ({ replace: find, regex, ignoreCase, wholeWord, ...flags }) => ({
      kind: 'replace',
      find,
      with: flags.with ?? refuse('--replace needs --with. To remove the text, give --with "".'),
      regex,
      ignoreCase,
      wholeWord,
    }),
  ],
  case: [['language'], (flags) => ({ kind: 'case', to: flags.case, language: flags.language })],
  unicode: [[], ({ unicode }) => ({ kind: 'unicode', form: unicode })],
  punctuation: [['keep'], ({ punctuation, keep }) => ({ kind: 'punctuation', mode: punctuation, keep })],
  map: [[], ({ map }) => ({ kind: 'map', pairs: (map as string[]).map(pairOf) })],
  removeInvisible: [[], () => ({ kind: 'remove-invisible' })],
  lookAlikes: [[], () => ({ kind: 'look-alikes' })],
  removeMarkup: [[], () => ({ kind: 'remove-markup' })],
  trimSilence: [['keepSeconds'], ({ keepSeconds }) => ({ kind: 'trim-silence', keepSeconds })],
  loudness: [[], ({ loudness }) => ({ kind: 'loudness', targetLufs: numberOr(loudness, { median: null }) })],
  removeOffset: [[], () => ({ kind: 'remove-offset' })],
  channel: [
    [],
    ({ channel }) => ({
      kind: 'channel',
      channel: numberOr(channel, { left: 0, right: 1, loudest: 'loudest', mix: 'mix' }),
    }),
  ],
  realDuration: [[], () => ({ kind: 'real-duration' })],
  resetAudio: [[], () => ({ kind: 'reset-audio' })],
  speaker: [[], ({ speaker }) => ({ kind: 'set', field: 'speaker', value: speaker })],
  label: [[], ({ label }) => ({ kind: 'set', field: 'label', value: label })],
  split: [[], ({ split }) => ({ kind: 'set', field: 'split', value: split })],
  exclude: [[], () => ({ kind: 'exclude' })],
  include: [[], () => ({ kind: 'include' })],
  acceptDrafts: [[], () => ({ kind: 'accept-drafts' })],
  keepOne: [[], () => ({ kind: 'keep-one' })],
  accept: [[], ({ accept }) => ({ kind: 'accept', code: accept })],
  reopen: [[], ({ reopen }) => ({ kind: 'reopen', code: reopen })],
  makeSplits: [
    ['devHours', 'testHours', 'share', 'seed'],
    ({ devHours, testHours, seed, share = [] }) => {
      if ((devHours ?? testHours) === undefined) refuse('--make-splits needs --dev-hours, --test-hours or both.');
      const isApart = (what: string) => !(share as string[]).includes(what);
      const apart = {
        speakersApart: isApart('speakers'),
        sentencesApart: isApart('sentences'),
        recordingsApart: isApart('recordings'),
      };
      return { kind: 'splits', devHours: devHours ?? 0, testHours: testHours ?? 0, seed, ...apart };
    },
  ],
};

const expectations: Record<string, string> = {
  loudness: 'a number from -70 to 0, or "median"',
  channel: 'left, right, a number from 0, loudest or mix',
  unicode: 'NFC, NFD, NFKC or NFKD',
  replace: 'some text to find',
};

/** Null for a replay. */
export function fixOf(flags: Flags): Fix | null {
  const given = [...Object.keys(fixes), 'replay'].filter((key) => flags[key] !== undefined);
  if (given.length === 0) refuse('Name a fix, such as --case lower. "earmark fix --help" lists them.');
  if (given.length > 1)
    refuse(`Give one fix at a time, so that their order is plain; not ${given.map(flagName).join(' and ')}.`);
  const [key] = given as [string];
  for (const [owner, [companions]] of Object.entries(fixes)) {
    const stray = companions.find((companion) => owner !== key && flags[companion] !== undefined);
    if (stray) refuse(`${flagName(stray)} goes with ${flagName(owner)}.`);
  }
  if (key === 'replay')
    return flags.where === undefined
      ? null
      : refuse('A replay uses the filters that the fixes had, and takes no --where.');
  const parsed = fixSchema.safeParse(fixes[key]![1](flags));
  return (
    parsed.data ??
    refuse(
      expectations[key]
        ? `${flagName(key)} takes ${expectations[key]}.`
        : `${flagName(key)}: ${parsed.error.issues[0]!.message}.`,
    )
  );
}
