import { characterEnd, PieceTrie } from '../piece-trie.ts';
import { cachedByWord } from '../word-cache.ts';
import type { Model, Piece } from './model-file.ts';
import { userDefinedPieces } from './prepare.ts';

/** A piece of the model, or one character under its unknown id. */
export type Segment = Pick<Piece, 'text' | 'id'>;
export type Segmenter = (prepared: string) => readonly Segment[];

const unknownPenalty = 10;
/** Past this, the library subtracts the running score from the open paths, to keep float32's precision. */
const rebaseScore = 100_000;

function matchable({ pieces }: Model): Piece[] {
  return pieces.filter(({ type }) => type === 'normal' || type === 'user-defined');
}

/** The likeliest segmentation, by Viterbi. Scores are summed in float32, since its rounding settles the library's ties. */
export function unigramSegmenter(model: Model): Segmenter {
  const { pieces, unknownId } = model;
  const trie = PieceTrie.of(matchable(model).map(({ text, id }) => [text, id]));
  const scores = Float32Array.from(pieces, ({ text, score, type }) =>
    type === 'user-defined' ? 0.1 * (Buffer.byteLength(text) - 1) : score,
  );
  const lowest = pieces.reduce((low, { score, type }) => (type === 'normal' ? Math.min(low, score) : low), Infinity);
  scores[unknownId] = lowest - unknownPenalty;

  // For each position, the best path that ends there: its score, and the id and start of its last piece.
  let best = new Float32Array(0);
  let lastIds = new Int32Array(0);
  let lastStarts = new Int32Array(0);

  function offer(start: number, end: number, id: number): void {
    const score = Math.fround(best[start]! + scores[id]!);
    if (score <= best[end]!) return;
    best[end] = score;
    lastIds[end] = id;
    lastStarts[end] = start;
  }

  return (text) => {
    if (best.length <= text.length) {
      const length = 2 * text.length + 1;
      [best, lastIds, lastStarts] = [new Float32Array(length), new Int32Array(length), new Int32Array(length)];
    }
    best.fill(-Infinity, 1, text.length + 1)[0] = 0;

    for (let start = 0, next; start < text.length; start = next) {
      const base = best[start]!;
      if (Math.abs(base) > rebaseScore) for (let end = start; end <= text.length; end++) best[end]! -= base;

      next = characterEnd(text, start);
      let known = false;
      let node: PieceTrie | undefined = trie;
      for (let end = start; end < text.length && (node = node.child(text.charCodeAt(end++)));) {
        if (node.id < 0) continue;
        offer(start, end, node.id);
        known ||= end === next;
      }
      if (!known) offer(start, next, unknownId);
    }

    const segments: Segment[] = [];
    for (let end = text.length; end > 0; end = lastStarts[end]!) {
      const id = lastIds[end]!;
      segments.push(id === unknownId ? { text: text.slice(lastStarts[end], end), id } : pieces[id]!);
    }
    return segments.reverse();
  };
}

/** Starts from characters and joins the pair with the highest score, leftmost first, until no pair makes a piece. */
export function mergingSegmenter(model: Model): Segmenter {
  const byText = new Map(matchable(model).map((piece) => [piece.text, piece]));
  const kept = userDefinedPieces(model);

  function scoreOfJoining(left: string | undefined, right: string | undefined): number {
    if (left === undefined || right === undefined) return -Infinity;
    if (byText.get(left)?.type === 'user-defined' || byText.get(right)?.type === 'user-defined') return -Infinity;
    return byText.get(left + right)?.score ?? -Infinity;
  }

  function merge(text: string): Segment[] {
    const symbols: string[] = [];
    for (let start = 0, end; start < text.length; start = end) {
      end = kept.longest(text, start)?.end ?? characterEnd(text, start);
      symbols.push(text.slice(start, end));
    }
    // scores[i] is for joining symbol i to the one before it.
    const scores = symbols.map((symbol, index) => scoreOfJoining(symbols[index - 1], symbol));
    for (;;) {
      const at = scores.reduce((best, score, index) => (score > scores[best]! ? index : best), 0);
      if (at === 0) break;
      symbols.splice(at - 1, 2, symbols[at - 1]! + symbols[at]!);
      scores.splice(at, 1);
      scores[at - 1] = scoreOfJoining(symbols[at - 2], symbols[at - 1]);
      if (at < symbols.length) scores[at] = scoreOfJoining(symbols[at - 1], symbols[at]);
    }
    return symbols.map((symbol) => byText.get(symbol) ?? { text: symbol, id: model.unknownId });
  }

  // Where no piece reaches across the start of a word, each word can be merged by itself, and only once.
  if ([...byText.keys()].some((piece) => piece.includes(model.space, 1))) return merge;
  const mergeWord = cachedByWord(merge);
  return (text) => {
    const segments = [];
    for (let start = 0, end; start < text.length; start = end) {
      end = text.indexOf(model.space, start + 1);
      if (end < 0) end = text.length;
      for (const segment of mergeWord(text.slice(start, end))) segments.push(segment);
    }
    return segments;
  };
}
