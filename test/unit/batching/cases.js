// Runs Earmark on the cases of test/interop/batching_references.py, and answers in the form that the libraries do there.
import { collate } from '../../../src/batching/collate.ts';
import { downsampleLabels, hubertCrop } from '../../../src/batching/crop.ts';
import { planEpoch } from '../../../src/batching/epoch.ts';
import { batchesOf, lengthsOf, settingsOf } from './clips.js';

const arrayTypes = {
  float32: Float32Array,
  float64: Float64Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
};

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));
const vector = (data) => ({ data, shape: [data.length] });

const toTensor = ({ dtype, shape, values }) => ({
  data: arrayTypes[dtype].from(values, dtype === 'int64' ? BigInt : Number),
  shape,
});

const fromTensor = ({ data, shape }) => ({
  dtype: Object.keys(arrayTypes).find((dtype) => data instanceof arrayTypes[dtype]),
  shape,
  values: Array.from(data, Number),
});

export const answers = {
  samplers: ({ lengths, settings }) =>
    batchesOf(planEpoch(lengthsOf(lengths), settingsOf(settings), { seed: 0, epoch: 0, evaluation: false })),

  /** Evaluation, like Lhotse without `shuffle`, takes clips in source order. */
  buckets: ({ lengths, settings }) =>
    batchesOf(planEpoch(lengthsOf(lengths), settingsOf(settings), { seed: 0, epoch: 0, evaluation: true })).sort(
      (a, b) => a[0] - b[0],
    ),

  collate: ({ items, options }) =>
    mapValues(
      collate(
        items.map((item) => mapValues(item, toTensor)),
        options,
      ),
      fromTensor,
    ),

  /** Sample n of a clip has the value n + 1 and label n the value n, so the result shows which were kept. */
  hubert({ clips, downsampling, pad }) {
    const targetSamples = (pad ? Math.max : Math.min)(...clips.map((clip) => clip.samples));
    const items = clips.map(({ samples, labels, draw }) => {
      const random = draw === null ? null : () => draw;
      const crop = hubertCrop({ sampleCount: samples, targetSamples, windowSamples: 400, hopSamples: 320, random });
      const speech = Float32Array.from({ length: samples }, (_, at) => at + 1);
      const text = BigInt64Array.from({ length: labels }, (_, at) => BigInt(at));
      return {
        speech: vector(speech.subarray(crop.startSample, crop.startSample + crop.sampleCount)),
        text: vector(downsampleLabels(text, downsampling).subarray(crop.firstLabel, crop.firstLabel + crop.labelCount)),
      };
    });
    const { speech, ...rest } = collate(items, { intPadValue: -1, floatPadValue: 0, notSequence: [] });
    const width = speech.shape[1];
    const sums = clips.map((_, row) => speech.data.subarray(row * width, (row + 1) * width).reduce((a, b) => a + b));
    return { speech: { shape: speech.shape, sums }, ...mapValues(rest, fromTensor) };
  },
};
