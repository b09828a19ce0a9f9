import { randomUUID } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { hasCode, messageOf, UserError } from '../../errors.ts';
import type { SourceProblem } from '../../formats/source.ts';
import type { Change, ClipEdits, Edit, Facet, Field, Step } from '../changes.ts';
import { foldSteps, isUnedited } from './fold.ts';
import { appendLine, LineReader, readBytes, type Mark } from './journal-file.ts';
import {
  fromColumns,
  hashesOf,
  parseLine,
  partIdOf,
  partLine,
  type Columns,
  type Entry,
  type Part,
  type PartLine,
} from './journal-lines.ts';
import { JournalState } from './journal-state.ts';
import { singleEditReader, singlesAmong, type SingleEdits } from './single-edits.ts';
import { Steps } from './steps.ts';

/** Parts go to the disk while later ones are worked out, so that the edit's own line does not wait for them all. */
const PARTS_PER_SYNC = 16;

/** What an earlier reading found in the file up to a mark. If the file still begins so, these parts and edits need no parsing, and only the damaged lines need checking. */
export interface Reading extends Mark {
  parts: Part[];
  singles: SingleEdits;
  damagedLines: number[];
}

/**
 * The append-only record of edits. Its state is a fold over the file's lines, so any number of processes can append
 * and each catches up by reading on. Callers run one method at a time.
 */
export class Journal {
  /** Rises when the file has been replaced, as a checkout or a text editor does, and is read again from the top. */
  generation = 0;
  /** For a clip whose key has changed: its former key, and its transcript in the source. The edits of that key apply to it too. */
  readonly heirs = new Map<string, { from: string; sourceText: string | null }>();
  private state: JournalState;
  private sizeRead = 0;
  private isUnreliable = false;
  /** Parts that are known to be sound, by id. */
  private readonly trusted = new Map<string, Part>();

  constructor(readonly path: string) {
    this.state = this.emptyState(0);
  }

  /** Lines that could not be read, such as one cut short by a power failure. */
  get problems(): SourceProblem[] {
    return this.state.problems;
  }

  get nextUndo(): Edit | undefined {
    return this.state.undoStack.at(-1);
  }

  get nextRedo(): Edit | undefined {
    return this.state.redoStack.at(-1);
  }

  get basis(): number {
    return this.state.basis;
  }

  get bytesRead(): number {
    return this.state.reader.bytes;
  }

  get reading(): Reading {
    const damagedLines = this.problems.map(({ line }) => line!);
    const parts = this.allEdits().flatMap((edit) => edit.parts);
    return { ...this.state.reader.mark, parts, singles: singlesAmong(this.state.events), damagedLines };
  }

  /** Each clip's own steps, without those that it inherits. */
  get steps(): Steps {
    return this.state.steps;
  }

  /** Oldest first, the undone ones too. */
  allEdits(): Edit[] {
    return [...this.state.edits];
  }

  /** Whether any edit, in force or not, is of this facet. */
  hasEdited(facet: Facet): boolean {
    return this.state.facets.has(facet);
  }

  editWithId(id: string): Edit | undefined {
    return this.state.editWithId(id);
  }

  /** The edits that have come into force or gone out of it since the file had `bytes` bytes. */
  changedSince(bytes: number): Edit[] {
    const { edits, offsets } = this.state.events;
    const changed = new Set<Edit>();
    for (let at = edits.length - 1; at >= 0 && offsets[at]! >= bytes; at--)
      if (!changed.delete(edits[at]!)) changed.add(edits[at]!);
    return [...changed].reverse();
  }

  /** An edit's changes of some fields, a run at a time. */
  *changesOf({ changes, parts }: Edit, isWanted: (field: Field) => boolean = () => true): Generator<Change[]> {
    if (changes.length > 0) yield changes.filter(({ field }) => isWanted(field));
    for (const part of parts) if (isWanted(part.field)) yield this.steps.changesIn(part);
  }

  /** Each clip's steps, oldest first, with the undone and the inherited ones. */
  stepsOf(clips: string[], facet: Facet | null = null): Step[][] {
    const formerKeys = clips.flatMap((clip) => this.heirs.get(clip)?.from ?? []);
    const formerSteps = this.steps.of(formerKeys, facet, 'all').reverse();
    return this.steps.of(clips, facet, 'all').map((own, at) => {
      const heir = this.heirs.get(clips[at]!);
      if (!heir) return own;
      // A transcript was written for one of the twins, and pieces stay with the key that they were cut from.
      const inherited = formerSteps
        .pop()!
        .filter(
          ({ change }) => change.field !== 'replaced' && (change.field !== 'text' || change.source === heir.sourceText),
        );
      return [...inherited, ...own].sort((a, b) => a.edit.number - b.edit.number);
    });
  }

  /** Null when no edit in force touches the clip. */
  editsOf(clip: string, facet: Facet | null = null): ClipEdits | null {
    const [edits] = foldSteps(this.stepsOf([clip], facet));
    return isUnedited(edits!) ? null : edits!;
  }

