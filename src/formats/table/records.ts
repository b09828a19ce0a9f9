import type { Line } from '../text-file.ts';
import { type Dialect, splitCells } from './cells.ts';

export interface TableRecord extends Line {
  cells: string[];
}

const maxLinesPerRecord = 50;

/**
 * Turns lines into records. A quoted cell may span lines, but never takes in a line that is a row in its own right:
 * the opening quote is then a stray one, and stays in its transcript.
 */
export async function* readRecords(
  blocks: AsyncIterable<Line[]> | Line[][],
  dialect: Dialect,
  isRow: (cells: string[]) => boolean,
): AsyncGenerator<TableRecord[]> {
  /** The lines since a quote opened, each split as if it stood alone. */
  let held: TableRecord[] = [];

  for await (const lines of blocks) {
    const records: TableRecord[] = [];
    for (const { number, text, fault } of lines) {
      const { cells, open } = splitCells(text, dialect);
      const record = { number, text, fault, cells };
      const first = held[0];
      if (first) {
        const joinedText = [...held, record].map((part) => part.text).join('\n');
        const joined = splitCells(joinedText, dialect);
        if (!joined.open && isRow(joined.cells) && !(isRow(cells) && isRow(first.cells))) {
          const anyFault = fault ?? held.find((part) => part.fault)?.fault;
          records.push({ number: first.number, text: joinedText, fault: anyFault, cells: joined.cells });
          held = [];
          continue;
        }
        if (joined.open && !isRow(cells) && held.length < maxLinesPerRecord) {
          held.push(record);
          continue;
        }
        records.push(...held.splice(0));
      }
      (open ? held : records).push(record);
    }
    yield records;
  }
  yield held;
}
