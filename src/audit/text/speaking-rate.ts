// A transcript's length against its clip's. The usual rate is each script's own, and each speaker's where there are
// enough clips to tell.
import { byCodePoint, scripts } from '../../text/code-points.ts';
import { markupPattern } from '../../text/markup.ts';
import type { Observation } from '../finding.ts';
import type { TextClip } from './checks.ts';
import { median, spreadOf } from './spread.ts';
import { sign } from './signs.ts';

/** How long a letter takes to say, in tenths of a Latin one, which lets a text mix scripts. The first match counts. */
const letterKinds = [
  { set: String.raw`[\p{Nd}\p{No}\p{Sc}%&@#*+=°]`, tenths: 0, script: 'symbol' },
  { set: String.raw`\p{Terminal_Punctuation}`, tenths: 0, script: 'pause' },
  { set: String.raw`[\u0e47-\u0e4e\u0ec8-\u0ecd\u0640\u093c\u094d\u09bc\u09cd\u0bcd\u0c4d\u0ccd\u0d4d]`, tenths: 0 },
  {
    set: `(?=\\p{M})${scripts('Inherited Arabic Hebrew Cyrillic')}|[^\\p{L}\\p{M}]|[ゃゅょャュョ\uff9e\uff9f]`,
    tenths: 0,
  },
  { set: scripts('Han'), tenths: 28, script: 'Han' },
  { set: `${scripts('Hiragana Katakana')}|[ーｰ]`, tenths: 16, script: 'kana' },
  { set: scripts('Hangul'), tenths: 9, script: 'Hangul' },
  { set: scripts('Ethiopic'), tenths: 20, script: 'Ethiopic' },
  ...['Arabic', 'Hebrew'].map((script) => ({ set: scripts(script), tenths: 13, script })),
  ...'Latin Cyrillic Greek Thai Lao Khmer Myanmar Devanagari Bengali Tamil Telugu Kannada Malayalam'
    .split(' ')
    .map((script) => ({ set: scripts(script), tenths: 10, script })),
  { set: '[^]', tenths: 10, script: 'other' },
].map((kind) => ({ ...kind, pattern: new RegExp(kind.set, 'u') }));
const kindNamed = (name: string) => letterKinds.findIndex((kind) => 'script' in kind && kind.script === name);
const [SYMBOL, PAUSE, HANGUL] = [kindNamed('symbol'), kindNamed('pause'), kindNamed('Hangul')];
const [HAN, KANA] = [kindNamed('Han'), kindNamed('kana')];
/** What a comma or a full stop between words adds. */
const PAUSE_TENTHS = 20;

/** The kind in the low byte, and the tenths above it. A Hangul syllable counts as its jamo, as it does decomposed. */
const measureOf = byCodePoint((character) => {
  const kind = letterKinds.findIndex(({ pattern }) => pattern.test(character));
  return kind | ((letterKinds[kind]!.tenths * (kind === HANGUL ? character.normalize('NFD').length : 1)) << 8);
});

/** A digit or a sign may stand for a syllable or for several, so a length is a range, in Latin letters. */
const SYMBOL_LETTERS = { least: 1, most: 9 };

interface Length {
  least: number;
  most: number;
  script: number;
}

/** Letters that are surely said by their names, as in "U S B". A name takes this many letters more. */
const spelledRun = /(?<![^ ])(?:[A-Z](?: [A-Z])+|[a-z](?: [a-z]){2,})(?![^ .,?!])/g;
const NAME_LETTERS = 4;

const tenthsOfKind = new Float64Array(letterKinds.length);

