import { basename } from 'node:path';
import type { Line } from '../formats/text-file.ts';
import { codePointOf } from './characters.ts';
import type { CharacterSettings } from './settings.ts';
import { badFile, distinctTexts, readAllLines, tokensOfList } from './vocabulary-file.ts';
import { fileOfLines, type VocabularyFile } from './vocabulary.ts';

type FileFormat = Exclude<CharacterSettings['fileFormat'], 'auto'>;

export interface AlphabetFile {
  /** In id order. One of several code points, such as <blank>, takes an id but matches no text. */
  symbols: string[];
  /** The symbols include the reserved ones, so that their places are their ids. */
  isTokenList: boolean;
}

export function isCharacter(symbol: string): boolean {
  return /^.$/su.test(symbol);
}

// A character that a line cannot hold is written as <U+000A>. Other tools read that as a symbol that never occurs,
// so the ids after it stay right for them too.
function escape(character: string): string {
  return `<${codePointOf(character)}>`;
}

function unescape(text: string): string {
  const hex = /^<U\+((?:10|[0-9A-F])?[0-9A-F]{4})>$/.exec(text)?.[1];
  return hex === undefined ? text : String.fromCodePoint(parseInt(hex, 16));
}

function recognise(path: string, lines: Line[]): FileFormat {
  if (path.endsWith('.characters')) return 'tensorflow-asr';
  const hasReserved = lines.some(({ text }) => /^<(blank|blk|space|unk|pad|end)>/.test(text));
  return hasReserved || basename(path) === 'tokens.txt' ? 'token-list' : 'coqui';
}

const isLabel = ({ text }: Line) => text !== '' && !text.startsWith('#');

const readers: Record<FileFormat, (path: string, lines: Line[]) => string[]> = {
  coqui(path, lines) {
    const labels = lines.filter(isLabel).map(({ text, number }) => {
      if (!isCharacter(text) && /\s/.test(text)) {
        throw badFile(
          path,
          `${JSON.stringify(text)} can never match. Write one character per line, with no whitespace.`,
          number,
        );
      }
      return { text: text === '\\#' ? '#' : unescape(text), number };
    });
    return distinctTexts(path, labels);
  },

  'tensorflow-asr'(path, lines) {
    const labels = lines.filter(isLabel).map(({ text, number }) => {
      const [first] = text.toLowerCase().normalize('NFC');
      return { text: first!, number };
    });
    return distinctTexts(path, labels);
  },

  'token-list'(path, lines) {
    const tokens = lines.map(({ text: line, number }) => {
      const text = line.slice(0, 1) + line.slice(1).trimEnd();
      if (text !== '' && !isCharacter(text) && !/^(<\S+>|\[\S+\])$/.test(text)) {
        throw badFile(path, `${JSON.stringify(text)} is neither one character nor a symbol such as <blank>.`, number);
      }
      return { text: text === '<space>' ? ' ' : unescape(text), number };
    });
    return tokensOfList(path, tokens);
  },
};

export async function readAlphabetFile(path: string, format: CharacterSettings['fileFormat']): Promise<AlphabetFile> {
  const lines = await readAllLines(path);
  if (format === 'auto') format = recognise(path, lines);
  return { symbols: readers[format](path, lines), isTokenList: format === 'token-list' };
}

/** Coqui STT's alphabet.txt. It holds no reserved symbols, so a comment says where its ids start. */
export function writeAlphabet(labels: string[], firstId: number): VocabularyFile {
  const lines = labels.map((label) => {
    if (label === '#') return '\\#';
    return /^[\0\n\r\ufffd\p{Cs}]$/u.test(label) ? escape(label) : label;
  });
  const comment = `# One label per line, the first with id ${firstId}. tokens.txt lists every id.`;
  return fileOfLines('alphabet.txt', [comment, ...lines]);
}

/** ESPnet's tokens.txt. Its readers strip lines, so no whitespace is written bare. */
export function writeTokenList(symbols: string[]): VocabularyFile {
  const lines = symbols.map((symbol) => {
    if (symbol === ' ') return '<space>';
    if (isCharacter(symbol)) return /[\s\ufffd\p{Cc}\p{Cs}]/u.test(symbol) ? escape(symbol) : symbol;
    return /^(<\S+>|\[\S+\])$/.test(symbol) ? symbol : `[${symbol}]`;
  });
  return fileOfLines('tokens.txt', lines);
}
