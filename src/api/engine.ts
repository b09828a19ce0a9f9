import { UserError } from '../errors.ts';
import type { ExportRequest } from '../export/settings.ts';
import { sourceFormats } from '../formats/source.ts';
import { oneAtATime } from '../jobs/one-at-a-time.ts';
import type { Runtime } from '../jobs/runtime.ts';
import { Dataset } from '../project/dataset.ts';
import type { OpenOptions } from '../project/find-projects.ts';
import { rememberRecent } from './recents.ts';
import type { ExportState } from './responses.ts';
import { Workspace } from './workspace.ts';

/** What a window talks to: at most one open dataset. */
export class Engine {
  workspace: Workspace | null = null;
  private nextReloadMs = 0;
  private readonly inTurn = oneAtATime();

  constructor(readonly runtime: Runtime) {
    runtime.background.givesWay = true;
  }

  /** A dataset that fails to open leaves the current one as it is. */
  open(paths: string[], options?: OpenOptions): Promise<Workspace> {
    return this.inTurn(async () => {
      this.refuseWhileExporting();
      this.runtime.warmUp();
      const dataset = await Dataset.open(this.runtime, paths, options);
      const previous = this.workspace;
      const workspace = (this.workspace = new Workspace(dataset));
      await previous?.close();
      const { name, projects } = dataset;
      const recent = {
        name,
        paths: dataset.pathsToOpen,
        format: sourceFormats[projects[0].source.format],
      };
      // The dataset is open, whether or not it can be remembered.
      await rememberRecent(this.runtime.home, recent).catch(() => {});
      return workspace;
    });
  }

  /** Reads the open dataset's sources again. Edits are in the journal, so they are kept. */
  reload(workspace: Workspace): Promise<Workspace> {
    return this.inTurn(async () => {
      if (workspace !== this.workspace) return this.require({ dataset: workspace.key });
      this.refuseWhileExporting();
      this.workspace = new Workspace(await Dataset.open(this.runtime, workspace.dataset.pathsToOpen), workspace);
      await workspace.close();
      return this.workspace;
    });
  }

  /** A source that cannot be read just now leaves the old rows in place, and is tried again later. */
  async reloadIfStale(): Promise<void> {
    const { workspace } = this;
    if (!workspace?.dataset.isStale || this.isExporting || Date.now() < this.nextReloadMs) return;
    await this.reload(workspace).catch(() => (this.nextReloadMs = Date.now() + 5000));
  }

  /** In turn, so that it cannot start on a workspace that a reload is about to close. */
  startExport(request: Omit<ExportRequest, 'recipe'> & { dataset: string }): Promise<ExportState> {
    return this.inTurn(() => {
      const workspace = this.require(request);
      return Promise.resolve(workspace.startExport({ ...request, recipe: workspace.dataset.recipe }));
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
