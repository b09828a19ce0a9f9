import * as z from 'zod';
import { gpuNames } from '../devices/names.ts';
import { numberFields, textFields } from '../project/filter.ts';
import { mappingSchema } from '../project/project-file.ts';
import { count, filter, inDataset, oneClip, path } from './arguments.ts';
import { auditRequests } from './audit-methods.ts';
import { augmentRequests } from './augment-methods.ts';
import { checkRequests } from './check-methods.ts';
import { clusterRequests } from './cluster-methods.ts';
import { draftRequests } from './draft-methods.ts';
import { exportRequest, pass } from './export-request.ts';
import { splitRequests } from './split-methods.ts';

/** Null is the source's order. */
const sort = z.object({ field: z.enum([...numberFields, ...textFields]), descending: z.boolean() }).nullable();
/** `batching` holds settings to try in place of the recipe's; nothing is saved. */
const epochPlan = inDataset.extend({
  filter,
  batching: z.record(z.string(), z.unknown()),
  copies: exportRequest.shape.copies,
  ...pass,
});

/** Every method of the API, with its arguments. `responses.ts` says what each returns. */
export const requests = {
  ...auditRequests,
  ...splitRequests,
  ...augmentRequests,
  ...draftRequests,
  ...checkRequests,
  ...clusterRequests,

  status: z.object({}),
  recents: z.object({}),
  browse: z.object({ path: path.nullable() }),
  /** Several paths are opened together. A mapping is remembered; null forgets it. */
  open: z.object({ paths: z.array(path).min(1), mapping: mappingSchema.nullable().optional() }),
  /** How a table's columns would be read. Without a mapping, the guess. */
  previewMapping: z.object({ path, mapping: mappingSchema.optional() }),
  /** Replaces the mapping of one of the open sources. Null goes back to recognising its format. */
  mapColumns: inDataset.extend({ path, mapping: mappingSchema.nullable() }),
  /** Reads the sources again. It happens by itself when a manifest changes, but not when only audio does. */
  reload: inDataset,
  /** Looks for missing audio in the folder `to`; with `from`, replaces that prefix. */
  relocate: inDataset.extend({ from: path.nullable(), to: path }),
  forgetRelocations: inDataset,
  openDemo: z.object({}),
  close: z.object({}),
  cancelJob: z.object({ id: z.int() }),

  clips: inDataset.extend({ filter, sort, offset: count, limit: count.max(1000) }),
  clip: oneClip,
  locate: oneClip.extend({ filter, sort }),
  problems: inDataset,
  overview: inDataset.extend({ filter }),

  edit: inDataset.extend({
    id: z.string(),
    text: z.string().optional(),
    keepsDraft: z.boolean().optional(),
    excluded: z.boolean().optional(),
  }),
  undo: inDataset,
  redo: inDataset,

  clipAudio: oneClip,
  clipPeaks: oneClip.extend({ columns: count.min(1).max(200_000) }),
  clipSpectrogram: oneClip.extend({
    startSeconds: z.number().min(0),
    endSeconds: z.number(),
    columns: count.min(1).max(4096),
  }),
  /** `which`: 'second' is the recipe's second feature, such as Tacotron's linear spectrogram. */
  clipFeatures: oneClip.extend({ which: z.enum(['first', 'second']).default('first') }),
  clipStoredFeatures: oneClip,
  clipModelInput: oneClip,

  recipes: z.object({}),
  /** A name from `recipes`, the path of a JSON file, or the settings themselves. */
  setRecipe: inDataset.extend({ recipe: z.union([z.string(), z.record(z.string(), z.unknown())]) }),
  checkRecipe: z.object({ recipe: z.unknown() }),
  /** Saves the project's recipe among the user's own. */
  saveRecipe: inDataset.extend({ name: z.string().min(1) }),
  /** Writes the project's recipe to a new file, to pass on. */
  shareRecipe: inDataset.extend({ path }),

  batches: epochPlan,
  batch: epochPlan.extend({ index: count }),
  compareSamplers: epochPlan,
  planBuckets: epochPlan.extend({ maxBuckets: count.min(1).max(100) }),

  previewExport: exportRequest,
  startExport: exportRequest,
  lastExport: inDataset,
  probeGpu: z.object({ device: z.enum(gpuNames) }),
  verifyExport: z.object({ folder: path }),
};

export type Method = keyof typeof requests;
/** What a caller sends. */
export type RequestOf<M extends Method> = z.input<(typeof requests)[M]>;
/** What a handler receives, with defaults filled in. */
export type ArgumentsOf<M extends Method> = z.output<(typeof requests)[M]>;
