import { Message } from '../../formats/protobuf.ts';
import { badFile } from '../vocabulary-file.ts';
import { bytePiece } from '../vocabulary.ts';

// Field numbers, enumerations and defaults are those of sentencepiece_model.proto.
const pieceTypes = [undefined, 'normal', 'unknown', 'control', 'user-defined', 'unused', 'byte'] as const;
const algorithms = [undefined, 'unigram', 'bpe', 'word', 'char'] as const;

export interface Piece {
  text: string;
  id: number;
  score: number;
  type: (typeof pieceTypes)[number];
}

export interface Model {
  /** In id order. */
  pieces: Piece[];
  unknownId: number;
  algorithm: (typeof algorithms)[number];
  /** Unknown characters are spelled with the pieces <0x00> to <0xFF>. */
  byteFallback: boolean;
  /** The compiled normalising rules; empty for none. */
  characterMap: Buffer;
  /** Where a space is added, so that the outermost word looks like the others. */
  addedSpace: 'before' | 'after' | null;
  removesExtraSpaces: boolean;
  /** What stands for a space in the pieces. */
  space: string;
}

function decode(bytes: Buffer): Model {
  const root = new Message(bytes);
  // The normaliser's settings come last, so without them the file was cut short.
  if (root.repeated(3).length === 0) throw new RangeError('There are no normaliser settings.');
  const trainer = new Message(root.bytes(2));
  const normaliser = new Message(root.bytes(3));
  const pieces = root.repeated(1).map((piece, id) => {
    const fields = new Message(piece);
    return { text: fields.bytes(1).toString(), id, score: fields.number(2, 0), type: pieceTypes[fields.number(3, 1)] };
  });
  const unknownId = pieces.findIndex(({ type }) => type === 'unknown');
  if (unknownId < 0) throw new RangeError('There is no piece for unknown text.');
  const characterMap = normaliser.bytes(2);
  const trieBytes = characterMap.length === 0 ? null : characterMap.readUInt32LE(0);
  if (trieBytes !== null && 4 + trieBytes > characterMap.length) throw new RangeError('The rules are cut short.');
  const byteFallback = trainer.number(35, 0) === 1;
  const texts = new Set(pieces.map(({ text }) => text));
  for (let byte = 0; byteFallback && byte < 256; byte++)
    if (!texts.has(bytePiece(byte))) throw new RangeError('A piece for a byte is missing.');
  const side = trainer.number(24, 0) ? 'after' : 'before';
  return {
    pieces,
    unknownId,
    algorithm: algorithms[trainer.number(3, 1)],
    byteFallback,
    characterMap,
    addedSpace: normaliser.number(3, 1) ? side : null,
    removesExtraSpaces: normaliser.number(4, 1) === 1,
    space: normaliser.number(5, 1) ? '▁' : ' ',
  };
}

export function parseModel(path: string, bytes: Buffer): Model {
  try {
    return decode(bytes);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    throw badFile(path, 'This is not a whole SentencePiece model. Name the .model file, not the .vocab beside it.');
  }
}
