// Runs a CTC model, in a worker. Long audio goes through it a window at a time, so memory does not grow with length.
import { loadClip, type AudioSpan } from '../audio/decode.ts';
import { AudioError } from '../audio/errors.ts';
import { messageOf, UserError } from '../errors.ts';
import { loadModel } from '../models/session.ts';
import type { Alphabet } from './alphabet.ts';
import { joinEmissions, type Emissions } from './emissions.ts';
import type { CtcModel } from './model.ts';

/** Attention costs the square of the length, and these models learnt from clips of about this length. */
const WINDOW_SECONDS = 20;
/** Heard on each side of a window, and then dropped. */
const CONTEXT_SECONDS = 1.5;
/** Shorter audio is padded, since the convolutions need a few hundred samples for one frame. */
const SHORTEST_SECONDS = 0.1;

/** Frames of a span. The last window has no end, and takes what is left. */
export interface Window {
  firstFrame: number;
  endFrame: number | null;
}

/** Windows of equal length that cover so many seconds. Each can run in a worker of its own. */
export function windowsOf({ frameSeconds }: CtcModel, seconds: number): Window[] {
  const count = Math.max(1, Math.ceil((seconds - 2 * CONTEXT_SECONDS) / WINDOW_SECONDS));
  const edge = (index: number) => Math.round((seconds * index) / count / frameSeconds);
  return Array.from({ length: count }, (_, index) => ({
    firstFrame: edge(index),
    endFrame: index < count - 1 ? edge(index + 1) : null,
  }));
}

function modelInput({ sampleRateHz, standardises }: CtcModel, samples: Float32Array): Float32Array {
  let [sum, squares] = [0, 0];
  for (const sample of samples) {
    sum += sample;
    squares += sample * sample;
  }
  if (!Number.isFinite(squares)) throw new AudioError('non-finite', 'The audio has samples that are not numbers.');
  const count = Math.max(1, samples.length);
  const mean = standardises ? sum / count : 0;
  const scale = standardises ? (Math.max(0, squares / count - mean * mean) + 1e-7) ** -0.5 : 1;
  const input = new Float32Array(Math.max(samples.length, Math.ceil(SHORTEST_SECONDS * sampleRateHz)));
  for (let at = 0; at < samples.length; at++) input[at] = (samples[at]! - mean) * scale;
  return input;
}

/** Log-softmax over the alphabet. Special tokens, which stand for no sound, count as the blank. */
function logProbabilities(logits: Float32Array, outputs: number, { symbols, blank, separator }: Alphabet) {
  const width = symbols.length;
  const values = new Float32Array((logits.length / outputs) * width);
  const shares = new Float64Array(width);
  for (let from = 0, to = 0; from < logits.length; from += outputs, to += width) {
    let [largest, sum] = [-Infinity, 0];
    for (let id = 0; id < outputs; id++) largest = Math.max(largest, logits[from + id]!);
    shares.fill(1e-30);
    for (let id = 0; id < outputs; id++) {
      const share = Math.exp(logits[from + id]! - largest);
      shares[symbols[id] || id === separator ? id : blank]! += share;
      sum += share;
    }
    for (let id = 0; id < width; id++) values[to + id] = Math.min(0, Math.log(shares[id]! / sum));
  }
  return values;
}

/** One run of the model, on samples at its rate. */
export async function emissionsOf(model: CtcModel, samples: Float32Array): Promise<Emissions> {
  const { alphabet, frameSeconds, name, provider } = model;
  const input = modelInput(model, samples);
  const { session, Tensor } = await loadModel(model.graph, provider);
  const feedOf = (inputName: string) => {
    if (inputName !== 'attention_mask') return new Tensor('float32', input, [1, input.length]);
    const declared = session.inputMetadata.find((each) => each.name === inputName);
    return declared?.isTensor && declared.type === 'int32'
      ? new Tensor('int32', new Int32Array(input.length).fill(1), [1, input.length])
      : new Tensor('int64', new BigInt64Array(input.length).fill(1n), [1, input.length]);
  };
  const advice = provider === 'cpu' ? '' : ` It ran on ${provider}; choose the device cpu to do without the GPU.`;
  const unfit = (reason: string) =>
    new UserError('bad-request', `${name} could not be run as a CTC model that takes a waveform: ${reason}${advice}`);
  const feeds = Object.fromEntries(session.inputNames.map((each) => [each, feedOf(each)]));
  const results = await session.run(feeds).catch((error: unknown) => Promise.reject(unfit(messageOf(error))));
  const { dims, data } = results.logits ?? results[session.outputNames[0]!]!;
  const [, frames = 0, outputs = 0] = dims;
  const width = alphabet.symbols.length;
  // Tokenizers add a few special tokens that the model may or may not have outputs for.
  if (dims.length !== 3 || !(data instanceof Float32Array) || Math.abs(outputs - width) > 8)
    throw unfit(`its output has the shape [${dims.join(', ')}], and its vocabulary has ${width} symbols.`);
  if (Math.abs(frames - input.length / model.sampleRateHz / frameSeconds) > 3)
    throw unfit(`it does not give a frame for every ${frameSeconds * 1000} ms, as its config.json says.`);
  return { frames, width, frameSeconds, values: logProbabilities(data, outputs, alphabet) };
}

export interface WindowOrder {
  model: CtcModel;
  span: AudioSpan;
  window: Window;
}

/** Decodes only the window and its context. */
export async function listenToWindow({ model, span, window }: WindowOrder): Promise<Emissions> {
  const { firstFrame, endFrame } = window;
  const context = Math.round(CONTEXT_SECONDS / model.frameSeconds);
  const lead = Math.min(context, firstFrame);
  const fromSeconds = (firstFrame - lead) * model.frameSeconds;
  const toSeconds = endFrame === null ? span.durationSeconds : (endFrame + context) * model.frameSeconds;
  const part = {
    ...span,
    startSeconds: span.startSeconds + fromSeconds,
    durationSeconds: toSeconds === null ? null : toSeconds - fromSeconds,
  };
  const heard = await emissionsOf(model, (await loadClip(part, model.sampleRateHz)).samples);
  const end = endFrame === null ? heard.frames : lead + endFrame - firstFrame;
  const values = heard.values.slice(lead * heard.width, end * heard.width);
  return { ...heard, frames: values.length / heard.width, values };
}

/** `seconds` is the span's measured length. */
export async function listenTo(model: CtcModel, span: AudioSpan, seconds: number): Promise<Emissions> {
  const parts = [];
  for (const window of windowsOf(model, seconds)) parts.push(await listenToWindow({ model, span, window }));
  return joinEmissions(parts);
}
