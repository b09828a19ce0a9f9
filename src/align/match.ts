// Finds the cheapest way to explain a clip's frames by its transcript. Costs are in nats, against the model's own best
// reading, so their sum is a log-likelihood ratio. Unlike a forced alignment it always succeeds: it chooses among the
// readings of numbers, ignores where spaces fall, and may drop, add or swap letters at the price of a slip.
import type { Alphabet } from './alphabet.ts';
import type { Emissions } from './emissions.ts';
import { WILDCARD } from './forced-align.ts';
import { SWAP_COSTS, type Slips } from './slips.ts';
import type { Part, SpelledWord } from './spelling.ts';

/** For each frame that a wildcard takes. */
const WILDCARD_COST = 0.05;
/** For a stray letter or space inside a word, which keeps a word from spreading over speech that the text lacks. */
const SPREAD_COST = 0.25;
const UNUSUAL_READING_COST = 1;
const SILENCE = -2;

/** One letter of one spelling, between two nodes. Arcs are in the order of the nodes that they end at. */
interface Arc {
  from: number;
  to: number;
  id: number;
  /** Paid on entering it, and for passing it unheard. */
  entry: number;
  drop: number;
  word: number;
  part: Part;
  spelling: number[];
}

export interface Match {
  frameCosts: Float32Array;
  /** For each word: the frames from its first letter to its last, which are none if it was not heard at all. */
  words: { firstFrame: number; endFrame: number; dropCost: number }[];
  chosen: Map<Part, number[]>;
}

function graphOf(words: SpelledWord[], { separator }: Alphabet, slips: Slips) {
  const arcs: Arc[] = [];
  const isInside = [false];
  for (const [word, { parts }] of words.entries())
    for (const part of parts) {
      const start = isInside.length - 1;
      const lastArcs = part.map((spelling, rank) => {
        const ids = spelling.filter((id) => id !== separator);
        let from = start;
        return (ids.length > 0 ? ids : [SILENCE]).map((id, index) => {
          const entry = index === 0 && rank > 0 ? UNUSUAL_READING_COST : 0;
          const drop = entry + (id < 0 ? 0 : id === ids[index - 1] ? 1 : slips.gaps[id]!);
          const arc = { from, to: -1, id, entry, drop, word, part, spelling };
          if (index < ids.length - 1) {
            from = arc.to = isInside.push(!spelling.includes(separator!)) - 1;
            arcs.push(arc);
          }
          return arc;
        })[Math.max(0, ids.length - 1)]!;
      });
      const end = isInside.push(false) - 1;
      for (const arc of lastArcs) arcs.push({ ...arc, to: end });
    }
  return { arcs, isInside };
}

/** Fills `letters` with what each wanted symbol costs in this frame, and returns what it costs to write nothing. */
function frameCosts(emissions: Emissions, best: Int32Array, frame: number, wanted: number[], context: Context) {
  const { alphabet, slips, letters } = context;
  const row = frame * emissions.width;
  const top = best[frame]!;
  const costOf = (id: number) => emissions.values[row + top]! - emissions.values[row + id]!;
  // A letter that lasts several frames is one slip.
  const share = top === best[frame - 1] ? 0.25 : 1;
  const isLetter = alphabet.symbols[top] !== '';
  for (const id of wanted) {
    let cost = Math.min(costOf(id), isLetter ? SWAP_COSTS.any * share : Infinity);
    for (const [heard, swap] of slips.swaps[id]!)
      cost = Math.min(cost, costOf(heard) + swap * (heard === top ? share : 1));
    letters[id] = cost;
  }
  return isLetter
    ? Math.min(costOf(alphabet.blank), costOf(alphabet.separator ?? alphabet.blank), slips.gaps[top]! * share)
    : 0;
}

interface Context {
  alphabet: Alphabet;
  slips: Slips;
  letters: Float32Array;
}

/** It takes three bytes for each frame and letter. `best` is the emissions' best path. */
export function matchWords(
  words: SpelledWord[],
  emissions: Emissions,
  best: Int32Array,
  alphabet: Alphabet,
  slips: Slips,
): Match {
  const { arcs, isInside } = graphOf(words, alphabet, slips);
  const [{ frames }, nodes] = [emissions, isInside.length];
  const wanted = [...new Set(arcs.map(({ id }) => id))].filter((id) => id >= 0);
  const context = { alphabet, slips, letters: new Float32Array(emissions.width) };
  const firstArcTo = new Int32Array(nodes);
  for (let index = arcs.length - 1; index >= 0; index--) firstArcTo[arcs[index]!.to] = index;

  // Row 0 is before the first frame. A node's step is 0 for a blank; else twice its arc's rank, and 1 if heard or 2 if dropped.
  const steps = new Uint16Array((frames + 1) * nodes);
  const entered = new Uint8Array((frames + 1) * arcs.length);
  const inArc = new Float64Array(arcs.length).fill(Infinity);
  let [before, now] = [new Float64Array(nodes).fill(Infinity), new Float64Array(nodes).fill(Infinity)];
  const spreadAt = (frame: number) => (best[frame] === alphabet.blank ? 0 : SPREAD_COST);
  for (let row = 0; row <= frames; row++) {
    if (row === 0) now[0] = 0;
    else {
      const [nothing, spread] = [frameCosts(emissions, best, row - 1, wanted, context), spreadAt(row - 1)];
      for (let node = 0; node < nodes; node++) now[node] = before[node]! + nothing + (isInside[node] ? spread : 0);
    }
    for (let index = 0; index < arcs.length; index++) {
      const { from, to, id, entry, drop } = arcs[index]!;
      const enters = before[from]! + entry < inArc[index]!;
      if (enters) entered[row * arcs.length + index] = 1;
      const own = id >= 0 ? context.letters[id]! : id === WILDCARD ? WILDCARD_COST : Infinity;
      const heard = (inArc[index] = (enters ? before[from]! + entry : inArc[index]!) + own);
      const dropped = now[from]! + drop;
      if (Math.min(heard, dropped) >= now[to]!) continue;
      now[to] = Math.min(heard, dropped);
      steps[row * nodes + to] = 2 * (index - firstArcTo[to]!) + (heard <= dropped ? 1 : 2);
    }
    [before, now] = [now, before];
  }

  const match: Match = {
    frameCosts: new Float32Array(frames),
    words: words.map(() => ({ firstFrame: 0, endFrame: 0, dropCost: 0 })),
    chosen: new Map(),
  };
  for (let [row, node] = [frames, nodes - 1]; row > 0 || node > 0;) {
    const step = steps[row * nodes + node]!;
    if (step === 0) {
      row--;
      match.frameCosts[row] = frameCosts(emissions, best, row, [], context);
      continue;
    }
    const index = firstArcTo[node]! + ((step - 1) >> 1);
    const { from, id, entry, drop, word, part, spelling } = arcs[index]!;
    const placed = match.words[word]!;
    match.chosen.set(part, spelling);
    if (placed.firstFrame === placed.endFrame) placed.firstFrame = placed.endFrame = row;
    if (step % 2 === 0) placed.dropCost += drop - entry;
    else
      do {
        placed.firstFrame = --row;
        frameCosts(emissions, best, row, id < 0 ? [] : [id], context);
        match.frameCosts[row] = id < 0 ? 0 : context.letters[id]!;
      } while (!entered[(row + 1) * arcs.length + index]);
    node = from;
  }
  return match;
}
