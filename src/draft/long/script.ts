// A plain text as people save it, read as the words to be spoken and the kind of break before each. Pure.
import { wordsOf } from '../../split/words.ts';

export type Break = 'word' | 'clause' | 'sentence';

export interface ScriptWord {
  /** As it was written, with its punctuation. */
  text: string;
  /** From 1. */
  line: number;
  breakBefore: Break;
}

const CLOSERS = String.raw`[\s\p{Pe}\p{Pf}\p{Pi}"'_*]*$`;
const ENDS_SENTENCE = new RegExp(String.raw`[\p{Sentence_Terminal}…]${CLOSERS}`, 'u');
const ENDS_CLAUSE = new RegExp(String.raw`(?:[\p{Terminal_Punctuation}–—)]|--)${CLOSERS}`, 'u');
/** Titles that a name follows, initials, and dotted forms such as "e.g.". Any other ends a sentence only before a capital. */
const ABBREVIATION =
  /^\P{L}*(?:mrs?|ms|messrs|dr|prof|st|mt|rev|hon|gen|col|capt|lt|sgt|gov|sen|vs|cf|mme|mlle|sra?|sig|dott|hr|fr|\p{L}(?:\.\p{L})*)\.$/iu;
/** A letter, a digit, or a sign that is read aloud. */
const SPOKEN = /[\p{L}\p{N}\p{Sc}&%+=#*@°§]/u;
const OPENS = /^[\p{Ps}«¿¡“]+$/u;
/** Markdown's marks of a heading, a quotation and a list. */
const LINE_MARK = /^(?:#{1,6}|>+|[-*•])\s+/;

const startsSmall = (text: string) => /^[^\p{L}\p{N}]*\p{Ll}/u.test(text);

/** For each line, whether the next word only went to the next line for lack of room. */
function wrappedLines(lines: string[]): boolean[] {
  const lengths = lines.flatMap(({ length }) => length || []).sort((a, b) => a - b);
  const width = lengths[Math.floor(lengths.length * 0.9)] ?? 0;
  const goesOn = lines.map((line, at) => Boolean(line && lines[at + 1]));
  const isFull = lines.map(
    (line, at) => goesOn[at]! && line.length + wordsOf(lines[at + 1]!)[0]!.length >= 0.8 * width,
  );
  // A file with an utterance on each line has a few long ones too.
  const isWrapped = width >= 30 && isFull.filter(Boolean).length >= 0.75 * goesOn.filter(Boolean).length;
  return isFull.map((each) => each && isWrapped);
}

/** A word that a hyphen broke at the end of a line keeps the hyphen, unless the text has it whole elsewhere. */
function rejoined(first: string, second: string, known: Set<string>): string {
  const whole = first.slice(0, -1) + second;
  return first.endsWith('\u00ad') || known.has(bare(whole)) ? whole : first + second;
}

const bare = (word: string) => /\p{L}(?:.*\p{L})?/su.exec(word)?.[0].toLowerCase() ?? '';

export function readScript(text: string): ScriptWord[] {
  const written = text.split(/\r\n|[\n\r\u0085\u2028\u2029]/).map((line) => line.trim());
  // A rule such as "* * *" or "=====" parts paragraphs as an empty line does.
  const lines = written.map((line) => (/[\p{L}\p{N}]/u.test(line) ? line : ''));
  const isWrapped = wrappedLines(lines);
  const hasCase = /\p{Ll}/u.test(text) && /\p{Lu}/u.test(text);
  const known = new Set(text.split(/\s+/).map(bare));
  const words: ScriptWord[] = [];

  const breakBetween = (before: string, word: string, isNewLine: boolean): Break => {
    const goesOn = hasCase && startsSmall(word);
    if (ABBREVIATION.test(before) && !isNewLine) return 'word';
    // Searching all of a long run of punctuation would take quadratic time.
    const ending = before.slice(-100);
    if (ENDS_SENTENCE.test(ending)) return goesOn && !isNewLine ? 'clause' : 'sentence';
    if (isNewLine) return goesOn ? 'clause' : 'sentence';
    return ENDS_CLAUSE.test(ending) ? 'clause' : 'word';
  };

  let opening = '';
  lines.forEach((line, at) => {
    const continues = isWrapped[at - 1] === true && !line.startsWith('# ');
    let isFirst = true;
    for (const piece of wordsOf(continues ? line : line.replace(LINE_MARK, ''))) {
      const [word, last] = [piece.trim(), words.at(-1)];
      const isNewLine = isFirst && !continues;
      if (!SPOKEN.test(word)) {
        if (last && !isNewLine && !opening && !OPENS.test(word)) last.text += ` ${word}`;
        else opening += `${word} `;
        continue;
      }
      if (last && isFirst && lines[at - 1] && /\p{L}[-\u00ad]$/u.test(last.text) && (continues || startsSmall(word)))
        last.text = rejoined(last.text, word, known);
      else {
        const isNewParagraph = !last || (isFirst && !lines[at - 1]);
        const breakBefore = isNewParagraph ? 'sentence' : breakBetween(last.text, word, isNewLine);
        words.push({ text: opening + word, line: at + 1, breakBefore });
      }
      [opening, isFirst] = ['', false];
    }
  });
  return words;
}
