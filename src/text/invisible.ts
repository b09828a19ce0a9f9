import { scripts } from './code-points.ts';
import { tidySpaces, whitespace } from './whitespace.ts';

/** Leaves no mark, or only a gap, and is not the plain space. */
export const INVISIBLE = String.raw`(?! )[\p{Cc}\p{Z}\p{DI}\u2800\ufff9-\ufffb]`;

const cursive = String.raw`[\p{scx=Arabic}\p{scx=Syriac}\p{sc=Nko}\p{sc=Mongolian}]`;
const brahmic = scripts(
  'Devanagari Bengali Gurmukhi Gujarati Oriya Tamil Telugu Kannada Malayalam Sinhala Myanmar Khmer Tibetan',
);
const jamo = String.raw`[\u1100-\u11ff]`;

/** Each matches an invisible character at a place where it is part of the spelling. */
const spelling = [
  // Persian's half-space, also after a number or a Latin word that takes a suffix.
  String.raw`(?<=[\p{L}\p{M}\p{N}])\u200c(?=${cursive})`,
  // Kurdish writes a final vowel as heh with a non-joiner.
  String.raw`(?<=\u0647)\u200c`,
  String.raw`(?<=${cursive})\u200d`,
  // Half forms, a visible virama, Malayalam's chillus.
  String.raw`(?<=${brahmic})[\u200c\u200d]|(?<=${brahmic}\u200d)\u200c`,
  String.raw`(?<=[\p{ExtPict}\p{EMod}\ufe0f])\u200d(?=\p{ExtPict})`,
  String.raw`(?<=\p{Emoji})[\ufe0e\ufe0f]`,
  String.raw`(?<=\p{sc=Han})\p{VS}`,
  String.raw`(?<=\p{sc=Mongolian})[\u180b-\u180f\u202f]`,
  String.raw`(?<=\p{sc=Hebrew})\u034f`,
  String.raw`\u115f(?=${jamo})|(?<=${jamo})\u1160`,
];

/** Matches each invisible character that is not spelling. */
export const strayInvisible = new RegExp(`(?=${INVISIBLE})(?!${spelling.join('|')}).`, 'gsu');
const gap = new RegExp(`[${whitespace}\u2800\u3164\uffa0]`, 'u');

/** Tabs, line breaks and odd spaces become plain spaces, and the rest go. */
export function removeInvisible(text: string): string {
  return tidySpaces(text.replace(strayInvisible, (character) => (gap.test(character) ? ' ' : '')));
}
