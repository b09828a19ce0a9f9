// Works out what the edits of some clips add up to, and hands that to DuckDB.
import { wellFormedJson } from '../../text/json-lists.ts';
import { facetColumns, nullsSql, storedSql } from './apply-edits.ts';
import { countChanges, facetOf, type ClipEdits, type Edit, type Facet, type Field } from '../changes.ts';
import type { Database } from '../rows/database.ts';
import { foldSteps } from '../journal/fold.ts';
import type { Journal } from '../journal/journal.ts';

/** How many clips are folded at once. */
const RUN_CLIPS = { least: 16_000, most: 256_000 };

/** A table of `key` and a facet's columns. */
export class Stage {
  readonly table: string;
  private adding: Promise<unknown>;

  constructor(
    private readonly database: Database,
    source: number,
    readonly facet: Facet,
  ) {
    this.table = `pending_${source}_${facet}`;
    this.adding = this.start(
      `CREATE OR REPLACE TEMP TABLE ${this.table} AS SELECT NULL::VARCHAR AS key, ${nullsSql(facet)} LIMIT 0`,
    );
  }

  /** DuckDB takes these in while the next are being worked out. */
  async add(keys: string[], states: ClipEdits[]): Promise<void> {
    if (keys.length === 0) return;
    const parameters: string[] = [];
    const valuesSql = (type: string, values: unknown[]) => {
      const isConstant = values.length > 1 && values.every((value) => value === values[0]);
      const list = `from_json($${parameters.push(wellFormedJson(isConstant ? [values[0]] : values))}, '["${type}"]')`;
      return isConstant ? `${list}[1]` : `unnest(${list})`;
    };
    const columns = Object.entries(facetColumns[this.facet]).map(([name, [type, valueOf]]) =>
      storedSql(name, valuesSql(type, states.map(valueOf))),
    );
    const sql = `INSERT INTO ${this.table} SELECT ${valuesSql('VARCHAR', keys)}, ${columns.join(', ')}`;
    await this.adding;
    this.adding = this.start(sql, parameters);
    await this.database.underWay();
  }

  /** Resolves when the table has every row. */
  async filled(): Promise<void> {
    await this.adding;
  }

  async drop(): Promise<void> {
    await this.database.all(`DROP TABLE IF EXISTS ${this.table}`);
  }

  private start(sql: string, parameters: string[] = []): Promise<unknown> {
    const running = this.database.all(sql, parameters);
    running.catch(() => {});
    return running;
  }
}

/** A piece gets its row when its cut comes into force, and the row then needs all that was ever done to it. */
export const bearsOn = (facet: Facet) => (field: Field) => facetOf[field] === facet || field === 'cut';

/** Each clip that the edits change in a facet, once, in runs. */
function* clipsOf(journal: Journal, edits: Edit[], facet: Facet, others: string[]): Generator<string[]> {
  const isWanted = bearsOn(facet);
  const seen = new Set(others);
  for (const { changes } of edits) for (const { clip, field } of changes) if (isWanted(field)) seen.add(clip);
  const small = [...seen];
  for (let start = 0; start < small.length; start += RUN_CLIPS.least) yield small.slice(start, start + RUN_CLIPS.least);

  const large = edits.filter(({ parts }) => parts.some(({ field }) => isWanted(field)));
  large.sort((a, b) => countChanges(a, isWanted) - countChanges(b, isWanted));
  for (const edit of large) {
    // Remembering a million clips takes time and memory, and is needless where none can come again.
    const isLast = edit === large.at(-1) && countChanges(edit) === edit.clipCount;
    for (const part of edit.parts.filter(({ field }) => isWanted(field))) {
      const clips = journal.steps.changesIn(part).map(({ clip }) => clip);
      yield isLast && seen.size === 0 ? clips : clips.filter((clip) => !seen.has(clip) && (isLast || seen.add(clip)));
    }
  }
}

/** Stages the state of every clip that the edits change and of some `others`, leaving out what clips inherit. */
export async function stageChanged(
  stage: Stage,
  journal: Journal,
  edits: Edit[],
  others: string[] = [],
): Promise<void> {
  const { steps } = journal;
  let runClips = RUN_CLIPS.least;
  let run: string[] = [];
  const fold = async () => {
    const rereadBefore = steps.reread;
    const lists = steps.of(run, stage.facet, 'state');
    // Where edits list their clips in different orders, a run draws on many parts. Longer runs read each less often.
    const used = lists.reduce((sum, { length }) => sum + length, run.length);
    if (steps.reread - rereadBefore > 4 * used) runClips = Math.min(4 * runClips, RUN_CLIPS.most);
    await stage.add(run, foldSteps(lists));
    run = [];
  };
  for (const clips of clipsOf(journal, edits, stage.facet, others)) {
    run = run.concat(clips);
    if (run.length >= runClips) await fold();
  }
  await fold();
  await stage.filled();
}
