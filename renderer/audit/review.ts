// The cursor of a review. Keys can come faster than the engine answers, so they are taken in order, and each acts on
// the finding that the cursor holds by then. A list that was read before the last edit was made is never used.
import { createStore } from 'zustand/vanilla';
import type { Responses } from '../../src/api/responses.ts';
import type { FindingGroup } from '../../src/audit/summary.ts';
import type { Condition } from '../../src/project/filter.ts';

export type Listed = Responses['findings']['findings'][number];

/** The list under review. */
export interface Scope {
  group: FindingGroup;
  /** Every group as it was when this one was opened, which tells what comes next even once this one is cleared. */
  among: FindingGroup[];
  filter: Condition[];
  accepted: boolean;
}

interface Spot {
  id: string | null;
  index: number;
}

export interface Cursor {
  index: number;
  finding: Listed;
  /** The finding has left the list, and `index` is that of the one after it. */
  isSettled?: boolean;
  /** The user has not chosen this finding, so if the last edit settled it too, the cursor goes on. */
  mayPass?: boolean;
  /** The related clip that is shown in place of the finding's own. */
  related?: string;
}

type Page = Responses['findings'] & { offset: number };

export interface ReviewState {
  scope: Scope | null;
  /** The findings around the cursor. */
  page: Page | null;
  cursor: Cursor | null;
  /** What has been done to findings since the page was read, in a word, by their key. */
  handled: ReadonlyMap<string, string>;
  /** Rises when the list should scroll to the cursor. */
  reveals: number;
  error: Error | null;
}

type List = (scope: Scope, part: { offset: number; limit: number; locate?: string }) => Promise<Responses['findings']>;

export const keyOf = ({ id, file, line, message }: Listed) => JSON.stringify(id ?? [file, line, message]);

const clamp = (index: number, total: number) => Math.max(0, Math.min(index, total - 1));
const findingAt = (page: Page, index: number) => page.findings[index - page.offset];
const spotOf = (cursor: Cursor | null): Spot => ({ id: cursor?.finding.id ?? null, index: cursor?.index ?? 0 });

const indicesOf = ({ findings, offset }: Page) => new Map(findings.map((finding, at) => [keyOf(finding), offset + at]));

/** Whether the page holds any of the old one's findings up to `index`. */
function overlaps(page: Page, old: Page, index: number): boolean {
  const indices = indicesOf(page);
  return old.findings.slice(0, index - old.offset + 1).some((finding) => indices.has(keyOf(finding)));
}

/** The cursor in a list that has been read again. If its finding has gone, its neighbours tell where it was. */
function carriedOver({ index, finding, related, mayPass }: Cursor, old: Page, page: Page): Cursor {
  const indices = indicesOf(page);
  const same = indices.get(keyOf(finding));
  if (same !== undefined) return { index: same, finding: findingAt(page, same)!, related };
  const moved = old.findings.map((each) => indices.get(keyOf(each)));
  const isKept = (at: number | undefined) => at !== undefined;
  const next =
    moved.slice(index - old.offset).find(isKept) ??
    (moved.findLast(isKept) ?? Math.min(old.offset, page.total) - 1) + 1;
  const passedTo = mayPass ? findingAt(page, next) : undefined;
  return passedTo ? { index: next, finding: passedTo } : { index: next, finding, related, isSettled: true };
}

export class Review {
  readonly store = createStore<ReviewState>(() => ({
    scope: null,
    page: null,
    cursor: null,
    handled: new Map(),
    reveals: 0,
    error: null,
  }));
  private readonly steps: (() => unknown)[] = [];
  private edits: Promise<unknown> = Promise.resolve();
  /** Rises with whatever makes a list that is on its way out of date. */
  private epoch = 0;
  private refreshing: 'no' | 'yes' | 'again' = 'no';
  /** Where each clip was handled, oldest first, for going back. */
  private readonly trail: { id: string; scope: Scope }[] = [];

  /** `margin` is how many findings are held on each side of the cursor. */
  constructor(
    private readonly list: List,
    private readonly margin = 150,
  ) {}

  get state(): ReviewState {
    return this.store.getState();
  }

  /** The cursor, if its finding is still there to be acted on. */
  get pending(): Cursor | null {
    const { cursor, handled } = this.state;
    return cursor && !cursor.isSettled && !handled.has(keyOf(cursor.finding)) ? cursor : null;
  }

  /** Runs `step` now, or once the steps before it have finished. A step that returns a promise holds up the rest. */
  inOrder(step: () => unknown): void {
    if (this.steps.push(step) === 1) void this.drain();
  }

  private async drain(): Promise<void> {
    for (; this.steps.length > 0; this.steps.shift()) {
      try {
        const result = this.steps[0]!();
        if (result instanceof Promise) await result;
      } catch (error) {
        // The keys behind it were meant for findings that never arrived.
        this.steps.length = 1;
        this.store.setState({ error: error as Error, cursor: null });
      }
    }
  }

  // The methods from here to `refresh` are for use inside a step.

  async open(scope: Scope, spot: Spot = { id: null, index: 0 }): Promise<void> {
    await this.edits;
    this.show(scope, await this.read(scope, spot), spot.index);
  }

  /** For a click, which may be on a row far from the page. */
  select(index: number, finding: Listed): Promise<void> | void {
    const { page, scope } = this.state;
    const listed = page && findingAt(page, index);
    if (!listed || keyOf(listed) !== keyOf(finding)) return this.open(scope!, { id: finding.id, index });
    this.place({ index, finding: listed });
  }

