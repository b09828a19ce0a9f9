// Word times as files beside an export of any format. Lhotse's own are in its supervisions.
import type { ExportSettings, FinishedShard, OutputFile, Series, Writer } from '../../export/writer.ts';
import { linesOf } from '../clip-files.ts';
import { secondsOfWord, type TimedWord } from './words.ts';

export const WORD_TIMES_FOLDER = 'word-times';

/** NIST's CTM: the utterance, channel 1, start, duration and word. A field ends at white space. */
export function ctmLine(utterance: string, word: TimedWord): string {
  return `${utterance} 1 ${word.startSeconds.toFixed(3)} ${secondsOfWord(word).toFixed(3)} ${word.text.replace(/\s+/g, '_')}`;
}

/** Praat's long text format, with one tier, "words". Its intervals must cover all the time, so pauses are empty ones. */
export function textGridOf(words: TimedWord[], seconds: number): string {
  const intervals: TimedWord[] = [];
  const pauseUntil = (endSeconds: number) => {
    const startSeconds = intervals.at(-1)?.endSeconds ?? 0;
    if (endSeconds > startSeconds) intervals.push({ text: '', startSeconds, endSeconds });
  };
  for (const word of words) {
    pauseUntil(word.startSeconds);
    intervals.push(word);
  }
  pauseUntil(seconds);
  const entries = intervals.map(
    ({ text, startSeconds, endSeconds }, at) => `        intervals [${at + 1}]:
            xmin = ${startSeconds}
            xmax = ${endSeconds}
            text = "${text.replaceAll('"', '""')}"
`,
  );
  return `File type = "ooTextFile"
Object class = "TextGrid"

xmin = 0
xmax = ${seconds}
tiers? <exists>
size = 1
item []:
    item [1]:
        class = "IntervalTier"
        name = "words"
        xmin = 0
        xmax = ${seconds}
        intervals: size = ${intervals.length}
${entries.join('')}`;
}

/** For one split. Each clip goes by the name of its audio file, or under Kaldi by its utterance's. */
export function wordTimeFiles(
  { name }: Series,
  shards: FinishedShard<unknown>[],
  { wordTimes, recipe }: ExportSettings,
  writer: Pick<Writer, 'utteranceKey'>,
): OutputFile[] {
  if (wordTimes !== 'ctm' && wordTimes !== 'textgrid') return [];
  const timed = shards.flatMap(({ entries }) => entries.filter(({ words }) => words));
  if (wordTimes === 'textgrid') {
    return timed.map(({ clip, words, sampleCount }) => ({
      name: `${WORD_TIMES_FOLDER}/${name}/${clip.key}.TextGrid`,
      content: textGridOf(words!, sampleCount / recipe.audio.sampleRateHz),
    }));
  }
  // NIST's tools want the utterances sorted.
  const lines = timed
    .map(({ clip, words }) => ({ utterance: writer.utteranceKey?.(clip) ?? clip.key, words: words! }))
    .sort((a, b) => (a.utterance < b.utterance ? -1 : 1))
    .flatMap(({ utterance, words }) => words.map((word) => ctmLine(utterance, word)));
  return [{ name: `${WORD_TIMES_FOLDER}/${name}.ctm`, content: linesOf(lines, (line) => line) }];
}
