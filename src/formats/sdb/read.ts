import { isUtf8 } from 'node:buffer';
import { basename } from 'node:path';
import { embeddedPath, packedPath } from '../../audio/embedded.ts';
import { formatCount } from '../../units.ts';
import { BadRow, tryRow } from '../manifest.ts';
import { splitOfShard } from '../shards/find.ts';
import { shardReader } from '../shards/reader.ts';
import type { Extent, ShardFile } from '../shards/shard-file.ts';
import type { SourceBatch, SourceClip } from '../source.ts';
import { MAGIC, OPUS_BLOB_TYPE, SECTION_HEADER_BYTES, TEXT_TYPE, WAV_TYPE, type Column } from './layout.ts';

const MAX_TEXT_BYTES = 2 ** 20;
const BATCH_SAMPLES = 2048;
const audioTypes = [WAV_TYPE, OPUS_BLOB_TYPE, 'audio/ogg;codecs=opus', 'audio/vorbis', 'audio/flac'];

const readU32 = (file: ShardFile, at: number) => file.read(at, 4).readUInt32BE();
const readU64 = (file: ShardFile, at: number) => Number(file.read(at, 8).readBigUInt64BE());

function hasMagic(file: ShardFile): boolean {
  return file.peek(0, MAGIC.length).toString('latin1') === MAGIC;
}

function isSpeech(column: Column): boolean {
  return column.content === 'speech' && audioTypes.includes(column['mime-type']);
}

function parseSchema(json: Buffer): Column[] {
  try {
    const { schema } = JSON.parse(json.toString()) as { schema: Column[] };
    if (schema.every((column) => typeof column.content === 'string')) return schema;
  } catch {
    // Reported below, as for a list of something other than columns.
  }
  throw new BadRow('Its schema is damaged: it is not JSON that lists columns.');
}

/** The offsets in the index, or null where the file has none that agrees with its section of samples. */
function readIndex(file: ShardFile, sectionAt: number): Buffer | null {
  const count = readU64(file, sectionAt + 8);
  const indexAt = sectionAt + 8 + readU64(file, sectionAt);
  const offsetsAt = indexAt + SECTION_HEADER_BYTES;
  if (offsetsAt + 8 * count > file.sizeBytes) return null;
  const agrees = readU64(file, indexAt) === 8 + 8 * count && readU64(file, indexAt + 8) === count;
  return agrees ? file.read(offsetsAt, 8 * count) : null;
}

/** Without an index, samples are found one after another, and the file's fault is thrown at the end. */
function* sampleOffsets(file: ShardFile, sectionAt: number): Generator<number> {
  const index = readIndex(file, sectionAt);
  if (index) {
    for (let at = 0; at < index.length; at += 8) yield Number(index.readBigUInt64BE(at));
    return;
  }
  // Coqui leaves the count at zero until it closes the file.
  const stated = readU64(file, sectionAt + 8) || Infinity;
  let found = 0;
  for (let at = sectionAt + SECTION_HEADER_BYTES; found < stated && at + 4 <= file.sizeBytes; found++) {
    const end = at + 4 + readU32(file, at);
    if (end === at + 4 || end > file.sizeBytes) break;
    yield at;
    at = end;
  }
  const total = stated === Infinity ? '' : `, of ${stated}`;
  throw new BadRow(
    `The file is cut short or unfinished, so Coqui cannot open it. It holds ${formatCount(found, 'whole sample')}${total}.`,
  );
}

function readCells(file: ShardFile, offset: number, columnCount: number): Extent[] {
  const end = offset + 4 + readU32(file, offset);
  let at = offset + 4;
  const cells = Array.from({ length: columnCount }, () => {
    const cell = { offsetBytes: at + 4, sizeBytes: readU32(file, at) };
    at = cell.offsetBytes + cell.sizeBytes;
    return cell;
  });
  if (at !== end || end > file.sizeBytes)
    throw new BadRow('This sample is damaged: its columns do not add up to its size.');
  return cells;
}

function clipOf(file: ShardFile, schema: Column[], offset: number, line: number): SourceClip {
  const cells = readCells(file, offset, schema.length);
  const texts = new Map<string, string | null>();
  schema.forEach(({ content, 'mime-type': type }, index) => {
    if (type !== TEXT_TYPE || texts.has(content)) return;
    const { offsetBytes, sizeBytes } = cells[index]!;
    if (sizeBytes > MAX_TEXT_BYTES) throw new BadRow(`This sample's ${content} is over the limit of 1 MiB.`);
    const bytes = file.read(offsetBytes, sizeBytes);
    if (!isUtf8(bytes)) throw new BadRow(`This sample's ${content} is not UTF-8 text.`);
    texts.set(content, bytes.toString() || null);
  });
  const { transcript, id, speaker, split, label, tokens, ...others } = Object.fromEntries(texts);
  const extra = { ...others, ...(tokens && { tokens: tokens.split(' ').map(Number) }) };

  const speech = schema.findIndex(isSpeech);
  const audio = cells[speech]!;
  return {
    // Coqui numbers samples from 0.
    id: id ?? `${basename(file.path)}:${line - 1}`,
    audio:
      schema[speech]!['mime-type'] === OPUS_BLOB_TYPE
        ? packedPath(file.path, 'sdb-opus', `${audio.offsetBytes},${audio.sizeBytes}`)
        : embeddedPath(file.path, { ...audio, sampleRateHz: null }),
    startSeconds: 0,
    durationSeconds: null,
    statedSeconds: null,
    text: transcript ?? null,
    speaker: speaker ?? null,
    split: texts.has('split') ? (split ?? null) : splitOfShard(file.path),
    label: label ?? null,
    line,
    extra: Object.keys(extra).length > 0 ? extra : null,
  };
}

function* readShard(file: ShardFile): Generator<SourceBatch> {
  if (!hasMagic(file)) throw new BadRow(`It is not an SDB file: it does not start with "${MAGIC}".`);
  const schemaBytes = readU64(file, 8);
  if (schemaBytes > MAX_TEXT_BYTES) throw new BadRow('Its schema is over the limit of 1 MiB.');
  const schema = parseSchema(file.read(16, schemaBytes));
  if (!schema.some(isSpeech)) throw new BadRow(`It has no "speech" column of a known type: ${audioTypes.join(', ')}.`);

  let batch: SourceBatch = { clips: [], problems: [] };
  let line = 0;
  try {
    for (const offset of sampleOffsets(file, 16 + schemaBytes)) {
      line++;
      tryRow(batch, file.path, line, () => batch.clips.push(clipOf(file, schema, offset, line)));
      if (line % BATCH_SAMPLES !== 0) continue;
      yield batch;
      batch = { clips: [], problems: [] };
    }
  } catch (error) {
    yield batch;
    throw error;
  }
  yield batch;
}

/** Coqui STT's sample databases. A problem gives a sample's number, from 1, as its line. */
export const sdb = shardReader({
  format: 'sdb',
  isShardName: (name) => /\.sdb$/i.test(name),
  looksRight: hasMagic,
  readShard,
});
