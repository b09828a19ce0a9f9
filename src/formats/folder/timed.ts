import type { Span } from '../rewrite.ts';

/** A stretch of a recording, as a subtitle or TextGrid file gives it. */
export interface Utterance {
  line: number;
  /** Both null for the whole recording. */
  startSeconds: number | null;
  endSeconds: number | null;
  text: string;
  speaker: string | null;
  /** Where its text lies in the file, and how to change it. Absent where it is pieced together from several places. */
  edit?: {
    span: Span;
    spell(text: string): string;
    /** The replacement that takes the utterance out of the file. */
    removal: { span: Span; text: string };
  };
}

export interface TimedText {
  utterances: Utterance[];
  problems: { line: number; message: string }[];
  /** An aligner's words, to which a plain transcript is preferred. */
  isAlignment?: boolean;
}
