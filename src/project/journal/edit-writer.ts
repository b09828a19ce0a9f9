import { randomUUID } from 'node:crypto';
import { isTextFix, type labelFields } from '../../fixes/schema.ts';
import { parseList } from '../../text/json-lists.ts';
import { countClips, type Change, type Edit, type Field } from '../changes.ts';
import { fromColumns, toColumns, type Columns } from './journal-lines.ts';
import type { Journal } from './journal.ts';
import { MOST_INLINE, PART_CHANGES } from '../sizes.ts';

export type AboutEdit = Pick<Edit, 'title' | 'fix' | 'where' | 'replays' | 'audited'>;

/** Changes that set one field of some clips, one each. `numbers` are the clips' `n`. */
export interface ColumnRun extends Columns {
  field: 'text' | 'excluded' | (typeof labelFields)[number];
  numbers: number[];
}

/** Writes one edit to a journal as its changes come, so that they are never all in memory. Nothing counts until `finish`. */
export class EditWriter {
  clips = 0;
  private readonly basis: number;
  private parts = 0;
  /** Null once there are too many. */
  private inline: Change[] | null = [];
  private readonly unwritten = new Map<Field, Change[]>();
  private writing = Promise.resolve();

  /** `beforeNewFormat` is called before anything is written that format 1 does not have. */
  constructor(
    private readonly journal: Journal,
    private readonly id: string = randomUUID(),
    private readonly beforeNewFormat: () => Promise<void> = () => Promise.resolve(),
  ) {
    this.basis = journal.basis;
  }

  /** A clip's changes come in one call. `clips` says how many clips they change. */
  async add(changes: Change[], clips = countClips(changes)): Promise<void> {
    this.clips += clips;
    if (this.inline && this.inline.length + changes.length <= MOST_INLINE) return void this.inline.push(...changes);
    if (this.inline) await this.leaveInline();
    for (const change of changes) {
      const run = this.unwritten.get(change.field);
      if (!run) this.unwritten.set(change.field, [change]);
      else if (run.push(change) === PART_CHANGES) await this.writeUnwritten(change.field);
    }
  }

  async addColumns(run: ColumnRun): Promise<void> {
    const { field, clips, same, each } = run;
    if (clips.length > MOST_INLINE) {
      if (this.inline) await this.leaveInline();
      this.clips += clips.length;
      return this.writePart(run);
    }
    const columns = Object.entries(each).map(([name, json]) => [name, parseList(json)]);
    const changes = fromColumns({ same: { field, ...same }, each: Object.fromEntries(columns) as { clip: string[] } });
    return this.add(changes, clips.length);
  }

  /** Writes all but the edit's own line. */
  async flush(): Promise<void> {
    for (const field of [...this.unwritten.keys()]) await this.writeUnwritten(field);
    await this.writing;
  }

  /** Resolves once the edit is on disk. */
  async finish(about: AboutEdit = {}): Promise<void> {
    await this.flush();
    const { id, inline, parts, clips } = this;
    const fitsFormat1 = (change: Change) => change.field === 'excluded' || (change.field === 'text' && !change.draftBy);
    if (inline && (about.fix || !inline.every(fitsFormat1))) await this.beforeNewFormat();
    const basis = about.fix && isTextFix(about.fix) ? this.basis : undefined;
    const body = inline ? { changes: inline } : { parts, clips };
    await this.journal.append({ op: 'edit', id, at: new Date().toISOString(), ...about, basis, ...body });
  }

  /** Waits for any write that is under way, as one may be when an edit is given up. */
  async idle(): Promise<void> {
    await this.writing.catch(() => {});
  }

  private async leaveInline(): Promise<void> {
    const changes = this.inline!;
    this.inline = null;
    await this.beforeNewFormat();
    await this.add(changes, 0);
  }

  private writeUnwritten(field: Field): Promise<void> {
    const changes = this.unwritten.get(field)!;
    this.unwritten.delete(field);
    return this.writePart(toColumns(changes));
  }

  /** The next part is made while this one is written. */
  private async writePart(columns: Columns): Promise<void> {
    await this.writing;
    this.writing = this.journal.appendPart(this.id, this.parts++, columns);
    this.writing.catch(() => {});
  }
}
