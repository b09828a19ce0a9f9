import { rangeOfMatch, type Range } from './code-points.ts';

const alphabets = ['Latin', 'Cyrillic', 'Greek'] as const;
type Alphabet = (typeof alphabets)[number];

/** Letters that print alike, in the order of `alphabets`. A dash stands where one has no such letter. */
const twinRows =
  'aа- cс- eе- oоο pрρ xх- yу- iі- jј- sѕ- hһ- dԁ- qԛ- wԝ- v-ν ëё- ïї- -кκ ' +
  'AАΑ BВΒ CС- EЕΕ HНΗ IІΙ JЈ- KКΚ MМΜ N-Ν OОΟ PРΡ SЅ- TТΤ XХΧ YУΥ Z-Ζ ËЁ- ÏЇΪ -ГΓ -ПΠ -ФΦ';
const twins = new Map(
  twinRows.split(' ').flatMap((row) => [...row].filter((each) => each !== '-').map((each) => [each, row] as const)),
);
const patterns = alphabets.map((name) => new RegExp(`\\p{sc=${name}}`, 'u'));
const word = /(?:[\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]\p{M}*)+/gu;
/** As in SMSки. */
const declinedAcronym = /^[A-Z]{2,}[а-я]+$/;
/** The Han "one" typed for the length mark, in the middle of a word in katakana. */
const hanInKatakana = /(?<=[ァ-ヺ]\p{M}?)一(?=[ァ-ヺ])/gu;

export interface LookAlike extends Range {
  found: string;
  meant: string;
  /** The scripts of those two. */
  from: string;
  to: string;
}

const alphabetOf = (letter: string): Alphabet | undefined => alphabets[patterns.findIndex((each) => each.test(letter))];

function twinIn(alphabet: Alphabet, letter: string): string | undefined {
  const twin = twins.get(letter)?.[alphabets.indexOf(alphabet)];
  return twin === '-' ? undefined : twin;
}

/**
 * A word that is wholly in one alphabet is a mistake only where it is a letter or two that nobody would mean:
 * Russian does write "XX век" and "витамин C", and English "ρ".
 */
function isLoneMistake(text: string, own: Alphabet): boolean {
  if (own === 'Greek') return text === 'ο';
  return own === 'Cyrillic' || /^[aceopy]{1,2}$/.test(text);
}

/** Letters that stand in a word of another script, where that script has one that looks the same. */
export function findLookAlikes(text: string): LookAlike[] {
  const words = Array.from(text.matchAll(word), (match) => ({
    match,
    letters: Array.from(match[0].matchAll(/\P{M}/gu), ({ 0: letter, index }) => ({
      letter,
      at: match.index + index,
      alphabet: alphabetOf(letter)!,
    })),
  }));
  const all = words.flatMap(({ letters }) => letters);
  const fits = (letters: typeof all, target: Alphabet) =>
    letters.every(({ letter, alphabet }) => alphabet === target || twinIn(target, letter));
  const count = (letters: typeof all, name: Alphabet) => letters.filter(({ alphabet }) => alphabet === name).length;
  const ranked = alphabets.filter((name) => count(all, name) > 0).sort((a, b) => count(all, b) - count(all, a));
  const main = ranked[0]!;
  // An alphabet with a letter that the main one cannot imitate is there on purpose.
  const meantAlphabets = new Set(all.filter((each) => !fits([each], main)).map(({ alphabet }) => alphabet));

  const found = words.flatMap(({ match, letters }) => {
    if (declinedAcronym.test(match[0])) return [];
    const present = ranked.filter((name) => count(letters, name) > 0);
    const own = present[0]!;
    let target: Alphabet | undefined;
    if (present.length > 1) target = present.find((name) => fits(letters, name));
    else if (!meantAlphabets.has(own) && isLoneMistake(match[0], own)) target = main;
    return letters.flatMap(({ letter, at, alphabet }): LookAlike[] =>
      target && alphabet !== target
        ? [{ start: at, end: at + 1, found: letter, meant: twinIn(target, letter)!, from: alphabet, to: target }]
        : [],
    );
  });
  for (const match of text.matchAll(hanInKatakana)) {
    found.push({ ...rangeOfMatch(match), found: '一', meant: 'ー', from: 'Han', to: 'Katakana' });
  }
  return found;
}

export function replaceLookAlikes(text: string): string {
  if (!/[\u0370-\u052f一]/.test(text)) return text;
  const units = text.split('');
  for (const { start, meant } of findLookAlikes(text)) units[start] = meant;
  return units.join('');
}
