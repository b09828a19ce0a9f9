// The checks of how a transcript is written. Each says what it sees; `Habits` decides whether that is usual.
import type { FixInput } from '../../fixes/schema.ts';
import { rangeOfMatch } from '../../text/code-points.ts';
import { findMojibake } from '../../text/garbled.ts';
import { strayInvisible } from '../../text/invisible.ts';
import { findLookAlikes } from '../../text/look-alikes.ts';
import { markupPattern } from '../../text/markup.ts';
import { nameOf, quote, type Sighting } from './habits.ts';
import { sign, variantForms } from './signs.ts';

/** The first match of each kind, and how many there are in all. */
function firstOfEach(text: string, pattern: RegExp, kindOf: (found: string) => string) {
  const firsts = new Map<string, RegExpExecArray>();
  let count = 0;
  for (const match of text.matchAll(pattern)) {
    count++;
    if (!firsts.has(kindOf(match[0]))) firsts.set(kindOf(match[0]), match);
  }
  return Array.from(firsts, ([kind, match]) => ({ kind, found: match[0], range: rangeOfMatch(match), count }));
}

const mapFix = (pairs: [string, string][]): FixInput => ({ kind: 'map', pairs: [...new Map(pairs)] });

/** French sets off its punctuation with no-break spaces, and right-to-left text needs its marks of direction. */
const typographic = /[\u00a0\u202f\u2009\u3000\u200e\u200f\u061c]/;

export function invisibleCharacters(text: string, signs: number): Sighting[] {
  const strays = signs & sign.invisible ? firstOfEach(text, strayInvisible, (found) => found) : [];
  const sightings = strays.map(({ found, range, count }): Sighting => {
    // Scripts without spaces mark the ends of words with a zero-width one.
    const partsWords =
      found === '\u200b' && /[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]/.test(text.charAt(range.start - 1));
    return {
      code: 'invisible-character',
      message: `It has an invisible character: ${nameOf(found)}.`,
      observed: nameOf(found),
      expected: 'visible characters and plain spaces',
      weight: count,
      range,
      habit: partsWords ? ['word breaks', 'style'] : [found, typographic.test(found) ? 'style' : 'quirk'],
    };
  });
  if (text.startsWith(' ') || text.endsWith(' ') || text.includes('  ')) {
    const match = /^ +| {2,}| $/.exec(text)!;
    const { start, end } = rangeOfMatch(match);
    const observed =
      start === 0
        ? 'a space at the start'
        : end === text.length
          ? 'a space at the end'
          : `${end - start} spaces in a row`;
    sightings.push({
      code: 'invisible-character',
      message: `It has ${observed}, and each space is a token.`,
      observed,
      expected: 'single spaces between words',
      weight: 0,
      range: { start, end },
      severity: 'info',
      habit: ['spaces', 'never'],
    });
  }
  return sightings;
}

export function lookAlikes(text: string, signs: number): Sighting[] {
  const alphabets = signs & (sign.latin | sign.cyrillic | sign.greek);
  const isMixed = (alphabets & (alphabets - 1)) !== 0;
  if (!isMixed && !(signs & sign.hanOne && /[ァ-ヺ]/.test(text))) return [];
  return findLookAlikes(text).map(({ start, end, found, meant, from, to }, _, all) => {
    const [observed, expected] = [`${from} ${nameOf(found)}`, `${to} ${nameOf(meant)}`];
    return {
      code: 'look-alike',
      message: `It has ${observed} in place of ${expected}.`,
      observed,
      expected,
      weight: all.length,
      range: { start, end },
      habit: [`look-alike ${found}`, 'quirk'],
    };
  });
}

/** Arabic's yeh and kaf, each with the letter that Persian and Urdu have for it. Inside a word they print alike. */
const arabicTwins = [
  ['\u064a', '\u06cc'],
  ['\u0643', '\u06a9'],
] as const;
const persianOnly = /[پچژگ\u06cc\u06a9]/;
/** Pashto, Uyghur and Sindhi use both of a pair, or one from each keyboard. */
const usesBoth = /[ټځڅډړږښګڼېۍۇۆۈۋڭڪٻڀٺٽٿڄڃڇڊڌڍڏڙڦڱڳڻ]/;

/** `clipsWith` counts the dataset's clips that have a character. */
export function keyboardTwins(text: string, signs: number, clipsWith: (character: string) => number): Sighting[] {
  if (!(signs & sign.yehOrKaf) || usesBoth.test(text)) return [];
  const isPersianSet = clipsWith('\u06cc') > clipsWith('\u064a');
  const pairs = arabicTwins.map(([arabic, persian]): [string, string] =>
    isPersianSet ? [arabic, persian] : [persian, arabic],
  );
  const [found, meant] = pairs.find(([each]) => text.includes(each)) ?? [];
  if (!found || !meant) return [];
  // A clip that is wholly in the other language is not misspelt.
  if (isPersianSet ? !persianOnly.test(text) : !/[\u064a\u0643ة]/.test(text)) return [];
  return [
    {
      code: 'look-alike',
      message: `It has ${nameOf(found)} where the dataset usually has ${nameOf(meant)}.`,
      observed: nameOf(found),
      expected: nameOf(meant),
      weight: 1,
      range: { start: text.indexOf(found), end: text.indexOf(found) + 1 },
      fix: mapFix(pairs),
      habit: ['yeh and kaf', 'quirk'],
    },
  ];
}

