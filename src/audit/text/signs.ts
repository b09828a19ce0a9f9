// One pass over a transcript tells which checks could find anything, so that an ordinary one meets no pattern.
import { characterSets } from '../../text/code-points.ts';
import { GARBLED_SIGN } from '../../text/garbled.ts';
import { INVISIBLE } from '../../text/invisible.ts';
import { MARKUP_SIGN } from '../../text/markup.ts';

/** Second codes for letters that have plain ones. Full-width punctuation is the norm in Chinese, and is not among them. */
export const variantForms = {
  'full-width form': '[０-９Ａ-Ｚａ-ｚ]',
  'half-width form': String.raw`[\uff61-\uff9f\uffa1-\uffdc]`,
  'presentation form': String.raw`[\ufb1d-\ufd3d\ufd50-\ufdc7\ufe70-\ufefc]`,
  ligature: String.raw`[\ufb00-\ufb17]`,
  radical: String.raw`[\u2f00-\u2fd5]`,
  'mathematical letter': String.raw`[\u{1d400}-\u{1d7ff}]`,
};

export const { bit: sign, bitsOf: signsOfCode } = characterSets({
  beyondAscii: String.raw`[^\0-\x7f]`,
  invisible: INVISIBLE,
  garbled: GARBLED_SIGN,
  markup: MARKUP_SIGN,
  digit: String.raw`[\p{Nd}\p{No}]`,
  variant: Object.values(variantForms).join('|'),
  latin: String.raw`\p{sc=Latin}`,
  cyrillic: String.raw`\p{sc=Cyrillic}`,
  greek: String.raw`\p{sc=Greek}`,
  hanOne: '一',
  yehOrKaf: String.raw`[\u064a\u06cc\u0643\u06a9]`,
});

export function signsOf(text: string): number {
  let signs = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.codePointAt(at)!;
    if (code > 0xffff) at++;
    signs |= signsOfCode(code);
  }
  return signs;
}
