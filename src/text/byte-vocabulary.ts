import { bytePiece, fileOfLines, type Token, type Vocabulary } from './vocabulary.ts';

const blankId = 255;

/** Byte 0 has no label, and half of a surrogate pair has no bytes. */
const unspellable = /[\0\p{Cs}]/gu;

function tokensOf(character: string): Token[] {
  if (character.search(unspellable) === 0) return [{ piece: character, id: null }];
  return Array.from(Buffer.from(character), (byte) => ({
    piece: byte < 0x80 ? character : bytePiece(byte),
    id: byte - 1,
  }));
}

/** Coqui STT's bytes mode: UTF-8 byte b is label b − 1. */
export const byteVocabulary: Vocabulary = {
  size: blankId + 1,
  blankId,

  ids(text, unknown) {
    const bytes = Buffer.from(text.replace(unspellable, (character) => (unknown.push(character), '')));
    const ids = new Array<number>(bytes.length);
    for (let index = 0; index < bytes.length; index++) ids[index] = bytes[index]! - 1;
    return ids;
  },

  tokens: (text) => [...text].flatMap(tokensOf),

  files() {
    const labels = Array.from({ length: blankId }, (_, id) => bytePiece(id + 1));
    return [fileOfLines('tokens.txt', [...labels, '<blank>'])];
  },
};
