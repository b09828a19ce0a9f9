// How much a model doubts a transcript, word by word.
import { isEnglish, type Alphabet } from './alphabet.ts';
import { bestPath, type Emissions } from './emissions.ts';
import { isNumberInWords } from './english-numbers.ts';
import { forcedAlign, tokenFrames, WILDCARD } from './forced-align.ts';
import { matchWords, type Match } from './match.ts';
import { passagesOf, type Passage } from './passages.ts';
import { greedyWords, joinWords, type HeardWord } from './reading.ts';
import { DOUBTFUL, type ClipScore, type Difference } from './results.ts';
import { slipsOf, type Slips } from './slips.ts';
import { soundOf } from './sounds.ts';
import { Speller, tokensOf, withinLetters, type SpelledWord } from './spelling.ts';
import { withoutGreedyWildcards } from './wildcards.ts';

/** A long word has more letters to misspell, so its cost is divided by its length to this power. */
const LENGTH_POWER = 0.3;
/** For each frame's worth of the model's own uncertainty, a cost counts for this much less. */
const UNSURE_DISCOUNT = 0.15;
/** A model often misspells a word, but seldom makes one up. */
const MISSING_WORD_WEIGHT = 3;
const SAME_SOUND_WEIGHT = 0.25;
/** The weighted cost at which doubt is one half. */
const HALF_DOUBT_COST = 10;
/** The least that it costs when one number is clearly heard for another, though few of their letters differ. */
const OTHER_NUMBER_COST = 25;
/** The least for words with nothing heard near them. On silence a model is unsure, which would make them cheap. */
const SILENCE_COST = 50;
const NEAR_SECONDS = 0.5;
/** The mean probability of the letters of a word that was clearly heard. */
const SURE = 0.9;
/** Of further doubtful passages, so that a transcript that is all wrong ranks above one with a wrong word. */
const OTHERS_SHARE = 0.5;
/** Frames by letters, at three bytes each. Only minutes of audio that are full of numbers come near it. */
const MOST_CELLS = 150e6;

const rounded = (value: number) => Math.round(value * 1e4) / 1e4;
const doubtOf = (cost: number) => rounded(cost ** 2 / (cost ** 2 + HALF_DOUBT_COST ** 2));

interface Evidence {
  emissions: Emissions;
  best: Int32Array;
  heard: HeardWord[];
  words: SpelledWord[];
  match: Match;
}

type Frames = Pick<Passage, 'firstFrame' | 'endFrame'>;

function sumOver({ firstFrame, endFrame }: Frames, valueAt: (frame: number) => number): number {
  let sum = 0;
  for (let frame = firstFrame; frame < endFrame; frame++) sum += valueAt(frame);
  return sum;
}

function isSure(frames: Frames, { emissions, best }: Evidence, { symbols }: Alphabet) {
  const margin = (frame: number) => Math.exp(emissions.values[frame * emissions.width + best[frame]!]!) - SURE;
  return sumOver(frames, (frame) => (symbols[best[frame]!] ? margin(frame) : 0)) >= 0;
}

/** A missing word goes beside the nearer of its neighbours, which decides on which side of a comma it falls. */
function rangeOf({ firstWord, endWord, firstFrame, endFrame }: Passage, { words, match }: Evidence) {
  if (firstWord < endWord) return { start: words[firstWord]!.start, end: words[endWord - 1]!.end };
  const pauseBefore = firstFrame - (match.words[firstWord - 1]?.endFrame ?? -Infinity);
  const pauseAfter = (match.words[firstWord]?.firstFrame ?? Infinity) - endFrame;
  const at = (pauseBefore <= pauseAfter ? words[firstWord - 1]?.end : words[firstWord]?.start) ?? 0;
  return { start: at, end: at };
}

function joined(first: Difference, second: Difference): Difference {
  // Where one side is only a place for a missing word, the other's words are the whole range.
  const { start } = first.start === first.end ? second : first;
  const { end } = second.start === second.end && first.start < first.end ? first : second;
  const heard = joinWords([first.heard, second.heard].filter(Boolean));
  return { ...first, start, end, heard, endSeconds: second.endSeconds, doubt: Math.max(first.doubt, second.doubt) };
}

export class Scorer {
  private readonly speller: Speller;
  private readonly slips: Slips;

  constructor(private readonly alphabet: Alphabet) {
    this.speller = new Speller(alphabet);
    this.slips = slipsOf(alphabet);
  }

