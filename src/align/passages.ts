import type { Match } from './match.ts';
import type { HeardWord } from './reading.ts';

/** Words of the transcript and of the model's reading that share time. Either side may have none. */
export interface Passage {
  /** Indices of the transcript's words. Where there are none, both are the index of the next. */
  firstWord: number;
  endWord: number;
  heard: HeardWord[];
  firstFrame: number;
  endFrame: number;
}

/** In the order of time. Heard words in a row that the transcript lacks make one passage. */
export function passagesOf(written: Match['words'], heard: HeardWord[]): Passage[] {
  const passages: Passage[] = [];
  for (let [word, next] = [0, 0]; word < written.length || next < heard.length;) {
    const isWritten = (written[word]?.firstFrame ?? Infinity) <= (heard[next]?.firstFrame ?? Infinity);
    const { firstFrame, endFrame } = isWritten ? written[word]! : heard[next]!;
    let passage = passages.at(-1);
    if (!passage || firstFrame >= passage.endFrame)
      passages.push((passage = { firstWord: word, endWord: word, heard: [], firstFrame, endFrame }));
    if (isWritten) passage.endWord = ++word;
    else passage.heard.push(heard[next++]!);
    passage.endFrame = Math.max(passage.endFrame, endFrame);
  }
  const isUnwritten = (passage?: Passage) => passage !== undefined && passage.firstWord === passage.endWord;
  const joined: Passage[] = [];
  for (const passage of passages) {
    const last = joined.at(-1);
    // Speech that the text lacks, beside a word that was not heard, is one word changed for another.
    const isUnheard = (each?: Passage) => each?.heard.length === 0;
    const joins = isUnwritten(passage) ? isUnwritten(last) || isUnheard(last) : isUnheard(passage) && isUnwritten(last);
    if (!last || !joins) joined.push(passage);
    else
      Object.assign(last, {
        endWord: passage.endWord,
        endFrame: passage.endFrame,
        heard: [...last.heard, ...passage.heard],
      });
  }
  return joined;
}
