// PLACEHOLDER: the fixes need these; the checks add their own.
export interface SignalMeasures {
  /** Integrated loudness. Null for silence. */
  lufs: number | null;
  /** Full scale is 1. */
  peak: number;
  rms: number;
  dcOffset: number;
  /** Seconds into the clip, from the first sound to the last, on the safe side. Null if there is none. */
  sound: { startSeconds: number; endSeconds: number } | null;
  /** Of the file's channels, whichever the span uses. */
  loudestChannel: number;
}
