/** A file that an export saves beside its shards, so that ids can be decoded. */
export interface VocabularyFile {
  name: string;
  content: string | Uint8Array;
}

export interface Token {
  piece: string;
  /** Null for text that the vocabulary cannot spell. */
  id: number | null;
}

/** Turns normalised text into ids. Each type of tokenizer is one of these behind the shared normaliser. */
export interface Vocabulary {
  size: number;
  blankId: number | null;
  /** Adds the characters that it cannot spell to `unknown`. */
  ids(text: string, unknown: string[]): number[];
  tokens(text: string): Token[];
  files(): VocabularyFile[];
}

/** SentencePiece's notation, such as <0xC3>. */
export function bytePiece(byte: number): string {
  return `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`;
}

export function fileOfLines(name: string, lines: readonly string[]): VocabularyFile {
  return { name, content: lines.map((line) => `${line}\n`).join('') };
}
