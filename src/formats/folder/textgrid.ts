import type { Span } from '../rewrite.ts';
import { lineBreak } from '../text-file.ts';
import { parseNumber, quote } from '../values.ts';
import type { TimedText, Utterance } from './timed.ts';

/** Praat's long and short layouts have the same strings and free-standing numbers. Labels and comments are passed over. */
const token = /"[^"]*(?:""[^"]*)*"|(?<![^\s=])[-+.]?\d[\d.,e+-]*(?!\S)|![^\r\n]*/gi;
const alignerTier = /^(?:(.+) - )?(words?|phones?|phonemes?|syllables?)$/i;
const namelessTier =
  /^(|utt(erance)?s?|sentences?|phrases?|segments?|text|transcript(ion)?s?|ortho(graphy)?|ipus?|speech|silences)$/i;
const gapLabel = /^(|sil|sp|spn|<sil>|<eps>|silent)$/;
/** Several speakers' aligned words are cut into utterances at pauses of this length. */
const minPauseSeconds = 0.5;

interface Tier {
  name: string;
  intervals: (Utterance & { startSeconds: number; endSeconds: number })[];
}

class BadGrid extends Error {}

/** Each tier is a speaker and each interval an utterance, unless the tiers are an aligner's words and phones. */
export function parseTextGrid(content: string): TimedText {
  const { tiers, problems } = readTiers(content);
  const spoken = tiers.filter(({ name, intervals }) => !alignerTier.test(name) && intervals.length > 0);
  if (spoken.length > 0) {
    const utterances = spoken.flatMap(({ name, intervals }) =>
      intervals.map((interval) => ({ ...interval, speaker: namelessTier.test(name) ? null : name })),
    );
    return { utterances: utterances.sort((a, b) => a.startSeconds - b.startSeconds), problems };
  }
  const words = tiers.filter(({ name }) => /words?$/i.test(name));
  return { utterances: words.flatMap((tier) => joinWords(tier, words.length === 1)), problems, isAlignment: true };
}

function joinWords({ name, intervals }: Tier, isWholeFile: boolean): Utterance[] {
  const speaker = alignerTier.exec(name)?.[1] ?? null;
  const phrases: Utterance[] = [];
  for (const { line, startSeconds, endSeconds, text } of intervals) {
    const last = phrases.at(-1);
    if (last && (isWholeFile || startSeconds - last.endSeconds! < minPauseSeconds)) {
      last.text += ` ${text}`;
      last.endSeconds = endSeconds;
    } else phrases.push({ line, startSeconds, endSeconds, text, speaker });
  }
  return isWholeFile ? phrases.map((phrase) => ({ ...phrase, startSeconds: null, endSeconds: null })) : phrases;
}

/** The interval tiers without their gaps. What comes before a fault is kept. */
function readTiers(content: string): { tiers: Tier[]; problems: TimedText['problems'] } {
  const tokens = content.matchAll(token);
  let line = 1;
  let span: Span = [0, 0];
  const next = (): string | undefined => {
    for (let match; (match = tokens.next().value);) {
      line += content.slice(span[0], match.index).split(lineBreak).length - 1;
      span = [match.index, match.index + match[0].length];
      if (!match[0].startsWith('!')) return match[0];
    }
    return undefined;
  };
  const fail = (found: string | undefined, wanted: string): never => {
    throw new BadGrid(
      found === undefined
        ? 'The file is cut off here.'
        : `Found ${quote(found)} where ${wanted} belongs. The rest was not read.`,
    );
  };
  const string = () => {
    const found = next();
    return found?.startsWith('"') ? found.slice(1, -1).replaceAll('""', '"') : fail(found, 'a text in quotes');
  };
  const number = () => {
    const found = next();
    return parseNumber(found ?? '') ?? fail(found, 'a number');
  };
  const skipTimes = () => [number(), number()];

  const tiers: Tier[] = [];
  try {
    if (!/^\s*File type = "ooTextFile/.test(content))
      throw new BadGrid('It is not a TextGrid in text form. In Praat, save it as a text file.');
    if ([string(), string()][1] !== 'TextGrid')
      throw new BadGrid('It holds another kind of Praat object than a TextGrid.');
    skipTimes();
    for (let tiersLeft = content.includes('<absent>') ? 0 : number(); tiersLeft > 0; tiersLeft--) {
      const hasIntervals = string() === 'IntervalTier';
      const tier: Tier = { name: string().trim(), intervals: [] };
      tiers.push(tier);
      skipTimes();
      for (let left = number(); left > 0; left--) {
        const startSeconds = number();
        const endSeconds = hasIntervals ? number() : null;
        const text = string()
          .trim()
          .split(lineBreak)
          .map((part) => part.trim())
          .join(' ');
        if (endSeconds === null || gapLabel.test(text)) continue;
        const edit = {
          span,
          spell: (value: string) => `"${value.replaceAll('"', '""')}"`,
          removal: { span, text: '""' },
        };
        tier.intervals.push({ line, startSeconds, endSeconds, text, speaker: null, edit });
      }
    }
    if (next() !== undefined) throw new BadGrid('The file holds more than its sizes say. The rest was not read.');
    return { tiers, problems: [] };
  } catch (error) {
    if (!(error instanceof BadGrid)) throw error;
    return { tiers, problems: [{ line, message: error.message }] };
  }
}
