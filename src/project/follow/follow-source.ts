import type { SourceProblem } from '../../formats/source.ts';
import { applyFacet, isEditedSql, resetEdits, resetFacet } from './apply-edits.ts';
import type { Catalogue } from '../catalogue.ts';
import { countChanges, facets, WHOLE_DATASET, type Edit, type Facet } from '../changes.ts';
import { Checkpoints, overlaid, type Checkpoint } from './checkpoint.ts';
import type { ColumnRun } from '../journal/edit-writer.ts';
import { ExpectedEdit } from './expected-edit.ts';
import { foldSteps } from '../journal/fold.ts';
import type { Journal } from '../journal/journal.ts';
import type { Project } from '../project.ts';
import { MANY_CHANGES } from '../sizes.ts';
import { bearsOn, Stage, stageChanged } from './stage-edits.ts';
import { followTwins } from './twins.ts';

const TIDY_AFTER_MS = 700;

/** The keys of the clips whose edits have changed. Null stands for too many to name. */
export type ChangedKeys = string[] | null;

function countIn(edits: Edit[], facet?: Facet): number {
  const isCounted = facet && bearsOn(facet);
  return edits.reduce((sum, edit) => sum + countChanges(edit, isCounted), 0);
}

/** One application of the journal to the rows. */
interface Round {
  /** The edits that have come or gone since the last round, and since any place in the journal. */
  news: Edit[];
  since: (bytes: number) => Edit[];
  /** The rows may lack any of the edits. */
  isWhole: boolean;
  expected: ExpectedEdit | null;
  /** The tables that it has made. */
  stages: Stage[];
}

/** Keeps one source's rows in line with its journal. */
export class SourceFollower {
  areRowsIn = false;
  private readonly journal: Journal;
  private readonly checkpoints: Checkpoints;
  private expected: ExpectedEdit | null = null;
  /** Checkpoints are written a moment after an edit, so that whoever waits for its result goes first. */
  private tidying: Promise<unknown> = Promise.resolve();
  private hurry = () => {};
  private firstReading: Promise<void> | undefined;
  /** How much of the journal the rows show. Null before any of it, and after a failure. */
  private applied: { generation: number; bytes: number } | null = null;
  private isPristine = true;
  /** The keys that no row has, each with a bit for every facet in which it is edited. */
  private readonly missing = new Map<string, number>();
  private stranded: SourceProblem[] | null = null;

  constructor(
    private readonly catalogue: Catalogue,
    private readonly source: number,
    { journal, cacheFolder }: Project,
  ) {
    this.journal = journal;
    this.checkpoints = new Checkpoints(catalogue.database, source, cacheFolder);
  }

  /** Reads the journal for the first time. It does not touch the rows. */
  readAhead(): Promise<void> {
    return (this.firstReading ??= this.checkpoints.load((earlier) => this.journal.catchUp(earlier)));
  }

  /** Takes changes of the edit that is being planned on the rows as they are. */
  async expect(id: string, run: ColumnRun): Promise<void> {
    await this.idle();
    if (this.expected?.id !== id) this.expected = new ExpectedEdit(this.catalogue.database, this.source, id, run.field);
    await this.expected.add(run);
  }

  async idle(): Promise<void> {
    this.hurry();
    await this.tidying;
  }

  /** Applies what is new in the journal, or with `everything`, all of it. */
  async follow(everything: boolean): Promise<ChangedKeys> {
    const { journal } = this;
    await this.readAhead();
    await journal.catchUp();
    const applied = this.applied?.generation === journal.generation ? this.applied : null;
    const news = applied ? journal.changedSince(applied.bytes) : [];
    const isWhole = everything || !applied;
    if (!isWhole && news.length === 0) {
      applied.bytes = journal.bytesRead;
      return [];
    }

    await this.idle();
    // The checkpoints are of the file that was read first.
    const mustReset = !applied && (!this.isPristine || journal.generation > 0);
    [this.applied, this.isPristine] = [null, false];
    if (mustReset) await this.reset();
    await this.apply(news, isWhole).catch(async () => {
      // Another process may have removed a checkpoint while it was being read. Any other failure comes again.
      await this.reset();
      await this.apply([], true);
    });
    const keys = isWhole || countIn(news) >= MANY_CHANGES ? null : new Set(news.flatMap((edit) => this.keysOf(edit)));
    await this.applyToHeirs(keys);
    this.applied = { generation: journal.generation, bytes: journal.bytesRead };
    return keys ? [...keys] : mustReset || journal.bytesRead > 0 ? null : [];
  }

  /** Damaged lines, and edits whose clip has gone. */
  problems(): SourceProblem[] {
    return this.journal.problems.concat((this.stranded ??= this.findStranded()));
  }

  private keysOf(edit: Edit): string[] {
    return [...this.journal.changesOf(edit)].flat().map(({ clip }) => clip);
  }

  private async reset(): Promise<void> {
    await this.idle();
    this.checkpoints.forget();
    this.missing.clear();
    this.stranded = null;
    this.journal.heirs.clear();
    await resetEdits(this.catalogue.database, this.source);
  }

