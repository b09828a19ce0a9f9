import { expect, test } from 'vitest';
import { formatEncoding } from '../../../renderer/ui/format.ts';
import { fileOfAudio } from '../../../renderer/ui/paths.ts';
import { embeddedPath, packedPath } from '../../../src/audio/embedded.ts';

test.each([
  ['wav/pcm_s16le', 'WAV 16-bit'],
  ['wav/pcm_u8', 'WAV 8-bit'],
  ['wav/pcm_f32le', 'WAV 32-bit float'],
  ['sphere/pcm_s16be', 'SPHERE 16-bit big-endian'],
  ['wav/pcm_mulaw', 'WAV µ-law'],
  ['wav/adpcm_ima_wav', 'WAV ADPCM IMA WAV'],
  ['ogg/opus', 'Ogg Opus'],
  ['flac', 'FLAC'],
])('%s is called %s', (encoding, name) => expect(formatEncoding(encoding)).toBe(name));

test.each(['/data/a.tar', '/data/take #2/b#1.wav'])('audio in %s is traced to that file', (file) => {
  const paths = [
    file,
    embeddedPath(file, { offsetBytes: 1024, sizeBytes: 3200, sampleRateHz: null }),
    embeddedPath(file, { offsetBytes: 0, sizeBytes: 64, sampleRateHz: 16_000 }),
    packedPath(file, 'parquet', 'x/y#0,12'),
  ];
  expect(new Set(paths.map(fileOfAudio))).toEqual(new Set([file]));
});
