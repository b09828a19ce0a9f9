import { oneAtATime } from '../../jobs/one-at-a-time.ts';
import type { Catalogue } from '../catalogue.ts';
import { TEXT_BLOCK_PLACES } from '../sizes.ts';

/** What is worked out from the clips' text. */
export interface Derivation<Value> {
  /** SQL for each of a row's texts. */
  texts: string[];
  /** The columns that `texts` read and that an edit can change. */
  inputs: string[];
  /** Boolean columns, one of which is true wherever an edit has changed an input. */
  flags: string[];
  make: (numbers: number[], ...texts: (string | null)[][]) => Value;
}

/** `digest` stands for the block's rows and the edits to them, as they were when `value` was made. */
export interface Block<Value> {
  digest: string;
  value: Value;
}

/** Keeps something that is worked out from text, for a block of clips at a time, so that an edit redoes one block. */
export class TextBlocks<Value> {
  /** A block that has not been made is absent. */
  blocks: (Block<Value> | undefined)[] = [];
  /** How many blocks have been made here, for whoever saves them to reset. */
  unsaved = 0;
  /** Gives the blocks of an earlier run, when they are first needed. */
  load: (() => Promise<typeof this.blocks>) | undefined;
  private revision = -1;
  private readonly inTurn = oneAtATime();
  /** In SQL: which rows may differ from the source's, and a hash of how. */
  private readonly edited: { condition: string; hash: string }[];

  constructor(
    private readonly catalogue: Catalogue,
    private readonly derivation: Derivation<Value>,
  ) {
    const hashOf = (columns: string[]) => `hash(n, hidden, ${columns.join(', ')})::HUGEINT`;
    this.edited = [
      ...[...derivation.flags, 'hidden'].map((condition) => ({ condition, hash: hashOf(derivation.inputs) })),
      // In another run, the same `n` may be another piece's.
      { condition: 'n < 0', hash: hashOf(['id', ...derivation.inputs]) },
    ];
  }

  /** The value of every block, up to date. */
  current(): Promise<Value[]> {
    return this.inTurn(async () => {
      if (this.load) this.blocks = await this.load();
      this.load = undefined;
      const { revision, count } = this.catalogue;
      if (revision !== this.revision) {
        const edits = await this.digestsOfEdits();
        for (let block = 0; block * TEXT_BLOCK_PLACES < count; block++) {
          const end = Math.min(count, (block + 1) * TEXT_BLOCK_PLACES);
          if (this.blocks[block]?.digest === `${end} ${edits.get(block) ?? 0}`) continue;
          this.blocks[block] = await this.makeBlock(block * TEXT_BLOCK_PLACES, end);
          this.unsaved++;
        }
        this.revision = revision;
      }
      return this.blocks.map((block) => block!.value);
    });
  }

  /** With one condition at a time, DuckDB unpacks only the text of the rows that meet it. */
  private async digestsOfEdits(): Promise<Map<number, string>> {
    const rows = this.edited.map(
      ({ condition, hash }) => `SELECT place, ${hash} AS hash FROM listed WHERE ${condition}`,
    );
    const digests = await this.catalogue.database.all<{ block: number; digest: string }>(
      `SELECT place // ${TEXT_BLOCK_PLACES} AS block, sum(hash)::VARCHAR AS digest FROM (${rows.join(' UNION ALL ')}) GROUP BY block`,
    );
    return new Map(digests.map(({ block, digest }) => [block, digest]));
  }

  /** The digest comes from the same statement as the rows, since an edit may fall between two. */
  private async makeBlock(first: number, end: number): Promise<Block<Value>> {
    const digest = this.edited
      .map(({ condition, hash }) => `coalesce(sum(${hash}) FILTER (${condition}), 0)`)
      .join(' + ');
    const array = (sql: string) => `coalesce(to_json(list(${sql}) FILTER (NOT hidden))::VARCHAR, '[]')`;
    const lists = ['n', ...this.derivation.texts].map(array);
    const block = await this.catalogue.database.one<{ digest: string; lists: string[] }>(
      `SELECT (${digest})::VARCHAR AS digest, [${lists.join(', ')}] AS lists
       FROM listed WHERE place >= ${first} AND place < ${end}`,
    );
    const [numbers, ...texts] = block.lists.map((json) => JSON.parse(json) as unknown);
    return {
      digest: `${end} ${block.digest}`,
      value: this.derivation.make(numbers as number[], ...(texts as string[][])),
    };
  }
}