  /** A clip is as doubtful as its worst passage, so one wrong word is not lost in a long transcript. */
  score(text: string, emissions: Emissions): ClipScore {
    const best = bestPath(emissions);
    const heard = greedyWords(emissions, this.alphabet, best);
    const evidenceFor = (words: SpelledWord[]): Evidence => ({
      emissions,
      best,
      heard,
      words,
      match: matchWords(words, emissions, best, this.alphabet, this.slips),
    });
    const first = evidenceFor(withinLetters(this.speller.words(text), MOST_CELLS / emissions.frames));
    const sure = heard.filter((word) => isSure(word, first, this.alphabet));
    const stricter = withoutGreedyWildcards(text, first.words, first.match, sure);
    const evidence = stricter ? evidenceFor(stricter) : first;
    const { words, match } = evidence;
    const timed = ({ firstFrame, endFrame }: Frames) => ({
      startSeconds: rounded(firstFrame * emissions.frameSeconds),
      endSeconds: rounded(endFrame * emissions.frameSeconds),
    });
    const costOver = (frames: Frames) => sumOver(frames, (frame) => match.frameCosts[frame]!);

    const wordDoubts = words.map(() => 0);
    const differences: Difference[] = [];
    const costs: number[] = [];
    let last: { endWord: number; isOneSided: boolean } | undefined;
    for (const passage of passagesOf(match.words, heard)) {
      const own = match.words.slice(passage.firstWord, passage.endWord);
      const cost = own.reduce((sum, word) => sum + word.dropCost, costOver(passage));
      if (cost < 1e-3) continue;
      const weighted = this.weigh(cost, passage, evidence);
      const reading = joinWords(passage.heard.map((word) => word.text));
      const difference = {
        ...rangeOf(passage, evidence),
        ...timed(passage),
        heard: reading,
        doubt: doubtOf(weighted),
      };
      const isOneSided = own.length === 0 || reading === '';
      // A missing or extra word beside another difference is a part of the same mistake.
      const joins = last?.endWord === passage.firstWord && (isOneSided || last.isOneSided);
      differences.push(joins ? joined(differences.pop()!, difference) : difference);
      last = { endWord: passage.endWord, isOneSided };
      costs.push(weighted);
      // Where the model ran words together, they share the passage's doubt by what each costs.
      const shares = own.map((word) => costOver(word) + word.dropCost + 0.1);
      const largest = Math.max(...shares);
      for (const [index, share] of shares.entries())
        wordDoubts[passage.firstWord + index] = doubtOf((weighted * share) / largest);
    }

    const [worst = 0, ...others] = costs.sort((a, b) => b - a);
    const doubt = doubtOf(
      others.reduce((sum, cost) => sum + OTHERS_SHARE * Math.max(0, cost - HALF_DOUBT_COST), worst),
    );
    // A forced alignment would smear the words of a wrong transcript over speech that is not theirs.
    const frames = (doubt < DOUBTFUL && this.forcedFrames(evidence)) || match.words;
    return {
      text,
      doubt,
      heard: joinWords(heard.map((word) => word.text)),
      words: words.map((word, index) => ({
        text: text.slice(word.start, word.end),
        ...this.readingOf(word, match),
        start: word.start,
        end: word.end,
        ...timed(frames[index]!),
        doubt: wordDoubts[index]!,
      })),
      differences,
    };
  }

  /** Letters beside a number stay as they are written: "B-52s" gives "B fifty twos". */
  private readingOf({ parts, pieces }: SpelledWord, { chosen }: Match): { spoken?: string } {
    if (!pieces.some((piece) => /\d/.test(piece))) return {};
    const spellings = parts.map((part) => chosen.get(part)!);
    if (spellings.flat().includes(WILDCARD) || spellings.flat().length === 0) return {};
    const spelled = (ids: number[]) => ids.map((id) => this.alphabet.symbols[id] || ' ').join('');
    const readings = pieces.map((piece, at) => (/^\p{L}/u.test(piece) ? piece : spelled(spellings[at]!).toLowerCase()));
    return { spoken: readings.filter(Boolean).join(' ') };
  }

  private weigh(cost: number, passage: Passage, evidence: Evidence): number {
    const { emissions, best, words, match } = evidence;
    const { symbols } = this.alphabet;
    const written = words
      .slice(passage.firstWord, passage.endWord)
      .flatMap(({ parts }) => parts.map((part) => match.chosen.get(part)!.map((id) => symbols[id] || ' ')))
      .flatMap((letters) => letters.join('').toLowerCase().split(' '));
    const heard = passage.heard.map(({ text }) => text);
    const length = Math.max(1, written.join('').length, heard.join('').length);
    const unsure = sumOver(passage, (frame) => 1 - Math.exp(emissions.values[frame * emissions.width + best[frame]!]!));
    const soundsSame = isEnglish(this.alphabet) && soundOf(written) === soundOf(heard);
    const kind = written.length === 0 ? MISSING_WORD_WEIGHT : soundsSame ? SAME_SOUND_WEIGHT : 1;
    const weighted = (cost * kind) / length ** LENGTH_POWER / (1 + UNSURE_DISCOUNT * unsure);

    const near = NEAR_SECONDS / emissions.frameSeconds;
    const isNear = (word: Frames) =>
      word.endFrame + near > passage.firstFrame && word.firstFrame - near < passage.endFrame;
    if (heard.length === 0 && !evidence.heard.some(isNear)) return Math.max(weighted, SILENCE_COST);
    const isOtherNumber =
      !soundsSame && [written, heard].every(isNumberInWords) && isSure(passage, evidence, this.alphabet);
    return isOtherNumber ? Math.max(weighted, OTHER_NUMBER_COST) : weighted;
  }

  private forcedFrames({ emissions, words, match }: Evidence): Frames[] | null {
    const tokens = tokensOf(words, this.alphabet, (part) => match.chosen.get(part)!);
    const path = forcedAlign(emissions, tokens.ids, this.alphabet.blank);
    if (!path) return null;
    const { first, end } = tokenFrames(path, tokens.ids.length);
    return tokens.words.map(({ firstToken, endToken }) => {
      const endFrame = end[endToken - 1] ?? 0;
      return { firstFrame: firstToken < endToken ? first[firstToken]! : endFrame, endFrame };
    });
  }
}
