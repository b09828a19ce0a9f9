// Where the alphabet comes from the transcripts, any stray character joins it without a word.
import { byCodePoint, CODE_POINTS, rangeOfMatch, scripts, type Range } from '../../text/code-points.ts';
import { markupPattern } from '../../text/markup.ts';
import { nameOf, type Sighting } from './habits.ts';
import { sign, signsOfCode } from './signs.ts';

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
const [EAST_ASIAN, OTHER_LETTER, SYMBOL] = [1, families.length + 1, kindPatterns.length];
/** From 1, or 0 for a character that has a check of its own. */
const kindOf = byCodePoint((character) =>
  signsOfCode(character.codePointAt(0)!) & (sign.invisible | sign.digit | sign.variant) || character === '\ufffd'
    ? 0
    : kindPatterns.findIndex((pattern) => pattern.test(character)) + 1,
);

/** In fewer clips than these, everything is rare. An ordinary letter or mark needs more before its absence tells. */
const FEWEST_CLIPS = 10;
const FEWEST_CLIPS_FOR_ORDINARY = 200;

const MOST_SIGHTINGS = 20;
const kindOfCharacter = (character: string) => kindOf(character.codePointAt(0)!);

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

  /** A character in no more clips than this is rare. */
  private get mostClips(): number {
    return Math.max(2, Math.min(10, Math.floor(this.clips / 1000)));
  }

  /** A symbol or a foreign script in no more clips than this is still worth a note. */
  private get mostStrayClips(): number {
    return Math.max(2, Math.min(20, Math.floor(this.clips / 40)));
  }

  /** The rare characters of a text, but for those that `others` explain or that `normalise` makes common. */
  rareIn(text: string, normalise: (text: string) => string, others: Sighting[]): Sighting[] {
    const { mostStrayClips } = this;
    const sightings: Sighting[] = [];
    let explained: Range[] | undefined;
    for (let at = 0; at < text.length && this.clips >= FEWEST_CLIPS && sightings.length < MOST_SIGHTINGS; at++) {
      const start = at;
      const code = text.codePointAt(at)!;
      if (code > 0xffff) at++;
      if (this.clipsWithCode[code]! > mostStrayClips) continue;
      const character = String.fromCodePoint(code);
      if (this.isUnremarkable(character)) continue;
      const normalised = normalise(character);
      if (normalised !== character && [...normalised].every(this.isCommon)) continue;
      if (others.some(({ code }) => code === 'look-alike')) break;
      explained ??= [...others.map(({ range }) => range!), ...Array.from(text.matchAll(markupPattern), rangeOfMatch)];
      if (!explained.some((range) => range.start <= start && start < range.end))
        sightings.push(this.sighting(text, start, character));
    }
    return sightings;
  }

  private readonly isCommon = (character: string) => this.clipsWith(character) > this.mostClips;

  /** A symbol, or a letter of a script that the dataset is not written in. */
  private isStray(kind: number, mostClips = this.mostStrayClips): boolean {
    return kind === SYMBOL || (kind < OTHER_LETTER && this.clipsWithKind[kind]! <= mostClips);
  }

  private isUnremarkable(character: string): boolean {
    const kind = kindOfCharacter(character);
    if (kind === 0 || this.isStray(kind)) return kind === 0;
    // Thousands of Han characters and Hangul syllables are rare in any corpus.
    if (kind === EAST_ASIAN || this.isCommon(character) || this.clips < FEWEST_CLIPS_FOR_ORDINARY) return true;
    // Where capitals are in common use, a rare one is only a rare initial.
    return this.isCommon(character.toLowerCase()) && [...'AEIOSTПВСОΑΤΟ'].some(this.isCommon);
  }

  private sighting(text: string, start: number, character: string): Sighting {
    const [kind, clips] = [kindOfCharacter(character), this.clipsWith(character)];
    const isStray = this.isStray(kind);
    const isForeign = isStray && kind !== SYMBOL;
    // Marking one letter of a foreign word would break its shaping.
    const run = isForeign ? new RegExp(`^(?:${families[kind - 1]})+`, 'u') : /^.\p{M}*/su;
    let habit: Sighting['habit'] = [`rare ${kind}`, 'quirk'];
    // A sign that stands for a word is no slip where numbers are written in digits too.
    if (/[*#%&+$€£°]/.test(character)) habit = ['digits', 'style'];
    else if (isForeign && this.isAllForeign(text)) habit = ['other languages', 'style'];
    return {
      code: 'rare-character',
      message: `The alphabet takes in ${nameOf(character)}, which ${clips > 1 ? `only ${clips} clips have` : 'no other clip has'}.`,
      observed: `${nameOf(character)} in ${clips > 1 ? `${clips} clips` : 'one clip'}`,
      expected: `more than ${isStray ? this.mostStrayClips : this.mostClips} clips`,
      weight: 1 / Math.max(1, clips),
      range: { start, end: start + run.exec(text.slice(start, start + 200))![0].length },
      ...((this.isCommon(character) || !this.isStray(kind, this.mostClips)) && { severity: 'info' }),
      habit,
    };
  }

  private isAllForeign(text: string): boolean {
    return Array.from(text, kindOfCharacter).every((kind) => kind === 0 || kind >= OTHER_LETTER || this.isStray(kind));
  }
}
