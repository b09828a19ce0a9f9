import { describeCharacter } from '../../src/text/characters.ts';
import { aroundMarks, type Piece } from './marks.ts';

/** With a stand-in for each character that leaves no mark. */
export const visible = (text: string) => Array.from(text, (character) => describeCharacter(character).display).join('');

export function nameCharacters(text: string): string {
  return Array.from(new Set(text), (character) => {
    const { display, codePoint, name } = describeCharacter(character);
    return `${name ?? display} (${codePoint})`;
  }).join(', ');
}

const MOST_NAMED = 12;

/** Among letters, spaces and combining marks show as they are. Only what would be missed gets a stand-in. */
const showing = (text: string) =>
  /^[\s\p{M}]+$/u.test(text) ? visible(text) : text.replace(/[^\p{L}\p{M}\p{N} ]|\p{DI}/gu, visible);

interface MarkedTextProps {
  pieces: Piece[];
  as?: 'mark' | 'del' | 'ins';
  /** How many characters to keep beside each mark. */
  context?: number;
}

export function MarkedText({ pieces, as: Mark = 'mark', context = 80 }: MarkedTextProps) {
  return (
    <span className="marked" dir="auto">
      {pieces.length === 0 && <span className="faint">No transcript</span>}
      {aroundMarks(pieces, context).map(({ text, isMarked }, index) =>
        isMarked ? (
          <Mark key={index} title={text.length <= MOST_NAMED ? nameCharacters(text) : undefined}>
            {showing(text)}
          </Mark>
        ) : (
          text
        ),
      )}
    </span>
  );
}
