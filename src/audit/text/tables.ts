import { CODE_POINTS } from '../../text/code-points.ts';
import { forEachWord } from '../../text/words.ts';

export interface TextTableRow {
  /** A code point, or a word. */
  text: string;
  occurrences: number;
  clips: number;
  seconds: number;
}

type Transcripts = AsyncIterable<{ text: string | null; duration: number | null }[]>;

/** Counts the characters or the words of one transcript after another. */
class TextTally {
  private readonly counts: (TextTableRow & { lastClip: number })[] = [];
  /** Places in `counts`, from 1. */
  private readonly placeOfCode = new Int32Array(CODE_POINTS);
  private readonly placeOfWord = new Map<string, number>();
  private clip = 0;

  addCharacters(text: string, seconds: number): void {
    this.clip++;
    for (let at = 0; at < text.length; at++) {
      const code = text.codePointAt(at)!;
      if (code > 0xffff) at++;
      this.count((this.placeOfCode[code] ||= this.newRow(String.fromCodePoint(code))), seconds);
    }
  }

  addWords(text: string, seconds: number): void {
    this.clip++;
    forEachWord(text, (start, end) => {
      const word = text.slice(start, end);
      let place = this.placeOfWord.get(word);
      if (!place) this.placeOfWord.set(word, (place = this.newRow(word)));
      this.count(place, seconds);
    });
  }

  /** Commonest first. */
  rows(): TextTableRow[] {
    const rows = this.counts.map(({ text, occurrences, clips, seconds }) => ({ text, occurrences, clips, seconds }));
    return rows.sort((a, b) => b.occurrences - a.occurrences);
  }

  private newRow(text: string): number {
    return this.counts.push({ text, occurrences: 0, clips: 0, seconds: 0, lastClip: 0 });
  }

  private count(place: number, seconds: number): void {
    const count = this.counts[place - 1]!;
    count.occurrences++;
    if (count.lastClip === this.clip) return;
    count.lastClip = this.clip;
    count.clips++;
    count.seconds += seconds;
  }
}

/** `transcripts` come a run at a time. Commonest first. */
export async function tallyText(unit: 'characters' | 'words', transcripts: Transcripts): Promise<TextTableRow[]> {
  const tally = new TextTally();
  for await (const rows of transcripts) {
    for (const { text, duration } of rows) {
      if (unit === 'words') tally.addWords(text ?? '', duration ?? 0);
      else tally.addCharacters(text ?? '', duration ?? 0);
    }
  }
  return tally.rows();
}
