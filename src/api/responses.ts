import type { BucketPlan } from '../batching/planner.ts';
import type { BatchingSettings } from '../batching/settings.ts';
import type { BatchSummary, EpochTotals } from '../batching/summary.ts';
import type { ExportPreview } from '../export/preview.ts';
import type { ExportReport } from '../export/report.ts';
import type { ColumnMapping, SourceProblem } from '../formats/source.ts';
import type { MappingPreview } from '../formats/table/mapping.ts';
import type { Verification } from '../export/verify.ts';
import type { Relocation } from '../project/project-file.ts';
import type { Relocated } from '../project/relocate.ts';
import type { Heatmap } from '../inspect/clip-tasks.ts';
import type { ModelInput } from '../inspect/model-input.ts';
import type { JobStatus } from '../jobs/job-board.ts';
import type { Clip, ClipTotals } from '../project/clip.ts';
import type { EditResult } from '../project/editor.ts';
import type { Overview } from '../project/overview.ts';
import type { LeftOutGroup } from '../recipes/left-out.ts';
import type { RecipeChoice } from '../recipes/library.ts';
import type { Recipe } from '../recipes/schema.ts';
import type { AuditResponses } from './audit-methods.ts';
import type { AugmentResponses } from './augment-methods.ts';
import type { FolderListing } from './browse.ts';
import type { CheckResponses } from './check-methods.ts';
import type { ClusterResponses } from './cluster-methods.ts';
import type { DraftResponses } from './draft-methods.ts';
import type { Recent } from './recents.ts';
import type { SplitResponses } from './split-methods.ts';

export interface DatasetStatus {
  key: string;
  name: string;
  /** `format` is for people: "NeMo manifest". */
  sources: { path: string; format: string; canMapColumns: boolean; mapping: ColumnMapping | null }[];
  /** What to pass to `open`, as when changing the mapping. */
  paths: string[];
  relocations: Relocation[];
  /** Clips whose audio file is not there. */
  missing: number;
  /** Rises when the sources are read again, after which a clip's audio may be different. */
  readRevision: number;
  projectFolder: string;
  /** A folder that does not exist yet, outside the dataset. */
  suggestedExportFolder: string;
  phase: 'reading' | 'measuring' | 'ready';
  /** Rises whenever clips, measurements, edits or findings change, here or in another process. */
  revision: number;
  /** Rises whenever the recipe changes. */
  recipeRevision: number;
  recipe: Recipe;
  totals: ClipTotals;
  /** Rows and files that did not become clips. */
  badRows: number;
  /** Open findings, as last counted. Null until the dataset has been audited. */
  findings: { errors: number; warnings: number } | null;
  /** What undo and redo would act on, such as "Exclude a.wav". */
  undo: string | null;
  redo: string | null;
}

export type { EditResult, ExportPreview, FolderListing, Heatmap, ModelInput, Recent, RecipeChoice };

export interface EpochView {
  /** The recipe's settings with the request's laid over them. */
  settings: BatchingSettings;
  /** What "frames" counts under this recipe. */
  unit: 'frames' | 'samples';
  totals: EpochTotals;
  /** How many of `totals.clips` are augmented copies. */
  copies: number;
  /** The epoch in order, in at most 2,000 cells. A cell of several batches has their joint padding and names their worst. */
  strip: { firstBatch: number; batchCount: number; padding: number; cropped: number; worstBatch: number }[];
  /** The ten batches with the most wasted frames. */
  worst: BatchSummary[];
  dropped: LeftOutGroup[];
}

export interface BatchView extends BatchSummary {
  /** `frames` is the clip's own length; `keptFrames` is less when the batch crops it. A copy names its original. */
  items: {
    id: string;
    copyOf?: string;
    text: string | null;
    seconds: number;
    frames: number;
    keptFrames: number;
    tokens: number;
  }[];
}

export type ExportState =
  | { state: 'running'; folder: string; jobId: number }
  | { state: 'cancelled'; folder: string }
  | { state: 'failed'; folder: string; message: string }
  | {
      state: 'done';
      folder: string;
      elapsedSeconds: number;
      /** `files` and `renamed` hold only their first hundred. */
      report: Omit<ExportReport, 'leftOut' | 'modelLabelled'>;
      totals: { files: number; bytes: number; renamed: number; drafts: number; reusedShards: number };
      /** Python that loads each split, by its name. */
      snippets: Record<string, string>;
      leftOut: LeftOutGroup[];
    };

/** A response with `data` travels as bytes, with its other fields in a header; see `wire.ts`. */
export interface Responses
  extends AuditResponses, SplitResponses, AugmentResponses, CheckResponses, ClusterResponses, DraftResponses {
  /** Cheap: the page polls it. */
  status: { version: string; dataset: DatasetStatus | null; jobs: JobStatus[] };
  recents: Recent[];
  browse: FolderListing;
  /** Answers once the first rows are in. */
  open: DatasetStatus;
  previewMapping: MappingPreview;
  mapColumns: DatasetStatus;
  reload: DatasetStatus;
  relocate: Relocated;
  forgetRelocations: null;
  openDemo: DatasetStatus;
  close: null;
  cancelJob: null;

  /** `total` and `seconds` cover every clip that passes the filter. */
  clips: { total: number; seconds: number; clips: Clip[] };
  clip: Clip;
  /** The clip's row under this filter and sort. */
  locate: { index: number | null };
  /** Bad rows, then broken audio (which has an `id`); the first 5,000. */
  problems: { total: number; problems: (SourceProblem & { id: string | null })[] };
  overview: Overview;

  /** Answers once the edit is on disk. */
  edit: EditResult;
  undo: EditResult;
  redo: EditResult;

  /** A mono 16-bit WAV file, to play. */
  clipAudio: { data: Uint8Array };
  /** Float32: `columns` maxima, then `columns` minima. `peak` is the largest magnitude, which may exceed 1. */
  clipPeaks: { data: Uint8Array; columns: number; seconds: number; peak: number };
  clipSpectrogram: Heatmap;
  /** The recipe's features, as exported. Under a recipe of waveforms, log-mel with `exported` false. */
  clipFeatures: Heatmap & { exported: boolean };
  /** For a clip with `hasStoredFeatures`. */
  clipStoredFeatures: Heatmap;
  clipModelInput: ModelInput;

  /** `schema` is the JSON Schema of a recipe, with a description of each setting. */
  recipes: { choices: RecipeChoice[]; schema: Record<string, unknown> };
  setRecipe: Recipe;
  /** `key` is a path such as "batching.batchSize". */
  checkRecipe: { problems: { key: string; message: string }[] };
  saveRecipe: Recipe;
  shareRecipe: { path: string };

  /** These four wait for measuring to finish. */
  batches: EpochView;
  batch: BatchView;
  compareSamplers: { sampler: BatchingSettings['sampler']; totals: EpochTotals }[];
  /** One plan for each number of buckets, from 1 up. */
  planBuckets: BucketPlan[];

  previewExport: ExportPreview;
  startExport: ExportState;
  lastExport: ExportState | null;
  /** Opens it in a worker. `detail` is what it runs on, or how to get it. */
  probeGpu: { available: boolean; detail: string };
  verifyExport: Verification;
}
