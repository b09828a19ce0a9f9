import { open, readdir, stat, type FileHandle } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { embeddedPath } from '../../audio/embedded.ts';
import { formatBytes } from '../../units.ts';
import { isLitter, isTfrecordName, splitNamed, stemOf } from '../file-names.ts';
import { BadRow } from '../manifest.ts';
import { Message } from '../protobuf.ts';
import type { Source, SourceBatch, SourceClip } from '../source.ts';
import { whyUnreadable } from '../text-file.ts';
import { FOOTER_BYTES, HEADER_BYTES, listFields, maskedCrc } from './framing.ts';

const MAX_RECORD_BYTES = 1e9;

/** Opens records that hold audio, in place: ESC's `signal_raw`, or a WAV file in `audio`. Problems give a record's number as their line. */
export async function* readTfrecordSource({ path }: Source): AsyncGenerator<SourceBatch> {
  const names = (await stat(path)).isDirectory()
    ? (await readdir(path)).filter((name) => isTfrecordName(name) && !isLitter(name))
    : null;
  for (const file of names
    ?.sort(new Intl.Collator('en', { numeric: true }).compare)
    .map((name) => join(path, name)) ?? [path]) {
    let handle: FileHandle | undefined;
    let number = 1;
    try {
      handle = await open(file);
      for await (const record of recordsOf(handle)) {
        yield readRecord(file, number++, record);
      }
    } catch (error) {
      yield {
        clips: [],
        problems: [{ file, line: number, message: error instanceof BadRow ? error.message : whyUnreadable(error) }],
      };
    } finally {
      await handle?.close();
    }
  }
}

interface FramedRecord {
  payload: Buffer;
  /** Where the payload starts in the file. */
  offsetBytes: number;
  intact: boolean;
}

/** Throws where the next record cannot be found. */
async function* recordsOf(handle: FileHandle): AsyncGenerator<FramedRecord> {
  const { size } = await handle.stat();
  const read = async (position: number, length: number) => {
    if (position + length > size) throw new BadRow('The file ends in the middle of this record.');
    return (await handle.read(Buffer.allocUnsafe(length), 0, length, position)).buffer;
  };
  for (let at = 0; at < size;) {
    const header = await read(at, HEADER_BYTES);
    if (maskedCrc(header.subarray(0, 8)) !== header.readUInt32LE(8)) {
      const isCompressed = at === 0 && (header[0] === 0x78 || header[0] === 0x1f);
      throw new BadRow(
        isCompressed
          ? 'The file is compressed, and only uncompressed TFRecords can be opened.'
          : "This record's length is damaged, so the rest of the file cannot be read.",
      );
    }
    const length = Number(header.readBigUInt64LE());
    if (length > MAX_RECORD_BYTES)
      throw new BadRow(`This record is ${formatBytes(length)}, and the limit is ${formatBytes(MAX_RECORD_BYTES)}.`);
    const body = await read(at + HEADER_BYTES, length + FOOTER_BYTES);
    const payload = body.subarray(0, length);
    yield { payload, offsetBytes: at + HEADER_BYTES, intact: maskedCrc(payload) === body.readUInt32LE(length) };
    at += HEADER_BYTES + body.length;
  }
}

function readRecord(file: string, line: number, record: FramedRecord): SourceBatch {
  try {
    if (!record.intact) throw new BadRow('This record does not match its checksum.');
    return { clips: [clipOf(file, line, record)], problems: [] };
  } catch (error) {
    if (!(error instanceof BadRow || error instanceof RangeError)) throw error;
    return {
      clips: [],
      problems: [
        { file, line, message: error instanceof BadRow ? error.message : 'This record is not a tf.train.Example.' },
      ],
    };
  }
}

function clipOf(file: string, line: number, { payload, offsetBytes }: FramedRecord): SourceClip {
  const entries = new Message(new Message(payload).bytes(1)).repeated(1).map((entry) => new Message(entry));
  const features = new Map(entries.map((entry) => [entry.bytes(1).toString(), new Message(entry.bytes(2))]));
  const list = (name: string, kind: keyof typeof listFields) =>
    new Message(features.get(name)?.bytes(listFields[kind]) ?? Buffer.alloc(0));
  const bytes = (name: string) => list(name, 'bytes').repeated(1)[0];
  const integer = (name: string) => list(name, 'ints').integers(1)[0];
  const value = (name: string) => (bytes(name) ?? integer(name))?.toString() || null;

  const raw = bytes('signal_raw');
  const audio = raw ?? bytes('audio');
  if (!audio)
    throw new BadRow(
      `This record holds no "signal_raw" or "audio", only ${[...features.keys()].join(', ') || 'nothing'}.`,
    );
  const sampleRateHz = raw ? (integer('sr') ?? 0) : null;
  if (raw) checkRawSamples(raw, sampleRateHz!);
  return {
    id: value('id') ?? `${basename(file)}:${line}`,
    audio: embeddedPath(file, {
      offsetBytes: offsetBytes + audio.byteOffset - payload.byteOffset,
      sizeBytes: audio.length,
      sampleRateHz,
    }),
    startSeconds: 0,
    durationSeconds: null,
    statedSeconds: null,
    text: value('text'),
    // Upstream's writer fills `speaker` with a copy of the label. It is shown as stored.
    speaker: value('speaker'),
    split:
      value('split') ??
      stemOf(file)
        .split(/[-_.]/)
        .find((word) => splitNamed(word) ?? /^fold\d+$/.test(word)) ??
      null,
    label: value('label'),
    line,
    extra: null,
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
