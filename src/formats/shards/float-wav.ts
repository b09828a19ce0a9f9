import { checkSampleRate } from '../../audio/span.ts';

/** Bare mono float32 samples as a WAV file, which is how unpacked audio reaches the decoders. */
export function floatWav(samples: Uint8Array, sampleRateHz: number): Buffer {
  checkSampleRate(sampleRateHz);
  const header = Buffer.alloc(44);
  header.write('RIFF....WAVEfmt ');
  header.writeUInt32LE(36 + samples.length, 4);
  // The chunk's size; format 3 with one channel; the rate; bytes a second; 4 bytes a frame with 32 bits a sample.
  [16, 0x1_0003, sampleRateHz, sampleRateHz * 4, 0x20_0004].forEach((value, index) =>
    header.writeUInt32LE(value, 16 + index * 4),
  );
  header.write('data', 36);
  header.writeUInt32LE(samples.length, 40);
  return Buffer.concat([header, samples]);
}
