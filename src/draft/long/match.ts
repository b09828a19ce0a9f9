// Places a long text in a model's reading of the recording, letter by letter. Pure.
//
// It is an edit distance with a second state, "apart", in which text and speech are passed over cheaply. That state is
// entered and left only between words, and most readily where a sentence ends in a pause. So a repeated take or a
// skipped paragraph is left out whole, while a misheard word stays in. Only a band around the anchors is searched, a
// block at a time, so time is linear and the table stays small.
import { findAnchors, type Anchor } from './anchors.ts';
import { ANY, PAUSE, SENTENCE_BORDER, WORD_BORDER, type HeardLetters } from './letters.ts';

/** How far the path may stray from the anchors, in rows and in letters: about two sentences. */
const REACH = 250;
const BLOCK_ROWS = 4000;

// Scores are multiples of an eighth, so that their sums are exact and a tie is a tie.
const SAME = 2;
const EDIT = -2;
/** For a letter of the text that was not heard, where there is sound that the model made nothing of. */
const UNHEARD = -0.625;
const APART_STEP = -0.25;
/** A number that takes in a pause has probably taken in other speech. */
const PAUSE_IN_NUMBER = -3;
/** By the kind of border, then by the gap in the reading: for putting the border there, and for changing state there. */
const BORDER = { word: [-1.5, 0, 0], sentence: [-6, -3, 0] };
const SWITCH = { word: [-15, -11, -6], sentence: [-11, -7, -2] };

/** How a cell was reached: two bits for "together", and two for "apart". */
const [DIAGONAL, DOWN, ACROSS, SWITCHED] = [0, 1, 2, 3];

/** The letters of the reading that a word was matched with, from `from` up to `to`. Null for a word passed over. */
export type Placement = { from: number; to: number; sameLetters: number } | null;

/** Anchors around which text and reading keep step, so that the path surely runs through them. */
function blockEnds(anchors: Anchor[]): Anchor[] {
  const ends: Anchor[] = [];
  const around = REACH / 2;
  for (let at = around; at + around < anchors.length; at++) {
    const [before, anchor, after] = [anchors[at - around]!, anchors[at]!, anchors[at + around]!];
    const isSteady = Math.max(after.row - before.row, after.column - before.column) < 4 * REACH;
    if (isSteady && anchor.row - (ends.at(-1)?.row ?? 0) >= BLOCK_ROWS) ends.push(anchor);
  }
  return ends;
}

/** For each row, the column of the last anchor at or before it. */
function guideOf(anchors: Anchor[], rowCount: number, columnCount: number): (row: number) => number {
  const columns = new Int32Array(rowCount);
  anchors.forEach(({ row, column }, at) => columns.fill(column, row, anchors[at + 1]?.row));
  return (row) => (row < 0 ? 0 : row >= rowCount ? columnCount : columns[row]!);
}

const isBorder = (code: number | undefined) => code === WORD_BORDER || code === SENTENCE_BORDER;

type Visit = (row: number, column: number, step: 'same' | 'enter' | 'leave' | 'border') => void;

