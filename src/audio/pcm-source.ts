import { bytesAt, floatsAt } from '../kernels/memory.ts';
import type { AudioFile } from './audio-file.ts';
import { convertToMono, decodedSamples, pcmEncodings, storedSamples, type PcmEncoding } from './pcm.ts';
import { noSamples, type AudioInfo, type AudioSource } from './source.ts';
import { checkSampleRate, checkSpanLength, spanChannel, spanSamples } from './span.ts';

/** Small enough to still be in the L2 cache when it is converted. */
const CHUNK_BYTES = 256 * 1024;

/** Interleaved samples that lie in one run in a file. */
export interface PcmLayout extends AudioInfo {
  encoding: PcmEncoding;
  dataOffsetBytes: number;
}

/** Reads only a span's own bytes, straight into kernel memory. */
export function pcmSource(file: AudioFile, layout: PcmLayout): AudioSource {
  const { container, encoding, sampleRateHz, channels } = layout;
  checkSampleRate(sampleRateHz);
  if (layout.sampleCount === 0) throw noSamples();

  return {
    measure: () => ({ container, encoding, sampleRateHz, channels, sampleCount: layout.sampleCount }),
    decode(span, watch) {
      const { startSample, sampleCount } = spanSamples(span, layout);
      checkSpanLength(sampleCount, sampleRateHz, span.mostSamples);
      const channel = spanChannel(span, channels);
      const format = { encoding, channels, planar: false };
      const strideBytes = pcmEncodings[encoding] * channels;
      const chunkSamples = Math.ceil(CHUNK_BYTES / strideBytes);
      const stored = storedSamples.reserve(chunkSamples * strideBytes);
      const target = decodedSamples.reserve(sampleCount * 4);
      for (let done = 0; done < sampleCount; done += chunkSamples) {
        const count = Math.min(chunkSamples, sampleCount - done);
        file.fill(bytesAt(stored, count * strideBytes), layout.dataOffsetBytes + (startSample + done) * strideBytes);
        convertToMono(format, stored, count, { address: target, done, sampleRateHz, channel, watch });
      }
      return {
        samples: floatsAt(target, sampleCount),
        sampleRateHz,
        channels,
        encoding,
        isWhole: sampleCount === layout.sampleCount,
      };
    },
  };
}
