// Tells Lhotse's manifests apart, and finds those that belong together.
import { basename, dirname, join } from 'node:path';
import { existsSync } from '../disk.ts';
import { splitNamed } from '../file-names.ts';
import type { Listing } from '../folder/walk.ts';
import { isRow, type Row } from '../json-rows.ts';
import { realManifestPath } from '../manifest.ts';
import type { Source } from '../source.ts';
import { TextFileError } from '../text-file.ts';
import { readRows } from './rows.ts';

/** The better come first: cuts hold their supervisions and recordings. */
const kinds = ['cuts', 'supervisions', 'recordings'] as const;
export type Kind = (typeof kinds)[number];

const ending = /\.jsonl?(\.gz)?$/i;
const kindWord = /(?<![a-z])(cuts|supervisions|recordings)(?![a-z])/;
const supervisionKey = /^(id|recording_id|start|duration|channel|text|language|speaker|gender|custom|alignment)$/;
const maxCandidates = 500;

function kindOfRow(row: Row): Kind | null {
  if (row.id === undefined || row.audio_filepath !== undefined) return null;
  if (Array.isArray(row.sources) && 'sampling_rate' in row) return 'recordings';
  if (/^(Mono|Multi|Mixed|Padding)?Cut$/.test(String(row.type))) return 'cuts';
  // A row with any other key, such as a path, is some table's: Lhotse would refuse it.
  const isSupervision = 'recording_id' in row && Object.keys(row).every((key) => supervisionKey.test(key));
  return isSupervision ? 'supervisions' : null;
}

/** By its first rows. Null for a file that is not one of Lhotse's, or cannot be read. */
export async function kindOf(path: string): Promise<Kind | null> {
  try {
    for await (const rows of readRows(path)) {
      if (rows.length === 0) continue;
      return (
        rows.map((row) => ('value' in row && isRow(row.value) ? kindOfRow(row.value) : null)).find(Boolean) ?? null
      );
    }
  } catch (error) {
    if (!(error instanceof TextFileError)) throw error;
  }
  return null;
}

/** The manifest of another kind for the same part, gzipped or not. */
export function siblingOf(path: string, kind: Kind): string | null {
  const name = basename(path);
  const stem = name.replace(ending, '').replace(kindWord, kind);
  const endings = [ending.exec(name)?.[0], '.jsonl.gz', '.jsonl', '.json.gz', '.json'];
  const found = kindWord.test(name) && endings.map((end) => join(dirname(path), `${stem}${end}`)).find(existsSync);
  return found || null;
}

/** `an4_cuts_train.jsonl.gz` and `train_cuts.jsonl.gz` are the split "train". Exports name the lack of one "shard". */
function sourceOf(path: string): Source {
  const [before = '', , after = ''] = basename(path)
    .replace(ending, '')
    .split(new RegExp(`${kindWord.source}(.*)`, 's'));
  const part = /^[-_](?!shard$)/.test(after) ? after.slice(1).normalize() : '';
  const split = part || splitNamed(before.replace(/[-_.]$/, ''));
  return split ? { format: 'lhotse', path, split } : { format: 'lhotse', path };
}

/** Recordings stand for their supervisions, where they have any. */
export async function claimManifest(file: string): Promise<Source | null> {
  const kind = ending.test(file) ? await kindOf(file) : null;
  return kind && sourceOf((kind === 'recordings' && siblingOf(file, 'supervisions')) || file);
}

/** One source for each part. */
export async function findManifests({ path: folder, files }: Listing): Promise<Source[]> {
  const parts = new Map<string, { path: string; rank: number }>();
  const names = files.filter((name) => ending.test(name) && (kindWord.test(name) || name.endsWith('.gz')));
  for (const name of names.slice(0, maxCandidates)) {
    const path = await realManifestPath(join(folder, name));
    const kind = await kindOf(path);
    const part = name.replace(ending, '').replace(kindWord, '*');
    if (kind && kinds.indexOf(kind) < (parts.get(part)?.rank ?? Infinity))
      parts.set(part, { path, rank: kinds.indexOf(kind) });
  }
  return [...parts.values()].map(({ path }) => sourceOf(path));
}
