// From a text and a model's reading of its recording to clips, each with its own words. Pure.
import { joinTexts } from '../../split/words.ts';
import type { Segment } from '../../vad/segmenter.ts';
import { LEVEL_FRAME_SECONDS, quietestBorder } from '../sound.ts';
import { frameAt, heardLetters, scriptRows, type HeardLetters, type HeardToken, type Hearing } from './letters.ts';
import { placeWords, type Placement } from './match.ts';
import type { Break, ScriptWord } from './script.ts';
import { dropStrangers } from './strangers.ts';

export interface TextSplit {
  clips: (Segment & { text: string })[];
  /** Speech that the text lacks, with what the model heard. */
  extraSpeech: (Segment & { heard: string })[];
  /** Text that is in no clip. `at` is where in the recording it would have come, and `line` where it starts in the file. */
  unspokenText: { text: string; line: number; at: number }[];
}

export interface Lengths {
  maxSeconds: number;
  /** Sentences are joined towards this length. */
  targetSeconds: number;
}

/** No clip holds a longer pause. */
const LONGEST_PAUSE_SECONDS: Record<Break, number> = { sentence: 1.5, clause: 2.5, word: 2.5 };
/** The price of a cut in a full pause, and the most that is added where there is none. */
const CUT_COST: Record<Break, number> = { sentence: 0, clause: 1.5, word: 2.5 };
const NO_PAUSE_COST = 5;
const FULL_PAUSE_SECONDS = 0.6;
/** A model marks a letter for an instant, so a word's sound starts before its first mark and outlasts its last. */
const LEAD_SECONDS = { least: 0.15, most: 0.35 };
const TAIL_SECONDS = { least: 0.2, most: 0.4 };
/** Sound ends at a quiet that is longer than the closure of a stop. */
const FOLLOWING = { quietFrames: 6, usualSeconds: 0.08, mostSeconds: 1 };

/** Words between which no cut can be placed, with the heard letters that they span. */
interface Unit extends Segment {
  words: number[];
  from: number;
  to: number;
  breakBefore: Break;
}

/** A word of which nothing was heard goes with its neighbour in the sentence. */
function unitsOf(words: ScriptWord[], placements: Placement[], { tokens }: HeardLetters): Unit[] {
  const units: Unit[] = [];
  let waiting: number[] = [];
  let breakBefore: Break = 'sentence';
  placements.forEach((placement, word) => {
    if (waiting.length === 0 && breakBefore !== 'sentence') breakBefore = words[word]!.breakBefore;
    if (!placement) return;
    const { from, to } = placement;
    const last = units.at(-1);
    if (from < to) {
      units.push({
        words: [...waiting, word],
        from,
        to,
        start: tokens[from]!.start,
        end: tokens[to - 1]!.end,
        breakBefore,
      });
      [waiting, breakBefore] = [[], 'word'];
    } else if (last?.to === from && breakBefore === 'word' && waiting.length === 0) last.words.push(word);
    else waiting.push(word);
  });
  return units;
}

/** The cheapest way to cut `units` into clips, as the index at which each starts and ends. */
function chooseCuts(
  units: Unit[],
  { quietSeconds }: HeardLetters,
  { maxSeconds, targetSeconds }: Lengths,
): [first: number, end: number][] {
  const target = Math.min(targetSeconds, maxSeconds);
  const pauseBefore = (at: number) => quietSeconds[units[at]!.from]!;
  const mustCut = (at: number) =>
    at === 0 || units[at]!.from > units[at - 1]!.to || pauseBefore(at) > LONGEST_PAUSE_SECONDS[units[at]!.breakBefore];
  const cutCost = (at: number) =>
    CUT_COST[units[at]!.breakBefore] + NO_PAUSE_COST * Math.max(0, 1 - pauseBefore(at) / FULL_PAUSE_SECONDS) ** 2;
  const lengthCost = (seconds: number) => (target > 0 ? 0.6 * Math.log(seconds / target) ** 2 : -1.4);
  const margins = Math.min(LEAD_SECONDS.least + TAIL_SECONDS.least, maxSeconds / 2);

  const best = [{ cost: 0, first: 0 }];
  for (let end = 1; end <= units.length; end++) {
    best[end] = { cost: Infinity, first: end - 1 };
    for (let first = end - 1; first >= 0; first--) {
      const seconds = units[end - 1]!.end - units[first]!.start + margins;
      if (seconds > maxSeconds && first < end - 1) break;
      const isForced = mustCut(first);
      const cost = best[first]!.cost + (isForced ? 0 : cutCost(first)) + lengthCost(seconds);
      if (cost < best[end]!.cost) best[end] = { cost, first };
      if (isForced) break;
    }
  }
  const ranges: [number, number][] = [];
  for (let end = units.length; end > 0; end = best[end]!.first) ranges.push([best[end]!.first, end]);
  return ranges.reverse();
}

/**
 * A model may mark a word well inside its sound, as with "W" or a word half heard. So from the mark at `seconds` this
 * follows the sound towards `limit`, and gives the place where a mark would usually be.
 */
