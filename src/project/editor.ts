import { randomUUID } from 'node:crypto';
import { UserError } from '../errors.ts';
import { formatCount } from '../units.ts';
import type { Catalogue, ClipRow } from './catalogue.ts';
import { titleOf, type Change } from './changes.ts';
import type { AboutEdit, ColumnRun } from './journal/edit-writer.ts';
import type { EditFollower } from './follow/follow-edits.ts';
import {
  countOverruled,
  firstKeysOf,
  historyOf,
  nextTo,
  refuseTangledCuts,
  type HistoryEntry,
  type Revisit,
} from './journal/history.ts';
import type { Project } from './project.ts';

/** How many ids an EditResult names. */
const MOST_IDS = 100;

export interface EditResult {
  description: string;
  /** How many clips it changed, and the first hundred of those that the dataset now has. */
  count: number;
  ids: string[];
}

/** One step of the history, not yet made. */
export interface Proposal extends AboutEdit {
  /** By source. */
  changes: Change[][];
}

/** Takes changes of a proposal ahead of the rest, so that a large one is never all in memory. */
export interface Taker {
  /** They change `clips` clips. */
  changes(source: number, changes: Change[], clips?: number): Promise<void>;
  /** An edit that has these has nothing else. */
  columns(source: number, run: ColumnRun): Promise<void>;
}

export interface ClipChanges {
  text?: string;
  /** The new words are a model's too, so a draft stays one. */
  keepsDraft?: boolean;
  excluded?: boolean;
}

/** `changes` as the only ones of a proposal. */
export function inSource(source: number, changes: Change[]): Change[][] {
  return Array.from({ length: source + 1 }, (_, index) => (index === source ? changes : []));
}

interface Host {
  projects: Project[];
  catalogue: Catalogue;
  edits: EditFollower;
  /** Runs `work` on the latest edits, alone, and then takes up what it wrote. */
  exclusively<T>(work: (catchUp: () => Promise<void>) => Promise<T>): Promise<T>;
}

/** Makes, undoes and lists a dataset's edits. Each is on disk before its call resolves. */
export class Editor {
  constructor(private readonly host: Host) {}

  private get journals() {
    return this.host.projects.map(({ journal }) => journal);
  }

  /** `propose` sees every earlier edit, and no other edit of this process lands until its own has. It must not wait for one. */
  commit(propose: (take: Taker) => Promise<Proposal>): Promise<EditResult> {
    return this.host.exclusively(async (catchUp) => {
      const id = randomUUID();
      const writers = this.host.projects.map((project) => project.startEdit(id));
      const take: Taker = {
        changes: async (source, changes, clips) => {
          await this.noteFileLengths(source, changes);
          await writers[source]!.add(changes, clips);
        },
        columns: async (source, run) => {
          await writers[source]!.addColumns(run);
          await this.host.edits.expect(source, id, run);
        },
      };
      try {
        const { changes, ...about } = await propose(take);
        for (const [source, list] of changes.entries()) await take.changes(source, list);
        const due = writers.filter(({ clips }) => clips > 0);
        // A replayed fix that finds nothing to do is still kept, for the release after this one.
        if (due.length === 0 && about.replays !== undefined) due.push(writers[0]!);
        if (due.length === 0) return { description: 'Nothing changed', count: 0, ids: [] };
        // What can fill a disk goes first, before any source's share counts.
        for (const writer of due) await writer.flush();
        for (const writer of due) await writer.finish(about);
      } finally {
        for (const writer of writers) await writer.idle();
      }
      await catchUp();
      return this.resultOf(id);
    });
  }

