import {
  type Column,
  describe,
  hasFractions,
  isNumeric,
  isSpeaker,
  repeats,
  richness,
  sameWords,
} from '../table/contents.ts';

/**
 * Names the columns of a file that has no header. The first is the id. LJSpeech's imitators put speakers and durations
 * where it has text, so the rest are known by what they hold.
 */
export function guessColumns(rows: string[][]): string[] {
  const header = rows[0]!.map((_, index) => (index === 0 ? 'id' : `column${index + 1}`));
  const columns = header.map((_, index) => describe(rows, index)).slice(1);
  const name = (column: Column | undefined, heading: string) => {
    if (column && !header.includes(heading)) header[column.index] = heading;
  };

  const filled = columns.filter(({ values }) => values.length > 0);
  if (filled.length === 0) return ['id', 'text'];
  const worded = filled.filter((column) => !isNumeric(column));
  // In a set of spoken digits every column is a number, and the text is still one of them.
  const candidates = worded.length > 0 ? worded : filled.filter((column) => !hasFractions(column)).slice(-1);
  const richest = candidates.reduce((a, b) => (richness(b) > richness(a) ? b : a), candidates[0] ?? filled[0]!);

  const texts: Column[] = [];
  for (const column of filled) {
    if (column === richest || sameWords(column, richest)) texts.push(column);
    else if (isNumeric(column) && hasFractions(column)) name(column, 'duration');
    else if (isNumeric(column)) name(column.index < richest.index || repeats(column) ? column : undefined, 'speaker');
    else if (isSpeaker(column, richest)) name(column, 'speaker');
    else texts.push(column);
  }

  const [first, second] = texts as [Column, Column?];
  if (second?.index === first.index + 1) {
    name(first, 'raw_text');
    name(second, 'text');
  } else {
    // `id||text` leaves the text as written empty, though a later row may have one.
    name(first.index === 2 && columns[0]!.values.length === 0 ? columns[0] : undefined, 'raw_text');
    name(first, 'text');
  }
  return header;
}
