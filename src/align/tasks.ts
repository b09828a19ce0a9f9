// The check's work in a worker process.
import { closeSync, openSync, readSync } from 'node:fs';
import type { AudioSpan } from '../audio/decode.ts';
import { audioReason, type Reason } from '../recipes/left-out.ts';
import { convertModel } from './convert/wav2vec2.ts';
import { packEmissions, unpackEmissions, type Emissions } from './emissions.ts';
import { emissionsOf, listenTo, listenToWindow } from './listen.ts';
import type { CtcModel } from './model.ts';
import { findProvider } from './provider.ts';
import type { ClipScore } from './results.ts';
import { Scorer } from './score.ts';
import type { StoredEmissions } from './store.ts';

/** Long clips are handed back early, which keeps cancelling quick. */
const TASK_MS = 250;

const unpack = (packed: Uint8Array, { alphabet, frameSeconds }: CtcModel) =>
  unpackEmissions(packed, alphabet.symbols.length, frameSeconds);

function readStored({ file, offset, length }: StoredEmissions, model: CtcModel): Emissions | null {
  let handle: number | undefined;
  try {
    const packed = new Uint8Array(length);
    readSync((handle = openSync(file, 'r')), packed, 0, length, offset);
    return unpack(packed, model);
  } catch {
    return null;
  } finally {
    if (handle !== undefined) closeSync(handle);
  }
}

/** Null for a clip whose emissions have been deleted or damaged. */
function scoreStored(order: { model: CtcModel; clips: { text: string; stored: StoredEmissions }[] }) {
  const scorer = new Scorer(order.model.alphabet);
  const scores: (ClipScore | null)[] = [];
  const startedMs = performance.now();
  for (const { text, stored } of order.clips) {
    const emissions = readStored(stored, order.model);
    scores.push(emissions && scorer.score(text, emissions));
    if (performance.now() - startedMs > TASK_MS) break;
  }
  return scores;
}

/** It scores the packed emissions, so that the cache gives the very same score later. */
async function listenAndScore(order: {
  model: CtcModel;
  span: AudioSpan;
  seconds: number;
  text: string;
}): Promise<{ packed: Uint8Array; doubt: number } | Reason> {
  const { model, span, seconds, text } = order;
  try {
    const packed = packEmissions(await listenTo(model, span, seconds));
    return { packed, doubt: new Scorer(model.alphabet).score(text, unpack(packed, model)).doubt };
  } catch (error) {
    return audioReason(error);
  }
}

/** Milliseconds for a few clips of different lengths, once the model is warm. */
async function timeModel(model: CtcModel): Promise<number> {
  const hear = (seconds: number) =>
    emissionsOf(
      model,
      new Float32Array(seconds * model.sampleRateHz).map((_, at) => Math.sin(at / 9)),
    );
  await hear(1);
  const startedMs = performance.now();
  for (const seconds of [2, 4]) await hear(seconds);
  return performance.now() - startedMs;
}

export const checkTasks = {
  timeModel,
  convertModel,
  findProvider,
  listenToWindow,
  listenAndScore,
  scoreStored,
};
