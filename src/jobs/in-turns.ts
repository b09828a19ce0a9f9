import { setImmediate } from 'node:timers/promises';

/** About a frame's worth of the work that is done for each clip. */
const TURN_STEPS = 4096;

/** Calls `step` with each number up to `count`, and lets other work in between. */
export async function inTurns(count: number, step: (at: number) => void): Promise<void> {
  for (let first = 0; first < count; first += TURN_STEPS) {
    if (first > 0) await setImmediate();
    for (let at = first; at < Math.min(count, first + TURN_STEPS); at++) step(at);
  }
}
