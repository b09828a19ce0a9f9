import { copyId } from '../../augment/rules.ts';
import { crc32c } from '@node-rs/crc32';
import { totalBytes, type ByteSink, type Piece } from '../../export/byte-sink.ts';
import type { Example } from '../../export/example.ts';
import { shardFile, shardFilePattern } from '../../export/names.ts';
import type { Writer } from '../../export/writer.ts';
import type { Recipe, RecordField } from '../../recipes/schema.ts';
import { DRAFT_FIELD } from '../source.ts';
import { crc32cOfFloats } from './float-crc.ts';
import { FOOTER_BYTES, HEADER_BYTES, listFields, maskedCrc } from './framing.ts';
import { tfrecordSnippet } from './snippet.ts';
import { deflatePiece, ZLIB_HEADER, zlibFooter, type Adler } from './zlib-stream.ts';

/** One byte string, or a packed list of numbers. */
export interface Feature {
  kind: keyof typeof listFields;
  content: Piece;
}

const text = (value: string): Feature => ({ kind: 'bytes', content: Buffer.from(value) });

function ints(values: ArrayLike<number>): Feature {
  const content = Buffer.allocUnsafe(values.length * 10);
  let end = 0;
  for (let index = 0; index < values.length; index++) end = writeVarint(content, end, values[index]!);
  return { kind: 'ints', content: content.subarray(0, end) };
}

/** Null where the export does not hold what the field is made from. */
const fieldValues: Record<RecordField, (example: Example, audio: Piece | null) => Feature | null> = {
  id: ({ clip }) => text(clip.id),
  path: ({ clip }) => text(clip.copy ? copyId(clip.span.path, clip.copy.number) : clip.span.path),
  text: ({ clip }) => text(clip.text),
  speaker: ({ clip }) => text(clip.speaker),
  split: ({ clip }) => text(clip.split),
  label: ({ clip }) => text(clip.label),
  sampleRate: ({ sampleRateHz }) => ints([sampleRateHz]),
  sampleCount: ({ sampleCount }) => ints([sampleCount]),
  wav: (_example, audio) => audio && { kind: 'bytes', content: audio },
  rawSamples: ({ samples }) => samples && { kind: 'bytes', content: samples },
  tokens: ({ clip }) => ints(clip.tokens),
  tokensAsText: ({ clip }) => text(Array.from(clip.tokens).join(' ')),
  classId: ({ clip }) => (clip.classId < 0 ? null : ints([clip.classId])),
  speakerId: ({ clip }) => ints([clip.speakerId]),
};

const ownFields: Record<string, RecordField> = {
  id: 'id',
  text: 'text',
  tokens: 'tokens',
  speaker: 'speaker',
  split: 'split',
  label: 'label',
  class_id: 'classId',
  sample_rate: 'sampleRate',
  num_samples: 'sampleCount',
  audio: 'wav',
};

export const tfrecordWriter: Writer<Adler | null> = {
  territory: (_series, { recipe }) => ({ files: shardFilePattern(recipe, 'tfrecord') }),
  plainWav: true,
  streams: (shard, { recipe }) => ({
    records: {
      file: shardFile(recipe, shard, 'tfrecord'),
      headerBytes: recipe.shards.compression === 'zlib' ? ZLIB_HEADER.length : 0,
    },
  }),

  async encode(output, example, _shard, { recipe }) {
    const features = await featuresOf(example, recipe);
    const sink = output.stream('records');
    const start = sink.length;
    writeRecord(sink, features);
    if (recipe.shards.compression === 'none') return null;
    const { deflated, adler } = deflatePiece(sink.buffer.subarray(start, sink.length));
    sink.length = start;
    sink.append(deflated);
    return adler;
  },

  finishShard(shard, { recipe }) {
    if (recipe.shards.compression === 'none') return {};
    return {
      headers: { records: ZLIB_HEADER },
      footers: { records: zlibFooter(shard.entries.map(({ note }) => note!)) },
    };
  },
  snippet: tfrecordSnippet,
};

async function featuresOf(example: Example, recipe: Recipe): Promise<[string, Feature][]> {
  const audio = (await example.audio?.()) ?? null;
  const features: [string, Feature][] = [];
  for (const [name, field] of Object.entries(recipe.shards.fields ?? ownFields)) {
    const feature = fieldValues[field](example, audio);
    if (feature) features.push([name, feature]);
  }
  // A parser passes over features that it was not told of, so this does no harm among a recipe's own.
  if (example.clip.draftBy !== undefined) features.push([DRAFT_FIELD, text(example.clip.draftBy)]);
  for (const [name, matrix] of [
    ['features', example.features],
    ['second_features', example.secondFeatures],
  ] as const) {
    if (matrix) features.push([name, { kind: 'floats', content: matrix.data }], [`${name}_shape`, ints(matrix.shape)]);
  }
  return features;
}

/** Appends a framed `tf.train.Example`. Sizes are worked out first, so that large arrays are copied only once. */
export function writeRecord(sink: ByteSink, features: [name: string, feature: Feature][]): void {
  const entries = features.map(([name, { kind, content }]) => {
    const list = kind !== 'bytes' && content.byteLength === 0 ? [] : [content];
    const listBytes = list.length > 0 ? fieldBytes(content.byteLength) : 0;
    const key = Buffer.from(name);
    return { key, kind, list, listBytes, entryBytes: fieldBytes(key.length) + fieldBytes(fieldBytes(listBytes)) };
  });
  const openField = (field: number, bytes: number) => {
    const at = sink.claim(fieldBytes(bytes) - bytes);
    sink.buffer[at] = (field << 3) | 2;
    writeVarint(sink.buffer, at + 1, bytes);
  };

  const start = sink.claim(HEADER_BYTES);
  let [crc, checked] = [0, sink.length];
  openField(
    1,
    entries.reduce((sum, { entryBytes }) => sum + fieldBytes(entryBytes), 0),
  );
  for (const { key, kind, list, listBytes, entryBytes } of entries) {
    openField(1, entryBytes);
    openField(1, key.length);
    sink.append(key);
    openField(2, fieldBytes(listBytes));
    openField(listFields[kind], listBytes);
    if (list.length > 0) openField(1, totalBytes(list));
    for (const piece of list) {
      if (piece instanceof Float32Array) {
        crc = crc32cOfFloats(piece, crc32c(sink.buffer.subarray(checked, sink.length), crc));
        checked = sink.length + piece.byteLength;
      }
      sink.append(piece);
    }
  }
  const end = sink.claim(FOOTER_BYTES);
  const { buffer } = sink;
  buffer.writeBigUInt64LE(BigInt(end - start - HEADER_BYTES), start);
  buffer.writeUInt32LE(maskedCrc(buffer.subarray(start, start + 8)), start + 8);
  buffer.writeUInt32LE(maskedCrc(buffer.subarray(checked, end), crc), end);
}

/** The size of a length-delimited field with this much content: tag, length, content. */
function fieldBytes(contentBytes: number): number {
  return 1 + Math.max(1, Math.ceil((32 - Math.clz32(contentBytes)) / 7)) + contentBytes;
}

/** Returns the offset after it. A negative number takes ten bytes, as its 64-bit two's complement. */
function writeVarint(target: Uint8Array, offset: number, value: number): number {
  if (value < 0) {
    let bits = BigInt.asUintN(64, BigInt(value));
    for (; bits > 127n; bits >>= 7n) target[offset++] = Number(bits & 127n) | 128;
    value = Number(bits);
  }
  for (; value > 127; value = Math.floor(value / 128)) target[offset++] = (value % 128) | 128;
  target[offset++] = value;
  return offset;
}
