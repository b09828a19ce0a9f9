import { asRow, type JsonRow, readJsonRows, type Row } from './json-rows.ts';
import { BadRow, type ManifestHead, tryRow } from './manifest.ts';
import type { SourceBatch, SourceClip } from './source.ts';

/** A format with a JSON object for each clip. A field is the keys that lead to it. */
export interface JsonFormat {
  /** May throw BadRow. */
  toClip(row: Row): SourceClip;
  textField: string[] | null;
  /** The fields that name files, each with its value and the file meant. */
  pathsOf(row: Row, clip: SourceClip): { field: string[]; written: string; path: string }[];
}

/** `onRow` hears of every row, with its clip if it became one. */
export async function* readJsonClips(
  head: ManifestHead,
  format: JsonFormat,
  onRow?: (row: JsonRow, clip: SourceClip | undefined) => void,
): AsyncGenerator<SourceBatch> {
  for await (const rows of readJsonRows(head)) {
    const batch: SourceBatch = { clips: [], problems: [] };
    for (const row of rows) {
      let clip: SourceClip | undefined;
      tryRow(batch, head.path, row.line, () => {
        if ('fault' in row) throw new BadRow(row.fault);
        clip = format.toClip(asRow(row.value));
        clip.line = row.line;
        batch.clips.push(clip);
      });
      onRow?.(row, clip);
    }
    yield batch;
  }
}
