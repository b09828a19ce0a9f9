import type { FixInput } from '../../fixes/schema.ts';
import type { Observation } from '../finding.ts';

/** More than anyone could read through. What is left over is offered the next time. */
const MOST_PAIRS = 500;

/**
 * The bulk fix for a group of text findings: the one that suits most of them, where their character maps count as one.
 * `usual` is their code's own, which cannot know that a dataset is decomposed, or which characters were garbled.
 */
export function groupFix(observations: Pick<Observation, 'fix'>[], usual: FixInput | undefined): FixInput | undefined {
  const pairs = new Map<string, string>();
  const votes = new Map<string, { fix: FixInput; clips: number }>();
  for (const { fix = usual } of observations) {
    if (!fix) continue;
    if (fix.kind === 'map') for (const [from, to] of fix.pairs) if (pairs.size < MOST_PAIRS) pairs.set(from, to);
    votes.set(fix.kind, { fix, clips: (votes.get(fix.kind)?.clips ?? 0) + 1 });
  }
  const best = [...votes.values()].sort((a, b) => b.clips - a.clips)[0]?.fix ?? usual;
  return best?.kind === 'map' ? { kind: 'map', pairs: [...pairs] } : best;
}
