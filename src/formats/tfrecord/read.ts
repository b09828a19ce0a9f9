import { basename, dirname } from 'node:path';
import { embeddedPath, packedPath } from '../../audio/embedded.ts';
import { messageOf } from '../../errors.ts';
import { isTfrecordName } from '../file-names.ts';
import { BadRow, tryRow } from '../manifest.ts';
import { Message } from '../protobuf.ts';
import type { Reader } from '../reader.ts';
import { clipOfFields, type Fields } from '../shards/fields.ts';
import { splitOfShard } from '../shards/find.ts';
import { problem, shardReader } from '../shards/reader.ts';
import type { ShardFile } from '../shards/shard-file.ts';
import type { SourceBatch, SourceClip, StoredFeatures } from '../source.ts';
import { readId } from '../values.ts';
import { listFields } from './framing.ts';
import { recordsOf, type FramedRecord } from './records.ts';
import { loadSpeller } from './token-text.ts';

/** `tf.train.Example` records: Earmark's own, TensorFlowASR's and ESC's. A record's number stands for its line. */
export const tfrecord: Reader = shardReader({
  format: 'tfrecord',
  isShardName: (name) => isTfrecordName(name.replace(/\.(gz|zlib)$/i, '')),
  readShard,
});

/** Longer byte strings are data, not fields to show. */
const MAX_FIELD_BYTES = 100_000;
const dataNames = /^(audio|signal_raw|sr|(second_)?features(_shape)?)$/;

async function* readShard(file: ShardFile): AsyncGenerator<SourceBatch> {
  const { path } = file;
  let spell: Awaited<ReturnType<typeof loadSpeller>> | undefined;
  let line = 1;
  try {
    for await (const record of recordsOf(file)) {
      const batch: SourceBatch = { clips: [], problems: [] };
      tryRow(batch, path, line, () => batch.clips.push(clipOf(path, line, record)));
      const clip = batch.clips[0];
      const indices = clip?.extra?.indices;
      if (clip?.text === null && typeof indices === 'string') {
        if (spell === undefined) {
          spell = await loadSpeller(dirname(path)).catch((error: unknown) => {
            batch.problems.push({
              file: path,
              line: null,
              message: `Its text cannot be spelled. ${messageOf(error)}`,
              hasClip: true,
            });
            return null;
          });
        }
        tryRow(batch, path, line, () => (clip.text = spell?.(indices) ?? null));
        for (const problem of batch.problems) problem.hasClip = true;
      }
      yield batch;
      line++;
    }
  } catch (error) {
    if (!(error instanceof BadRow)) throw error;
    yield problem(path, line, error.message);
  }
}

/** A feature's values. Floats stay as their packed little-endian bytes. */
interface Lists {
  bytes: Buffer[];
  floats: Buffer;
  ints: number[];
}

function parseExample(payload: Buffer): Map<string, Lists> {
  try {
    const entries = new Message(new Message(payload).bytes(1)).repeated(1).map((entry) => new Message(entry));
    return new Map(
      entries.map((entry) => {
        const feature = new Message(entry.bytes(2));
        const list = (kind: keyof Lists) => new Message(feature.bytes(listFields[kind]));
        const lists = {
          bytes: list('bytes').repeated(1),
          floats: list('floats').bytes(1),
          ints: list('ints').integers(1),
        };
        return [entry.bytes(1).toString(), lists];
      }),
    );
  } catch (error) {
    throw error instanceof RangeError ? new BadRow('This record is not a tf.train.Example.') : error;
  }
}

/** The features that hold one text or one number. */
function fieldsOf(example: Map<string, Lists>): Fields {
  const fields = [...example].flatMap(([name, { bytes, floats, ints }]): [string, unknown][] => {
    if (dataNames.test(name)) return [];
    if (bytes.length === 1 && bytes[0]!.length <= MAX_FIELD_BYTES) return [[name, bytes[0]!.toString()]];
    if (floats.length === 4) return [[name, floats.readFloatLE()]];
    return ints.length === 1 ? [[name, ints[0]]] : [];
  });
  return Object.fromEntries(fields);
}

function clipOf(file: string, line: number, { payload, offsetBytes, isCompressed, intact }: FramedRecord): SourceClip {
  if (!intact) throw new BadRow('This record does not match its checksum.');
  const example = parseExample(payload);
  const pathOf = (part: Buffer, sampleRateHz: number | null = null) => {
    const start = offsetBytes + part.byteOffset - payload.byteOffset;
    if (!isCompressed) return embeddedPath(file, { offsetBytes: start, sizeBytes: part.length, sampleRateHz });
    return packedPath(file, 'deflated', [start, part.length, sampleRateHz ?? 0].join());
  };

  const raw = example.get('signal_raw')?.bytes[0];
  const audio = raw ?? example.get('audio')?.bytes[0];
  const sampleRateHz = raw ? (example.get('sr')?.ints[0] ?? 0) : null;
  if (raw) checkRawSamples(raw, sampleRateHz!);

  const values = example.get('features')?.floats;
  const width = example.get('features_shape')?.ints[1];
  const features: StoredFeatures | null = values && width ? { path: pathOf(values), encoding: 'float32', width } : null;
  if (!audio && !features) {
    const names = [...example.keys()].join(', ') || 'nothing';
    throw new BadRow(`This record holds no "audio", "signal_raw", or "features" with "features_shape", only ${names}.`);
  }

  // ESC's writer fills `speaker` with a copy of the label. It is shown as stored.
  const fields = fieldsOf(example);
  return {
    ...clipOfFields(fields, splitOfShard(file)),
    id: readId(fields.id) ?? readId(fields.path) ?? `${basename(file)}:${line}`,
    audio: audio ? pathOf(audio, sampleRateHz) : null,
    ...(features && { features }),
    line,
  };
}

/** Nothing in a record says what type its samples are, and any other type read as float32 is noise. */
function checkRawSamples(raw: Buffer, sampleRateHz: number): void {
  if (sampleRateHz <= 0) throw new BadRow('This record has "signal_raw" but no sample rate in "sr".');
  if (raw.length % 4 !== 0)
    throw new BadRow(`"signal_raw" has ${raw.length} bytes, which is not a whole number of float32 samples.`);
  const sounding = [false, false];
  for (let at = 0; at < raw.length; at += 4) {
    const sample = raw.readFloatLE(at);
    sounding[(at / 4) % 2] ||= sample !== 0;
    // Resampling and a few decibels of gain can overshoot full scale, but not by this much.
    if (!(Math.abs(sample) <= 8))
      throw new BadRow(`"signal_raw" is not float32 audio between -1 and 1: sample ${at / 4} reads as ${sample}.`);
  }
  // Sixteen-bit audio in float64 passes that test, but the first half of each of its samples is zero.
  if (sounding[1] && !sounding[0]) throw new BadRow('"signal_raw" holds float64 samples, not float32.');
}