  /**
   * Reads what has been appended, by this process or another. Says whether the file begins as `earlier` found it, which
   * only a first reading can tell.
   */
  async catchUp(earlier?: Reading | null): Promise<boolean> {
    const size = await this.look();
    let isAsBefore = false;
    if (earlier && this.bytesRead === 0 && earlier.bytes <= size) {
      for (const part of earlier.parts) this.trusted.set(part.id, part);
      // If the file is not as it was, its unchecked lines may be anything.
      isAsBefore = await this.readTo(earlier.bytes, { earlier }).then(
        () => this.state.reader.mark.checksum === earlier.checksum,
        () => false,
      );
      this.trusted.clear();
      if (!isAsBefore) this.state = this.emptyState(this.state.inode);
    }
    if (size !== this.sizeRead) await this.readTo(size);
    this.sizeRead = size;
    return isAsBefore;
  }

  revisit(op: 'undo' | 'redo', edit: Edit): Promise<void> {
    return this.append({ op, id: randomUUID(), at: new Date().toISOString(), edit: edit.id });
  }

  /** Resolves only once the entry is on disk and has been read back. */
  append(entry: Pick<Entry, 'op' | 'id' | 'at'> & Record<string, unknown>): Promise<void> {
    return this.write(entry.id, [Buffer.from(JSON.stringify(entry))], { sync: true });
  }

  /** It reaches the disk with its edit's own line, at the latest. */
  async appendPart(edit: string, index: number, columns: Columns): Promise<void> {
    const head = { op: 'part', id: randomUUID(), edit, index } as const;
    const line = partLine(head, columns);
    const { field, clips } = columns;
    const length = line.reduce((sum, piece) => sum + piece.length, 0);
    this.trusted.set(head.id, { ...head, field, offset: 0, length, hashes: hashesOf(clips) });
    await this.write(head.id, line, { sync: (index + 1) % PARTS_PER_SYNC === 0 }).finally(() =>
      this.trusted.delete(head.id),
    );
  }

  private async write(ownId: string, line: Uint8Array[], options: { sync: boolean }): Promise<void> {
    // Another process may leave a torn line between our look at the file's end and our write. Then we write again.
    for (let attempt = 0; attempt < 3; attempt++) {
      await appendLine(this.path, line, options).catch((error: unknown) => {
        throw new UserError('bad-project', `The edit was not saved to ${this.path}: ${messageOf(error)}`);
      });
      let isRead = false;
      await this.readTo(await this.look(), { onEntry: (id) => (isRead ||= id === ownId) });
      if (isRead) return;
    }
    throw new UserError('bad-project', `The edit was not saved: ${this.path} does not keep what is written to it.`);
  }

  private emptyState(inode: number): JournalState {
    this.sizeRead = 0;
    return new JournalState(inode, new LineReader(this.path), new Steps((part) => this.readPart(part)));
  }

  /** The file's size. If it is not the file that was read so far, all of that is forgotten. */
  private async look(): Promise<number> {
    const { size, ino } = await stat(this.path).catch((error: unknown) => {
      if (hasCode(error, 'ENOENT')) return { size: 0, ino: 0 };
      throw error;
    });
    if (ino !== this.state.inode || size < this.bytesRead || this.isUnreliable || !this.state.reader.endsAsRead) {
      if (this.bytesRead > 0) this.generation++;
      this.state = this.emptyState(ino);
      this.isUnreliable = false;
    }
    return size;
  }

  /** What `earlier` found sound is taken to be so. */
  private readTo(
    size: number,
    { onEntry, earlier }: { onEntry?: (id: string) => void; earlier?: Reading } = {},
  ): Promise<void> {
    const { reader, problems } = this.state;
    const damagedLines = earlier && new Set(earlier.damagedLines);
    const singleAt = earlier && singleEditReader(earlier.singles);
    return reader.readTo(size, (line, offset, isEnded) => {
      const single = singleAt?.(line, offset);
      if (single) {
        this.state.add(single, offset);
        return true;
      }
      const known = this.trusted.size > 0 ? this.trusted.get(partIdOf(line) ?? '') : undefined;
      const entry =
        known?.length === line.length
          ? { ...known, offset }
          : parseLine(line, offset, damagedLines?.has(reader.line) === false);
      if (entry && this.state.apply(entry, offset)) onEntry?.(entry.id);
      else if ((entry || isEnded) && line.some((byte) => byte > 0x20 || byte === 0)) {
        const message = 'This line of the edit journal is damaged, and was skipped.';
        problems.push({ file: this.path, line: reader.line, message });
      }
      return entry !== null;
    });
  }

  private readPart({ id, offset, length, hashes }: Part): Change[] {
    try {
      const line = JSON.parse(readBytes(this.path, offset, length).toString().trim()) as PartLine;
      if (line.id !== id || line.each.clip.length !== hashes.length) throw new Error('it has been rewritten.');
      return fromColumns(line);
    } catch (error) {
      this.isUnreliable = true;
      throw new UserError('bad-project', `${this.path} could not be read again, so try once more: ${messageOf(error)}`);
    }
  }
}
