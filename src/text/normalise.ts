import { koreanReadings } from './korean-readings.ts';
import { applyRule, replacementOf, type Rewrite, type Rule } from './rules.ts';
import type { Step, TextSettings } from './settings.ts';
import { isBlank, whitespace } from './whitespace.ts';

/** A run of the original transcript. */
export interface TextPiece {
  text: string;
  /** Normalising erases it. A change of case, an accent taken off and a number read out are not losses. */
  lost: boolean;
}

/** Most transcripts have nothing that this matches, and can take a shorter way. */
const beyondAsciiAndHangul = /[\x80-\uabff\ud7a4-\uffff]/;

function stripAccents(text: string): string {
  if (!beyondAsciiAndHangul.test(text)) return text;
  const decomposed = text.normalize('NFD');
  return decomposed.replace(/\p{Mn}/gu, '').normalize('NFC');
}

function toJamo(text: string): string {
  if (!beyondAsciiAndHangul.test(text)) return text.normalize('NFD');
  return text.replace(/[가-힣][가-힣 ]*/g, (syllables) => syllables.normalize('NFD'));
}

const trim: Rewrite = {
  pattern: new RegExp(`^[${whitespace}]+|[${whitespace}]+$`, 'gu'),
  to: '',
  onlyIf: (text) => isBlank(text.charAt(0)) || isBlank(text.slice(-1)),
};

function anyExcept(characters: string): RegExp {
  const escaped = Array.from(characters, (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`);
  return new RegExp(`[^${escaped.join('')}]`, 'gu');
}

const steps: Record<Step, (alphabet: string) => Rule[]> = {
  'lower-case': () => [{ map: (text) => text.toLowerCase() }],
  nfc: () => [{ map: (text) => text.normalize('NFC') }],
  'strip-accents': () => [{ map: stripAccents }],
  'korean-readings': () => koreanReadings,
  jamo: () => [{ map: toJamo }],
  'unknown-to-space': (alphabet) => [{ pattern: anyExcept(alphabet), to: ' ', erases: true }],
  'collapse-spaces': () => [{ pattern: / {2,}/g, to: ' ' }],
  trim: () => [trim],
};

function rulesOf({ normalise, tokenizer }: TextSettings): Rule[] {
  const alphabet = tokenizer.type === 'characters' ? (tokenizer.alphabet ?? '') : '';
  return normalise.flatMap((step) => steps[step](alphabet));
}

export function createNormaliser(settings: TextSettings): (text: string) => string {
  const rules = rulesOf(settings);
  return (text) => {
    for (const rule of rules) text = applyRule(rule, text);
    return text;
  };
}

/** A letter with all that normalising may merge into it: its marks, and for Hangul the rest of its syllable. */
const letterPattern = /.[\u1160-\u11ff\p{M}]*/gsu;

/** A stretch of the original transcript, in UTF-16 units. */
type Origin = readonly [start: number, end: number];

/** Normalises a transcript while following each character, to tell which ones never reach the model. */
export function explainText(original: string, settings: TextSettings): { pieces: TextPiece[]; normalised: string } {
  const lost = new Uint8Array(original.length);
  let text = original;
  let origins = Array.from({ length: text.length }, (_, index): Origin => [index, index + 1]);

  for (const rule of rulesOf(settings)) {
    const next = applyRule(rule, text);
    if (next === text) continue;
    const rewrite: Rewrite = 'map' in rule ? { pattern: letterPattern, to: ([letter]) => rule.map(letter) } : rule;
    origins = trace(rewrite, text, origins, lost);
    text = next;
  }
  return { pieces: runsOf(original, lost), normalised: text };
}

/** Given the origin of each unit of `text`, returns those of the rewritten text, and marks what it erases in `lost`. */
function trace(rewrite: Rewrite, text: string, origins: Origin[], lost: Uint8Array): Origin[] {
  const traced: Origin[] = [];
  let done = 0;
  for (const match of text.matchAll(rewrite.pattern)) {
    const replacement = replacementOf(rewrite, match);
    if (replacement === match[0]) continue;
    while (done < match.index) traced.push(origins[done++]!);
    done += match[0].length;

    const origin: Origin = [origins[match.index]![0], origins[done - 1]![1]];
    for (let count = 0; count < replacement.length; count++) traced.push(origin);
    if (rewrite.erases && !isBlank(match[0])) lost.fill(1, ...origin);
  }
  return traced.concat(origins.slice(done));
}

function runsOf(text: string, lost: Uint8Array): TextPiece[] {
  const pieces = [];
  for (let start = 0, end = 1; start < text.length; end++) {
    if (lost[end] === lost[start]) continue;
    pieces.push({ text: text.slice(start, end), lost: lost[start] === 1 });
    start = end;
  }
  return pieces;
}
