// Which clips a recipe can train on, a block at a time, so that after an edit only its block is tokenized again.
import type { PackedBlock } from '../packed-rows.ts';
import { BLOCK_PLACES, BlockRevisions } from '../project/follow/block-revisions.ts';
import type { Dataset } from '../project/dataset.ts';
import type { Condition } from '../project/filter.ts';
import type { LeftOut } from './left-out.ts';
import type { Recipe } from './schema.ts';
import type { Vocabulary } from './targets.ts';
import type { ChosenClip } from './training-set.ts';

export interface SortedBlock {
  clips: PackedBlock<ChosenClip>;
  /** Beside `clips`. */
  samples: Int32Array;
  frames: Int32Array;
  tokens: Int32Array;
  leftOut: LeftOut[];
}

/** The blocks of the last training set. */
export class BlockMemory {
  private readonly revisions: BlockRevisions;
  private key = '';
  private kept: { revision: number; vocabulary: string; block?: SortedBlock }[] = [];

  constructor(private readonly dataset: Dataset) {
    this.revisions = new BlockRevisions(dataset);
  }

  /** `read` and `sort` make the block of some places. Beside the edits, they depend only on `choice`. */
  async blocks(
    choice: { recipe: Recipe; vocabulary: Vocabulary; filter: Condition[]; toleranceSeconds: number },
    read: (first: number, end: number) => Promise<ChosenClip[]>,
    sort: (clips: ChosenClip[]) => SortedBlock,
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
    let earlier = key === this.key && !isFleeting ? this.kept : [];
    const files = JSON.stringify(vocabulary.files());
    // An alphabet or a list of classes that comes from the data has all that any clip needs, and its size changes no length.
    const isFromData = !recipe.text || !('file' in recipe.text.tokenizer && recipe.text.tokenizer.file);
    const lacksNothing = ({ leftOut }: SortedBlock) =>
      isFromData && !leftOut.some(({ code }) => code === 'outside-alphabet' || code === 'no-label');

    const kept = (await this.revisions.current()).map((revision, index) => {
      const old = earlier[index];
      const isGood = old?.revision === revision && (old.vocabulary === files || lacksNothing(old.block!));
      return { revision, vocabulary: files, block: isGood ? old.block : undefined };
    });
    // Blocks that cannot be used again are let go before their replacements are made.
    earlier = this.kept = [];
    const due = [...kept.keys()].filter((index) => !kept[index]!.block);
    const reads = this.dataset.catalogue.database.oneAhead(due, (index) =>
      read(index * BLOCK_PLACES, (index + 1) * BLOCK_PLACES),
    );
    for await (const [index, clips] of reads) kept[index]!.block = sort(clips);
    [this.key, this.kept] = [key, kept];
    return kept.map(({ block }) => block!);
  }
}
