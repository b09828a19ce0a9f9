// Most lines of a long journal are edits of one field of one clip. A checkpoint lists what an open needs to know of
// them, so that each is parsed only if it is ever looked at.
import { facetOf, type Change, type Edit, type Field } from '../changes.ts';
import { hashOf } from './journal-lines.ts';

const fields = Object.keys(facetOf) as Field[];

/** Lines are copied end to end into buffers of at least this size. */
const STORE_BYTES = 2 ** 20;

/** In the order of the file. */
export interface SingleEdits {
  /** Where each line starts. */
  offsets: Float64Array;
  idHashes: Int32Array;
  clipHashes: Int32Array;
  /** Positions among `fields`. */
  fields: Uint8Array;
}

interface Line {
  id: string;
  at: string;
  changes: Change[];
}

/** An edit whose line is known to be sound. */
class UnparsedEdit implements Edit {
  number = 0;
  undone = false;
  private line: Line | undefined;
  private revisitedAt: string | undefined;

  constructor(
    readonly field: Field,
    readonly idHash: number,
    readonly clipHash: number,
    private readonly store: Buffer,
    private readonly start: number,
    private readonly end: number,
  ) {}

  get outline(): Edit['outline'] {
    return this;
  }

  private get parsed(): Line {
    return (this.line ??= JSON.parse(this.store.toString('utf8', this.start, this.end).trim()) as Line);
  }

  get id(): string {
    return this.parsed.id;
  }

  get changes(): Change[] {
    return this.parsed.changes;
  }

  get madeAt(): string {
    return this.parsed.at;
  }

  get at(): string {
    return this.revisitedAt ?? this.madeAt;
  }

  set at(time: string) {
    this.revisitedAt = time;
  }

  get parts(): Edit['parts'] {
    return [];
  }

  get clipCount(): number {
    return 1;
  }
}

/** Returns a function that is given each line in turn, and makes an edit of those that `singles` lists. */
export function singleEditReader(singles: SingleEdits): (line: Buffer, offset: number) => UnparsedEdit | null {
  let store = Buffer.alloc(0);
  let [next, used] = [0, 0];
  return (line, offset) => {
    if (offset !== singles.offsets[next]) return null;
    if (used + line.length > store.length) [store, used] = [Buffer.allocUnsafe(STORE_BYTES + line.length), 0];
    store.set(line, used);
    const at = next++;
    const field = fields[singles.fields[at]!]!;
    return new UnparsedEdit(field, singles.idHashes[at]!, singles.clipHashes[at]!, store, used, (used += line.length));
  };
}

function outlineOf(edit: Edit): Edit['outline'] {
  if (edit.outline) return edit.outline;
  const { id, changes, parts, clipCount, title, fix, where, replays, audited } = edit;
  const isPlain = (title ?? fix ?? where ?? replays ?? audited) === undefined;
  if (isPlain && changes.length === 1 && clipCount === 1 && parts.length === 0)
    return { field: changes[0]!.field, idHash: hashOf(id), clipHash: hashOf(changes[0]!.clip) };
}

/** `events` has each edit first at the line that made it. */
export function singlesAmong(events: { edits: Edit[]; offsets: number[] }): SingleEdits {
  let made = 0;
  const singles = events.edits.flatMap((edit, at) => {
    if (edit.number !== made) return [];
    made++;
    const outline = outlineOf(edit);
    return outline ? { offset: events.offsets[at]!, outline } : [];
  });
  return {
    offsets: Float64Array.from(singles, ({ offset }) => offset),
    idHashes: Int32Array.from(singles, ({ outline }) => outline.idHash),
    clipHashes: Int32Array.from(singles, ({ outline }) => outline.clipHash),
    fields: Uint8Array.from(singles, ({ outline }) => fields.indexOf(outline.field)),
  };
}

/** Edits by a hash. They are put in their places when one is first asked for, which an open may never do. */
export class EditsByHash {
  private readonly waiting: Edit[] = [];
  private readonly lists = new Map<number, Edit[]>();

  constructor(private readonly hashOfEdit: (edit: Edit) => number) {}

  add(edit: Edit): void {
    this.waiting.push(edit);
  }

  get isEmpty(): boolean {
    return this.waiting.length + this.lists.size === 0;
  }

  /** Those that may be of this text, oldest first. */
  of(text: string): Edit[] {
    for (const edit of this.waiting) {
      const hash = this.hashOfEdit(edit);
      if (!this.lists.get(hash)?.push(edit)) this.lists.set(hash, [edit]);
    }
    this.waiting.length = 0;
    return this.lists.get(hashOf(text)) ?? [];
  }
}
