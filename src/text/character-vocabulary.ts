import { isCharacter, readAlphabetFile, writeAlphabet, writeTokenList } from './alphabet-file.ts';
import type { CharacterSettings, Step } from './settings.ts';
import { badFile } from './vocabulary-file.ts';
import type { Vocabulary, VocabularyFile } from './vocabulary.ts';

const codePointCount = 0x110000;

/** Each character of the texts once, sorted by code point. */
export function alphabetOf(texts: readonly string[], normalise: (text: string) => string): string[] {
  const seen = new Uint8Array(codePointCount);
  for (const raw of texts) {
    const text = normalise(raw);
    for (let index = 0; index < text.length; index++) {
      const code = text.codePointAt(index)!;
      if (code > 0xffff) index++;
      seen[code] = 1;
    }
  }
  const alphabet = [];
  for (let code = seen.indexOf(1); code >= 0; code = seen.indexOf(1, code + 1)) {
    alphabet.push(String.fromCodePoint(code));
  }
  return alphabet;
}

/** Numbers the alphabet, with the reserved symbols that the settings ask for around it. */
export function characterVocabulary(alphabet: string[], { blank, pad, end }: CharacterSettings): Vocabulary {
  const before = [blank === 'first' && '<blank>', pad && '<pad>', end && '<end>'].filter((name) => name !== false);
  const symbols = [...before, ...alphabet, ...(blank === 'last' ? ['<blank>'] : [])];
  return vocabularyOf(symbols, () => [writeAlphabet(alphabet, before.length), writeTokenList(symbols)]);
}

export async function loadCharacterVocabulary(
  path: string,
  settings: CharacterSettings,
  steps: Step[],
): Promise<Vocabulary> {
  const { symbols, isTokenList } = await readAlphabetFile(path, settings.fileFormat);
  if (steps.includes('unknown-to-space')) {
    const erased = symbols.find((symbol) => isCharacter(symbol) && !settings.alphabet?.includes(symbol));
    if (erased !== undefined) {
      throw badFile(
        path,
        `"unknown-to-space" would erase ${JSON.stringify(erased)}. Add it to the recipe's "alphabet".`,
      );
    }
  }
  if (!isTokenList) return characterVocabulary(symbols, settings);
  for (const name of ['pad', 'end'] as const) {
    if (settings[name] && !symbols.includes(`<${name}>`)) {
      throw badFile(path, `The recipe sets "${name}", but this token list has no <${name}> line.`);
    }
  }
  return vocabularyOf(symbols, () => [writeTokenList(symbols)]);
}

/** A symbol's id is its index. Reserved symbols are longer than a character, so no transcript can produce one. */
function vocabularyOf(symbols: string[], files: () => VocabularyFile[]): Vocabulary {
  const blankId = symbols.indexOf('<blank>');
  const unknownId = symbols.indexOf('<unk>');
  const endId = symbols.indexOf('<end>');

  const codes = symbols.map((symbol) => (isCharacter(symbol) ? symbol.codePointAt(0)! : -1));
  const idOfCode = new Int32Array(codes.reduce((a, b) => Math.max(a, b), 0) + 1).fill(-1);
  codes.forEach((code, id) => {
    if (code >= 0) idOfCode[code] = id;
  });
  const idOf = (code: number) => (code < idOfCode.length ? idOfCode[code]! : -1);

  return {
    size: symbols.length,
    blankId: blankId < 0 ? null : blankId,
    files,

    ids(text, unknown) {
      // Growing the array by push would take half of the time.
      const ids = new Array<number>(text.length + (endId < 0 ? 0 : 1));
      let count = 0;
      for (let index = 0; index < text.length; index++) {
        const code = text.codePointAt(index)!;
        if (code > 0xffff) index++;
        let id = idOf(code);
        if (id < 0) {
          unknown.push(String.fromCodePoint(code));
          id = unknownId;
        }
        if (id >= 0) ids[count++] = id;
      }
      if (endId >= 0) ids[count++] = endId;
      if (count < ids.length) ids.length = count;
      return ids;
    },

    tokens(text) {
      const tokens = Array.from(text, (piece) => {
        const id = idOf(piece.codePointAt(0)!);
        return { piece, id: id < 0 ? null : id };
      });
      return endId < 0 ? tokens : [...tokens, { piece: '<end>', id: endId }];
    },
  };
}
