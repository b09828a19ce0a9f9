import { setImmediate, setTimeout as sleep } from 'node:timers/promises';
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

/** `digest` stands for the block's rows and the edits to them, as they were when it was made. One without a value is in a file. */
interface Block<Value> {
  digest: string;
  value?: Value;
}

export const isUnedited = (digest: string) => digest.endsWith(' 0');

/** `lists` are JSON: each row's `n`, and then each of its texts. */
interface BlockRows {
  digest: string;
  lists: string[];
}

interface BlockStore<Value> {
  has(index: number, digest: string): boolean;
  read(index: number, digest: string): Value | null;
  write(index: number, digest: string, value: Value): Promise<boolean>;
}

/** Visiting this many blocks takes a few milliseconds. */
const BLOCKS_PER_TURN = 16;
/** An edit goes first. Blocks are still made meanwhile, slowly, since the edit itself may be waiting for them. */
const GIVE_WAY_MS = 100;

/** Keeps something that is worked out from text, for a block of clips at a time, so that an edit redoes one block. */
export class TextBlocks<Value> {
  private store: BlockStore<Value> | undefined;
  private readonly blocks: Block<Value>[] = [];
  /** Blocks as they are without edits, so that undoing a large one makes nothing again. */
  private readonly unedited: Block<Value>[] = [];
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

  /** Keeps blocks there from now on, where those of an earlier run may be too. Until then, they are in memory. */
  keepIn(store: BlockStore<Value>): Promise<void> {
    return this.inTurn(async () => {
      this.store = store;
      this.unedited.length = 0;
      for (const [index, block] of this.blocks.entries())
        if (block?.value && (await store.write(index, block.digest, block.value))) delete block.value;
    });
  }

  /** Brings every block up to date. */
  refresh(): Promise<void> {
    return this.inTurn(() => this.refreshNow());
  }

  /** Calls `visit` with each block's value, up to date. A value holds only until `visit` returns. */
  forEach(visit: (value: Value) => void): Promise<void> {
    return this.inTurn(async () => {
      await this.refreshNow();
      for (const [index, { digest, value }] of this.blocks.entries()) {
        if (index % BLOCKS_PER_TURN === BLOCKS_PER_TURN - 1) await setImmediate();
        // A block whose file was lost stays in memory, since another process may want that file for its own.
        const found = value ?? this.store!.read(index, digest);
        visit(found ?? (this.blocks[index] = this.blockFrom(await this.fetch(index))).value);
      }
    });
  }

  private async refreshNow(): Promise<void> {
    for (let isDone = this.catalogue.revision === this.revision; !isDone;) {
      const { revision } = this.catalogue;
      isDone = await this.makeAll(await this.findDue());
      if (isDone) this.revision = revision;
    }
  }

  /** Takes up the blocks that were made before. Returns the digests of the others, by index. */
  private async findDue(): Promise<Map<number, string>> {
    const { blocks, unedited, store } = this;
    const { count } = this.catalogue;
    const edits = await this.digestsOfEdits();
    const due = new Map<number, string>();
    for (let index = 0; index * TEXT_BLOCK_PLACES < count; index++) {
      const digest = `${this.endOf(index)} ${edits.get(index) ?? 0}`;
      if (blocks[index]?.digest === digest) continue;
      if (unedited[index]?.digest === digest) blocks[index] = unedited[index]!;
      else if (store?.has(index, digest)) blocks[index] = { digest };
      else due.set(index, digest);
    }
    return due;
  }

  /** Gives up, with false, on finding that edits have been undone meanwhile: the rest may then be due no longer. */
  private async makeAll(due: Map<number, string>): Promise<boolean> {
    const { blocks, unedited, store, catalogue } = this;
    for await (const [index, rows] of catalogue.database.oneAhead([...due.keys()], (each) => this.fetch(each))) {
      if (isUnedited(rows.digest) && !isUnedited(due.get(index)!)) return false;
      const { digest, value } = this.blockFrom(rows);
      blocks[index] = (await store?.write(index, digest, value)) ? { digest } : { digest, value };
      if (isUnedited(digest)) unedited[index] = blocks[index];
      if (catalogue.isBeingEdited && due.size > BLOCKS_PER_TURN) await sleep(GIVE_WAY_MS);
    }
    return true;
  }

  private endOf(index: number): number {
    return Math.min(this.catalogue.count, (index + 1) * TEXT_BLOCK_PLACES);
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
  private fetch(index: number): Promise<BlockRows> {
    const [first, end] = [index * TEXT_BLOCK_PLACES, this.endOf(index)];
    const digest = this.edited
      .map(({ condition, hash }) => `coalesce(sum(${hash}) FILTER (${condition}), 0)`)
      .join(' + ');
    const array = (sql: string) => `coalesce(to_json(list(${sql}) FILTER (NOT hidden))::VARCHAR, '[]')`;
    const lists = ['n', ...this.derivation.texts].map(array);
    return this.catalogue.database.one(
      `SELECT '${end} ' || (${digest}) AS digest, [${lists.join(', ')}] AS lists
       FROM listed WHERE place >= ${first} AND place < ${end}`,
    );
  }

  private blockFrom({ digest, lists }: BlockRows): Required<Block<Value>> {
    const [numbers, ...texts] = lists.map((json) => JSON.parse(json) as unknown);
    return { digest, value: this.derivation.make(numbers as number[], ...(texts as string[][])) };
  }
}
