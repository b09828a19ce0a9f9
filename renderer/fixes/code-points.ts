import { describeCharacter } from '../../src/text/characters.ts';

/** For a text field: a text that would not show is written as its codes. */
export function spellCodes(text: string): string {
  const characters = Array.from(text, describeCharacter);
  if (characters.some(({ name }) => name === null)) return text;
  return characters.map(({ codePoint }) => codePoint).join('');
}

/** "U+200B" is that character. Any other text is itself. */
export function readCodes(typed: string): string {
  if (!/^(U\+(10|[\dA-F])?[\dA-F]{4})+$/i.test(typed)) return typed;
  return typed.replace(/U\+([\dA-F]+)/gi, (_, digits: string) => String.fromCodePoint(parseInt(digits, 16)));
}
