import { byteVocabulary } from './byte-vocabulary.ts';
import { alphabetOf, characterVocabulary, loadCharacterVocabulary } from './character-vocabulary.ts';
import { createNormaliser } from './normalise.ts';
import { loadSentencePieceVocabulary } from './sentencepiece/vocabulary.ts';
import type { TextSettings } from './settings.ts';
import { loadSubwordVocabulary } from './subword-vocabulary.ts';
import type { Token, Vocabulary, VocabularyFile } from './vocabulary.ts';
import { isBlank } from './whitespace.ts';

export interface EncodedText {
  /** An unknown character gives the id of <unk> where the vocabulary has one, and otherwise none. */
  ids: number[];
  /** The characters outside the alphabet, once each, in order of appearance. */
  unknown: string[];
  /** Nothing but whitespace or an end mark is left. */
  empty: boolean;
}

/** Its methods take a transcript as it was written, and normalise it first. */
export interface Tokenizer {
  /** The number of classes, the blank among them. */
  size: number;
  blankId: number | null;
  encode(rawText: string): EncodedText;
  pieces(rawText: string): Token[];
  /** What an export saves so that its ids can be decoded. Named in the same recipe, each gives the same ids. */
  files(): VocabularyFile[];
}

/** `transcripts` gives raw texts, and is called only when the alphabet is to be built from them. */
export async function loadTokenizer(
  settings: TextSettings,
  transcripts: () => Promise<readonly string[]>,
): Promise<Tokenizer> {
  const normalise = createNormaliser(settings);
  const vocabulary = await loadVocabulary(settings, transcripts);
  return {
    size: vocabulary.size,
    blankId: vocabulary.blankId,
    encode(rawText) {
      const text = normalise(rawText);
      const unknown: string[] = [];
      const ids = vocabulary.ids(text, unknown);
      // A SentencePiece model has rules of its own, which may erase the rest.
      const empty = isBlank(text) || ids.length + unknown.length === 0;
      return { ids, unknown: unknown.length > 1 ? [...new Set(unknown)] : unknown, empty };
    },
    pieces: (rawText) => vocabulary.tokens(normalise(rawText)),
    files: () => vocabulary.files(),
  };
}

async function loadVocabulary(
  settings: TextSettings,
  transcripts: () => Promise<readonly string[]>,
): Promise<Vocabulary> {
  const { tokenizer } = settings;
  switch (tokenizer.type) {
    case 'characters': {
      if (tokenizer.file) return loadCharacterVocabulary(tokenizer.file, tokenizer, settings.normalise);
      if (tokenizer.alphabet) return characterVocabulary([...tokenizer.alphabet], tokenizer);
      return characterVocabulary(alphabetOf(await transcripts(), createNormaliser(settings)), tokenizer);
    }
    case 'bytes':
      return byteVocabulary;
    case 'subword':
      return loadSubwordVocabulary(tokenizer.file);
    case 'sentencepiece':
      return loadSentencePieceVocabulary(tokenizer.file);
  }
}
