import { UserError } from '../errors.ts';
import { sourceFormats } from '../formats/source.ts';
import { oneAtATime } from '../jobs/one-at-a-time.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { Dataset } from '../project/dataset.ts';
import { rememberRecent } from './recents.ts';
import { Workspace } from './workspace.ts';

/** What a window talks to: at most one open dataset. */
export class Engine {
  workspace: Workspace | null = null;
  private readonly inTurn = oneAtATime();

  constructor(readonly runtime: Runtime) {}

  /** A dataset that fails to open leaves the current one as it is. */
  open(paths: string[], projectFolder?: string): Promise<Workspace> {
    return this.inTurn(async () => {
      this.refuseWhileExporting();
      this.runtime.background.warmUp();
      this.runtime.foreground.warmUp();
      const dataset = await Dataset.open(this.runtime, paths, projectFolder);
      const previous = this.workspace;
      const workspace = (this.workspace = new Workspace(dataset));
      await previous?.close();
      const { name, projects } = dataset;
      const recent = {
        name,
        paths: projects.map(({ pathToOpen }) => pathToOpen),
        format: sourceFormats[projects[0].source.format],
      };
      // The dataset is open, whether or not it can be remembered.
      await rememberRecent(this.runtime.home, recent).catch(() => {});
      return workspace;
    });
  }

  closeDataset(): Promise<void> {
    return this.inTurn(async () => {
      this.refuseWhileExporting();
      const previous = this.workspace;
      this.workspace = null;
      await previous?.close();
    });
  }

  get isExporting(): boolean {
    return this.workspace?.lastExport?.state === 'running';
  }

  /** The open workspace, provided that it is the one the caller means. */
  require({ dataset }: { dataset: string }): Workspace {
    if (this.workspace?.key === dataset) return this.workspace;
    throw new UserError('no-dataset', 'That dataset is no longer open.');
  }

  shutDown(): Promise<void> {
    return this.inTurn(async () => {
      await this.workspace?.close();
      this.runtime.close();
    });
  }

  private refuseWhileExporting(): void {
    if (this.isExporting) throw new UserError('refused', 'An export is running. Wait for it, or cancel it first.');
  }
}
