// PLACEHOLDER
/** `startSeconds` and `endSeconds` are the part of clip `index` that the group's first member also holds. */
export interface Copy {
  index: number;
  startSeconds: number;
  endSeconds: number;
}

/**
 * Groups of clips that are the same audio, by their positions. The longest comes first, and each of the others lies
 * almost wholly within it. No clip is in two groups.
 */
export function findDuplicates(fingerprints: Uint8Array[], signal: AbortSignal): Promise<Copy[][]> {
  void [fingerprints, signal];
  return Promise.resolve([]);
}