  private async apply(news: Edit[], isWhole: boolean): Promise<void> {
    const { expected: planned, journal } = this;
    this.expected = null;
    const isExpected = !isWhole && planned && planned.rows >= MANY_CHANGES && news.some(({ id }) => id === planned.id);
    const stages: Stage[] = [];
    const lists = new Map<number, Edit[]>();
    const since = (bytes: number) => lists.get(bytes) ?? lists.set(bytes, journal.changedSince(bytes)).get(bytes)!;
    const worthKeeping: { base: Checkpoint; table: string }[] = [];
    try {
      for (const facet of facets) {
        const expected = isExpected && planned.facet === facet ? planned : null;
        const state = await this.applyToFacet(facet, { news, since, isWhole, expected, stages });
        if (state) worthKeeping.push(state);
      }
    } finally {
      const reading = worthKeeping.length > 0 ? journal.reading : null;
      this.tidying = new Promise<void>((resolve) => {
        this.hurry = resolve;
        setTimeout(resolve, reading ? TIDY_AFTER_MS : 0).unref();
      })
        .then(() => reading && this.checkpoints.add(reading, worthKeeping))
        .then(() => Promise.allSettled([planned, ...stages].map(async (stage) => stage?.drop())));
    }
  }

  /** Returns the facet's whole state, if that took enough work to be worth a checkpoint. */
  private async applyToFacet(facet: Facet, { news: all, since, isWhole, expected: planned, stages }: Round) {
    const { journal, source } = this;
    const { database } = this.catalogue;
    const isOwn = bearsOn(facet);
    const inFacet = (edits: Edit[]) => edits.filter((edit) => countChanges(edit, isOwn) > 0);
    const news = inFacet(all);
    if (!journal.hasEdited(facet) || (!isWhole && news.length === 0)) return null;
    const isLarge = isWhole || countIn(news, facet) >= MANY_CHANGES;
    const base = isLarge
      ? await this.checkpoints.best(facet, (bytes) => countIn(since(bytes), facet), MANY_CHANGES)
      : null;
    const edits = new Set(base ? inFacet(since(base.bytes)) : news);
    // A checkpoint from before an edit that has now been undone says nothing of the clips that only that edit changed.
    const goesBack = news.some((edit) => !edits.has(edit));
    if (goesBack) await resetFacet(database, source, facet);
    if (goesBack || isWhole) this.forgetMissing(facet);
    if (edits.size === 0 && !base?.file) return null;

    const stage = new Stage(database, this.source, facet);
    stages.push(stage);
    const expected = goesBack ? null : planned;
    const toFold = [...edits].filter(({ id }) => id !== expected?.id);
    await stageChanged(stage, journal, toFold, expected?.unsettled);
    await expected?.apply();
    const relation = base && (isWhole || goesBack) ? await this.checkpoints.under(base, stage.table) : stage.table;
    if ((await applyFacet(database, source, facet, relation, relation !== stage.table)) && this.areRowsIn)
      await this.noteMissing(facet, relation);
    const table = expected ? overlaid(expected.states, stage.table) : stage.table;
    return base && countIn([...edits], facet) >= MANY_CHANGES ? { base, table } : null;
  }

  private forgetMissing(facet: Facet): void {
    for (const [key, bits] of this.missing) this.missing.set(key, bits & ~(1 << facets.indexOf(facet)));
    this.stranded = null;
  }

  private async noteMissing(facet: Facet, relation: string): Promise<void> {
    const rows = await this.catalogue.database.manyRows<{ key: string; isEdited: boolean }>(
      ['key', 'isEdited'],
      `(SELECT key, ${isEditedSql(facet)} AS isEdited FROM ${relation} e
        ANTI JOIN (SELECT key FROM listed WHERE source = ${this.source}) USING (key))`,
    );
    const bit = 1 << facets.indexOf(facet);
    for (const { key, isEdited } of rows) {
      const others = (this.missing.get(key) ?? 0) & ~bit;
      this.missing.set(key, isEdited ? others | bit : others);
    }
    this.stranded = null;
    await followTwins(this.catalogue, this.source, this.journal, new Set(rows.map(({ key }) => key)));
  }

  /** What a clip inherits depends on the source, so it is applied last and is in no checkpoint. Adds the heirs to `keys`. */
  private async applyToHeirs(keys: Set<string> | null): Promise<void> {
    const { journal } = this;
    const { database } = this.catalogue;
    const heirs = [...journal.heirs].flatMap(([key, { from }]) =>
      !keys || keys.has(key) || keys.has(from) ? key : [],
    );
    if (heirs.length === 0) return;
    await this.idle();
    for (const key of heirs) keys?.add(key);
    for (const facet of facets) {
      const stage = new Stage(database, this.source, facet);
      await stage.add(heirs, foldSteps(journal.stepsOf(heirs, facet)));
      await stage.filled();
      await applyFacet(database, this.source, facet, stage.table);
      await stage.drop();
    }
  }

  /** Pieces are not named one by one: the clip that they were cut from stands for them. */
  private findStranded(): SourceProblem[] {
    const { journal } = this;
    const inherited = new Set([...journal.heirs.values()].map(({ from }) => from));
    const keys = [...this.missing].flatMap(([key, bits]) => (bits === 0 || key === WHOLE_DATASET ? [] : key));
    const cuts = journal.steps.of(keys, 'cut', 'all');
    const states = foldSteps(cuts);
    return keys.flatMap((key, at) => {
      const isPassedOn = inherited.has(key) && !states[at]!.replaced;
      if (isPassedOn || cuts[at]!.some(({ change }) => change.field === 'cut')) return [];
      const message = `"${key}" was edited, but the source no longer lists it under that id. The edit is kept.`;
      return { file: journal.path, line: null, message };
    });
  }
}
