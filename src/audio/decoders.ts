import { kernels } from '../kernels/kernels.ts';
import { containers } from './containers.ts';
import { loadFfmpeg } from './ffmpeg.ts';

export interface DecoderStatus {
  name: string;
  available: boolean;
  /** What it reads, or why it cannot be used. */
  detail: string;
}

async function tryDecoder(name: string, describe: () => string | Promise<string>): Promise<DecoderStatus> {
  try {
    return { name, available: true, detail: await describe() };
  } catch (error) {
    return { name, available: false, detail: (error as Error).message.replace(/\s+/g, ' ').trim() };
  }
}

/** Loads each decoder to see whether it works here. */
export function describeDecoders(): Promise<DecoderStatus[]> {
  return Promise.all([
    tryDecoder('Built-in', () => {
      kernels();
      return 'PCM, float, A-law and mu-law in WAV and SPHERE, FLAC up to 16 bits, and MP3 clips (WebAssembly SIMD)';
    }),
    tryDecoder('FFmpeg', async () => {
      const { library } = await loadFfmpeg();
      const readable = containers.filter(({ demuxer }) => library.InputFormat.findInputFormat(demuxer));
      return `${library.getFFmpegInfo().version}: ${readable.map(({ name }) => name).join(', ')}`;
    }),
  ]);
}
