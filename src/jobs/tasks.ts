import { describeDecoders } from '../audio/decoders.ts';
import { encodeParcel, writeParcel } from '../export/parcel.ts';
import { clipAudio, clipExtent, clipFeatures, clipPeaks, clipSpectrogram } from '../inspect/clip-tasks.ts';
import { measureFiles } from '../project/measure-task.ts';
import { trimmedLengths } from '../recipes/prepare.ts';

/** Everything that a worker process can do. Arguments and results are plain data. */
export const tasks = {
  measureFiles,
  trimmedLengths,
  encodeParcel,
  writeParcel,
  clipAudio,
  clipPeaks,
  clipSpectrogram,
  clipFeatures,
  clipExtent,
  describeDecoders,
};
