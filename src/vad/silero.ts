// Silero VAD 5 and 6, fed as the makers' own wrappers feed it.
import { UserError } from '../errors.ts';
import { loadModel, type Model } from '../models/session.ts';
import { CERTAIN, DETECTOR_RATE_HZ, FRAME_SAMPLES, frameCount } from './scan.ts';

/** Each frame comes with the end of the one before. */
const CONTEXT_SAMPLES = 64;
const INPUT_SAMPLES = CONTEXT_SAMPLES + FRAME_SAMPLES.silero;
const HIDDEN_SIZE = 128;

/** Runs frames of INPUT_SAMPLES each, and updates `memory`: the LSTM's hidden state, then its cell state. */
type Runner = (model: Model, inputs: Float32Array, memory: Float32Array) => Promise<Float32Array>;

const runFrame: Runner = async ({ session, Tensor }, inputs, memory) => {
  const { output, stateN } = await session.run({
    input: new Tensor(inputs, [1, INPUT_SAMPLES]),
    state: new Tensor(memory, [2, 1, HIDDEN_SIZE]),
    sr: new Tensor(BigInt64Array.of(BigInt(DETECTOR_RATE_HZ)), []),
  });
  memory.set(stateN!.data as Float32Array);
  return output!.data as Float32Array;
};

const runSequence: Runner = async ({ session, Tensor }, inputs, memory) => {
  const { speech_probs, hn, cn } = await session.run({
    input: new Tensor(inputs, [inputs.length / INPUT_SAMPLES, INPUT_SAMPLES]),
    h: new Tensor(memory.slice(0, HIDDEN_SIZE), [1, 1, HIDDEN_SIZE]),
    c: new Tensor(memory.slice(HIDDEN_SIZE), [1, 1, HIDDEN_SIZE]),
  });
  memory.set(hn!.data as Float32Array);
  memory.set(cn!.data as Float32Array, HIDDEN_SIZE);
  return speech_probs!.data as Float32Array;
};

/** By the names of a model's inputs. */
const runners: Record<string, { run: Runner; frames: number }> = {
  'input,sr,state': { run: runFrame, frames: 1 },
  'c,h,input': { run: runSequence, frames: 256 },
};

/** Writes each frame's probability into `speech`. Returns the state for the next block. */
export async function detectWithSilero(
  samples: Float32Array,
  modelFile: string,
  state: Uint8Array | null,
  speech: Uint16Array,
): Promise<Uint8Array> {
  const model = await loadModel(modelFile);
  const names = [...model.session.inputNames].sort().join();
  const runner = runners[names];
  if (!runner) throw new UserError('bad-request', `${modelFile} is not Silero VAD 5 or 6: its inputs are ${names}.`);

  const next = new Uint8Array(state ?? new Uint8Array((2 * HIDDEN_SIZE + CONTEXT_SAMPLES) * 4));
  const memory = new Float32Array(next.buffer, 0, 2 * HIDDEN_SIZE);
  const context = new Float32Array(next.buffer, memory.byteLength);
  const frames = frameCount('silero', samples.length);
  for (let first = 0; first < frames; first += runner.frames) {
    const count = Math.min(runner.frames, frames - first);
    const inputs = new Float32Array(count * INPUT_SAMPLES);
    for (let frame = first, at = 0; frame < first + count; frame++) {
      inputs.set(context, at);
      inputs.set(
        samples.subarray(frame * FRAME_SAMPLES.silero, (frame + 1) * FRAME_SAMPLES.silero),
        at + CONTEXT_SAMPLES,
      );
      at += INPUT_SAMPLES;
      context.set(inputs.subarray(at - CONTEXT_SAMPLES, at));
    }
    const probabilities = await runner.run(model, inputs, memory);
    probabilities.forEach((probability, at) => (speech[first + at] = Math.round(probability * CERTAIN)));
  }
  return next;
}
