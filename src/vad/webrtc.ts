// WebRTC's detector, from libfvad. It adapts to the recording as it goes, so its state is handed from block to block.
import { pathToFileURL } from 'node:url';
import { installPaths } from '../install-paths.ts';
import { kernels } from '../kernels/kernels.ts';
import { addressOf, bytesAt, copyBytes, Scratch } from '../kernels/memory.ts';
import { BLOCK_SECONDS, DETECTOR_RATE_HZ, FRAME_SAMPLES, frameCount } from './scan.ts';

interface Fvad {
  HEAPU8: Uint8Array;
  _malloc(bytes: number): number;
  _fvad_new(): number;
  _fvad_reset(detector: number): void;
  _fvad_set_mode(detector: number, mode: number): number;
  _fvad_set_sample_rate(detector: number, sampleRateHz: number): number;
  _fvad_process(detector: number, frame: number, sampleCount: number): number;
}

/** The size of libfvad's `struct Fvad`, which holds no pointers. */
const STATE_BYTES = 740;

const integers = new Scratch();
let loading: Promise<{ fvad: Fvad; detector: number; input: number }> | undefined;

async function load() {
  const { default: create } = (await import(pathToFileURL(installPaths.fvad).href)) as { default: () => Promise<Fvad> };
  const fvad = await create();
  return { fvad, detector: fvad._fvad_new(), input: fvad._malloc(BLOCK_SECONDS * DETECTOR_RATE_HZ * 2) };
}

/** Sets bit m of each frame's `speech` where mode m hears some. Returns the state for the next block. */
export async function detectWithWebrtc(
  samples: Float32Array,
  modes: number[],
  state: Uint8Array | null,
  speech: Uint16Array,
): Promise<Uint8Array> {
  const { fvad, detector, input } = await (loading ??= load());
  const converted = integers.reserve(samples.length * 2);
  kernels().floatToInt16(addressOf(samples), samples.length, converted);
  copyBytes(bytesAt(converted, samples.length * 2), fvad.HEAPU8.subarray(input));

  const frames = frameCount('webrtc', samples.length);
  const next = new Uint8Array(modes.length * STATE_BYTES);
  for (const [index, mode] of modes.entries()) {
    fvad._fvad_reset(detector);
    fvad._fvad_set_mode(detector, mode);
    fvad._fvad_set_sample_rate(detector, DETECTOR_RATE_HZ);
    if (state) fvad.HEAPU8.set(state.subarray(index * STATE_BYTES, (index + 1) * STATE_BYTES), detector);
    for (let frame = 0; frame < frames; frame++)
      speech[frame]! |=
        fvad._fvad_process(detector, input + frame * FRAME_SAMPLES.webrtc * 2, FRAME_SAMPLES.webrtc) << mode;
    next.set(fvad.HEAPU8.subarray(detector, detector + STATE_BYTES), index * STATE_BYTES);
  }
  return next;
}

/** For `earmark doctor`. */
export async function describeWebrtc(): Promise<string> {
  await (loading ??= load());
  return 'libfvad (WebAssembly)';
}
