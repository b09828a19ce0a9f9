import { join } from 'node:path';
import { isCharacter, readAlphabetFile } from '../../text/alphabet-file.ts';
import { existsSync } from '../disk.ts';
import { BadRow } from '../manifest.ts';
import { quote } from '../values.ts';

/** Spells TensorFlowASR's `indices`, such as "8 5 12", with the tokens.txt in a folder. Null where it has none. */
export async function loadSpeller(folder: string): Promise<((indices: string) => string) | null> {
  const path = join(folder, 'tokens.txt');
  if (!existsSync(path)) return null;
  const { symbols } = await readAlphabetFile(path, 'token-list');
  const pieces = symbols.map((symbol) => {
    const byte = /^<0x([\dA-F]{2})>$/.exec(symbol)?.[1];
    if (byte) return Buffer.from(byte, 'hex');
    return Buffer.from(isCharacter(symbol) || symbol === '<unk>' ? symbol : '');
  });
  const pieceOf = (index: string) => {
    const piece = /^\d+$/.test(index) && pieces[Number(index)];
    if (piece) return piece;
    throw new BadRow(`"indices" holds ${quote(index)}, and tokens.txt has the ids 0 to ${pieces.length - 1}.`);
  };
  return (indices) => Buffer.concat((indices.match(/\S+/g) ?? []).map(pieceOf)).toString();
}
