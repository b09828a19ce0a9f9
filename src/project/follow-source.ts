import { join } from 'node:path';
import type { SourceProblem } from '../formats/source.ts';
import { applyFacet, isEditedSql, resetEdits } from './apply-edits.ts';
import type { Catalogue } from './catalogue.ts';
import { countChanges, facets, WHOLE_DATASET, type Edit, type Facet } from './changes.ts';
import { Checkpoint } from './checkpoint.ts';
import { foldSteps } from './fold.ts';
import type { Journal } from './journal.ts';
import type { Project } from './project.ts';
import { bearsOn, Stage, stageChanged } from './stage-edits.ts';
import { followTwins } from './twins.ts';

/** From this many changes on, they are worth a checkpoint, and their clips are not named one by one. */
const MANY_CHANGES = 5000;

/** The keys of the clips whose edits have changed. Null stands for too many to name. */
export type ChangedKeys = string[] | null;

const areMany = (edits: Edit[]) => edits.reduce((sum, edit) => sum + countChanges(edit), 0) >= MANY_CHANGES;

/** Keeps one source's rows in line with its journal. */
export class SourceFollower {
  areRowsIn = false;
  private readonly journal: Journal;
  private readonly folder: string;
  private checkpoint: Checkpoint;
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
    this.folder = join(cacheFolder, 'edits');
    this.checkpoint = Checkpoint.empty(this.folder);
  }

  /** Reads the journal for the first time. It does not touch the rows. */
  readAhead(): Promise<void> {
    return (this.firstReading ??= Checkpoint.read(this.catalogue.database, this.folder).then(async (checkpoint) => {
      if (await this.journal.catchUp(checkpoint?.index)) this.checkpoint = checkpoint!;
    }));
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

    const mustReset = !applied && !this.isPristine;
    [this.applied, this.isPristine] = [null, false];
    if (mustReset) await this.reset();
    const hadCheckpoint = this.checkpoint.index.bytes > 0;
    await this.apply(news, isWhole).catch(async (error: unknown) => {
      // Another process may have replaced the checkpoint while it was being read.
      if (!hadCheckpoint || !isWhole) throw error;
      await this.reset();
      await this.apply([], true);
    });
    const keys = isWhole || areMany(news) ? null : new Set(news.flatMap((edit) => this.keysOf(edit)));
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
    this.checkpoint = Checkpoint.empty(this.folder);
    this.journal.heirs.clear();
    await resetEdits(this.catalogue.database, this.source);
  }

  private async apply(news: Edit[], isWhole: boolean): Promise<void> {
    const { journal } = this;
    const { database } = this.catalogue;
    if (isWhole) {
      if (!this.checkpoint.exists) this.checkpoint = Checkpoint.empty(this.folder);
      this.missing.clear();
      this.stranded = null;
    }
    const { checkpoint } = this;
    const mayCheckpoint = isWhole || (areMany(news) && checkpoint.exists);
    const sinceCheckpoint = mayCheckpoint ? journal.changedSince(checkpoint.index.bytes) : [];
    const edits = [...new Set([...news, ...sinceCheckpoint])];
    const stages = facets
      .filter((facet) => edits.some((edit) => countChanges(edit, bearsOn(facet)) > 0))
      .map((facet) => new Stage(database, facet));
    try {
      for (const stage of stages) await stageChanged(stage, journal, edits);
      const tables = new Map(stages.map(({ facet, table }) => [facet, table]));
      for (const facet of facets) {
        const relation = isWhole ? await checkpoint.under(database, facet, tables.get(facet)) : tables.get(facet);
        if (relation && (await applyFacet(database, this.source, facet, relation)) && this.areRowsIn)
          await this.noteMissing(facet, relation);
      }
      if (areMany(sinceCheckpoint)) this.checkpoint = await checkpoint.next(database, journal.reading, tables);
    } finally {
      for (const stage of stages) await stage.drop();
    }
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
    for (const key of heirs) keys?.add(key);
    for (const facet of facets) {
      const stage = new Stage(database, facet);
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
