const capacity = 100_000;

/** Remembers how words were cut. A few thousand words make up most of any corpus. Results are shared: do not change them. */
export function cachedByWord<T>(cut: (word: string) => readonly T[]): (word: string) => readonly T[] {
  const cache = new Map<string, readonly T[]>();
  return (word) => {
    let pieces = cache.get(word);
    if (!pieces) {
      if (cache.size === capacity) cache.clear();
      cache.set(word, (pieces = cut(word)));
    }
    return pieces;
  };
}
