// MP3 clips through the kernels. Long recordings, and any file that is not quite regular, are left to FFmpeg, which also
// says what is wrong with it.
import { kernels } from '../kernels/kernels.ts';
import { floatsAt, Scratch } from '../kernels/memory.ts';
import type { Mp3Layout } from './mp3-layout.ts';
import { convertToMono, decodedSamples, storedSamples } from './pcm.ts';
import { IrregularAudio, type AudioSource } from './source.ts';
import { checkSpanLength, spanChannel, spanSamples } from './span.ts';

/** Few enough to stay in the L2 cache, and a multiple of 512 samples. */
const RUN_FRAMES = 16;
/** A frame's samples depend on the two granules before it. */
const SETTLING_FRAMES = 2;
/** What the kernel may write past a channel's samples. */
const OVERRUN_SAMPLES = 512;

const workspace = new Scratch();

/** Its `decode` throws `IrregularAudio` at the first frame that the kernels do not take. */
export function mp3Source(layout: Mp3Layout): AudioSource {
  const { address, frames, frameSamples, sampleRateHz, channels } = layout;
  return {
    measure: () => ({ container: 'mp3', encoding: 'mp3', sampleRateHz, channels, sampleCount: layout.sampleCount }),
    decode(span, watch) {
      const wasm = kernels();
      const { startSample, sampleCount } = spanSamples(span, layout);
      checkSpanLength(sampleCount, sampleRateHz, span.mostSamples);
      const channel = spanChannel(span, channels);
      const target = { address: decodedSamples.reserve(sampleCount * 4), done: 0, sampleRateHz, channel, watch };
      const streamBytes = frames.at(-1)!;
      wasm.startMp3(workspace.reserve(wasm.mp3WorkspaceBytes(streamBytes)), streamBytes, layout.rateIndex);

      const [start, end] = [layout.leadSamples + startSample, layout.leadSamples + startSample + sampleCount];
      const firstFrame = Math.max(0, Math.floor(start / frameSamples) - SETTLING_FRAMES);
      const endFrame = Math.ceil(end / frameSamples);
      // A watcher must see nothing of a file that FFmpeg then reads again, so it gets the span in one run.
      const runFrames = watch && channels === 2 ? endFrame - firstFrame : RUN_FRAMES;
      const planeSamples = runFrames * frameSamples + OVERRUN_SAMPLES;
      const run = storedSamples.reserve(planeSamples * channels * 4);
      const take = (frame: number, to: number) => {
        if (!wasm.decodeMp3Frame(address + frames[frame]!, frames[frame + 1]! - frames[frame]!, to, planeSamples * 4))
          throw new IrregularAudio();
      };
      for (let frame = 0; frame < firstFrame; frame++) take(frame, 0);
      for (let first = firstFrame; first < endFrame; first += runFrames) {
        const last = Math.min(first + runFrames, endFrame);
        for (let frame = first; frame < last; frame++) take(frame, run + (frame - first) * frameSamples * 4);
        for (let each = 0; each < channels; each++)
          wasm.finishMp3Run(each, run + each * planeSamples * 4, (last - first) * frameSamples);
        const skipped = Math.max(0, start - first * frameSamples);
        const count = Math.min(end, last * frameSamples) - first * frameSamples - skipped;
        // The second channel must follow the first directly.
        if (channels === 2)
          floatsAt(run, 2 * planeSamples).copyWithin(
            skipped + count,
            planeSamples + skipped,
            planeSamples + skipped + count,
          );
        convertToMono({ encoding: 'pcm_f32le', channels, planar: true }, run + skipped * 4, count, target);
        target.done += count;
      }
      const isWhole = sampleCount === layout.sampleCount;
      return { samples: floatsAt(target.address, sampleCount), sampleRateHz, channels, encoding: 'mp3', isWhole };
    },
  };
}
