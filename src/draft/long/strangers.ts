// Any two texts have a few words in common. This takes back the placements that chance could have made. Pure.
import { readNumber } from '../../align/english-numbers.ts';
import { align } from '../../text/alignment.ts';
import { letterCount } from './letters.ts';
import type { Placement } from './match.ts';
import type { ScriptWord } from './script.ts';

/** A sentence with fewer of its letters heard than this share is another sentence. */
const LEAST_AGREEMENT = 0.4;
/** Chance does not make so many more letters agree than differ. */
const SURE_LEAD = 24;
/** What is too short for that lead must agree in this share of its letters. */
const CLOSE_AGREEMENT = 0.6;
const NUMBER_AGREEMENT = 0.75;
const MOST_READINGS = 100;
const LONGEST_NUMBER_LETTERS = 200;

type Range = [first: number, end: number];

function rangesOf(count: number, startsAt: (index: number) => boolean): Range[] {
  const ranges: Range[] = [];
  for (let index = 0; index < count; index++)
    if (index === 0 || startsAt(index)) ranges.push([index, index + 1]);
    else ranges.at(-1)![1]++;
  return ranges;
}

/** Digits match any speech, so a sentence of nothing else must have been heard as digits or as their English reading. */
function isReadAs(sentence: ScriptWord[], heard: string): boolean {
  if (heard.length > LONGEST_NUMBER_LETTERS) return false;
  let readings = [''];
  for (const { text } of sentence)
    for (const [number] of text.matchAll(/[$€£]?\p{N}+(?:[.,:/]\p{N}+)*/gu)) {
      const tails = [number, ...(readNumber(number)?.readings ?? [])].map((each) =>
        each.replace(/[^\p{L}\p{N}]/gu, ''),
      );
      readings = readings.flatMap((head) => tails.map((tail) => head + tail)).slice(-MOST_READINGS);
      if (readings.every(({ length }) => length > LONGEST_NUMBER_LETTERS)) return false;
    }
  const sameIn = (reading: string) => align([...reading], [...heard]).filter(({ isSame }) => isSame).length;
  return readings.some((each) => sameIn(each) >= NUMBER_AGREEMENT * Math.max(each.length, heard.length));
}

/** `codes` are the letters that were heard. */
export function dropStrangers(words: ScriptWord[], placements: Placement[], codes: number[]): void {
  const letters = words.map(({ text }) => letterCount(text));
  const tally = ([first, end]: Range) => {
    const sums = { written: 0, placed: 0, heard: 0, same: 0 };
    for (let word = first; word < end; word++) {
      const placement = placements[word];
      sums.written += letters[word]!;
      if (!placement) continue;
      sums.placed += letters[word]!;
      sums.heard += placement.to - placement.from;
      sums.same += placement.sameLetters;
    }
    return { ...sums, isSure: sums.same - (sums.placed - sums.same) >= SURE_LEAD };
  };

  for (const range of rangesOf(words.length, (word) => words[word]!.breakBefore === 'sentence')) {
    const { written, heard, same, isSure } = tally(range);
    const reading = () =>
      placements
        .slice(...range)
        .flatMap((each) => (each ? codes.slice(each.from, each.to) : []))
        .map((code) => String.fromCodePoint(code))
        .join('');
    const agrees = () =>
      written === 0 ? isReadAs(words.slice(...range), reading()) : isSure || same >= LEAST_AGREEMENT * written;
    if (heard === 0 || !agrees()) placements.fill(null, ...range);
  }

  // An island is a run of words over which text and speech keep step.
  const islands = rangesOf(words.length, (word) => placements[word - 1]?.to !== placements[word]?.from).map(
    (range) => ({ range, ...tally(range) }),
  );
  const all = tally([0, words.length]);
  const isThisText = islands.some(({ isSure }) => isSure) || all.same >= Math.min(all.written, codes.length) / 2;
  for (const { range, isSure, same, placed } of islands) {
    const least = placed > 4 * SURE_LEAD ? LEAST_AGREEMENT : CLOSE_AGREEMENT;
    if (!isSure && !(isThisText && same >= least * placed)) placements.fill(null, ...range);
  }
}