/** Finds the best path from `start` to just before `end`, and visits its steps backwards. */
function searchBlock(
  rows: number[],
  { codes, gaps, hasUnheard }: HeardLetters,
  guide: (row: number) => number,
  [start, end]: [Anchor, Anchor],
  visit: Visit,
): void {
  const clamp = (column: number) => Math.max(start.column, Math.min(end.column, column));
  const lowOf = (row: number) => (row === start.row ? start.column : clamp(guide(row - REACH) - REACH));
  const highOf = (row: number) => (row === end.row - 1 ? end.column : clamp(guide(row + REACH) + REACH));
  const offsets = [0];
  for (let row = start.row; row < end.row; row++) offsets.push(offsets.at(-1)! + highOf(row) - lowOf(row) + 1);
  const steps = new Uint8Array(offsets.at(-1)!);
  // Each holds the row above until it is overwritten.
  const together = new Float64Array(end.column - start.column + 1).fill(-Infinity);
  const apart = together.slice();
  together[0] = 0;

  for (let row = start.row; row < end.row; row++) {
    const [code, low, high] = [rows[row]!, lowOf(row), highOf(row)];
    const kind = code === WORD_BORDER ? 'word' : code === SENTENCE_BORDER ? 'sentence' : null;
    const [border, change] = kind ? [BORDER[kind], SWITCH[kind]] : [];
    const opensWord = isBorder(rows[row - 1]);
    let diagonal = -Infinity;
    let leftTogether = -Infinity;
    let leftApart = -Infinity;
    for (let column = low, cell = offsets[row - start.row]!; column <= high; column++, cell++) {
      const above = together[column - start.column]!;
      let away = apart[column - start.column]! + (code >= 0 ? APART_STEP : 0);
      let awayStep = DOWN;
      if (leftApart + APART_STEP > away) {
        away = leftApart + APART_STEP;
        awayStep = ACROSS;
      }
      let best = above + (border ? border[gaps[column]!]! : code === ANY ? 0 : hasUnheard[column] ? UNHEARD : EDIT);
      let step = DOWN;
      if (change) {
        const cost = change[gaps[column]!]!;
        // On a tie the speech that came first is left out, since the last take is usually the good one.
        if (away + cost > best) {
          best = away + cost;
          step = SWITCHED;
        }
        if (above + cost > away) {
          away = above + cost;
          awayStep = SWITCHED;
        }
      } else if (column > low) {
        const anyScore = gaps[column - 1] === PAUSE && !opensWord ? PAUSE_IN_NUMBER : 0;
        const score = diagonal + (code === ANY ? anyScore : code === codes[column - 1] ? SAME : EDIT);
        if (score >= best) {
          best = score;
          step = DIAGONAL;
        }
      }
      if (leftTogether + EDIT > best) {
        best = leftTogether + EDIT;
        step = ACROSS;
      }
      diagonal = above;
      together[column - start.column] = leftTogether = best;
      apart[column - start.column] = leftApart = away;
      steps[cell] = step | (awayStep << 2);
    }
  }

  let isApart = false;
  for (let [row, column] = [end.row - 1, end.column]; row >= start.row;) {
    const step: number = (steps[offsets[row - start.row]! + column - lowOf(row)]! >> (isApart ? 2 : 0)) & 3;
    if (step === SWITCHED) visit(row, column, isApart ? 'enter' : 'leave');
    else if (step === DOWN && isBorder(rows[row]) && !isApart) visit(row, column, 'border');
    else if (step === DIAGONAL && rows[row] === codes[column - 1]) visit(row, column, 'same');
    if (step === DIAGONAL || step === ACROSS) column--;
    if (step === SWITCHED ? isApart : step !== ACROSS) row--;
    if (step === SWITCHED) isApart = !isApart;
  }
}

/** One placement for each word of `rows`. */
export function placeWords(rows: number[], heard: HeardLetters): Placement[] {
  const anchors = findAnchors(rows, heard.codes);
  const guide = guideOf(anchors, rows.length, heard.codes.length);
  const corners = [{ row: 0, column: 0 }, ...blockEnds(anchors), { row: rows.length, column: heard.codes.length }];
  // By border row: the column at which the word before it ends, and that at which the word after it starts.
  const [ends, starts] = [new Map<number, number>(), new Map<number, number>()];
  const isSame = new Uint8Array(rows.length);
  for (let at = 1; at < corners.length; at++) {
    searchBlock(rows, heard, guide, [corners[at - 1]!, corners[at]!], (row, column, step) => {
      if (step === 'same') isSame[row] = 1;
      if (step === 'border' || step === 'enter') ends.set(row, column);
      if (step === 'border' || step === 'leave') starts.set(row, column);
    });
  }
  const borders = [...rows.keys()].filter((row) => isBorder(rows[row]));
  return borders.slice(0, -1).map((first, word) => {
    const last = borders[word + 1]!;
    const [from, to] = [starts.get(first), ends.get(last)];
    if (from === undefined || to === undefined) return null;
    const sameLetters = isSame.subarray(first, last).reduce((sum, each) => sum + each, 0);
    return { from, to, sameLetters };
  });
}