function followSound(hearing: Hearing, quietDb: number, seconds: number, limit: number): number {
  const direction = Math.sign(limit - seconds);
  const frames = Math.min(Math.abs(limit - seconds), FOLLOWING.mostSeconds) / LEVEL_FRAME_SECONDS;
  for (let step = 0, quiet = 0; step < frames; step++) {
    quiet = hearing.levels[frameAt(hearing, seconds) + direction * step]! >= quietDb ? 0 : quiet + 1;
    if (quiet < FOLLOWING.quietFrames) continue;
    return seconds + direction * Math.max(0, (step - quiet) * LEVEL_FRAME_SECONDS - FOLLOWING.usualSeconds);
  }
  return seconds;
}

/** Where a clip that ends at the heard letter `column` stops, and where one that starts there begins. */
function edgesAt(hearing: Hearing, { tokens, quietDb }: HeardLetters, column: number): Segment {
  const quietest = (from: number, to: number) => {
    const border = quietestBorder(hearing.levels, frameAt(hearing, from), frameAt(hearing, to));
    return Math.max(hearing.start, Math.min(hearing.end, hearing.start + border * LEVEL_FRAME_SECONDS));
  };
  const [last, next] = [tokens[column - 1]?.end ?? hearing.start - 1, tokens[column]?.start ?? hearing.end + 1];
  const before = followSound(hearing, quietDb, last, next);
  const after = followSound(hearing, quietDb, next, before);
  if (after - before >= LEAD_SECONDS.most + TAIL_SECONDS.most) {
    return {
      end: quietest(before + TAIL_SECONDS.least, before + TAIL_SECONDS.most),
      start: quietest(after - LEAD_SECONDS.most, after - LEAD_SECONDS.least),
    };
  }
  const cut = quietest(before + (after - before) / 4, after - (after - before) / 4);
  return { end: cut, start: cut };
}

/** In whole milliseconds. The margins give way before the maximum does, and the speech only if one word is over it. */
function fitted(wanted: Segment, speech: Segment, maxSeconds: number): Segment {
  const [lead, tail] = [Math.max(0, speech.start - wanted.start), Math.max(0, wanted.end - speech.end)];
  const excess = Math.max(0, wanted.end - wanted.start - maxSeconds + 0.001);
  const startMs = Math.ceil((wanted.start + Math.min(lead, (excess * lead) / (lead + tail || 1))) * 1000 - 1e-6);
  const endMs = Math.min(Math.floor(wanted.end * 1000 + 1e-6), startMs + Math.floor(maxSeconds * 1000) - 1);
  return { start: startMs / 1000, end: endMs / 1000 };
}

const joinTokens = (tokens: HeardToken[]) =>
  tokens
    .map(({ text, startsWord }) => (startsWord ? ` ${text}` : text))
    .join('')
    .trim();

export function cutByText(words: ScriptWord[], hearing: Hearing, lengths: Lengths): TextSplit {
  const heard = heardLetters(hearing);
  const placements = placeWords(scriptRows(words), heard);
  dropStrangers(words, placements, heard.codes);
  const units = unitsOf(words, placements, heard);
  const split: TextSplit = { clips: [], extraSpeech: [], unspokenText: [] };
  const textOf = (some: ScriptWord[]) => some.map(({ text }) => text).reduce(joinTexts, '');
  const rounded = (seconds: number) => Number(seconds.toFixed(3));

  let [nextColumn, nextWord, reached] = [0, 0, hearing.start];
  const passSpeech = (column: number) => {
    const tokens = [...new Set(heard.tokens.slice(nextColumn, column))];
    if (tokens.length === 0) return;
    const [start, end] = [edgesAt(hearing, heard, nextColumn).start, edgesAt(hearing, heard, column).end];
    split.extraSpeech.push({ start: rounded(start), end: rounded(end), heard: joinTokens(tokens) });
  };
  const passText = (word: number) => {
    const passed = words.slice(nextWord, word);
    if (passed[0]) split.unspokenText.push({ text: textOf(passed), line: passed[0].line, at: rounded(reached) });
    nextWord = word + 1;
  };

  for (const [first, end] of chooseCuts(units, heard, lengths)) {
    const own = units.slice(first, end);
    const [head, tail] = [own[0]!, own.at(-1)!];
    const wanted = { start: edgesAt(hearing, heard, head.from).start, end: edgesAt(hearing, heard, tail.to).end };
    const span = fitted(wanted, { start: head.start, end: tail.end }, lengths.maxSeconds);
    if (tail.end - head.start > lengths.maxSeconds || span.end <= span.start) continue;
    passSpeech(head.from);
    nextColumn = tail.to;
    for (const unit of own) {
      unit.words.forEach(passText);
      reached = unit.end;
    }
    split.clips.push({ ...span, text: textOf(own.flatMap((unit) => unit.words.map((word) => words[word]!))) });
  }
  passSpeech(heard.codes.length);
  passText(words.length);
  return split;
}
