// How a chain sits with the rest of a recipe. Pure.
import { UserError } from '../errors.ts';
import type { Recipe } from '../recipes/schema.ts';
import { formatDuration } from '../units.ts';
import { chainOf, type Link } from './draw.ts';
import { isOnWaveform } from './spec.ts';

export const MOST_COPIES = 100;

/** Every move of a slider sends the whole clip to the page. */
const MOST_PREVIEW_SECONDS = 120;

export function checkPreviewLength(seconds: number): void {
  if (seconds <= MOST_PREVIEW_SECONDS) return;
  const [lasts, most] = [formatDuration(seconds), formatDuration(MOST_PREVIEW_SECONDS)];
  throw new UserError('bad-clip', `It lasts ${lasts}, and a preview takes up to ${most}. Choose another, or split it.`);
}

export const copyId = (id: string, number: number) => `${id}_aug${number}`;
export const mayBeCopyId = (id: string) => id.includes('_aug');

/** The steps that no audio file can hold. */
export function stepsOffWaveform(specs: readonly string[]): Link[] {
  return chainOf(specs).filter(({ domain, p }) => p > 0 && !isOnWaveform(domain));
}

/** "pitch works", "pitch and add work". */
export function namesAtWork(links: Link[]): string {
  const names = [...new Set(links.map(({ name }) => name))];
  return names.length === 1 ? `${names[0]} works` : `${names.slice(0, -1).join(', ')} and ${names.at(-1)} work`;
}

/** Where a spec does something else than in Coqui STT, or than its writer may expect. */
export function chainNotes({ augment }: Pick<Recipe, 'augment'>): string[] {
  const notes = chainOf(augment).flatMap(({ name, domain }) => {
    if (name === 'dropout')
      return "dropout zeroes the share that rate gives. Coqui STT's code keeps that share, so a value tuned there is 1 − rate here.";
    if ((name === 'add' || name === 'multiply') && domain === 'spectrogram')
      return `${name} can make a power negative, which has no logarithm. Such powers are set to 0.`;
    return [];
  });
  return [...new Set(notes)];
}
