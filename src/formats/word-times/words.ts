// The times of a clip's words, as they fall in the audio that an export holds. Pure.

export interface TimedWord {
  /** As it was written. */
  text: string;
  startSeconds: number;
  endSeconds: number;
}

/** A time in the clip, times `scale`, less `offsetSeconds`, is the time in its exported audio. */
export interface TimeMap {
  scale: number;
  offsetSeconds: number;
}

/** To the millisecond, in order, without overlap and inside the audio. A word that a crop has mostly cut off is dropped. */
export function mapWords(words: TimedWord[], { scale, offsetSeconds }: TimeMap, seconds: number): TimedWord[] {
  const lastMs = Math.floor(seconds * 1000);
  let reachedMs = 0;
  return words.flatMap(({ text, startSeconds, endSeconds }) => {
    const [start, end] = [startSeconds, endSeconds].map((time) => (time * scale - offsetSeconds) * 1000) as [
      number,
      number,
    ];
    const [startMs, endMs] = [Math.max(reachedMs, Math.round(start)), Math.min(lastMs, Math.round(end))];
    if (endMs <= startMs || Math.min(end, lastMs) - Math.max(start, 0) < (end - start) / 2) return [];
    reachedMs = endMs;
    return { text, startSeconds: startMs / 1000, endSeconds: endMs / 1000 };
  });
}

export const secondsOfWord = ({ startSeconds, endSeconds }: TimedWord) =>
  Number((endSeconds - startSeconds).toFixed(3));
