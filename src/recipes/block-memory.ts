// Which clips a recipe can train on, a block at a time, so that after an edit only its block is tokenized again.
import { BLOCK_PLACES, BlockRevisions } from '../project/follow/block-revisions.ts';
import type { Dataset } from '../project/dataset.ts';
import type { Condition } from '../project/filter.ts';
import type { LeftOut } from './left-out.ts';
import type { Recipe } from './schema.ts';
import type { Vocabulary } from './targets.ts';
import type { ChosenClip } from './training-set.ts';

export interface SortedBlock {
  clips: ChosenClip[];
  /** Beside `clips`. */
  samples: number[];
  frames: number[];
  tokens: number[];
  leftOut: LeftOut[];
}

/** The blocks of the last training set. */
export class BlockMemory {
  private readonly revisions: BlockRevisions;
  private key = '';
  private kept: { revision: number; vocabulary: string; block: SortedBlock }[] = [];

  constructor(dataset: Dataset) {
    this.revisions = new BlockRevisions(dataset);
  }

  /** `sort` makes the block of some places. Beside the edits, it depends only on `choice`. */
  async blocks(
    choice: { recipe: Recipe; vocabulary: Vocabulary; filter: Condition[]; toleranceSeconds: number },
    sort: (first: number, end: number) => Promise<SortedBlock>,
  ): Promise<SortedBlock[]> {
    const { recipe, vocabulary, filter, toleranceSeconds } = choice;
    const { padToFrames, padToTokens } = recipe.batching;
    const key = JSON.stringify([
      { ...recipe, batching: [padToFrames, padToTokens] },
      filter,
      toleranceSeconds,
      !vocabulary.tokenizer,
    ]);
    // What these select or label can change without an edit of the block.
    const isFleeting = vocabulary.frameLabels || filter.some(({ field }) => field === 'finding' || field === 'doubt');
    const earlier = key === this.key && !isFleeting ? this.kept : [];
    const files = JSON.stringify(vocabulary.files());
    // An alphabet or a list of classes that comes from the data has all that any clip needs, and its size changes no length.
    const isFromData = !recipe.text || !('file' in recipe.text.tokenizer && recipe.text.tokenizer.file);
    const lacksNothing = ({ leftOut }: SortedBlock) =>
      isFromData && !leftOut.some(({ code }) => code === 'outside-alphabet' || code === 'no-label');

    const kept = [];
    for (const [index, revision] of (await this.revisions.current()).entries()) {
      const old = earlier[index];
      const isGood = old?.revision === revision && (old.vocabulary === files || lacksNothing(old.block));
      const block = isGood ? old.block : await sort(index * BLOCK_PLACES, (index + 1) * BLOCK_PLACES);
      kept.push({ revision, vocabulary: files, block });
    }
    [this.key, this.kept] = [key, kept];
    return kept.map(({ block }) => block);
  }
}
