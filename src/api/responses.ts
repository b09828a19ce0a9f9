import type { BucketPlan } from '../batching/planner.ts';
import type { BatchingSettings } from '../batching/settings.ts';
import type { BatchSummary, EpochTotals } from '../batching/summary.ts';
import type { ExportReport } from '../export/report.ts';
import type { SourceProblem } from '../formats/source.ts';
import type { JobStatus } from '../jobs/job-board.ts';
import type { Clip, ClipTotals } from '../project/clip.ts';
import type { Overview } from '../project/overview.ts';
import type { LeftOutGroup, Reason } from '../recipes/left-out.ts';
import type { Recipe } from '../recipes/schema.ts';
import type { TextPiece } from '../text/normalise.ts';

export interface DatasetStatus {
  key: string;
  name: string;
  /** `format` is for people: "NeMo manifest". */
  sources: { path: string; format: string }[];
  projectFolder: string;
  /** A folder that does not exist yet, outside the dataset. */
  suggestedExportFolder: string;
  phase: 'reading' | 'measuring' | 'ready';
  /** Rises whenever clips, measurements or edits change, here or in another process. */
  revision: number;
  /** Rises whenever the recipe changes. */
  recipeRevision: number;
  recipe: Recipe;
  totals: ClipTotals;
  /** Rows and files that did not become clips. */
  badRows: number;
  /** What undo and redo would act on, such as "Exclude a.wav". */
  undo: string | null;
  redo: string | null;
}

export interface Recent {
  name: string;
  /** What to pass to `open`. */
  paths: string[];
  format: string;
  /** ISO 8601. */
  openedAt: string;
  exists: boolean;
}

export interface FolderListing {
  path: string;
  parent: string | null;
  /** Folders first, then files that could be manifests or recipes. */
  entries: { name: string; path: string; isFolder: boolean }[];
  audioFiles: number;
}

/** What an edit, undo or redo changed. `ids` is empty when there was nothing to do. */
export interface EditResult {
  description: string;
  ids: string[];
}

/** Float32 values, time first: `columns` runs of `rows`, lowest row first. */
export interface Heatmap {
  data: Uint8Array;
  columns: number;
  rows: number;
  /** The left edge of the first column and the right edge of the last, in seconds into the clip. */
  startSeconds: number;
  endSeconds: number;
  /** "Spectrogram", "MFCC", "Log-mel". */
  title: string;
  /** "dB", or an empty string. */
  unit: string;
  /** The centre of each row, or null where rows are not frequencies. */
  rowCentresHz: number[] | null;
}

/** What the recipe makes of a clip. Times are seconds into the clip. */
export interface ModelInput {
  /** Why an export would leave the clip out. */
  leftOut: Reason | null;
  /** Each array that the model gets, such as `{name: 'features', shape: [312, 80]}`. */
  arrays: { name: string; shape: number[] }[];
  /** The part kept by trimming and cropping, or null when all of it is. */
  kept: { startSeconds: number; endSeconds: number; why: string } | null;
  text: {
    /** The transcript, with the characters that normalising erases marked. */
    pieces: TextPiece[];
    normalised: string;
    /** `id` is null for a character outside the alphabet. */
    tokens: { piece: string; id: number | null }[];
  } | null;
  classLabel: { name: string; id: number } | null;
  /** Runs of equal labels. */
  frameLabels: { startSeconds: number; endSeconds: number; label: string; id: number }[] | null;
}

export interface RecipeChoice {
  name: string;
  description: string;
  /** False for one that the user saved. */
  preset: boolean;
}

export interface EpochView {
  /** The recipe's settings with the request's laid over them. */
  settings: BatchingSettings;
  /** What "frames" counts under this recipe. */
  unit: 'frames' | 'samples';
  totals: EpochTotals;
  /** The epoch in order, in at most 2,000 cells. A cell of several batches has their joint padding and names their worst. */
  strip: { firstBatch: number; batchCount: number; padding: number; worstBatch: number }[];
  /** The ten batches with the most wasted frames. */
  worst: BatchSummary[];
  dropped: LeftOutGroup[];
}

export interface BatchView extends BatchSummary {
  /** `frames` is the clip's own length; `keptFrames` is less when the batch crops it. */
  items: { id: string; text: string | null; seconds: number; frames: number; keptFrames: number; tokens: number }[];
}

export interface ExportPreview {
  clips: number;
  seconds: number;
  estimatedBytes: number;
  /** What is known before decoding. The export may find more. */
  leftOut: LeftOutGroup[];
  /** Why this export cannot start, such as a file that is in the way. */
  refusal: string | null;
  /** The folder holds an earlier export, which this one replaces. */
  replaces: boolean;
  /** The same export from the command line. */
  command: string;
}

export type ExportState =
  | { state: 'running'; folder: string; jobId: number }
  | { state: 'cancelled'; folder: string }
  | { state: 'failed'; folder: string; message: string }
  | {
      state: 'done';
      folder: string;
      elapsedSeconds: number;
      report: Omit<ExportReport, 'leftOut'>;
      leftOut: LeftOutGroup[];
    };

/** A response with `data` travels as bytes, with its other fields in a header; see `wire.ts`. */
export interface Responses {
  /** Cheap: the page polls it. */
  status: { version: string; dataset: DatasetStatus | null; jobs: JobStatus[] };
  recents: Recent[];
  browse: FolderListing;
  /** Answers once the first rows are in. */
  open: DatasetStatus;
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
}
