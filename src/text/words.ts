// What a word is, for the word table, the `word=` filter, whole-word replacement and error rates alike.
// It is a run of letters of one kind with their marks. No dictionary is used, so that DuckDB can follow the same rule:
// a Han character is a word, and so is a run of hiragana, of katakana or of Thai.
import { characterSets, rangesOf, scripts } from './code-points.ts';

/** Belongs to the letter before it: combining marks, the joiners, geresh, and kana's length and voicing marks. */
const mark = String.raw`[\p{M}\u200c\u200d\u05f3\u30fc\uff70\uff9e\uff9f]`;
const letter = String.raw`(?!${mark})[\p{L}\p{N}]`;
const lettersOf = (names: string) => `(?=${scripts(names)})${letter}`;
const southeastAsian = 'Thai Lao Khmer Myanmar';

const runs = {
  spaced: `(?!${scripts(`Han Hiragana Katakana ${southeastAsian}`)})${letter}`,
  hiragana: lettersOf('Hiragana'),
  katakana: lettersOf('Katakana'),
  southeastAsian: lettersOf(southeastAsian),
};
const sets = { ...runs, han: lettersOf('Han'), mark, digit: `(?=\\p{Nd})${runs.spaced}`, hebrew: lettersOf('Hebrew') };
type SetName = keyof typeof sets;
const { bit, bitsOf } = characterSets(sets);
const RUNS = bit.spaced | bit.hiragana | bit.katakana | bit.southeastAsian;

/** Punctuation that stays inside a word when it stands between two of a set: don't, col·legi, 3.5, צה"ל. */
const joiners: { characters: string; between: SetName }[] = [
  { characters: "'’·\u05f4", between: 'spaced' },
  { characters: '.,\u066b\u066c\uff0e', between: 'digit' },
  { characters: '"', between: 'hebrew' },
];
const joinedBy = new Map(
  joiners.flatMap(({ characters, between }) => [...characters].map((each) => [each.charCodeAt(0), bit[between]])),
);

/** Calls `visit` with the UTF-16 offsets of each word. */
export function forEachWord(text: string, visit: (start: number, end: number) => void): void {
  let start = -1;
  let last = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.codePointAt(at)!;
    const bits = bitsOf(code);
    if (bits & last & RUNS) last = bits;
    else if (!(bits & bit.mark)) {
      const between = bits === 0 && code !== 0x20 ? (joinedBy.get(code) ?? 0) & last : 0;
      if (between && between & bitsOf(text.codePointAt(at + 1) ?? 0)) continue;
      if (start >= 0) visit(start, at);
      start = bits ? at : -1;
      last = bits;
    }
    if (code > 0xffff) at++;
  }
  if (start >= 0) visit(start, text.length);
}

/** The source of a JavaScript assertion that holds everywhere but inside a word. */
export const NOT_INSIDE_WORD = `(?!${[
  `(?=${mark})(?<=${letter}${mark}*)`,
  ...Object.values(runs).map((set) => `(?=${set})(?<=${set}${mark}*)`),
  ...joiners.flatMap(({ characters, between }) => [
    `(?=[${characters}]${sets[between]})(?<=${sets[between]}${mark}*)`,
    `(?<=${sets[between]}${mark}*[${characters}])(?=${sets[between]})`,
  ]),
].join('|')})`;

const codeSql = (code: number) => `\\x{${code.toString(16)}}`;
const literalSql = (text: string) => Array.from(text, (each) => codeSql(each.codePointAt(0)!)).join('');
/** Spelled out, because RE2's Unicode tables are of another version than JavaScript's. */
const membersSql = (name: SetName) =>
  rangesOf(sets[name])
    .map(([first, last]) => `${codeSql(first)}-${codeSql(last)}`)
    .join('');

/** What may stand next to a word whose outermost letter is `edge`. RE2 has no look-around, so it is matched outright. */
function neighboursSql(edge: string | undefined): { before: string; after: string } {
  const bits = bitsOf(edge?.codePointAt(0) ?? 0);
  if (bits === 0) return { before: '', after: '' };
  const run = (Object.keys(runs) as SetName[]).find((name) => bits & bit[name]);
  const marks = membersSql('mark');
  if (!run) return { before: '', after: `(?:$|[^${marks}])` };

  const joining = joiners.filter(({ between }) => bits & bit[between]);
  const joins = literalSql(joining.map(({ characters }) => characters).join(''));
  const other = `[^${membersSql(run)}${marks}${joins}]`;
  const [before, after] = [[`(?:^|${other})[${marks}]*`], ['$', other]];
  for (const { characters, between } of joining) {
    const [joiner, members] = [`[${literalSql(characters)}]`, membersSql(between)];
    before.push(`(?:^|[^${members}${marks}])[${marks}]*${joiner}`, `${joiner}[${marks}]+`);
    after.push(`${joiner}(?:$|[^${members}])`);
  }
  return { before: `(?:${before.join('|')})`, after: `(?:${after.join('|')})` };
}

/** An RE2 pattern for DuckDB that matches a transcript in which the word table counts `word`. */
export function wordPatternSql(word: string): string {
  const letters = [...word].filter((each) => !(bitsOf(each.codePointAt(0)!) & bit.mark));
  return neighboursSql(letters[0]).before + literalSql(word) + neighboursSql(letters.at(-1)).after;
}

/** Tatweel and the vowel points of Arabic and Hebrew, which writers may leave out, and the dot that İ leaves on i. */
const optional = String.raw`[\u064b-\u0652\u0670\u0591-\u05c7]|[\u0640\u02bc\p{DI}]|(?<=i)\u0307`;
const unspoken = new RegExp(String.raw`${optional}|(?!(?<=\d)\.\d)[^\p{L}\p{M}\p{N}]`, 'gu');

/** Equal for transcripts of the same sentence, whatever their case, punctuation, spacing and Unicode form. */
export function sentenceKey(text: string): string {
  if (!/[^ -~]/.test(text)) return text.toLowerCase().replace(/(?!(?<=\d)\.\d)[^a-z\d]/g, '');
  // By way of upper case, ß meets ss and ı meets i.
  const folded = text.normalize('NFKC').toLowerCase().toUpperCase().toLowerCase();
  return folded
    .replace(/[\u0660-\u0669\u06f0-\u06f9]/g, (digit) => String(digit.charCodeAt(0) & 0xf))
    .replaceAll('\u066b', '.')
    .replaceAll('ς', 'σ')
    .replace(unspoken, '')
    .normalize('NFC');
}
