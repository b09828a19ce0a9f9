/**
 * The part, from 1, that writes each shard. Parts are runs of neighbouring shards, which share source files, with about
 * the same seconds of audio. None is empty while there are shards enough.
 */
export function divide(shards: { seconds: number }[], partCount: number): number[] {
  const total = shards.reduce((sum, { seconds }) => sum + seconds, 0);
  const used = Math.min(partCount, shards.length);
  let [before, part] = [0, 0];
  return shards.map(({ seconds }, at) => {
    const fair = Math.ceil(((before + seconds / 2) / (total || 1)) * used);
    before += seconds;
    if (part === 0 || (part < used && fair > part) || used - part === shards.length - at) part++;
    return part;
  });
}

/** Ascending numbers as Slurm writes them: "1-3,7". */
export function formatRanges(numbers: number[]): string {
  const runs: [number, number][] = [];
  for (const number of new Set(numbers)) {
    if (runs.at(-1)?.[1] === number - 1) runs.at(-1)![1] = number;
    else runs.push([number, number]);
  }
  return runs.map(([first, last]) => (first === last ? first : `${first}-${last}`)).join(',');
}
