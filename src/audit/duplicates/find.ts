import { setImmediate } from 'node:timers/promises';
import { EDGE_MS, locate } from './compare.ts';
import { areIdentical, libraryOf, type Library, type Pause } from './library.ts';
import { findHolders, NONE } from './search.ts';

/** `startSeconds` and `endSeconds` are the part of clip `index` that the group's first member also holds. */
export interface Copy {
  index: number;
  startSeconds: number;
  endSeconds: number;
  /** Add this to a time in the clip for the same moment in the group's first member. */
  offsetSeconds: number;
  /** Whether it has all the sound of the first member. If not, it is an excerpt. */
  isWhole: boolean;
}

const BUSY_MS = 15;

function pauseFor(signal: AbortSignal): Pause {
  let resumedAt = performance.now();
  return async () => {
    if (performance.now() - resumedAt > BUSY_MS) {
      await setImmediate();
      resumedAt = performance.now();
    }
    signal.throwIfAborted();
  };
}

function copyOf(library: Library, clip: number, first: number, offsetMs: number): Copy {
  const { positions, durationsMs, firstLoudMs, lastLoudMs } = library;
  const startMs = Math.max(0, -offsetMs);
  const endMs = Math.min(durationsMs[clip]!, durationsMs[first]! - offsetMs);
  // Silence that pads an excerpt does not stand for the sound that the first member has there.
  const lacksMs = Math.max(
    firstLoudMs[clip]! + offsetMs - firstLoudMs[first]!,
    lastLoudMs[first]! - offsetMs - lastLoudMs[clip]!,
  );
  return {
    index: positions[clip]!,
    startSeconds: startMs / 1000,
    endSeconds: endMs / 1000,
    offsetSeconds: offsetMs / 1000,
    isWhole: lacksMs <= EDGE_MS || locate(library, first, clip, -offsetMs) !== null,
  };
}

/**
 * Groups of clips that are the same audio, by their positions. The one with the longest stretch of sound comes first
 * (the earliest, of equals), and each of the others lies almost wholly within it. The others need not be copies of each
 * other. No clip is in two groups. Throws a `UserError` past `MAX_LANDMARKS`.
 */
export async function findDuplicates(fingerprints: Uint8Array[], signal: AbortSignal): Promise<Copy[][]> {
  const pause = pauseFor(signal);
  const library = await libraryOf(fingerprints, pause);
  const { holders, offsetsMs } = await findHolders(library, pause);

  const groups = new Map<number, Copy[]>();
  for (let clip = 0; clip < library.clips; clip++) {
    if (clip % 256 === 0) await pause();
    const holder = holders[clip]!;
    if (holder === NONE) continue;
    // Holders rank higher, so by now this one is first in its group, or points at the first. Near matches do not add
    // up to a match, so a copy of a copy is compared again.
    if (holders[holder] !== NONE) {
      const offsetMs = areIdentical(library, clip, holder)
        ? offsetsMs[holder]!
        : locate(library, clip, holders[holder]!, offsetsMs[clip]! + offsetsMs[holder]!);
      holders[clip] = offsetMs === null ? NONE : holders[holder]!;
      if (offsetMs === null) continue;
      offsetsMs[clip] = offsetMs;
    }
    const first = holders[clip]!;
    if (!groups.has(first)) groups.set(first, [copyOf(library, first, first, 0)]);
    groups.get(first)!.push(copyOf(library, clip, first, Math.round(offsetsMs[clip]!)));
  }
  return [...groups.values()].sort((a, b) => a[0]!.index - b[0]!.index);
}
