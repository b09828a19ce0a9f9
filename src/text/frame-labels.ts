import { clusterLimit, LabelFile } from './label-file.ts';
import { badFile, readAllLines, tokensOfList } from './vocabulary-file.ts';
import { fileOfLines, type VocabularyFile } from './vocabulary.ts';

export interface FrameLabels {
  size: number;
  /** In id order. An id is a line number of tokens.txt, not a cluster number. */
  tokens: string[];
  /** A token id for each frame, or null when the file has no line for the clip. */
  labelsOf(clipId: string): Int32Array | null;
  files(): VocabularyFile[];
}

function withoutExtension(id: string): string {
  return id.replace(/\.[a-z][a-z0-9]{1,4}$/i, '');
}

function baseNameOf(id: string): string {
  return withoutExtension(id.replace(/^.*[/\\]/s, '')).normalize('NFC');
}

/** Maps a base name to its one owner, or to null when several share it. */
function byBaseName(ids: Iterable<string>): Map<string, string | null> {
  const owners = new Map<string, string | null>();
  for (const id of ids) {
    const name = baseNameOf(id);
    owners.set(name, owners.has(name) ? null : id);
  }
  return owners;
}

async function readTokens(path: string): Promise<string[]> {
  const lines = (await readAllLines(path)).map(({ text, number }) => ({ text: text.trim(), number }));
  const odd = lines.find(({ text }) => !/^(\d*|<\S+>)$/.test(text));
  if (odd) throw badFile(path, `"${odd.text}" is neither a cluster number nor a symbol such as <unk>.`, odd.number);
  return tokensOfList(path, lines);
}

/**
 * Labels per frame, from HuBERT's text.km. Without `tokensFile`, clusters are numbered by falling frequency.
 * Given the dataset's `clipIds`, a base name that several clips share matches none of them.
 */
export async function loadFrameLabels(
  { file, tokensFile }: { file: string; tokensFile: string | null },
  clipIds: Iterable<string> = [],
): Promise<FrameLabels> {
  const labels = await LabelFile.open(file);
  const clusters: number[] = [];
  labels.counts.forEach((count, cluster) => count > 0 && clusters.push(cluster));
  clusters.sort((a, b) => labels.counts[b]! - labels.counts[a]!);
  const tokens = tokensFile ? await readTokens(tokensFile) : [...clusters.map(String), '<unk>', '<sos/eos>'];

  const idOfCluster = new Int32Array(clusterLimit).fill(tokens.indexOf('<unk>'));
  tokens.forEach((token, id) => {
    if (!token.startsWith('<')) idOfCluster[Number(token)] = id;
  });
  const missing = clusters.find((cluster) => idOfCluster[cluster]! < 0);
  if (missing !== undefined) throw badFile(file, `Cluster ${missing} is not in ${tokensFile}, which has no <unk>.`);

  const keysByName = byBaseName(labels.keys());
  const clipsByName = byBaseName(clipIds);

  function keyOf(clipId: string): string | null | undefined {
    const name = baseNameOf(clipId);
    const exact = [clipId, withoutExtension(clipId)].find((key) => labels.has(key));
    return exact ?? (clipsByName.get(name) === null ? null : keysByName.get(name));
  }

  return {
    size: tokens.length,
    tokens,
    labelsOf(clipId) {
      const key = keyOf(clipId);
      if (!key) return null;
      const ids = labels.clustersOf(key);
      for (let frame = 0; frame < ids.length; frame++) ids[frame] = idOfCluster[ids[frame]!]!;
      return ids;
    },
    files: () => [fileOfLines('tokens.txt', tokens)],
  };
}
