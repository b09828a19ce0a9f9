import type { SourceProblem } from '../../formats/source.ts';
import type { Catalogue } from '../catalogue.ts';
import type { ColumnRun } from '../journal/edit-writer.ts';
import { SourceFollower, type ChangedKeys } from './follow-source.ts';
import { measureEditedSpans } from '../rows/measure-spans.ts';
import type { Project } from '../project.ts';

/** Keeps a catalogue in line with its projects' journals. Callers run one method at a time. */
export class EditFollower {
  /** Rises with every edit, but not while measuring. */
  revision = 0;
  /** Told of the clips whose edits have changed, by their source and keys. */
  readonly listeners: ((source: number, keys: ChangedKeys) => void)[] = [];
  private readonly sources: SourceFollower[];
  private isMeasured = false;

  constructor(
    projects: Project[],
    private readonly catalogue: Catalogue,
  ) {
    this.sources = projects.map((project, source) => new SourceFollower(catalogue, source, project));
  }

  /** Starts to read the journals, beside whatever else is going on. A failure shows when they are first needed. */
  readAhead(): void {
    for (const source of this.sources) source.readAhead().catch(() => {});
  }

  /** Applies what has been appended since the last call to the rows that are in. */
  catchUp(): Promise<void> {
    return this.follow(false);
  }

  /** Call it once every row is in and has its final key. */
  rowsAreIn(): Promise<void> {
    for (const source of this.sources) source.areRowsIn = true;
    return this.follow(true);
  }

  /** Call it once the source's rows are measured. From then on, edited spans are measured as they change. */
  async rowsAreMeasured(): Promise<void> {
    await measureEditedSpans(this.catalogue);
    this.isMeasured = true;
  }

  /** Takes changes of an edit while it is being written, so that it need not be read back. */
  expect(source: number, id: string, run: ColumnRun): Promise<void> {
    return this.sources[source]!.expect(id, run);
  }

  /** Resolves when no checkpoint is being written. */
  async idle(): Promise<void> {
    await Promise.all(this.sources.map((source) => source.idle()));
  }

  /** Damaged journal lines and, once every row is in, edits whose clip has gone. */
  problems(): SourceProblem[] {
    return this.sources.flatMap((source) => source.problems());
  }

  private async follow(everything: boolean): Promise<void> {
    for (const [source, follower] of this.sources.entries()) {
      const keys = await follower.follow(everything);
      if (keys?.length !== 0) {
        this.catalogue.revision++;
        if (this.isMeasured) await measureEditedSpans(this.catalogue);
        for (const listener of this.listeners) listener(source, keys);
      }
      if (keys?.length !== 0 || everything) this.revision++;
    }
  }
}
