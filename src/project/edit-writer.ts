import { randomUUID } from 'node:crypto';
import { isTextFix } from '../fixes/schema.ts';
import { countClips, type Change, type Edit, type Field } from './changes.ts';
import { toColumns } from './journal-lines.ts';
import type { Journal } from './journal.ts';

export type AboutEdit = Pick<Edit, 'title' | 'fix' | 'where' | 'replays' | 'audited'>;

/** An edit with more changes than this is written in parts. */
const MOST_INLINE = 1000;
/** Few enough that reading a part again for the sake of one clip goes unnoticed. */
const PART_CHANGES = 4000;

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
    if (this.inline) {
      this.inline = changes = this.inline.concat(changes);
      if (changes.length <= MOST_INLINE) return;
      this.inline = null;
      await this.beforeNewFormat();
    }
    for (const change of changes) {
      const run = this.unwritten.get(change.field);
      if (!run) this.unwritten.set(change.field, [change]);
      else if (run.push(change) === PART_CHANGES) await this.writePart(change.field);
    }
  }

  /** Writes all but the edit's own line. */
  async flush(): Promise<void> {
    for (const field of [...this.unwritten.keys()]) await this.writePart(field);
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

  /** The next part is made while this one is written. */
  private async writePart(field: Field): Promise<void> {
    const columns = toColumns(this.unwritten.get(field)!);
    this.unwritten.delete(field);
    await this.writing;
    this.writing = this.journal.append({
      op: 'part',
      id: randomUUID(),
      edit: this.id,
      index: this.parts++,
      ...columns,
    });
    this.writing.catch(() => {});
  }
}
