import { createHash } from 'node:crypto';
import { totalBytes, type ByteSink, type Piece } from '../../export/byte-sink.ts';
import { wavPiece, type Example } from '../../export/example.ts';
import { npyPieces } from '../npz/npy.ts';

const BLOCK_BYTES = 512;
export const TAR_FOOTER = new Uint8Array(2 * BLOCK_BYTES);

/** A key ends at its first dot and must fit a tar header, so it is short ASCII, made unique by a hash of the id. */
export function sampleKey(id: string): string {
  const readable = id
    .replace(/\.[a-z0-9]{2,4}$/i, '')
    .replace(/[^A-Za-z0-9]+/g, '-')
    .slice(-56)
    .replace(/^-|-$/g, '');
  return `${readable || 'clip'}_${createHash('sha256').update(id).digest('hex').slice(0, 12)}`;
}

/** Every sample has the same members and JSON types, since some readers take their columns from the first few. */
export function writeWebdatasetSample(sink: ByteSink, example: Example): void {
  const { clip, sampleRateHz, sampleCount, samples, features, secondFeatures } = example;
  const { id, text, speaker, split, label, classId } = clip;
  const metadata = {
    id,
    text,
    tokens: Array.from(clip.tokens),
    speaker,
    split,
    label,
    sample_rate: sampleRateHz,
    num_samples: sampleCount,
  };
  const members: Record<string, Piece[] | null> = {
    cls: classId < 0 ? null : [Buffer.from(String(classId))],
    'features.npy': features && npyPieces(features),
    json: [Buffer.from(JSON.stringify(metadata))],
    'second_features.npy': secondFeatures && npyPieces(secondFeatures),
    txt: [Buffer.from(text)],
    wav: samples && [wavPiece(samples, sampleRateHz)],
  };
  const key = sampleKey(id);
  for (const [field, pieces] of Object.entries(members)) if (pieces) writeMember(sink, `${key}.${field}`, pieces);
}

const octal = (value: number, digits: number) => `${value.toString(8).padStart(digits, '0')}\0`;

/** A USTAR member, with owner and time zero so that the same input gives the same bytes. */
function writeMember(sink: ByteSink, name: string, pieces: Piece[]): void {
  const size = totalBytes(pieces);
  const start = sink.claim(BLOCK_BYTES);
  const header = sink.buffer.subarray(start, start + BLOCK_BYTES).fill(0);
  header.write(name, 0, 'latin1');
  // Mode, owner, group, size, time, a blank checksum, and the type of a plain file.
  header.write(
    `${octal(0o644, 7)}${octal(0, 7)}${octal(0, 7)}${octal(size, 11)}${octal(0, 11)}        0`,
    100,
    'latin1',
  );
  header.write('ustar\x0000', 257, 'latin1');
  let checksum = 0;
  for (let at = 0; at < BLOCK_BYTES; at++) checksum += header[at]!;
  header.write(octal(checksum, 6), 148, 'latin1');

  for (const piece of pieces) sink.append(piece);
  const padding = sink.claim(-size & (BLOCK_BYTES - 1));
  sink.buffer.fill(0, padding, sink.length);
}
