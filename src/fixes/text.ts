import { UserError } from '../errors.ts';
import { escapePattern } from '../text/code-points.ts';
import { removeInvisible } from '../text/invisible.ts';
import { replaceLookAlikes } from '../text/look-alikes.ts';
import { removeMarkup } from '../text/markup.ts';
import { unitReplacer } from '../text/replace-units.ts';
import { tidySpaces } from '../text/whitespace.ts';
import { NOT_INSIDE_WORD } from '../text/words.ts';
import type { FixOf, TextFix } from './schema.ts';
import { compilePattern, compileReplacement, mapperWithinTime } from './text-patterns.ts';
import { punctuationRemover, punctuationSimplifier } from './text-punctuation.ts';

type Rewrite = (text: string) => string;

/**
 * A function that gives each text with the fix made. A bad pattern is a UserError, and so is one that takes too long,
 * counted over all the calls.
 */
export function rewriterOf(fix: TextFix): (texts: readonly string[]) => string[] {
  const rewrite = rewriteOf(fix);
  return fix.kind === 'replace' && fix.regex ? mapperWithinTime(rewrite) : (texts) => texts.map(rewrite);
}

function rewriteOf(fix: TextFix): Rewrite {
  switch (fix.kind) {
    case 'replace':
      return fix.regex || fix.ignoreCase || fix.wholeWord || fix.find.length > 1
        ? replacer(fix)
        : mapper([[fix.find, fix.with]]);
    case 'case':
      return caseChanger(fix);
    case 'unicode':
      return (text) => text.normalize(fix.form);
    case 'punctuation':
      return fix.mode === 'remove' ? punctuationRemover(fix.keep) : punctuationSimplifier(fix.keep);
    case 'map':
      return mapper(fix.pairs);
    case 'remove-invisible':
      return removeInvisible;
    case 'look-alikes':
      return replaceLookAlikes;
    case 'remove-markup':
      return removeMarkup;
  }
}

function caseChanger({ to, language }: FixOf<'case'>): Rewrite {
  if (!language) return (text) => (to === 'lower' ? text.toLowerCase() : text.toUpperCase());
  const tag = language.replaceAll('_', '-');
  try {
    Intl.getCanonicalLocales(tag);
  } catch {
    throw new UserError('bad-request', `"${language}" is not a language tag, such as tr or el.`);
  }
  return (text) => (to === 'lower' ? text.toLocaleLowerCase(tag) : text.toLocaleUpperCase(tag));
}

const formsOf = (text: string) => [...new Set([text, text.normalize('NFC'), text.normalize('NFD')])];
const longestFirst = (texts: string[]) =>
  texts
    .sort((a, b) => b.length - a.length)
    .map(escapePattern)
    .join('|');

/** Matches `find` with each of its letters composed or decomposed. */
function anyFormOf(find: string): string {
  return find.replace(/.[\p{M}\u1160-\u11ff]*/gsu, (letter) => `(?:${longestFirst(formsOf(letter))})`);
}

const anyMark = /[\p{M}\u1160-\u11ff]/u;
const ONE_UNIT = /^[^\ud800-\udfff]$/;
/** The table sets room aside as if every unit became the longest replacement. */
const MOST_TABLED_UNITS = 16;
const leadingMarks = /^[\p{M}\u1160-\u11ff]+/u;

/**
 * What to put for a literal match, so that decomposed text fares as composed text would: "e" is not found in "é", nor
 * "하" in "한", and what replaces decomposed text is decomposed too. A lone jamo is found wherever it is.
 */
function literalReplacement(find: string, replacement: string, match: string, at: number, text: string): string {
  const end = at + match.length;
  const marks = text.charCodeAt(end) >= 0x300 ? leadingMarks.exec(text.slice(end, end + 8))?.[0] : undefined;
  if (marks) {
    const composed = match.normalize('NFC');
    if (!(match + marks).normalize('NFC').startsWith(composed) && !/[\u1100-\u11ff]$/.test(composed)) return match;
  }
  return match.length > find.length ? replacement.normalize('NFD') : replacement;
}

function replacer(fix: FixOf<'replace'>): Rewrite {
  const bare = fix.regex
    ? compilePattern(fix.find, fix.ignoreCase)
    : new RegExp(anyFormOf(fix.find), fix.ignoreCase ? 'giu' : 'gu');
  const pattern = fix.wholeWord
    ? new RegExp(`${NOT_INSIDE_WORD}(?:${bare.source})${NOT_INSIDE_WORD}`, bare.flags)
    : bare;
  const template = fix.regex ? compileReplacement(fix.with, bare) : null;
  return (text) => {
    // The edges of words are slow to search for.
    if (fix.wholeWord && text.search(bare) < 0) return text;
    const replaced =
      template === null
        ? text.replace(pattern, (match, at: number) => literalReplacement(fix.find, fix.with, match, at, text))
        : text.replace(pattern, template);
    return fix.wholeWord && fix.with === '' && replaced !== text ? tidySpaces(replaced) : replaced;
  };
}

function mapper(pairs: FixOf<'map'>['pairs']): Rewrite {
  const pairOf = new Map(pairs.flatMap((pair) => formsOf(pair[0]).map((form) => [form, pair] as const)));
  // A pair for the very form that was found comes before one for another form.
  for (const pair of pairs) pairOf.set(pair[0], pair);
  const pattern = new RegExp(longestFirst([...pairOf.keys()]), 'gu');
  const byPattern: Rewrite = (text) =>
    text.replace(pattern, (match, at: number) => literalReplacement(...pairOf.get(match)!, match, at, text));

  // A text without marks can hold only the forms that have none.
  const plain = [...pairOf].filter(([form]) => !anyMark.test(form));
  if (!plain.every(([form, [, to]]) => ONE_UNIT.test(form) && to.length <= MOST_TABLED_UNITS)) return byPattern;
  const byTable = unitReplacer(new Map(plain.map(([form, [, replacement]]) => [form, replacement])));
  return (text) => (anyMark.test(text) ? byPattern(text) : byTable(text));
}
