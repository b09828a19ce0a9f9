// What the recipe makes of a transcript's characters: those that it erases, and those that join its alphabet.
import { byCodePoint, CODE_POINTS, scripts, type Range } from '../../text/code-points.ts';
import { markupPattern } from '../../text/markup.ts';
import { createNormaliser, explainText } from '../../text/normalise.ts';
import type { TextSettings } from '../../text/settings.ts';
import { nameOf, quote, type Sighting } from './habits.ts';
import { sign, signsOfCode } from './signs.ts';

/** Where the first of the `unknown` characters, which are those of the normalised text, stands in the transcript. */
export function rangeOfUnknown(text: string, settings: TextSettings, unknown: readonly string[]): Range | undefined {
  const normalise = createNormaliser(settings);
  const holdsUnknown = (each: string) => unknown.some((character) => each.includes(character));
  for (const { 0: letter, index } of text.matchAll(/.[\p{M}\u1160-\u11ff]*/gsu)) {
    // By itself, any space would be trimmed away.
    if (holdsUnknown(letter.trim() ? normalise(letter) : letter)) return { start: index, end: index + letter.length };
  }
  return undefined;
}

/** Marks that are vowels, tones or voicing, which `strip-accents` takes off like any accent. */
const spellingMark = new RegExp(
  String.raw`(?!${scripts('Inherited Arabic Hebrew Cyrillic')})\p{Mn}|[\u3099\u309a]`,
  'u',
);
const spoken = /[\p{L}\p{M}\p{N}\p{Sc}\p{Sm}%&@#§°_]/u;

/** Returns the check of what the recipe's normalising erases. */
export function erasureCheck(settings: TextSettings): (text: string) => Sighting[] {
  const has = (step: TextSettings['normalise'][number]) => settings.normalise.includes(step);
  if (!has('unknown-to-space') && !has('strip-accents') && !has('korean-readings')) return () => [];
  const losesMark = (character: string) => has('strip-accents') && spellingMark.test(character.normalize('NFD'));
  const isLostAlone = byCodePoint((character) =>
    Number(losesMark(character) || explainText(character, settings).pieces[0]!.lost),
  );

  function lostRuns(text: string): Range[] {
    const runs: Range[] = [];
    for (let at = 0; at < text.length; at++) {
      const [start, code] = [at, text.codePointAt(at)!];
      if (code > 0xffff) at++;
      if (!isLostAlone(code)) continue;
      if (runs.at(-1)?.end === start) runs.at(-1)!.end = at + 1;
      else runs.push({ start, end: at + 1 });
    }
    if (!has('korean-readings') || (runs.length === 0 && !text.includes('('))) return runs;
    // Only these readings depend on what stands beside a character, and following each one through them is slow.
    let end = 0;
    return explainText(text, settings).pieces.flatMap(({ text: { length }, lost }) => {
      end += length;
      return lost ? [{ start: end - length, end }] : [];
    });
  }

  return (text) => {
    const runs = lostRuns(text);
    if (runs.length === 0) return [];
    const textOf = ({ start, end }: Range) => text.slice(start, end);
    const isGloss = (run: Range) => has('korean-readings') && /^\(.+\)$/.test(textOf(run));
    const heard = runs.filter((run) => spoken.test(textOf(run)) && !isGloss(run));
    const shown = [...new Set((heard.length > 0 ? heard : runs).map(textOf))];
    const observed =
      shown
        .slice(0, 4)
        .map((run) => (/^[\p{C}\p{M}]$/u.test(run) ? nameOf(run) : quote(run)))
        .join(', ') + (shown.length > 4 ? ' and more' : '');
    const reserved =
      has('jamo') && /[~_]/.test(shown.join(''))
        ? ' The Korean Tacotron itself would read ~ as the end and _ as padding.'
        : '';
    const what =
      heard[0] && losesMark(textOf(heard[0])) && !has('unknown-to-space') ? 'marks that are spelling, in ' : '';
    return [
      {
        code: 'erased-characters',
        message: `The recipe's normalising erases ${what}${observed}${heard[0] ? '' : ', but nothing that is spoken'}.${reserved}`,
        observed,
        expected: 'characters that the recipe keeps',
        weight: heard.reduce((sum, { start, end }) => sum + end - start, 0),
        range: heard[0] ?? runs[0]!,
        ...(heard.length === 0 && { severity: 'info' }),
        habit: ['erased', 'never'],
      },
    ];
  };
}

/** Letters are judged by their script. Chinese, Japanese and Korean are one here, since their texts mix them. */
const families = [
  ...['Han Hiragana Katakana Hangul Bopomofo', 'Latin', 'Cyrillic', 'Greek', 'Arabic', 'Hebrew', 'Thai', 'Devanagari'],
  ...['Bengali', 'Gurmukhi', 'Gujarati', 'Oriya', 'Tamil', 'Telugu', 'Kannada', 'Malayalam', 'Sinhala', 'Lao', 'Khmer'],
  ...['Myanmar', 'Tibetan', 'Georgian', 'Armenian', 'Ethiopic'],
].map((names) => String.raw`(?=[\p{L}\p{M}])${scripts(names).replaceAll('sc=', 'scx=')}`);
const kindPatterns = [
  ...families,
  String.raw`[\p{L}\p{M}\p{Nl}]`,
  String.raw`(?![*#@\\_§¶†‡•])\p{P}`,
  String.raw`[\p{S}\p{P}\p{Co}\p{Cn}]`,
].map((source) => new RegExp(source, 'u'));
const [EAST_ASIAN, OTHER_LETTER, PUNCTUATION, SYMBOL] = [
  1,
  families.length + 1,
  families.length + 2,
  families.length + 3,
];
/** From 1, or 0 for a character that has a check of its own. */
const kindOf = byCodePoint((character) =>
  signsOfCode(character.codePointAt(0)!) & (sign.invisible | sign.digit | sign.variant) || character === '\ufffd'
    ? 0
    : kindPatterns.findIndex((pattern) => pattern.test(character)) + 1,
);

/** In fewer clips than these, everything is rare. An ordinary letter or mark needs more before its absence tells. */
const FEWEST_CLIPS = 10;
const FEWEST_CLIPS_FOR_ORDINARY = 200;

/** How many clips have each character, and each kind of character. */
export class CharacterCounts {
  private readonly clipsWithCode = new Uint32Array(CODE_POINTS);
  private readonly lastClip = new Uint32Array(CODE_POINTS);
  private readonly clipsWithKind = new Uint32Array(SYMBOL + 1);
  private clips = 0;

  add(text: string): void {
    const clip = ++this.clips;
    let kinds = 0;
    for (let at = 0; at < text.length; at++) {
      const code = text.codePointAt(at)!;
      if (code > 0xffff) at++;
      if (this.lastClip[code] === clip) continue;
      this.lastClip[code] = clip;
      this.clipsWithCode[code]!++;
      const kind = kindOf(code);
      if (!(kinds & (1 << kind))) this.clipsWithKind[kind]!++;
      kinds |= 1 << kind;
    }
  }

  readonly clipsWith = (character: string): number => this.clipsWithCode[character.codePointAt(0)!]!;

  /** Characters that few clips have. `taken` are the places that other checks have explained. */
  rareIn(text: string, normalise: (text: string) => string, taken: Sighting[]): Sighting[] {
    if (this.clips < FEWEST_CLIPS) return [];
    const mostClips = Math.max(2, Math.min(10, this.clips / 1000));
    const sightings: Sighting[] = [];
    let markup: RegExpExecArray[] | undefined;
    for (let at = 0; at < text.length && sightings.length < 20; at++) {
      const start = at;
      const code = text.codePointAt(at)!;
      if (code > 0xffff) at++;
      const clips = this.clipsWithCode[code]!;
      if (clips > mostClips || kindOf(code) === 0) continue;

      const kind = kindOf(code);
      const isStray = kind === SYMBOL || (kind < OTHER_LETTER && this.clipsWithKind[kind]! <= mostClips);
      // Thousands of Han characters and Hangul syllables are rare in any corpus.
      if (!isStray && (kind === EAST_ASIAN || this.clips < FEWEST_CLIPS_FOR_ORDINARY)) continue;
      const character = String.fromCodePoint(code);
      const isCapital = character !== character.toLowerCase();
      if (isCapital && this.clipsWith(character.toLowerCase()) > mostClips && this.hasCapitals(mostClips)) continue;
      if (kind !== PUNCTUATION && !isStray && this.clipsWith(character.toUpperCase()) > mostClips && !isCapital)
        continue;
      if ([...normalise(character)].every((each) => this.clipsWith(each) > mostClips)) continue;
      if (
        taken.some(
          ({ code, range }) =>
            code === 'garbled-text' || code === 'look-alike' || (range!.start <= start && start < range!.end),
        )
      )
        continue;
      markup ??= [...text.matchAll(markupPattern)];
      if (markup.some(({ index, 0: found }) => index <= start && start < index + found.length)) continue;

      const observed = `${nameOf(character)} in ${clips > 1 ? `${clips} clips` : 'one clip'}`;
      sightings.push({
        code: 'rare-character',
        message: `The alphabet takes in ${nameOf(character)}, which ${clips > 1 ? `only ${clips} clips have` : 'no other clip has'}.`,
        observed,
        expected: `more than ${Math.floor(mostClips)} clips`,
        weight: 1 / Math.max(1, clips),
        range: { start, end: at + 1 },
        ...(!isStray && { severity: 'info' }),
        // A sign that stands for a word is no slip where numbers are written in digits too.
        habit: /[*#%&+$€£°]/.test(character) ? ['digits', 'style'] : [`rare ${kind}`, 'quirk'],
      });
    }
    return sightings;
  }

  /** Whether capitals are in common use, so that a rare one is only a rare initial. */
  private hasCapitals(mostClips: number): boolean {
    return [...'AEIOSTПВСОΑΤΟ'].some((capital) => this.clipsWith(capital) > mostClips);
  }
}
