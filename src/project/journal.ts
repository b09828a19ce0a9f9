import { randomUUID } from 'node:crypto';
import { open, stat } from 'node:fs/promises';
import * as z from 'zod';
import { hasCode, messageOf, UserError } from '../errors.ts';
import { fixSchema } from '../fixes/schema.ts';
import type { SourceProblem } from '../formats/source.ts';
import { changeSchema, foldSteps, type Change, type ClipEdits, type Edit, type Step } from './changes.ts';

const changes = z.array(changeSchema);
const stamped = { id: z.string(), at: z.string() };

const entrySchema = z.discriminatedUnion('op', [
  z.object({
    op: z.literal('edit'),
    ...stamped,
    title: z.string().optional(),
    fix: fixSchema.optional(),
    where: z.string().optional(),
    replays: z.string().optional(),
    audited: z.object({ recipe: z.unknown(), thresholds: z.record(z.string(), z.number()) }).optional(),
    /** How many `part` lines hold its earlier changes. It counts only if all of them are there. */
    parts: z.int().positive().optional(),
    changes,
  }),
  z.object({ op: z.literal('part'), id: z.string(), edit: z.string(), index: z.int().min(0), changes }),
  z.object({ op: z.enum(['undo', 'redo']), ...stamped, edit: z.string() }),
]);

type Entry = z.output<typeof entrySchema>;
export type AboutEdit = Pick<Edit, 'id' | 'title' | 'fix' | 'where' | 'replays' | 'audited'>;

/** Keeps a line to a few megabytes, however many clips an edit changes. */
const CHANGES_PER_LINE = 10_000;
const NEWLINE = 0x0a;

/**
 * The append-only record of edits. Its state is a fold over the file's lines, so any number of processes can append
 * and each catches up by reading on. Callers run one method at a time.
 */
export class Journal {
  /** Lines that could not be read, such as one cut short by a power failure. */
  readonly problems: SourceProblem[] = [];
  private readonly edits = new Map<string, Edit>();
  private readonly stepsByClip = new Map<string, Step[]>();
  /** The parts of edits whose own line has not come yet, by the edit's id. */
  private readonly parts = new Map<string, Change[][]>();
  /** For a clip whose key has changed: its former key, and its transcript in the source. */
  private readonly heirs = new Map<string, { from: string; sourceText: string | null }>();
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

  /** Oldest first, the undone ones too. */
  allEdits(): Edit[] {
    return [...this.edits.values()];
  }

  editWithId(id: string): Edit | undefined {
    return this.edits.get(id);
  }

  editedClips(): string[] {
    return [...this.stepsByClip.keys()];
  }

  stepsOf(clip: string): Step[] {
    const own = this.stepsByClip.get(clip) ?? [];
    const heir = this.heirs.get(clip);
    if (!heir) return own;
    // A transcript was written for one of the twins, and pieces stay with the key that they were cut from.
    const inherited = (this.stepsByClip.get(heir.from) ?? []).filter(
      ({ change }) => change.field !== 'replaced' && (change.field !== 'text' || change.source === heir.sourceText),
    );
    return [...inherited, ...own].sort((a, b) => Date.parse(a.edit.madeAt) - Date.parse(b.edit.madeAt));
  }

  /** The edits that were made to the key `from` also apply to `clip`. */
  inherit(clip: string, from: string, sourceText: string | null): void {
    this.heirs.set(clip, { from, sourceText });
    this.changedClips.add(clip);
  }

  /** The keys whose edits have all been passed on. */
  inheritedKeys(): Set<string> {
    const isWhole = (from: string) => !this.editsOf(from)?.replaced;
    return new Set([...this.heirs.values()].map(({ from }) => from).filter(isWhole));
  }

  /** Null when no edit in force touches the clip. */
  editsOf(clip: string): ClipEdits | null {
    return foldSteps(this.stepsOf(clip));
  }

  /** The clips whose edits have changed since the last call. */
  takeChangedClips(): string[] {
    for (const [clip, { from }] of this.heirs) if (this.changedClips.has(from)) this.changedClips.add(clip);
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
      if (entry && this.apply(entry)) ids.push(entry.id);
      else if (line) {
        const message = 'This line of the edit journal is damaged, and was skipped.';
        this.problems.push({ file: this.path, line: this.position.lines + 1, message });
      }
      this.position.bytes += end - start;
      this.position.lines += newline < 0 ? 0 : 1;
      start = end;
    }
    return ids;
  }

  async edit(all: Change[], about?: AboutEdit): Promise<void> {
    const head = { ...stamp(), ...about };
    const parts = Math.max(0, Math.ceil(all.length / CHANGES_PER_LINE) - 1);
    const run = (index: number) => all.slice(index * CHANGES_PER_LINE, (index + 1) * CHANGES_PER_LINE);
    for (let index = 0; index < parts; index++)
      await this.append({ op: 'part', id: randomUUID(), edit: head.id, index, changes: run(index) });
    await this.append({ op: 'edit', ...head, ...(parts > 0 && { parts }), changes: run(parts) });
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

  /** False for an edit that has lost one of its parts. */
  private apply(entry: Entry): boolean {
    if (entry.op === 'part') {
      if (!this.parts.has(entry.edit)) this.parts.set(entry.edit, []);
      this.parts.get(entry.edit)![entry.index] = entry.changes;
      return true;
    }
    let edit = this.edits.get(entry.op === 'edit' ? entry.id : entry.edit);
    if (entry.op === 'edit') {
      const { id, at, title, fix, where, replays, audited } = entry;
      const parts = Object.values(this.parts.get(id) ?? []);
      this.parts.delete(id);
      if (edit) return true;
      if (parts.length !== (entry.parts ?? 0)) return false;
      edit = {
        id,
        title,
        fix,
        where,
        replays,
        audited,
        changes: [...parts, entry.changes].flat(),
        undone: false,
        madeAt: at,
        at,
      };
      this.edits.set(id, edit);
      for (const change of edit.changes) {
        const step = { edit, change };
        if (!this.stepsByClip.get(change.clip)?.push(step)) this.stepsByClip.set(change.clip, [step]);
      }
      this.undoStack.push(edit);
      this.redoStack = [];
    } else {
      // Two processes may undo the same edit at once. It is undone once.
      if (!edit || edit.undone === (entry.op === 'undo')) return true;
      edit.undone = entry.op === 'undo';
      edit.at = entry.at;
      const [from, to] = edit.undone ? [this.undoStack, this.redoStack] : [this.redoStack, this.undoStack];
      const index = from.lastIndexOf(edit);
      if (index >= 0) from.splice(index, 1);
      to.push(edit);
    }
    for (const { clip } of edit.changes) this.changedClips.add(clip);
    return true;
  }

  /** The file was replaced, as a checkout or a text editor does, so it is read again from the top. */
  private forget(inode: number): void {
    for (const clip of this.stepsByClip.keys()) this.changedClips.add(clip);
    this.edits.clear();
    this.stepsByClip.clear();
    this.parts.clear();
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