function lengthOf(text: string): Length {
  tenthsOfKind.fill(0);
  let [tenths, symbols, script, isPaused] = [0, 0, SYMBOL, false];
  for (let at = 0; at < text.length; at++) {
    const code = text.codePointAt(at)!;
    if (code > 0xffff) at++;
    const measure = measureOf(code);
    const kind = measure & 0xff;
    if (kind === SYMBOL) symbols++;
    if (kind === PAUSE) isPaused = tenths > 0;
    else if (isPaused && measure >> 8) [tenths, isPaused] = [tenths + PAUSE_TENTHS, false];
    tenths += measure >> 8;
    if ((tenthsOfKind[kind]! += measure >> 8) > tenthsOfKind[script]!) script = kind;
  }
  const named = text.match(spelledRun)?.reduce((sum, run) => sum + (run.length + 1) / 2, 0) ?? 0;
  const letters = tenths / 10 + named * NAME_LETTERS;
  return {
    least: letters + symbols * SYMBOL_LETTERS.least,
    most: letters + symbols * SYMBOL_LETTERS.most,
    script: script === HAN && tenthsOfKind[KANA] ? KANA : script,
  };
}

/** Null without a length of audio. A note such as [music] may last any time. */
function measure({ text, seconds, soundSeconds }: TextClip, signs: number) {
  const spokenSeconds = soundSeconds ?? seconds;
  if (!spokenSeconds) return null;
  if (!(signs & sign.markup)) return { ...lengthOf(text), seconds: spokenSeconds };
  // Words in round brackets may be spoken, or may be a note.
  const bare = text.replace(markupPattern, '');
  const { least, script } = lengthOf(bare.replace(/\([^()]*\)/g, ''));
  return { least, most: least > 0 && bare === text ? lengthOf(text).most : Infinity, script, seconds: spokenSeconds };
}

/** A letter that may be said by its name: alone, or in a short run of capitals where the text is not all capitals. */
const spelled = /(?<![\p{L}\p{M}'’])(?:[\p{Lu}\p{Ll}]|\p{Lu}{2,5})(?![\p{L}\p{M}'’])/gu;
/** A word on its own is drawn out by about this many. */
const LONE_WORD_LETTERS = 4;

/** How many more letters a transcript may be worth than it shows. */
function hiddenLetters(text: string): number {
  const words = text.replace(spelledRun, '').match(spelled) ?? [];
  const isCased = text.length <= 10 || text !== text.toUpperCase();
  // In a sentence, a lone letter is mostly a word, such as "a".
  const isSpelledOut = words.length * 2 >= text.split(' ').length;
  const named = words.filter(({ length }) => (length > 1 ? isCased : isSpelledOut)).join('').length;
  return named * NAME_LETTERS + (text.includes(' ') ? 0 : LONE_WORD_LETTERS);
}

/** Added to both the time taken and the time expected, so that a short clip may stray further. */
const CUSHION_SECONDS = 0.7;
/** Letters a second in read speech. It stands in for the clips that a small dataset lacks. */
const ORDINARY_RATE = 12;
const FEWEST_CLIPS = 8;
const SENTENCE_SECONDS = 1.5;
/** The limits lie this many robust standard deviations out, and no closer or further than these factors. */
const DEVIATIONS = { slow: 4, fast: 3.5 };
const NEAREST = { slow: 1.52, fast: 1.5 };
const FURTHEST = 3;
/** With too few clips to show a spread. */
const BLIND_FACTOR = 2.3;

const paceOf = (letters: number, seconds: number, rate: number) =>
  (letters / rate + CUSHION_SECONDS) / (seconds + CUSHION_SECONDS);

export class SpeakingRates {
  /** Each clip's rate as a multiple of the usual. */
  readonly paces: number[] = [];
  readonly slowest: number;
  readonly fastest: number;
  private readonly rates = new Map<number, { rate: number; ofSpeaker: Map<string | null, number> }>();

