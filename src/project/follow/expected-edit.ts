import { adjusting, COMPACT_TEXT_SQL, keepOriginalsSql } from './apply-edits.ts';
import type { Database } from '../rows/database.ts';
import type { ColumnRun } from '../journal/edit-writer.ts';
import { MANY_ROWS } from '../sizes.ts';

const ROWS_AT_ONCE = 32_768;

/** JSON lists, none of them empty, as one. */
const joinLists = (lists: Buffer[]) =>
  Buffer.concat([
    ...lists.flatMap((list, at) => [Buffer.from(at ? ',' : '['), list.subarray(1, -1)]),
    Buffer.from(']'),
  ]);

/**
 * The new values of a large edit, handed to DuckDB while it is being written, so that it need not be read back and folded.
 * They hold for every clip that nothing else has changed meanwhile, because such changes settle their facet.
 */
export class ExpectedEdit {
  /** Clips in conflict with their source, whose earlier steps still count. They are left to the fold. */
  readonly unsettled: string[] = [];
  rows = 0;
  private readonly table: string;
  private waiting: ColumnRun[] = [];
  /** What all the clips are set to, for any field but the text. */
  private value: string | boolean | null = null;
  private adding: Promise<unknown> | undefined;

  constructor(
    private readonly database: Database,
    source: number,
    readonly id: string,
    readonly facet: ColumnRun['field'],
  ) {
    this.table = `expected_${source}`;
  }

  /** A relation of `key` and the facet's columns, as the fold would give them. The source's own words hand a clip back to it. */
  get states(): string {
    const columns = {
      text: 'nullif(new, sourceText) AS text, hash(sourceText) AS oldSource, if(new = sourceText, NULL, draftBy) AS draftBy',
      excluded: 'nullif(new, false) AS excluded',
    }[this.facet as string];
    return `(SELECT key, ${columns ?? "coalesce(new, '') AS name"} FROM listed JOIN ${this.table} USING (n))`;
  }

  async add(run: ColumnRun): Promise<void> {
    const conflicts = JSON.parse(run.each.conflict?.toString() ?? '[]') as (boolean | null)[];
    this.unsettled.push(...conflicts.flatMap((conflict, at) => (conflict ? run.clips[at]! : [])));
    this.rows += run.clips.length;
    this.value = run.same.to as string | boolean | null;
    this.waiting.push({ ...run, clips: [], each: run.each.to ? { to: run.each.to } : {} });
    if (this.waiting.reduce((sum, { numbers }) => sum + numbers.length, 0) >= ROWS_AT_ONCE) await this.send();
  }

  async apply(): Promise<void> {
    const { database, table, facet } = this;
    if (this.waiting.length > 0) await this.send();
    await this.adding;
    const update = (assignments: string) => `UPDATE listed SET ${assignments} FROM ${table} e WHERE listed.n = e.n`;
    const overOriginals = (assignments: string) =>
      `UPDATE listed SET ${assignments} FROM ${table} e, originals o WHERE listed.n = e.n AND o.n = e.n`;
    if (facet === 'excluded') await database.all(update('excluded = new'));
    else if (facet !== 'text')
      await database.all(
        `
        ${keepOriginalsSql(`n IN (SELECT n FROM ${table})`)};
        ${update(`${facet} = new, adjusted = true`)};
        ${overOriginals(adjusting({ [facet]: 'new' }))} AND o.${facet} IS NOT DISTINCT FROM $1`,
        [this.value],
      );
    else
      await database.all(`
        ${update('text = new, retyped = new IS DISTINCT FROM sourceText')};
        ${overOriginals('draftBy = o.draftBy')} AND NOT retyped AND listed.draftBy IS DISTINCT FROM o.draftBy`);
  }

  async drop(): Promise<void> {
    if (!this.adding) return;
    await this.database.all(`DROP TABLE IF EXISTS ${this.table}; DROP TABLE IF EXISTS ${this.table}_lists`);
    if (this.facet === 'text' && this.rows >= MANY_ROWS) await this.database.all(COMPACT_TEXT_SQL);
  }

  private async send(): Promise<void> {
    const { database, table, facet, waiting: runs } = this;
    this.waiting = [];
    const numbers = Buffer.from(`[${runs.map((run) => run.numbers.join()).join()}]`);
    const texts = facet === 'text' ? joinLists(runs.map(({ each }) => each.to!)) : Buffer.from('[]');
    await (this.adding ??= database.all(
      `CREATE OR REPLACE TEMP TABLE ${table} (n INTEGER, new ${facet === 'excluded' ? 'BOOLEAN' : 'VARCHAR'})`,
    ));
    await database.all(`CREATE OR REPLACE TEMP TABLE ${table}_lists (numbers BLOB, texts BLOB)`);
    await database.appendBytes(`${table}_lists`, [numbers, texts]);
    const listed = (column: string, type: string) => `unnest(from_json(decode(${column}), '["${type}"]'))`;
    this.adding = database.all(
      `INSERT INTO ${table} SELECT ${listed('numbers', 'INTEGER')}, ${facet === 'text' ? listed('texts', 'VARCHAR') : '$1'} FROM ${table}_lists`,
      facet === 'text' ? [] : [this.value],
    );
    this.adding.catch(() => {});
  }
}
