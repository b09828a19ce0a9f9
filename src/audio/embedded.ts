/** Audio that lies inside a shard. With a rate it is bare mono float32; without, a whole audio file. */
export interface Embedded {
  offsetBytes: number;
  sizeBytes: number;
  sampleRateHz: number | null;
}

/** Such audio has a path of its own, `train.tfrecord#1024+160000@16000`, so the rest of Earmark treats it as a file. */
export function embeddedPath(file: string, { offsetBytes, sizeBytes, sampleRateHz }: Embedded): string {
  return `${file}#${offsetBytes}+${sizeBytes}${sampleRateHz === null ? '' : `@${sampleRateHz}`}`;
}

export function parseAudioPath(path: string): { file: string; embedded: Embedded | null } {
  const match = /#(\d+)\+(\d+)(?:@(\d+))?$/.exec(path);
  if (!match) return { file: path, embedded: null };
  const embedded = {
    offsetBytes: Number(match[1]),
    sizeBytes: Number(match[2]),
    sampleRateHz: match[3] ? Number(match[3]) : null,
  };
  return { file: path.slice(0, match.index), embedded };
}
