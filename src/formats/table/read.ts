import { type ManifestHead, readHead } from '../manifest.ts';
import type { Reader } from '../reader.ts';
import { readLines, TextFileError } from '../text-file.ts';
import { findLayout, type Layout } from './layout.ts';
import { rewriteTable } from './rewrite.ts';
import { readRows, type Table } from './rows.ts';

export type { Table };

export type TableReader = Reader & Required<Pick<Reader, 'recognise' | 'rewrite'>> & { table: Table };

export function tableFormat(table: Table): TableReader {
  const layoutOf = (head: ManifestHead): Layout => {
    const layout = findLayout(head, table, true);
    if (!layout) throw new TextFileError(head.path, null, 'Its columns are no longer those that it was opened with.');
    return layout;
  };
  return {
    table,
    recognise: (head, named) => findLayout(head, table, named) !== null,
    async *read(path) {
      yield* readRows(path, table, layoutOf(await readHead(path)), readLines(path));
    },
    rewrite: ({ path }, corrections, folder) => rewriteTable(path, table, layoutOf, corrections, folder),
  };
}
