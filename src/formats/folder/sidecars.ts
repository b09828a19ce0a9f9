import { isAudioName, stemOf } from '../file-names.ts';

/** Best first. */
const plainEndings = [/\.lab$/i, /\.txt$/i];
const timedEndings = [/\.textgrid$/i, /\.srt$/i, /\.vtt$/i];
const language = /\.[a-z]{2,3}([-_][a-z\d]{2,8})*$/i;
const paperworkName =
  /^(read_?me|licen[cs]e|copying|copyright|notice|authors|credits|citation|change(s|log)|requirements|earmark)(?![a-z])/i;

/** The names of one audio file's transcripts, best first. */
export interface Sidecars {
  plain: string[];
  /** Subtitles and TextGrids. */
  timed: string[];
}

export interface Pairing {
  sidecarsOf: Map<string, Sidecars>;
  /** Transcripts that have no audio. */
  orphans: string[];
}

/**
 * Pairs the audio in one folder with `a.txt`, `a.wav.txt`, `a.en.srt` and the like: by exact name, or else in any letter
 * case.
 */
export function pairSidecars(files: string[]): Pairing {
  const sidecarsOf = new Map<string, Sidecars>(
    files.filter(isAudioName).map((name) => [name, { plain: [], timed: [] }]),
  );
  let exact: Map<string, string[]> | undefined;
  let folded: Map<string, string[]> | undefined;
  const ownersOf = (stem: string) =>
    (exact ??= indexBy(sidecarsOf.keys(), (name) => name)).get(stem) ??
    (folded ??= indexBy(sidecarsOf.keys(), fold)).get(fold(stem));

  /** Returns the names that found no audio. */
  const pair = (names: string[], kind: keyof Sidecars, stemFor: (name: string) => string) =>
    names.filter((name) => {
      const owners = ownersOf(stemFor(name));
      for (const owner of owners ?? []) sidecarsOf.get(owner)![kind].push(name);
      return !owners;
    });
  const ending = (endings: RegExp[]) => endings.flatMap((pattern) => files.filter((name) => pattern.test(name)));

  const plain = ending(plainEndings);
  const hasAudioEnding = (name: string) => isAudioName(stemOf(name));
  const unpaired = [
    // `a.wav.txt` belongs to one recording, where `a.txt` may be shared by `a.wav` and `a.flac`.
    ...pair(plain.filter(hasAudioEnding), 'plain', stemOf),
    ...pair(
      plain.filter((name) => !hasAudioEnding(name)),
      'plain',
      stemOf,
    ),
    ...pair(pair(ending(timedEndings), 'timed', stemOf), 'timed', (name) => stemOf(name).replace(language, '')),
  ];
  return { sidecarsOf, orphans: unpaired.filter((name) => !paperworkName.test(name)).sort() };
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
