import type { Epoch } from './epoch.ts';
import type { Lengths } from './lengths.ts';
import type { BatchingSettings } from './settings.ts';

export interface BatchSummary {
  index: number;
  clips: number;
  /** Frames that hold audio, after any crop. */
  realFrames: number;
  /** `clips` × `frameLength`: the real frames and the padding together. */
  paddedFrames: number;
  /** The padded rectangle's width. */
  frameLength: number;
  realTokens: number;
  /** `clips` × `tokenLength`. */
  paddedTokens: number;
  tokenLength: number;
  /** The share of `paddedFrames` that is not real, from 0 to 1. */
  padding: number;
  /** Audio lost by cropping to the shortest clip. */
  croppedSeconds: number;
}

export interface EpochTotals {
  /** Clips in batches. */
  clips: number;
  steps: number;
  padding: number;
  tokenPadding: number;
  realFrames: number;
  paddedFrames: number;
  /** The largest batch's `paddedFrames`. */
  largestFrames: number;
  /** That batch's padded input, as float32. */
  largestBytes: number;
  /** That batch's index; 0 when there are no batches. */
  largestBatch: number;
  croppedSeconds: number;
  /** Clips in no batch. */
  dropped: number;
}

const paddingShare = (real: number, padded: number) => (padded === 0 ? 0 : 1 - real / padded);

export function summariseEpoch(
  lengths: Lengths,
  settings: BatchingSettings,
  epoch: Epoch,
): { totals: EpochTotals; batches: BatchSummary[] } {
  const batches: BatchSummary[] = [];
  const sums = { realFrames: 0, paddedFrames: 0, realTokens: 0, paddedTokens: 0, croppedSeconds: 0 };
  let largestFrames = 0;
  let largestBatch = 0;
  for (let index = 0; index < epoch.starts.length - 1; index++) {
    const batch = summariseBatch(lengths, settings, epoch, index);
    batches.push(batch);
    sums.realFrames += batch.realFrames;
    sums.paddedFrames += batch.paddedFrames;
    sums.realTokens += batch.realTokens;
    sums.paddedTokens += batch.paddedTokens;
    sums.croppedSeconds += batch.croppedSeconds;
    if (batch.paddedFrames > largestFrames) {
      largestFrames = batch.paddedFrames;
      largestBatch = index;
    }
  }
  const totals = {
    clips: epoch.order.length,
    steps: batches.length,
    padding: paddingShare(sums.realFrames, sums.paddedFrames),
    tokenPadding: paddingShare(sums.realTokens, sums.paddedTokens),
    realFrames: sums.realFrames,
    paddedFrames: sums.paddedFrames,
    largestFrames,
    largestBytes: largestFrames * lengths.frameWidth * Float32Array.BYTES_PER_ELEMENT,
    largestBatch,
    croppedSeconds: sums.croppedSeconds,
    dropped: epoch.dropped.length,
  };
  return { totals, batches };
}

function summariseBatch(
  { samples, frames, tokens, sampleRateHz }: Lengths,
  { crop, padToFrames, padToTokens }: BatchingSettings,
  { order, starts }: Epoch,
  index: number,
): BatchSummary {
  const start = starts[index]!;
  const end = starts[index + 1]!;
  const clips = end - start;

  let frameLimit = 2 ** 31 - 1;
  let tokenLimit = 2 ** 31 - 1;
  let croppedSamples = 0;
  if (crop === 'shortest') {
    let shortest = order[start]!;
    for (let at = start; at < end; at++) {
      const clip = order[at]!;
      croppedSamples += samples[clip]!;
      if (samples[clip]! < samples[shortest]!) shortest = clip;
    }
    croppedSamples -= clips * samples[shortest]!;
    frameLimit = frames[shortest]!;
    tokenLimit = tokens[shortest]!;
  }

  let realFrames = 0;
  let realTokens = 0;
  let frameLength = padToFrames ?? 0;
  let tokenLength = padToTokens ?? 0;
  for (let at = start; at < end; at++) {
    const clip = order[at]!;
    const keptFrames = Math.min(frames[clip]!, frameLimit);
    const keptTokens = Math.min(tokens[clip]!, tokenLimit);
    realFrames += keptFrames;
    realTokens += keptTokens;
    frameLength = Math.max(frameLength, keptFrames);
    tokenLength = Math.max(tokenLength, keptTokens);
  }
  return {
    index,
    clips,
    realFrames,
    paddedFrames: clips * frameLength,
    frameLength,
    realTokens,
    paddedTokens: clips * tokenLength,
    tokenLength,
    padding: paddingShare(realFrames, clips * frameLength),
    croppedSeconds: croppedSamples / sampleRateHz,
  };
}
