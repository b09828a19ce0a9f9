// PLACEHOLDER
export interface TextTableRow {
  /** A code point, or a word. */
  text: string;
  occurrences: number;
  clips: number;
  seconds: number;
}

/** `transcripts` come a run at a time. Commonest first. */
export async function tallyText(
  unit: 'characters' | 'words',
  transcripts: AsyncIterable<{ text: string | null; duration: number | null }[]>,
): Promise<TextTableRow[]> {
  for await (const rows of transcripts) void [unit, rows];
  return [];
}