  edit(id: string, { text, keepsDraft, excluded }: ClipChanges): Promise<EditResult> {
    return this.commit(async () => {
      const clip = await this.host.catalogue.get(id);
      const changes: Change[] = [];
      // Saving the same words again is how a conflict is settled in the edit's favour, and how a draft is accepted.
      if (text !== undefined && (text !== clip.text || clip.conflict || clip.draftBy !== null))
        changes.push(textChange(clip, text, keepsDraft ? clip.draftBy : null));
      if (excluded !== undefined && excluded !== clip.excluded)
        changes.push({ clip: clip.key, field: 'excluded', from: clip.excluded, to: excluded });
      return { changes: inSource(clip.source, changes) };
    });
  }

  /** Acts on the edit with this id, wherever it lies in the history; without one, on the last. */
  revisit(op: Revisit, editId?: string): Promise<EditResult> {
    return this.host.exclusively(async (catchUp) => {
      for (const project of this.host.projects) project.refuseIfNewer();
      const id = editId ?? nextTo(this.journals, op)?.id;
      const parts = this.partsOf(id);
      if (editId !== undefined && parts.length === 0) throw new UserError('bad-request', 'There is no such edit.');
      const due = parts.filter(({ edit }) => edit.undone !== (op === 'undo'));
      if (due.length === 0) return { description: `Nothing to ${op}`, count: 0, ids: [] };
      for (const { journal, edit } of due) refuseTangledCuts(journal, edit, op);
      for (const { journal, edit } of due) await journal.revisit(op, edit);
      await catchUp();
      const result = await this.resultOf(id!);
      const kept = due.reduce((sum, { journal, edit }) => sum + countOverruled(journal, edit), 0);
      const note = ` (it makes no difference to ${formatCount(kept, 'clip')} that ${kept === 1 ? 'was' : 'were'} retyped or cut later)`;
      return kept === 0 ? result : { ...result, description: result.description + note };
    });
  }

  /** What undo or redo would act on. */
  describeNext(op: Revisit): string | null {
    const next = nextTo(this.journals, op);
    return next ? titleOf(next) : null;
  }

  history(): HistoryEntry[] {
    return historyOf(this.journals);
  }

  private async noteFileLengths(source: number, changes: Change[]): Promise<void> {
    const ofAudio = changes.filter(
      (change) => change.field === 'span' || change.field === 'gainDb' || change.field === 'dcOffset',
    );
    if (ofAudio.length === 0) return;
    const wholeOf = new Map(changes.flatMap((change) => (change.field === 'cut' ? [[change.clip, change.of]] : [])));
    const keyOf = ({ clip }: Change) => wholeOf.get(clip) ?? clip;
    const rows = await this.host.catalogue.withKeys(['key', 'fileSamples', 'sampleRate'], source, [
      ...new Set(ofAudio.map(keyOf)),
    ]);
    const lengths = new Map(
      rows.map(({ key, fileSamples, sampleRate }) => [
        key,
        fileSamples && Number((fileSamples / sampleRate!).toFixed(3)),
      ]),
    );
    for (const change of ofAudio) Object.assign(change, { fileSeconds: lengths.get(keyOf(change)) ?? undefined });
  }

  private partsOf(id: string | undefined) {
    return this.journals.flatMap((journal, source) => {
      const edit = id === undefined ? undefined : journal.editWithId(id);
      return edit ? [{ journal, source, edit }] : [];
    });
  }

  private async resultOf(id: string): Promise<EditResult> {
    const parts = this.partsOf(id);
    const result: EditResult = { description: titleOf(parts[0]!.edit), count: 0, ids: [] };
    for (const { journal, source, edit } of parts) {
      const first = firstKeysOf(journal, edit, MOST_IDS - result.ids.length);
      const ids = await this.host.catalogue.idsOf(source, first);
      result.count += edit.clipCount;
      result.ids.push(...first.flatMap((key) => ids.get(key) ?? []));
    }
    return result;
  }
}

export function textChange(
  clip: Pick<ClipRow, 'key' | 'text' | 'sourceText'>,
  to: string,
  draftBy?: string | null,
): Change {
  return { clip: clip.key, field: 'text', from: clip.text, to, source: clip.sourceText, ...(draftBy && { draftBy }) };
}
