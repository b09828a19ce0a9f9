export interface CharacterDescription {
  /** The character, or a visible stand-in for one that leaves no mark by itself. */
  display: string;
  /** Such as "U+200B". */
  codePoint: string;
  /** For spaces, invisible characters and combining marks. */
  name: string | null;
}

const names: Record<number, string> = {
  0x0000: 'null',
  0x0009: 'tab',
  0x000a: 'line feed',
  0x000b: 'vertical tab',
  0x000c: 'form feed',
  0x000d: 'carriage return',
  0x001b: 'escape',
  0x0020: 'space',
  0x007f: 'delete',
  0x0085: 'next line',
  0x00a0: 'no-break space',
  0x00ad: 'soft hyphen',
  0x034f: 'combining grapheme joiner',
  0x061c: 'Arabic letter mark',
  0x180e: 'Mongolian vowel separator',
  0x2000: 'en quad',
  0x2001: 'em quad',
  0x2002: 'en space',
  0x2003: 'em space',
  0x2004: 'three-per-em space',
  0x2005: 'four-per-em space',
  0x2006: 'six-per-em space',
  0x2007: 'figure space',
  0x2008: 'punctuation space',
  0x2009: 'thin space',
  0x200a: 'hair space',
  0x200b: 'zero-width space',
  0x200c: 'zero-width non-joiner',
  0x200d: 'zero-width joiner',
  0x200e: 'left-to-right mark',
  0x200f: 'right-to-left mark',
  0x2028: 'line separator',
  0x2029: 'paragraph separator',
  0x202f: 'narrow no-break space',
  0x205f: 'medium mathematical space',
  0x2060: 'word joiner',
  0x2800: 'blank Braille pattern',
  0x3000: 'ideographic space',
  0x3164: 'Hangul filler',
  0xfeff: 'byte-order mark',
};

/** The first match gives the stand-in, and the name where the table above has none. */
const kinds: { pattern: RegExp; name: string; display: (character: string) => string }[] = [
  { pattern: / /, name: 'space', display: () => '␣' },
  { pattern: /[\p{Zs}\u2800]/u, name: 'space', display: () => '⍽' },
  { pattern: /\p{Cc}/u, name: 'control character', display: controlPicture },
  { pattern: /[\p{Zl}\p{Zp}]/u, name: 'separator', display: () => '¶' },
  { pattern: /\p{Cs}/u, name: 'half of a surrogate pair', display: () => '⬚' },
  { pattern: /\p{Bidi_Control}/u, name: 'text direction control', display: () => '⬚' },
  { pattern: /\p{Variation_Selector}/u, name: 'variation selector', display: () => '⬚' },
  { pattern: /[\p{Cf}\p{Default_Ignorable_Code_Point}]/u, name: 'invisible character', display: () => '⬚' },
  { pattern: /\p{M}/u, name: 'combining mark', display: (mark) => `◌${mark}` },
];

function controlPicture(character: string): string {
  const code = character.charCodeAt(0);
  if (code < 0x20) return String.fromCharCode(0x2400 + code);
  return code === 0x7f ? '␡' : '⬚';
}

export function codePointOf(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;
}

/** How to show one code point to a person. */
export function describeCharacter(character: string): CharacterDescription {
  const kind = kinds.find(({ pattern }) => pattern.test(character));
  return {
    display: kind?.display(character) ?? character,
    codePoint: codePointOf(character),
    name: kind ? (names[character.codePointAt(0)!] ?? kind.name) : null,
  };
}
