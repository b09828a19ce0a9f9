import type { Dataset } from '../dataset.ts';
import { oneAtATime } from '../../jobs/one-at-a-time.ts';
import type { ChangedKeys } from './follow-source.ts';

/** A block is this many places in the source, with the pieces that were cut from them. */
export const BLOCK_PLACES = 8192;

/** Tells which blocks of a dataset have been edited, so that what was worked out for the others can be kept. */
export class BlockRevisions {
  private revisions: number[] = [];
  private readonly edited: { source: number; keys: ChangedKeys }[] = [];
  private readonly inTurn = oneAtATime();

  constructor(private readonly dataset: Dataset) {
    dataset.edits.listeners.push((source, keys) => this.edited.push({ source, keys }));
  }

  /** For each block, a number that rises with every edit in it. Every row must be in. */
  current(): Promise<number[]> {
    return this.inTurn(async () => {
      const { catalogue } = this.dataset;
      const blocks = Math.ceil(catalogue.count / BLOCK_PLACES);
      const edited = this.edited.splice(0);
      const step = Number(edited.some(({ keys }) => keys === null));
      const revisions = Array.from({ length: blocks }, (_, block) => (this.revisions[block] ?? 0) + step);
      for (const source of new Set(step ? [] : edited.map((each) => each.source))) {
        const keys = edited.flatMap((each) => (each.source === source ? each.keys! : []));
        for (const { place } of await catalogue.withKeys([], source, keys))
          revisions[Math.floor(place / BLOCK_PLACES)]!++;
      }
      return (this.revisions = revisions);
    });
  }
}
