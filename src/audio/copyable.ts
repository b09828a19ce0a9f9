import type { Piece } from '../export/byte-sink.ts';
import type { AudioCodec } from '../export/options.ts';
import { AudioFile } from './audio-file.ts';
import { parseAudioPath } from './embedded.ts';
import { AudioError } from './errors.ts';
import { readFlacLayout } from './flac-source.ts';
import { readLastOggPage } from './ogg-ending.ts';
import { LAST_PAGE, OPUS_CLOCK_HZ, opusRatesHz, readOpusHead } from './ogg-opus.ts';
import { readWavHeader } from './wav-header.ts';

/** Format tag 1 in the first chunk, as Python's `wave` and TensorFlow's `decode_wav` need it. */
const PLAIN_WAV = /^RIFF....WAVEfmt [\x10\x12]\0\0\0\x01\0/s; // eslint-disable-line no-control-regex

const isWellFormed: Record<AudioCodec, (file: AudioFile) => boolean> = {
  wav(file) {
    const head = file.bytes(0, 36);
    if (!PLAIN_WAV.test(head.toString('latin1')) || head.readUInt32LE(4) + 8 !== file.sizeBytes) return false;
    const layout = readWavHeader(file);
    if (layout?.encoding !== 'pcm_s16le' || layout.channels !== 1) return false;
    const { dataOffsetBytes, sampleCount, sampleRateHz } = layout;
    return (
      head.readUInt32LE(28) === 2 * sampleRateHz && // bytes per second
      head.readUInt16LE(32) === 2 && // bytes per sample
      head.readUInt16LE(34) === 16 &&
      file.bytes(dataOffsetBytes - 4, 4).readUInt32LE() === 2 * sampleCount
    );
  },

  flac(file) {
    const layout = readFlacLayout(file);
    return layout?.channels === 1 && layout.sampleBits === 16;
  },

  opus(file) {
    const head = readOpusHead(file);
    if (head?.channels !== 1 || !opusRatesHz.includes(head.inputRateHz)) return false;
    const page = readLastOggPage(file);
    if (!page || page.isChained || !(page.flags & LAST_PAGE)) return false;
    // Readers round a length that falls between two samples in different directions.
    return (page.position - head.preSkipTicks) % (OPUS_CLOCK_HZ / head.inputRateHz) === 0;
  },
};

/** Reused, since fresh memory costs more than the read that fills it. A copy holds until the next. */
let copy = Buffer.alloc(0);

/**
 * The bytes of a plain or embedded path, if they already are a well-formed mono file of this codec, such as `encodeAudio`
 * would make. Only the file's ends are checked: decoding it is what finds damage between them.
 */
export function copyableFile(path: string, codec: AudioCodec): Piece | null {
  const { file: container, embedded, packed } = parseAudioPath(path);
  if (packed || embedded?.sampleRateHz) return null;
  let file: AudioFile | undefined;
  try {
    file = new AudioFile(container, embedded);
    if (!isWellFormed[codec](file)) return null;
    if (copy.length < file.sizeBytes) copy = Buffer.allocUnsafeSlow(file.sizeBytes);
    file.fill(copy.subarray(0, file.sizeBytes), 0);
    return copy.subarray(0, file.sizeBytes);
  } catch (error) {
    if (error instanceof AudioError) return null;
    throw error;
  } finally {
    file?.close();
  }
}
