import { randomUUID } from 'node:crypto';
import { open, stat } from 'node:fs/promises';
import * as z from 'zod';
import { hasCode, messageOf, UserError } from '../errors.ts';
import type { SourceProblem } from '../formats/source.ts';

const changeSchema = z.discriminatedUnion('field', [
  // `source` is the source's own transcript when the edit was made, which shows if it changes underneath.
  z.object({
    clip: z.string(),
    field: z.literal('text'),
    from: z.string().nullable(),
    to: z.string(),
    source: z.string().nullable(),
  }),
  z.object({ clip: z.string(), field: z.literal('excluded'), from: z.boolean(), to: z.boolean() }),
]);

const entrySchema = z.discriminatedUnion('op', [
  z.object({ op: z.literal('edit'), id: z.string(), at: z.string(), changes: z.array(changeSchema).min(1) }),
  z.object({ op: z.enum(['undo', 'redo']), id: z.string(), at: z.string(), edit: z.string() }),
]);

export type Change = z.output<typeof changeSchema>;
type Entry = z.output<typeof entrySchema>;

export interface Edit {
  id: string;
  changes: Change[];
  undone: boolean;
  /** When it was last made, undone or redone. ISO 8601. */
  at: string;
}

/** What the edits in force do to one clip. */
export interface ClipEdits {
  text: { to: string; source: string | null } | null;
  excluded: boolean;
}

const NEWLINE = 0x0a;

/**
 * The append-only record of edits. Its state is a fold over the file's lines, so any number of processes can append
 * and each catches up by reading on. Callers run one method at a time.
 */
export class Journal {
  /** Lines that could not be read, such as one cut short by a power failure. */
  readonly problems: SourceProblem[] = [];
  private readonly edits = new Map<string, Edit>();
  private readonly editsByClip = new Map<string, Edit[]>();
  private undoStack: Edit[] = [];
  private redoStack: Edit[] = [];
  private readonly changedClips = new Set<string>();
  private position = { inode: 0, bytes: 0, lines: 0 };

  constructor(readonly path: string) {}

  get nextUndo(): Edit | undefined {
    return this.undoStack.at(-1);
  }

  get nextRedo(): Edit | undefined {
    return this.redoStack.at(-1);
  }

  editedClips(): string[] {
    return [...this.editsByClip.keys()];
  }

  /** Null when no edit in force touches the clip. */
  editsOf(clip: string): ClipEdits | null {
    const edits = this.editsByClip.get(clip);
    if (!edits) return null;
    const result: ClipEdits = { text: null, excluded: false };
    for (const change of edits.flatMap((edit) => (edit.undone ? [] : edit.changes))) {
      if (change.clip !== clip) continue;
      if (change.field === 'excluded') result.excluded = change.to;
      // Typing the source's own words back hands the clip back to the source.
      else result.text = change.to === change.source ? null : change;
    }
    return result.text || result.excluded ? result : null;
  }

  /** The clips whose edits have changed since the last call. */
  takeChangedClips(): string[] {
    const clips = [...this.changedClips];
    this.changedClips.clear();
    return clips;
  }

  /** Reads what has been appended, by this process or another. Returns the ids of the entries read. */
  async catchUp(): Promise<string[]> {
    const { size, ino } = await stat(this.path).catch((error: unknown) => {
      if (hasCode(error, 'ENOENT')) return { size: 0, ino: 0 };
      throw error;
    });
    if (ino !== this.position.inode || size < this.position.bytes) this.forget(ino);
    if (size === this.position.bytes) return [];
    const file = await open(this.path, 'r');
    const { buffer, bytesRead } = await file
      .read({ buffer: Buffer.alloc(size - this.position.bytes), position: this.position.bytes })
      .finally(() => file.close());
    const ids: string[] = [];
    for (let start = 0; start < bytesRead;) {
      const newline = buffer.indexOf(NEWLINE, start);
      const end = newline < 0 ? bytesRead : newline + 1;
      const line = buffer.toString('utf8', start, end).trim();
      const entry = parseEntry(line);
      // An unfinished last line may still be being written.
      if (!entry && newline < 0) break;
      if (entry) {
        this.apply(entry);
        ids.push(entry.id);
      } else if (line) {
        const message = 'This line of the edit journal is damaged, and was skipped.';
        this.problems.push({ file: this.path, line: this.position.lines + 1, message });
      }
      this.position.bytes += end - start;
      this.position.lines += newline < 0 ? 0 : 1;
      start = end;
    }
    return ids;
  }

  edit(changes: Change[]): Promise<void> {
    return this.append({ op: 'edit', ...stamp(), changes });
  }

  revisit(op: 'undo' | 'redo', edit: Edit): Promise<void> {
    return this.append({ op, ...stamp(), edit: edit.id });
  }

  /** Resolves only once the entry is on disk and has been read back. */
  private async append(entry: Entry): Promise<void> {
    // Another process may leave a torn line between our look at the file's end and our write. Then we write again.
    for (let attempt = 0; attempt < 3; attempt++) {
      await this.writeLine(JSON.stringify(entry)).catch((error: unknown) => {
        throw new UserError('bad-project', `The edit was not saved to ${this.path}: ${messageOf(error)}`);
      });
      if ((await this.catchUp()).includes(entry.id)) return;
    }
    throw new UserError('bad-project', `The edit was not saved: ${this.path} does not keep what is written to it.`);
  }

  private async writeLine(line: string): Promise<void> {
    const file = await open(this.path, 'a+');
    try {
      const { size } = await file.stat();
      const { buffer } = await file.read(Buffer.of(NEWLINE), 0, 1, Math.max(0, size - 1));
      await file.appendFile(`${buffer[0] === NEWLINE ? '' : '\n'}${line}\n`);
      await file.sync();
    } finally {
      await file.close();
    }
  }

  private apply(entry: Entry): void {
    let edit = this.edits.get(entry.op === 'edit' ? entry.id : entry.edit);
    if (entry.op === 'edit') {
      if (edit) return;
      edit = { id: entry.id, changes: entry.changes, undone: false, at: entry.at };
      this.edits.set(edit.id, edit);
      for (const clip of new Set(edit.changes.map((change) => change.clip))) {
        if (!this.editsByClip.get(clip)?.push(edit)) this.editsByClip.set(clip, [edit]);
      }
      this.undoStack.push(edit);
      this.redoStack = [];
    } else {
      // Two processes may undo the same edit at once. It is undone once.
      if (!edit || edit.undone === (entry.op === 'undo')) return;
      edit.undone = entry.op === 'undo';
      edit.at = entry.at;
      const [from, to] = edit.undone ? [this.undoStack, this.redoStack] : [this.redoStack, this.undoStack];
      const index = from.lastIndexOf(edit);
      if (index >= 0) from.splice(index, 1);
      to.push(edit);
    }
    for (const { clip } of edit.changes) this.changedClips.add(clip);
  }

  /** The file was replaced, as a checkout or a text editor does, so it is read again from the top. */
  private forget(inode: number): void {
    for (const clip of this.editsByClip.keys()) this.changedClips.add(clip);
    this.edits.clear();
    this.editsByClip.clear();
    this.undoStack = [];
    this.redoStack = [];
    this.problems.length = 0;
    this.position = { inode, bytes: 0, lines: 0 };
  }
}

function stamp() {
  return { id: randomUUID(), at: new Date().toISOString() };
}

function parseEntry(line: string): Entry | null {
  try {
    return entrySchema.parse(JSON.parse(line));
  } catch {
    return null;
  }
}