  /** Passes over the findings that have just been handled. `by` may be infinite. */
  move(by: number, mayPass = false): Promise<void> | void {
    if (this.moveWithinPage(by, mayPass) === null) return;
    return this.catchUp().then(() => {
      const index = this.moveWithinPage(by, false);
      return index === null ? undefined : this.open(this.state.scope!, { id: null, index });
    });
  }

  /** Notes that `edit`, which must not reject, is dealing with the finding under the cursor, and goes to the next. */
  handle(word: string, edit: Promise<unknown>): Promise<void> | void {
    const { scope, cursor, handled } = this.state;
    this.epoch++;
    this.edits = Promise.all([this.edits, edit]);
    this.trail.push({ id: cursor!.related ?? cursor!.finding.id!, scope: scope! });
    this.store.setState({
      cursor: { ...cursor!, mayPass: false },
      handled: new Map(handled).set(keyOf(cursor!.finding), word),
    });
    void this.refresh();
    return this.move(1, true);
  }

  /** Makes an undo or redo, and goes back to the finding of the clip that it names. */
  async revisit(step: () => Promise<string | null>): Promise<void> {
    await this.edits;
    this.epoch++;
    const id = await step();
    const { scope: current, cursor } = this.state;
    if (!current) return;
    if (id !== null) {
      const at = this.trail.findLastIndex((visit) => visit.id === id);
      const scope = { ...(this.trail[at]?.scope ?? current), filter: current.filter };
      const page = await this.read(scope, { id, index: cursor?.index ?? 0 });
      if (page.located !== null) {
        if (at >= 0) this.trail.splice(at, 1);
        return this.show(scope, page, page.located);
      }
    }
    await this.catchUp();
  }

  amendCursor(changes: Pick<Cursor, 'mayPass' | 'related'>): void {
    const { cursor } = this.state;
    this.epoch++;
    if (cursor) this.store.setState({ cursor: { ...cursor, ...changes } });
  }

  /** Reads the list again in the background, without holding up the keys. */
  async refresh(): Promise<void> {
    if (this.refreshing !== 'no') return void (this.refreshing = 'again');
    try {
      do this.refreshing = 'yes';
      while (!(await this.tryToCatchUp()) || this.refreshing !== 'yes');
    } catch (error) {
      this.store.setState({ error: error as Error, cursor: null });
    }
    this.refreshing = 'no';
  }

  private async catchUp(): Promise<void> {
    while (!(await this.tryToCatchUp()));
  }

  /** False if what it read was out of date by the time that it came. */
  private async tryToCatchUp(): Promise<boolean> {
    const { epoch } = this;
    await this.edits;
    const { scope, cursor: asked, page: old } = this.state;
    if (!scope) return true;
    let page = await this.read(scope, spotOf(asked));
    if (old && asked && page.offset > old.offset && !overlaps(page, old, asked.index)) {
      // So many have gone from before the cursor that its place may now lie before the page.
      page = await this.read(scope, { id: null, index: old.offset + this.margin });
    }
    if (epoch !== this.epoch) return false;

    const { cursor } = this.state;
    if (!cursor || !old || page.total === 0) {
      this.show(scope, page, 0);
      return true;
    }
    const placed = carriedOver(cursor, old, page);
    // Only the finding that was asked for is known to be gone. Another may just lie outside the page.
    if (cursor.finding !== asked?.finding && !indicesOf(page).has(keyOf(cursor.finding))) return false;
    this.epoch++;
    this.store.setState({ page, cursor: placed, handled: new Map(), error: null });
    return true;
  }

  /** Null once it has moved as far as it can. Otherwise the index that is wanted, which the page lacks. */
  private moveWithinPage(by: number, mayPass: boolean): number | null {
    const { page, cursor, handled } = this.state;
    if (!page || !cursor) return null;
    const from = cursor.index - (cursor.isSettled && by > 0 ? 1 : 0);
    if (by === 1 && from + 1 >= page.total) return null;
    const onward = Number.isFinite(by) ? Math.sign(by) : -Math.sign(by);
    for (let index = clamp(from + by, page.total); index >= 0 && index < page.total; index += onward) {
      const finding = findingAt(page, index);
      if (!finding) return index;
      if (handled.has(keyOf(finding))) continue;
      this.place({ index, finding, mayPass });
      break;
    }
    return null;
  }

  private place(cursor: Cursor | null): void {
    this.store.setState(({ reveals }) => ({ cursor, reveals: reveals + 1 }));
  }

  private show(scope: Scope, page: Page, wanted: number): void {
    const index = page.located ?? clamp(wanted, page.total);
    const finding = findingAt(page, index);
    this.epoch++;
    this.store.setState({ scope, page, handled: new Map(), error: null });
    this.place(finding ? { index, finding } : null);
  }

  /** The page around the spot's clip, or around its index if the list lacks that clip. */
  private async read(scope: Scope, { id, index }: Spot): Promise<Page> {
    const offset = Math.max(0, index - this.margin);
    const page = {
      offset,
      ...(await this.list(scope, { offset, limit: 2 * this.margin + 1, locate: id ?? undefined })),
    };
    const centre = page.located ?? clamp(index, page.total);
    const isCentred = Math.abs(centre - index) <= this.margin / 2 && findingAt(page, centre) !== undefined;
    return isCentred || page.total === 0 || centre === index ? page : this.read(scope, { id, index: centre });
  }
}
