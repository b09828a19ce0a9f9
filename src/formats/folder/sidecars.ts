import { isAudioName, stemOf } from '../file-names.ts';

const sidecarName = /\.(lab|txt)$/i;
const paperworkName =
  /^(read_?me|licen[cs]e|copying|copyright|notice|authors|credits|citation|change(s|log)|requirements)(?![a-z])/i;

export interface Pairing {
  /** Each audio file's name with its transcripts' names, `.lab` before `.txt`. */
  transcriptsOf: Map<string, string[]>;
  /** Transcripts that have no audio. */
  orphans: string[];
}

/** Pairs the audio in one folder with `a.lab`, `a.txt` or `a.wav.txt`: by exact name, or else in any letter case. */
export function pairSidecars(files: string[]): Pairing {
  const transcriptsOf = new Map(files.filter(isAudioName).map((name) => [name, [] as string[]]));
  const sidecars = files.filter((name) => sidecarName.test(name));
  const orphans: string[] = [];
  if (sidecars.length === 0) return { transcriptsOf, orphans };

  const exact = indexBy(transcriptsOf.keys(), (name) => name);
  let folded: Map<string, string[]> | undefined;
  for (const sidecar of sidecars) {
    const stem = stemOf(sidecar);
    const owners = exact.get(stem) ?? (folded ??= indexBy(transcriptsOf.keys(), fold)).get(fold(stem));
    if (!owners && !paperworkName.test(sidecar)) orphans.push(sidecar);
    for (const owner of owners ?? []) transcriptsOf.get(owner)![/lab$/i.test(sidecar) ? 'unshift' : 'push'](sidecar);
  }
  return { transcriptsOf, orphans };
}

function fold(name: string): string {
  return name.normalize().toLowerCase();
}

function indexBy(audioNames: Iterable<string>, keyOf: (name: string) => string): Map<string, string[]> {
  const index = new Map<string, string[]>();
  for (const name of audioNames) {
    for (const key of [keyOf(stemOf(name)), keyOf(name)]) index.set(key, [...(index.get(key) ?? []), name]);
  }
  return index;
}