export type UnicodeForm = 'NFC' | 'NFD';
const formNames = { NFC: 'composed (NFC)', NFD: 'decomposed (NFD)' };
const letterWithMarks = /.[\p{M}\u1160-\u11ff]*/gsu;
const variantPatterns = Object.entries(variantForms).map(([name, set]) => [name, new RegExp(`${set}+`, 'gu')] as const);

/** `normalise` is the recipe's: a difference that it evens out does no harm. */
export function unicodeForms(
  text: string,
  signs: number,
  form: UnicodeForm,
  normalise: (text: string) => string,
): Sighting[] {
  const sightings: Sighting[] = [];
  const usual = signs & sign.beyondAscii ? text.normalize(form) : text;
  if (usual !== text) {
    const odd = [...text.matchAll(letterWithMarks)].filter(([letter]) => letter !== letter.normalize(form));
    const letter = odd[0]?.[0] ?? text;
    const other = form === 'NFC' ? 'NFD' : 'NFC';
    // Keyboards type Arabic's marks, and Bengali's and Hindi's dotted letters, in a way that is neither form.
    const isOtherForm = letter === letter.normalize(other);
    const observed = isOtherForm ? formNames[other] : 'in neither NFC nor NFD';
    const isEvenedOut = normalise(usual) === normalise(text);
    sightings.push({
      code: 'mixed-unicode',
      message: `${quote(letter)} is ${observed}, but the dataset's usual form is ${formNames[form]}.${isEvenedOut ? ' The recipe evens that out.' : ''}`,
      observed,
      expected: formNames[form],
      weight: odd.length,
      range: odd[0] ? rangeOfMatch(odd[0]) : { start: 0, end: text.length },
      fix: { kind: 'unicode', form },
      ...(isEvenedOut && { severity: 'info' }),
      habit: isOtherForm ? ['other form', 'never'] : ['neither form', 'style'],
    });
  }
  for (const [name, pattern] of signs & sign.variant ? variantPatterns : []) {
    const matches = [...text.matchAll(pattern)];
    if (!matches[0]) continue;
    const plain = (found: string) => found.normalize('NFKC').normalize(form);
    const [observed, expected] = [`the ${name} ${quote(matches[0][0])}`, quote(plain(matches[0][0]))];
    // NFKC on the whole text would also flatten Chinese punctuation and split a Thai vowel.
    const letters = matches.flatMap(([run]) => run.match(/.[\uff9e\uff9f]?/gu)!);
    sightings.push({
      code: 'mixed-unicode',
      message: `It has ${observed} in place of the plain ${expected}.`,
      observed,
      expected,
      weight: letters.length,
      range: rangeOfMatch(matches[0]),
      fix: mapFix(letters.map((letter) => [letter, plain(letter)])),
      habit: [name, name === 'full-width form' ? 'style' : 'quirk'],
    });
  }
  return sightings;
}

export function garbledText(text: string, signs: number): Sighting[] {
  const common = { code: 'garbled-text', habit: ['garbled', 'never'] } satisfies Partial<Sighting>;
  const runs = signs & sign.garbled ? findMojibake(text) : [];
  if (runs[0]) {
    const { start, end, found, meant } = runs[0];
    const [observed, expected] = [quote(found), quote(meant)];
    const message = `${observed} is ${expected} read in the wrong encoding.`;
    const fix = mapFix(runs.map((run) => [run.found, run.meant]));
    return [{ ...common, message, observed, expected, weight: runs.length, range: { start, end }, fix }];
  }
  // An encoder writes a question mark for each character that it cannot hold.
  const lost =
    (signs & sign.garbled ? /[\ufffd\p{Cs}]+/u.exec(text) : null) ??
    (text.includes('??') && !/[\p{L}\p{N}]/u.test(text) ? /\?[^]*\?/.exec(text) : null);
  if (!lost) return [];
  const observed = lost[0].startsWith('?') ? 'only question marks' : 'a replacement character (U+FFFD)';
  const message = `It has ${observed} where text was lost in a change of encoding.`;
  return [
    { ...common, message, observed, expected: 'readable text', weight: lost[0].length, range: rangeOfMatch(lost) },
  ];
}

const number = /[\p{Nd}\p{No}]+(?:[.,:\u066b\u066c]\p{Nd}+)*/gu;

export function digits(text: string, signs: number): Sighting[] {
  if (!(signs & sign.digit)) return [];
  // The digits of a tag or an entity are not read out.
  const spoken = signs & sign.markup ? text.replace(markupPattern, ({ length }) => ' '.repeat(length)) : text;
  return firstOfEach(spoken, number, () => 'digits').map(({ found, range, count }) => ({
    code: 'digits',
    message: `It has ${quote(found)} in digits, not in words.`,
    observed: quote(found),
    expected: 'numbers in words',
    weight: count,
    range,
    habit: ['digits', 'style'],
  }));
}

export function markup(text: string, signs: number): Sighting[] {
  if (!(signs & sign.markup)) return [];
  // HTML, an entity or an escape is left over from another format. The rest may be a convention.
  const kindOf = (found: string) => (/^(?:<\/|<br|<\w+ \w+=|[&\\])/.test(found) ? 'left-over' : 'notes');
  return firstOfEach(text, markupPattern, kindOf).map(({ kind, found, range, count }) => ({
    code: 'markup',
    message: `It has ${quote(found)}, which is markup and not speech.`,
    observed: quote(found),
    expected: 'only spoken words',
    weight: count,
    range,
    habit: [`markup ${kind}`, kind === 'left-over' ? 'quirk' : 'style'],
  }));
}
