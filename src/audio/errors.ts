export type AudioErrorCode =
  | 'missing'
  | 'unreadable'
  | 'empty-file'
  | 'no-samples'
  | 'truncated'
  | 'undecodable'
  | 'segment-out-of-range'
  | 'too-long'
  | 'non-finite';

/** A fault in the data, not in the program. The message is a sentence for users and leaves the path to the caller. */
export class AudioError extends Error {
  override readonly name = 'AudioError';
  readonly code: AudioErrorCode;
  /** Seconds into the clip, for a fault that has a place. */
  declare atSeconds?: number;

  constructor(code: AudioErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

/** For `catch`: null for a fault of the audio, and any other error thrown on. */
export function unlessBadAudio(error: unknown): null {
  if (error instanceof AudioError) return null;
  throw error;
}
