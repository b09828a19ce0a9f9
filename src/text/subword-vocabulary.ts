import type { Line } from '../formats/text-file.ts';
import { characterEnd, PieceTrie } from './piece-trie.ts';
import { badFile, readAllLines } from './vocabulary-file.ts';
import { bytePiece, fileOfLines, type Token, type Vocabulary } from './vocabulary.ts';
import { cachedByWord } from './word-cache.ts';

/** In a piece, "_" is the space that follows a word, and a real underscore is spelled like this. */
const underscore = '\\&undsc';

const LONGEST_PIECE = 1000;

/** Runs of word and of other characters, by Python's \w. */
const runPattern = /[\p{L}\p{N}_]+|[^\p{L}\p{N}_]+/gu;

function piecesOf(path: string, lines: Line[]): string[] {
  if (lines[0]?.text.trim() !== '### SubwordTextEncoder' || !lines[1]?.text.startsWith('### Metadata')) {
    throw badFile(path, 'A .subwords file starts with the lines "### SubwordTextEncoder" and "### Metadata: {}".', 1);
  }
  const pieces = lines.slice(2).map(({ text: line, number }) => {
    const text = line.trim();
    if (!/^('.*')?$/s.test(text)) throw badFile(path, `${text} is not a piece in single quotes.`, number);
    if (text.length > LONGEST_PIECE + 2) throw badFile(path, `A piece may have ${LONGEST_PIECE} characters.`, number);
    return text.slice(1, -1);
  });
  return pieces.filter((piece) => piece !== '');
}

/** Splits a text into runs, but keeps whole each piece that mixes the two kinds of character, such as <EOS>. */
function createRunSplitter(pieces: string[]): (text: string) => string[] {
  const mixed = [underscore, ...pieces.filter((piece) => piece.match(runPattern)!.length > 1)];
  const longestFirst = mixed.sort((a, b) => b.length - a.length);
  const anyMixed = new RegExp(
    `(${longestFirst.map((piece) => piece.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|')})`,
  );
  const runsOf = (text: string): string[] => text.match(runPattern) ?? [];
  return (text) => {
    const parts = text.split(anyMixed);
    return parts.length === 1 ? runsOf(text) : parts.flatMap((part, index) => (index % 2 ? part : runsOf(part)));
  };
}

/** tensorflow-datasets' SubwordTextEncoder. The blank is 0, then come the pieces, then one id for each byte. */
export async function loadSubwordVocabulary(path: string): Promise<Vocabulary> {
  const lines = await readAllLines(path);
  const pieces = piecesOf(path, lines);
  const firstByteId = 1 + pieces.length;
  const splitRuns = createRunSplitter(pieces);
  const trie = PieceTrie.of([
    ...pieces.map((piece, index) => [piece, 1 + index] as const),
    [underscore, firstByteId + 0x5f],
  ]);

  function spell(character: string): Token[] {
    if (/\p{Cs}/u.test(character)) return [{ piece: character, id: null }];
    return Array.from(Buffer.from(character), (byte) => ({
      piece: byte < 0x80 ? character : bytePiece(byte),
      id: firstByteId + byte,
    }));
  }

  function cut(run: string, suffix: string): Token[] {
    // A transcript that holds the spelling of an underscore has it broken in two, so that it is not taken for one.
    if (run === underscore) return [...cut(run.slice(0, 2), ''), ...cut(run.slice(2), suffix)];
    const word = run.replaceAll('_', underscore) + suffix;
    const tokens = [];
    for (let start = 0, end; start < word.length; start = end) {
      const match = trie.longest(word, start);
      end = match?.end ?? characterEnd(word, start);
      const piece = word.slice(start, end);
      if (match) tokens.push({ piece: piece.replace(/_$/, '▁').replaceAll(underscore, '_'), id: match.id });
      else tokens.push(...spell(piece === '_' ? ' ' : piece));
    }
    return tokens;
  }
  const cutAlone = cachedByWord((run) => cut(run, ''));
  const cutBeforeSpace = cachedByWord((run) => cut(run, '_'));

  function tokens(text: string): Token[] {
    const runs = splitRuns(text);
    const all = [];
    for (let index = 0; index < runs.length; index++) {
      const takesSpace = runs[index + 1] === ' ';
      for (const token of (takesSpace ? cutBeforeSpace : cutAlone)(runs[index]!)) all.push(token);
      // After the spelling of an underscore, the library emits the space again.
      if (takesSpace && runs[index] !== underscore) index++;
    }
    return all;
  }

  return {
    size: firstByteId + 256,
    blankId: 0,
    tokens,
    ids(text, unknown) {
      const ids = [];
      for (const { piece, id } of tokens(text)) {
        if (id === null) unknown.push(piece);
        else ids.push(id);
      }
      return ids;
    },
    files: () => [
      fileOfLines(
        'vocabulary.subwords',
        lines.map(({ text }) => text),
      ),
    ],
  };
}