  /** `signs` run beside `clips`. */
  constructor(clips: TextClip[], signs: ArrayLike<number>, set: { slowestSpeech?: number; fastestSpeech?: number }) {
    type Sample = { letters: number; seconds: number };
    const groups = new Map<number, Map<string | null, Sample[]>>();
    clips.forEach((clip, index) => {
      const length = measure(clip, signs[index]!);
      if (!length?.least || length.most > length.least * 1.5) return;
      if (!groups.has(length.script)) groups.set(length.script, new Map());
      const speakers = groups.get(length.script)!;
      if (!speakers.has(clip.speaker)) speakers.set(clip.speaker, []);
      speakers.get(clip.speaker)!.push({ letters: (length.least + length.most) / 2, seconds: length.seconds });
    });

    const rateOf = (samples: Sample[]) => {
      // Single words are drawn out, so sentences set the rate where there are enough of them.
      const long = samples.filter(({ seconds }) => seconds > SENTENCE_SECONDS);
      return median((long.length >= FEWEST_CLIPS ? long : samples).map(({ letters, seconds }) => letters / seconds));
    };
    const sentencePaces: number[] = [];
    for (const [script, speakers] of groups) {
      const all = [...speakers.values()].flat();
      if (all.length < FEWEST_CLIPS) continue;
      const usual = { rate: rateOf(all), ofSpeaker: new Map<string | null, number>() };
      this.rates.set(script, usual);
      for (const [speaker, samples] of speakers) {
        // Nobody talks at twice the pace of the rest: all of that speaker's clips are wrong.
        const own = samples.length < FEWEST_CLIPS ? usual.rate : rateOf(samples);
        const rate = Math.min(usual.rate * 1.6, Math.max(usual.rate / 1.6, own));
        usual.ofSpeaker.set(speaker, rate);
        for (const { letters, seconds } of samples) {
          const pace = paceOf(letters, seconds, rate);
          this.paces.push(pace);
          if (seconds > SENTENCE_SECONDS) sentencePaces.push(pace);
        }
      }
    }

    const telling = sentencePaces.length >= FEWEST_CLIPS ? sentencePaces : this.paces;
    const spread = telling.length > 0 ? spreadOf(telling.map(Math.log)) : null;
    const factor = (side: 'slow' | 'fast') =>
      spread === null ? BLIND_FACTOR : Math.min(FURTHEST, Math.max(NEAREST[side], Math.exp(DEVIATIONS[side] * spread)));
    this.slowest = set.slowestSpeech ?? Number((1 / factor('slow')).toFixed(2));
    this.fastest = set.fastestSpeech ?? Number(factor('fast').toFixed(2));
    this.blind = { slowest: set.slowestSpeech ?? 1 / BLIND_FACTOR, fastest: set.fastestSpeech ?? BLIND_FACTOR };
  }

  /** The limits for a script with too few clips to have a rate of its own. */
  private readonly blind: { slowest: number; fastest: number };

  check(clip: TextClip, signs: number): Observation<'speaking-rate'> | null {
    const length = measure(clip, signs);
    if (!length) return null;
    const { least, most, seconds } = length;
    const usual = this.rates.get(length.script);
    const rate = usual?.ofSpeaker.get(clip.speaker) ?? usual?.rate ?? ORDINARY_RATE;
    const { slowest, fastest } = usual ? this : this.blind;
    const isFast = paceOf(least, seconds, rate) > fastest;
    const isSlow = (letters: number) => paceOf(letters, seconds, rate) < slowest;
    if (!isFast && !(isSlow(most) && isSlow(most + hiddenLetters(clip.text)))) return null;

    const letters = isFast ? least : most;
    const pace = paceOf(letters, seconds, rate);
    // Shown as people would count them, whatever a character weighs here.
    const characters = clip.text.normalize('NFC').match(/[\p{L}\p{M}\p{N}]/gu)?.length ?? 0;
    const perSecondAt = (limit: number) =>
      (Math.max(0, limit * (seconds + CUSHION_SECONDS) - CUSHION_SECONDS) *
        rate *
        (letters > 0 ? characters / letters : 1)) /
      seconds;
    const observed = `${(characters / seconds).toFixed(1)} characters/s`;
    const expected = `${perSecondAt(slowest).toFixed(1)} to ${perSecondAt(fastest).toFixed(1)} characters/s`;
    return {
      code: 'speaking-rate',
      message: `The text is too ${isFast ? 'long' : 'short'} for ${seconds.toFixed(1)} s of sound: ${observed}, where ${expected} is usual.`,
      observed,
      expected,
      weight: Math.abs(Math.log(pace)),
      range: { start: 0, end: clip.text.length },
    };
  }
}
