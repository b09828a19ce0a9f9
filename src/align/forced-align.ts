import { ctcFramesNeeded } from '../text/ctc.ts';
import { bestPath, type Emissions } from './emissions.ts';

/** A token that matches any speech, for a word that the model's alphabet cannot spell. */
export const WILDCARD = -1;
/** For each frame, against the likeliest symbol. It keeps a wildcard from taking its neighbours' letters. */
const WILDCARD_COST = 1;

/**
 * The likeliest way for the frames to spell `ids`: for each frame, the index of its token, or -1 for a blank. Null if
 * there are too few frames. It takes a byte for each frame and state, of which there are two for each token. Sums are
 * in float32 as in torchaudio's forced_align, so the two agree to the frame unless two paths tie exactly.
 */
export function forcedAlign(emissions: Emissions, ids: ArrayLike<number>, blank: number): Int32Array | null {
  const { frames, width, values } = emissions;
  if (frames < ctcFramesNeeded(ids)) return null;
  const states = 2 * ids.length + 1;
  const labels = Int32Array.from({ length: states }, (_, state) => (state % 2 ? ids[state >> 1]! : blank));
  const best = labels.includes(WILDCARD) ? bestPath(emissions) : null;
  const steps = new Uint8Array(frames * states);
  // Two places of padding stand before the first state.
  let [before, now] = [new Float32Array(states + 2), new Float32Array(states + 2)];
  before.fill(-Infinity);
  now.fill(-Infinity);
  for (let frame = 0; frame < frames; frame++) {
    const row = frame * width;
    const anything = best ? values[row + best[frame]!]! - WILDCARD_COST : 0;
    for (let state = 0, end = Math.min(states, 2 * frame + 2); state < end; state++) {
      const label = labels[state]!;
      const stay = frame === 0 ? 0 : before[state + 2]!;
      const next = before[state + 1]!;
      const skip = state % 2 && label !== labels[state - 2] ? before[state]! : -Infinity;
      const step = skip > next && skip > stay ? 2 : next > stay ? 1 : 0;
      steps[frame * states + state] = step;
      now[state + 2] =
        (step === 2 ? skip : step ? next : stay) + (label === WILDCARD ? anything : values[row + label]!);
    }
    [before, now] = [now, before];
  }
  const path = new Int32Array(frames);
  let state = states === 1 || before[states + 1]! > before[states]! ? states - 1 : states - 2;
  for (let frame = frames - 1; frame >= 0; frame--) {
    path[frame] = state % 2 ? state >> 1 : -1;
    state -= steps[frame * states + state]!;
  }
  return path;
}

/** For each token, its first frame and the frame after its last. */
export function tokenFrames(path: Int32Array, tokenCount: number): { first: Int32Array; end: Int32Array } {
  const [first, end] = [new Int32Array(tokenCount), new Int32Array(tokenCount)];
  for (const [frame, token] of path.entries()) {
    if (token < 0) continue;
    if (end[token] === 0) first[token] = frame;
    end[token] = frame + 1;
  }
  return { first, end };
}
