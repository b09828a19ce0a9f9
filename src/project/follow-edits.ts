import type { SourceProblem } from '../formats/source.ts';
import type { Catalogue } from './catalogue.ts';
import { WHOLE_DATASET } from './changes.ts';
import type { Journal } from './journal.ts';
import { measureEditedSpans } from './measure-spans.ts';
import type { Project } from './project.ts';
import { followTwins } from './twins.ts';

/** Keeps a catalogue in line with its projects' journals. Callers run one method at a time. */
export class EditFollower {
  /** Rises with every edit, but not while measuring. */
  revision = 0;
  /** Told of the clips whose edits have changed, by their source and keys. */
  readonly listeners: ((source: number, keys: string[]) => void)[] = [];
  private isMeasured = false;

  constructor(
    private readonly projects: Project[],
    private readonly catalogue: Catalogue,
  ) {}

  /** Applies what has been appended since the last call to the rows that are in. */
  catchUp(): Promise<void> {
    return this.follow('changed');
  }

  /** Call it once every row is in and has its final key. */
  async rowsAreIn(): Promise<void> {
    for (const [source, { journal }] of this.projects.entries()) {
      await journal.catchUp();
      await followTwins(this.catalogue, source, journal);
    }
    await this.follow('all');
  }

  /** Call it once the source's rows are measured. From then on, edited spans are measured as they change. */
  async rowsAreMeasured(): Promise<void> {
    await measureEditedSpans(this.catalogue);
    this.isMeasured = true;
  }

  /** Damaged journal lines and, once every row is in, edits whose clip has gone. */
  async problems(areRowsIn: boolean): Promise<SourceProblem[]> {
    const problems: SourceProblem[] = [];
    for (const [source, { journal }] of this.projects.entries()) {
      const keys = areRowsIn ? journal.editedClips() : [];
      const known = await this.catalogue.idsOf(source, keys, 'listed');
      const inherited = journal.inheritedKeys();
      problems.push(...journal.problems);
      for (const key of keys.filter(
        (each) => !known.has(each) && !inherited.has(each) && isStrandedEdit(journal, each),
      )) {
        const message = `"${key}" was edited, but the source no longer lists it under that id. The edit is kept.`;
        problems.push({ file: journal.path, line: null, message });
      }
    }
    return problems;
  }

  private async follow(which: 'changed' | 'all'): Promise<void> {
    for (const [source, { journal }] of this.projects.entries()) {
      await journal.catchUp();
      const changed = journal.takeChangedClips();
      const keys = which === 'all' ? [...new Set([...changed, ...journal.editedClips()])] : changed;
      await this.catalogue.applyEdits(
        source,
        keys.map((key) => [key, journal.editsOf(key)]),
      );
      if (keys.length > 0 && this.isMeasured) await measureEditedSpans(this.catalogue);
      if (keys.length > 0) for (const listener of this.listeners) listener(source, keys);
      if (keys.length > 0 || which === 'all') this.revision++;
    }
  }
}

/** Pieces are not named one by one: the clip that they were cut from stands for them. */
function isStrandedEdit(journal: Journal, key: string): boolean {
  if (key === WHOLE_DATASET) return false;
  return journal.editsOf(key) !== null && !journal.stepsOf(key).some(({ change }) => change.field === 'cut');
}
