import { oneAtATime } from '../jobs/one-at-a-time.ts';
import type { Catalogue } from './catalogue.ts';

/** Few enough that working on one block holds nothing else up for longer than a frame. */
const BLOCK_PLACES = 4096;

export interface BlockRow {
  n: number;
  text: string | null;
  excluded: boolean;
}

/** `digest` stands for the block's rows and all edits to their transcripts, as they were when `value` was made. */
export interface Block<Value> {
  digest: string;
  value: Value;
}

/** Keeps something that is worked out from transcripts, for a block of clips at a time, so that an edit redoes one block. */
export class TextBlocks<Value> {
  blocks: Block<Value>[] = [];
  private revision = -1;
  private readonly inTurn = oneAtATime();

  /** Without `followsExcluding`, `make` must not depend on which rows are excluded. */
  constructor(
    private readonly catalogue: Catalogue,
    private readonly make: (rows: BlockRow[]) => Value,
    private readonly followsExcluding = false,
  ) {}

  /** The value of every block, and whether any had to be made anew. */
  current(): Promise<{ values: Value[]; hasChanged: boolean }> {
    return this.inTurn(async () => {
      const { revision, count, database } = this.catalogue;
      let hasChanged = false;
      if (revision !== this.revision) {
        const digests = await database.all<{ block: number; digest: string }>(
          `SELECT place // ${BLOCK_PLACES} AS block, ${this.digestSql} AS digest FROM listed WHERE ${this.editedSql} GROUP BY block`,
        );
        const edits = new Map(digests.map(({ block, digest }) => [block, digest]));
        for (let block = 0; block * BLOCK_PLACES < count; block++) {
          const end = Math.min(count, (block + 1) * BLOCK_PLACES);
          if (this.blocks[block]?.digest === `${end} ${edits.get(block) ?? null}`) continue;
          this.blocks[block] = await this.makeBlock(block * BLOCK_PLACES, end);
          hasChanged = true;
        }
        this.revision = revision;
      }
      return { values: this.blocks.map(({ value }) => value), hasChanged };
    });
  }

  private get editedSql(): string {
    return `(retyped OR hidden OR n < 0${this.followsExcluding ? ' OR excluded' : ''})`;
  }

  private get digestSql(): string {
    return `sum(hash(n, text, hidden${this.followsExcluding ? ', excluded' : ''})) FILTER (${this.editedSql})::VARCHAR`;
  }

  /** The digest comes from the same statement as the rows, since an edit may fall between two. */
  private async makeBlock(first: number, end: number): Promise<Block<Value>> {
    const { digest, json } = await this.catalogue.database.one<{ digest: string | null; json: string | null }>(
      `SELECT ${this.digestSql} AS digest, to_json(list({n: n, text: text, excluded: excluded}) FILTER (NOT hidden))::VARCHAR AS json
       FROM listed WHERE place >= ${first} AND place < ${end}`,
    );
    return { digest: `${end} ${digest}`, value: this.make((JSON.parse(json ?? 'null') as BlockRow[] | null) ?? []) };
  }
}
