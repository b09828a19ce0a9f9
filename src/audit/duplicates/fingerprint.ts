// A fingerprint lists a clip's landmarks: the moments, about twelve a second in speech, at which its loudness rises or
// falls fastest. They are found in the sound itself and not on a grid of frames, so trimming does not move them. Each
// has 64 bits on the 128 ms around it, from 340 to 1,600 Hz: signs of random projections of the spectrum's slope. Gain
// and polarity cannot change those, and codecs change few; they follow single harmonics, which another take does not
// repeat.
import { kernels, type Address } from '../../kernels/kernels.ts';
import { bytesAt, Scratch, upload } from '../../kernels/memory.ts';
import { HEADER_BYTES, LANDMARK_WORDS, MAX_TIME_MS, placeOf } from './layout.ts';
import { narrow, NARROW_HZ, OVERRUN_SAMPLES } from './narrow.ts';

// These three are also in the kernels.
const STEP_SAMPLES = 16;
const RIVAL_STEPS = 10;
const BINS = 160;

/** Silence at each end, so that no window leaves the signal. */
const PAD_STEPS = 32;
const WINDOW_SAMPLES = 512;
/** A landmark's change over 16 ms, as a share of the level there and of the clip's highest. Steady hum has less. */
const MIN_CHANGE = 0.1;
const MIN_CHANGE_OF_PEAK = 0.004;
/** One beep is like any other, so tones have no landmarks. They hold their level within this, as speech does not, */
const STEADY_CHANGE = 0.025;
/** or have a spectrum narrower than this. See `describeLandmarks`. */
const MIN_BREADTH = 0.09;
/** A landmark this near an end is only the sound being switched on or off there. */
const CUT_MS = 24;
/** A lower rate does not hold the band. */
const MIN_RATE_HZ = NARROW_HZ;

const workspace = new Scratch();
let tables: { fft: Address; window: Address; smoothing: Address; signs: Address } | undefined;

const hann = (length: number) =>
  Float32Array.from({ length }, (_, at) => Math.sin((Math.PI * (at + 1)) / (length + 1)) ** 2);

/** [2, BINS] of 1 and -1, from a generator that is simple to repeat in another language. */
function randomSigns(): Float32Array {
  let state = 1;
  return Float32Array.from({ length: 2 * BINS }, () =>
    (state = (Math.imul(state, 1664525) + 1013904223) | 0) < 0 ? 1 : -1,
  );
}

/** The kernels' results, as views of the workspace: see `findLandmarks` and `describeLandmarks`. */
function analyse(samples: Float32Array, sampleRateHz: number) {
  const wasm = kernels();
  tables ??= {
    fft: wasm.createFft(WINDOW_SAMPLES),
    window: upload(hann(WINDOW_SAMPLES)),
    smoothing: upload(hann(11)),
    signs: upload(randomSigns()),
  };
  const count = Math.floor(Math.min((samples.length * NARROW_HZ) / sampleRateHz, (MAX_TIME_MS * NARROW_HZ) / 1000));
  const steps = 4 * Math.ceil(count / (4 * STEP_SAMPLES)) + 2 * PAD_STEPS;
  const listBytes = 16 * (2 * Math.ceil(steps / RIVAL_STEPS) + 4);
  const signalBytes = (steps * STEP_SAMPLES + OVERRUN_SAMPLES) * 4;
  const signal = workspace.reserve(signalBytes + 2 * steps * 4 + 2 * listBytes);
  const envelope = signal + signalBytes;
  const spare = envelope + steps * 4;
  const landmarks = spare + steps * 4;
  const descriptions = landmarks + listBytes;

  const padBytes = PAD_STEPS * STEP_SAMPLES * 4;
  narrow(samples, sampleRateHz, count, signal + padBytes);
  const bytes = bytesAt(signal, steps * STEP_SAMPLES * 4);
  bytes.fill(0, 0, padBytes).fill(0, padBytes + count * 4);

  wasm.traceEnvelope(signal, steps, tables.smoothing, spare, envelope);
  const found = wasm.findLandmarks(envelope, steps, MIN_CHANGE, MIN_CHANGE_OF_PEAK, STEADY_CHANGE, spare, landmarks);
  wasm.describeLandmarks(tables.fft, signal, landmarks, found, tables.window, tables.signs, descriptions);
  return {
    found,
    landmarks: new Float64Array(bytes.buffer, landmarks, 2 * found),
    codes: new Int32Array(bytes.buffer, descriptions, 4 * found),
    breadths: new Float32Array(bytes.buffer, descriptions, 4 * found),
  };
}

/** `samples` are mono, at the file's own rate, in kernel memory, and are left as they are. The result is a copy. */
export function fingerprintOf(samples: Float32Array, sampleRateHz: number): Uint8Array {
  const durationMs = Math.round((samples.length * 1000) / sampleRateHz);
  if (sampleRateHz < MIN_RATE_HZ) return new Uint8Array(Int32Array.of(durationMs).buffer);
  const { found, landmarks, codes, breadths } = analyse(samples, sampleRateHz);
  const timeMsAt = (index: number) =>
    Math.round(((landmarks[2 * index]! - PAD_STEPS * STEP_SAMPLES) * 1000) / NARROW_HZ);

  const kept: number[] = [];
  let loudest = 0;
  for (let index = 0; index < found; index++) {
    const timeMs = timeMsAt(index);
    // Written so that a NaN fails.
    if (!(
      breadths[4 * index + 2]! > MIN_BREADTH &&
      timeMs >= CUT_MS &&
      timeMs <= Math.min(durationMs, MAX_TIME_MS) - CUT_MS
    ))
      continue;
    kept.push(index);
    loudest = Math.max(loudest, Math.abs(landmarks[2 * index + 1]!));
  }

  const words = new Int32Array(HEADER_BYTES / 4 + kept.length * LANDMARK_WORDS);
  words[0] = durationMs;
  let at = HEADER_BYTES / 4;
  for (const index of kept) {
    const level = landmarks[2 * index + 1]!;
    words[at++] = placeOf(timeMsAt(index), Math.round(20 * Math.log10(loudest / Math.abs(level))), level < 0);
    words[at++] = codes[4 * index]!;
    words[at++] = codes[4 * index + 1]!;
  }
  return new Uint8Array(words.buffer);
}
