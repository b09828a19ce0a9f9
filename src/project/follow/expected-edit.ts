import { adjusting, keepOriginalsSql } from './apply-edits.ts';
import type { Database } from '../rows/database.ts';
import type { ColumnRun } from '../journal/edit-writer.ts';
import { jsonBytes, parseList } from '../../text/json-lists.ts';
import { MANY_ROWS, STAGED_AT_ONCE } from '../sizes.ts';

/**
 * The new values of a large edit, handed to DuckDB while it is being written, so that it need not be read back and folded.
 * They hold for every clip that nothing else has changed meanwhile, because such changes settle their facet. New
 * transcripts wait in the column `stagedText`, which nothing else reads.
 */
export class ExpectedEdit {
  /** Clips in conflict with their source, whose earlier steps still count. They are left to the fold. */
  readonly unsettled: string[] = [];
  rows = 0;
  /** Has each changed clip's `n`. */
  private readonly table: string;
  private waiting: { numbers: number[]; texts: Uint8Array }[] = [];
  /** What all the clips are set to, for any field but the text. */
  private value: string | boolean | null = null;
  /** Only a clip that was retyped before can come back to its source's words. */
  private mayRestore = false;
  private adding: Promise<unknown> | undefined;

  constructor(
    private readonly database: Database,
    private readonly source: number,
    readonly id: string,
    readonly facet: ColumnRun['field'],
  ) {
    this.table = `expected_${source}`;
  }

  /**
   * Once it has been applied, and until the next edit: a relation of `key` and the facet's columns, as the fold would give
   * them. The source's own words hand a clip back to it.
   */
  get states(): string {
    const columns = {
      text: 'nullif(text, sourceText) AS text, hash(sourceText) AS oldSource, if(retyped, draftBy, NULL) AS draftBy',
      excluded: 'nullif(excluded, false) AS excluded',
    }[this.facet as string];
    // Under a plain join, DuckDB may hold every transcript in its hash table.
    const isChanged = `coalesce(n IN (FROM ${this.table}), false)`;
    return `(SELECT key, ${columns ?? `coalesce(${this.facet}, '') AS name`} FROM listed WHERE ${isChanged})`;
  }

  async add({ clips, numbers, same, each }: ColumnRun): Promise<void> {
    const conflicts = each.conflict ? parseList<boolean | null>(each.conflict) : [];
    this.unsettled.push(...conflicts.flatMap((conflict, at) => (conflict ? clips[at]! : [])));
    this.rows += clips.length;
    this.mayRestore ||= 'source' in each;
    this.value = same.to as string | boolean | null;
    this.waiting.push({ numbers, texts: each.to ?? jsonBytes([]) });
    if (this.waiting.reduce((sum, run) => sum + run.numbers.length, 0) >= STAGED_AT_ONCE) await this.send();
  }

  async apply(): Promise<void> {
    const { database, table, facet, source, value } = this;
    if (this.waiting.length > 0) await this.send();
    await this.adding;
    const update = (assignments: string) => `UPDATE listed SET ${assignments} FROM ${table} e WHERE listed.n = e.n`;
    const overOriginals = (assignments: string) =>
      `UPDATE listed SET ${assignments} FROM ${table} e, originals o WHERE listed.n = e.n AND o.n = e.n`;
    if (facet === 'excluded') await database.all(update('excluded = $1'), [value]);
    else if (facet !== 'text') {
      await database.all(keepOriginalsSql(`n IN (SELECT n FROM ${table})`));
      await database.all(update(`${facet} = $1, adjusted = true`), [value]);
      const asBefore = `${overOriginals(adjusting({ [facet]: `listed.${facet}` }))} AND o.${facet} IS NOT DISTINCT FROM $1`;
      await database.all(asBefore, [value]);
    } else {
      const isStaged = `source = ${source} AND stagedText IS NOT NULL`;
      const rewriteColumn = `ALTER TABLE listed ALTER text TYPE VARCHAR USING if(${isStaged}, stagedText, text)`;
      const markRetyped = this.mayRestore
        ? `UPDATE listed SET retyped = stagedText IS DISTINCT FROM sourceText WHERE ${isStaged};
           ${overOriginals('draftBy = o.draftBy')} AND NOT retyped AND listed.draftBy IS DISTINCT FROM o.draftBy`
        : `UPDATE listed SET retyped = true WHERE ${isStaged}`;
      await database.all(`
        ${this.rows < MANY_ROWS ? update('text = stagedText') : rewriteColumn};
        ${markRetyped};
        ${this.unstageSql}`);
    }
  }

  async drop(): Promise<void> {
    if (!this.adding) return;
    await this.database.all(`DROP TABLE IF EXISTS ${this.table}; DROP TABLE IF EXISTS ${this.table}_lists`);
    if (this.facet === 'text') await this.database.all(this.unstageSql);
  }

  /** Writing the column anew gives back the memory that its updates hold. */
  private get unstageSql(): string {
    return `ALTER TABLE listed ALTER stagedText TYPE VARCHAR USING if(source = ${this.source}, NULL, stagedText)`;
  }

  private async send(): Promise<void> {
    const { database, table, facet, waiting } = this;
    this.waiting = [];
    // An edit that was given up may have left texts behind.
    await (this.adding ??= database.all(
      `CREATE OR REPLACE TEMP TABLE ${table} (n INTEGER); ${facet === 'text' ? this.unstageSql : ''}`,
    ));
    await database.all(`CREATE OR REPLACE TEMP TABLE ${table}_lists (numbers BLOB, texts BLOB)`);
    await database.appendBytes(
      `${table}_lists`,
      waiting.map(({ numbers, texts }) => [jsonBytes(numbers), texts]),
    );
    const listed = (column: string, type: string) => `unnest(from_json(decode(${column}), '["${type}"]'))`;
    const rows = `SELECT ${listed('numbers', 'INTEGER')} AS n`;
    const first = waiting.reduce((least, { numbers }) => numbers.reduce((a, b) => Math.min(a, b), least), Infinity);
    const last = waiting.reduce((most, { numbers }) => numbers.reduce((a, b) => Math.max(a, b), most), -Infinity);
    const stage = `UPDATE listed SET stagedText = e.new FROM (${rows}, ${listed('texts', 'VARCHAR')} AS new FROM ${table}_lists) e
      WHERE listed.n = e.n AND listed.n BETWEEN ${first} AND ${last}`;
    this.adding = database.all(`INSERT INTO ${table} ${rows} FROM ${table}_lists; ${facet === 'text' ? stage : ''}`);
    this.adding.catch(() => {});
    await database.underWay();
  }
}
