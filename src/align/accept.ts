// Writes what a model heard into a transcript, in the transcript's own style. Pure, so the page uses it too.
import { cardinal, inPairs } from './english-numbers.ts';
import { IDEOGRAPH } from './ideographs.ts';
import { DOUBTFUL, type ClipScore, type Difference } from './results.ts';

const SENTENCE_START = /(?:^|[.!?…]["”’)]*\s)[\s"“‘(¿¡«]*$/;
/** These have a capital only because they open a sentence. Any other word may be a name. */
const OPENER =
  /^(?:A|An|The|This|That|There|It|He|She|We|They|You|Your|My|And|But|So|If|In|On|To|For|Please|When|What)\b/;

const capitalised = (text: string) => text.replace(/\p{L}/u, (letter) => letter.toUpperCase());

const numberKey = (reading: string) => reading.replace(/^a /, 'one').replace(/ and | /g, '');
let numbers: Map<string, number> | undefined;

/** 50 for "fifty", and 1455 for "fourteen fifty five". Only whole numbers under 10,000 are known. */
function valueOf(heard: string): number | undefined {
  if (!numbers) {
    numbers = new Map();
    for (let value = 100; value < 10_000; value++) numbers.set(numberKey(inPairs(String(value))), value);
    for (let value = 0; value < 10_000; value++) numbers.set(numberKey(cardinal(value)), value);
  }
  return numbers.get(numberKey(heard));
}

/** The heard words as they would stand in the transcript. */
export function styled(text: string, { start, end, heard }: Difference): string {
  const written = text.slice(start, end);
  const value = /^\d+(?:,\d{3})*$/.test(written) ? valueOf(heard) : undefined;
  if (value !== undefined) return value.toLocaleString('en', { useGrouping: written.includes(',') });
  const words = text.includes('’') ? heard.replaceAll("'", '’') : heard;
  if (!/\p{Lu}/u.test(text)) return words;
  if (!/\p{Ll}/u.test(text)) return words.toUpperCase();
  const opens = SENTENCE_START.test(text.slice(0, start)) && /^\P{L}*\p{Lu}/u.test(text.slice(start));
  const cased = words.replace(/(?<!\S)i(?=$|\s|['’])/g, 'I');
  return opens || /^\p{Lu}\p{Ll}/u.test(written) ? capitalised(cased) : cased;
}

function withOne(text: string, difference: Difference, words: string): string {
  const [before, after] = [text.slice(0, difference.start), text.slice(difference.end)];
  const written = text.slice(difference.start, difference.end);
  const opens = SENTENCE_START.test(before);
  if (written && words) return before + words + after;
  if (words) {
    const space = IDEOGRAPH.test(words) ? '' : ' ';
    if (!/^[\p{L}\p{N}\p{Sc}[<{#]/u.test(after) && before) return before + space + words + after;
    return before + words + space + (opens ? after.replace(OPENER, (word) => word.toLowerCase()) : after);
  }
  if (opens || /[("“‘]$/.test(before)) {
    const rest = after.replace(/^[\s,;:.!?]+/, '');
    const joined = before + (/^\p{Lu}/u.test(written) && opens ? capitalised(rest) : rest);
    return rest ? joined : joined.trimEnd();
  }
  return (/^[,;:.!?]/.test(after) ? before.replace(/[\s,;:]+$/, '') : before.trimEnd()) + after;
}

/** Each number as it was read. One that the model doubts keeps its digits, since its reading is not known. */
export function withNumbersSpelled({ text, words }: ClipScore): string {
  return words.reduceRight((each, { start, end, spoken, doubt }) => {
    if (spoken === undefined || doubt >= DOUBTFUL) return each;
    const hasCapitals = /\p{Lu}/u.test(text);
    const opens = hasCapitals && SENTENCE_START.test(text.slice(0, start));
    const cased = hasCapitals && !/\p{Ll}/u.test(text) ? spoken.toUpperCase() : opens ? capitalised(spoken) : spoken;
    return each.slice(0, start) + cased + each.slice(end);
  }, text);
}

/** Punctuation and everything outside the differences stay as they are. */
export function withAccepted(text: string, differences: Difference[]): string {
  return differences.reduceRight((each, difference) => withOne(each, difference, styled(text, difference)), text);
}
