import { describeDecoders } from '../audio/decoders.ts';
import { storeUnpacked } from '../audio/unpacked-store.ts';
import { auditTasks } from '../audit/tasks.ts';
import { augmentTasks } from '../augment/tasks.ts';
import { checkTasks } from '../align/tasks.ts';
import { deviceTasks } from '../devices/tasks.ts';
import { draftTasks } from '../draft/tasks.ts';
import { checksumFiles } from '../export/checksum.ts';
import { encodeParcel, writeParcel } from '../export/parcel.ts';
import type { RewriteOrder } from '../fixes/rewrite-task.ts';
import {
  clipAudio,
  clipExtent,
  clipFeatures,
  clipPeaks,
  clipSpectrogram,
  storedFeatures,
} from '../inspect/clip-tasks.ts';
import { measureFiles } from '../project/rows/measure-task.ts';
import { stampOf } from '../project/stamp.ts';
import { rehearse, trimmedLengths } from '../recipes/prepare.ts';
import { splitTasks } from '../vad/tasks.ts';

/** Everything that a worker process can do. Arguments and results are plain data. */
export const tasks = {
  ...auditTasks,
  ...splitTasks,
  ...augmentTasks,
  ...draftTasks,
  ...checkTasks,
  ...deviceTasks,
  measureFiles,
  trimmedLengths,
  rehearse,
  encodeParcel,
  writeParcel,
  checksumFiles,
  storeUnpacked,
  rewriteBlock: async (order: RewriteOrder) => (await import('../fixes/rewrite-task.ts')).rewriteBlock(order),
  stampFiles: (paths: string[]) => paths.map(stampOf),
  clipAudio,
  clipPeaks,
  clipSpectrogram,
  clipFeatures,
  clipExtent,
  storedFeatures,
  describeDecoders,
};
