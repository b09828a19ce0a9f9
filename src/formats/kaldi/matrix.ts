// Kaldi's binary matrices: the bytes 00 42, a word that names the layout, a space, and then little-endian numbers.
import { readPathBytes } from '../../audio/embedded.ts';
import { UserError } from '../../errors.ts';

export interface KaldiMatrix {
  frames: number;
  width: number;
  /** Time first. */
  values: Float32Array;
}

interface Layout {
  frames: number;
  width: number;
  totalBytes: number;
  /** Makes the function that gives one value, from the whole matrix's bytes. */
  decoder(bytes: Buffer): (frame: number, column: number) => number;
}

const maxHeaderBytes = 22;
const maxValues = 2 ** 27;

/** What stands before the values of a float32 matrix. */
export function matrixHeader(frames: number, width: number): Buffer {
  const header = Buffer.from('\0BFM \x04....\x04....', 'latin1');
  header.writeInt32LE(frames, 6);
  header.writeInt32LE(width, 11);
  return header;
}

/** Reads the plain or compressed matrix at the start of a path, which may run on past its end. */
export async function readKaldiMatrix(path: string): Promise<KaldiMatrix> {
  const layout = layoutOf(Buffer.concat([await readPathBytes(path, maxHeaderBytes)], maxHeaderBytes));
  if (!layout) refuse('are not a binary Kaldi matrix. The archive may be in text form, or newer than its feats.scp');
  const { frames, width, totalBytes } = layout;
  if (frames < 0 || width < 0 || Math.max(frames, 1) * Math.max(width, 1) > maxValues)
    refuse(`claim to be ${frames} frames of ${width} values, which is beyond what can be read`);

  const { buffer, byteOffset, byteLength } = await readPathBytes(path, totalBytes);
  if (byteLength < totalBytes) refuse(`are cut off: ${frames} frames of ${width} values do not fit in the archive`);
  const valueAt = layout.decoder(Buffer.from(buffer, byteOffset, byteLength));
  const values = new Float32Array(frames * width);
  for (let frame = 0; frame < frames; frame++) {
    for (let column = 0; column < width; column++) values[frame * width + column] = valueAt(frame, column);
  }
  return { frames, width, values };
}

function refuse(reason: string): never {
  throw new UserError('bad-clip', `The stored features ${reason}.`);
}

function layoutOf(header: Buffer): Layout | null {
  const word = /^\0B([FD]M|CM[23]?) /.exec(header.toString('latin1'))?.[1];
  if (!word) return null;
  const start = word.length + 3;
  return word.startsWith('C') ? compressedLayout(header, start, word) : plainLayout(header, start, word === 'FM');
}

function plainLayout(header: Buffer, start: number, isSingle: boolean): Layout {
  const frames = header.readInt32LE(start + 1);
  const width = header.readInt32LE(start + 6);
  const offsetOf = (frame: number, column: number) => start + 10 + (frame * width + column) * (isSingle ? 4 : 8);
  return {
    frames,
    width,
    totalBytes: offsetOf(frames, 0),
    decoder: (bytes) => (frame, column) =>
      isSingle ? bytes.readFloatLE(offsetOf(frame, column)) : bytes.readDoubleLE(offsetOf(frame, column)),
  };
}

/** Values are steps of one range: two bytes each in CM2, one in CM3. CM gives each column its own quartiles. */
function compressedLayout(header: Buffer, start: number, word: string): Layout {
  const lowest = header.readFloatLE(start);
  const range = header.readFloatLE(start + 4);
  const frames = header.readInt32LE(start + 8);
  const width = header.readInt32LE(start + 12);
  const body = start + 16;
  const stepBytes = word === 'CM3' ? 1 : 2;
  const step = (bytes: Buffer, index: number) =>
    lowest + (range * bytes.readUIntLE(body + index * stepBytes, stepBytes)) / (256 ** stepBytes - 1);

  if (word !== 'CM') {
    const totalBytes = body + frames * width * stepBytes;
    return { frames, width, totalBytes, decoder: (bytes) => (frame, column) => step(bytes, frame * width + column) };
  }
  const codes = body + 8 * width;
  return {
    frames,
    width,
    totalBytes: codes + frames * width,
    decoder(bytes) {
      // The codes 0, 64, 192 and 255 stand for a column's 0th, 25th, 75th and 100th percentiles.
      const marks = Float32Array.from({ length: 4 * width }, (_, index) => step(bytes, index));
      const between = (mark: number, share: number) => marks[mark]! + (marks[mark + 1]! - marks[mark]!) * share;
      return (frame, column) => {
        const code = bytes[codes + column * frames + frame]!;
        if (code <= 64) return between(4 * column, code / 64);
        return code <= 192 ? between(4 * column + 1, (code - 64) / 128) : between(4 * column + 2, (code - 192) / 63);
      };
    },
  };
}
