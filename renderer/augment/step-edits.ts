// What the controls do to a step. Each result is a valid spec.
import { formatRange, numberKeyOf, pathOf, type Range, type Step } from '../../src/augment/spec.ts';
import type { AugmentationName, NumberKey } from '../../src/augment/table.ts';

/** Where a default would be refused, or be too faint or too harsh to learn anything from. */
const startingKeys: Partial<Record<AugmentationName, Step['given']>> = {
  overlay: { source: 'pink', snr: '20' },
  volume: { dbfs: '-10' },
  codec: { bitrate: '8000' },
  frequency_mask: { n: '2', size: '16' },
  time_mask: { n: '2', size: '80' },
  add: { stddev: '1' },
  multiply: { stddev: '0.2' },
};

export const newStep = (name: AugmentationName): Step => ({ name, given: { ...startingKeys[name] } });

export function withKey({ name, given }: Step, key: string, text: string): Step {
  const step = { name, given: { ...given, [key]: text } };
  // A recorded room has a decay of its own.
  if (name === 'rir' && pathOf(step)) for (const each of ['rt60', 'drr']) delete step.given[each];
  return step;
}

/** The spread gives way where a draw would otherwise pass the key's limits. */
export function withRange(step: Step, key: string, { start, end, spread }: Range): Step {
  const [least, most] = numberKeyOf(step.name, key).limits;
  const room = Math.min(Math.min(start, end) - least, most - Math.max(start, end));
  return withKey(step, key, formatRange({ start, end, spread: Math.min(spread, room) }));
}

/** About this share of a slider's travel, in its own steps. */
export function stepsAlong({ slider: [least, most, step] }: NumberKey, share: number): number {
  return Math.ceil(((most - least) * share) / step) * step;
}

export function moved<T>(items: T[], from: number, to: number): T[] {
  const rest = items.filter((_, at) => at !== from);
  return [...rest.slice(0, to), items[from]!, ...rest.slice(to)];
}
