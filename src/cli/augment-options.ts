import { UserError } from '../errors.ts';

/** What `addChainOptions` gives, with `--epoch`. */
export interface ChainOptions {
  augment?: string[];
  seed?: number;
  clock?: number;
  epochs?: number;
  epoch: number;
}

/** With `--epochs`, it is Coqui STT's clock at the start of the epoch. */
export function clockOf({ clock = 0, epochs, epoch }: ChainOptions): number {
  if (epochs === undefined) return clock;
  if (epoch < epochs) return epoch / epochs;
  throw new UserError('bad-request', `--epoch counts from 0, so of ${epochs} epochs the last is ${epochs - 1}.`);
}
