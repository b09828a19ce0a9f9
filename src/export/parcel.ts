// The worker's side of an export. It encodes a few records into a parcel and reports their sizes; the engine then says
// where in which file each belongs, and the worker writes them there. So every core fills the same shard, the
// bytes never cross between processes, and the result does not depend on how many workers there are.
import { closeSync, constants, openSync, writeSync } from 'node:fs';
import { stampOf } from '../project/stamp.ts';
import { ByteSink } from './byte-sink.ts';
import { checksumOf, type Checksum } from './checksum.ts';
import { loadBatchRecord, loadClipRecord, type LoadedRecord, type Outcome, type RecordOrder } from './encode.ts';
import { PARCEL_BYTES } from './options.ts';
import type { ExportSettings } from './writer.ts';

/** Bytes `start` to `end` of a parcel, which belong to a stream or are a whole file. */
export interface Part {
  kind: 'stream' | 'file';
  name: string;
  start: number;
  end: number;
}

export interface EncodedRecord {
  parts: Part[];
  /** For each clip. */
  outcomes: Outcome[];
  /** The size and time of each clip's file, from before it was read. */
  stamps: (string | null)[];
}

/** Bytes `start` to `end` of a parcel belong at `offset` in the file `path`. */
export interface Placement {
  path: string;
  offset: number;
  start: number;
  end: number;
}

const parcels = new Map<number, ByteSink>();
const spareSinks: ByteSink[] = [];
let nextParcel = 0;

export async function encodeParcel({
  settings,
  orders,
  isRetry,
}: {
  settings: ExportSettings;
  orders: RecordOrder[];
  isRetry: boolean;
}) {
  const queue = settings.device ? await (await import('../devices/open.ts')).queueOn(settings.device) : null;
  const sink = spareSinks.pop() ?? new ByteSink(PARCEL_BYTES * 2);
  const records: EncodedRecord[] = [];
  async function encode(record: LoadedRecord, stamps: EncodedRecord['stamps']) {
    const parts: Part[] = [];
    const open = (kind: Part['kind']) => (name: string) => {
      parts.push({ kind, name, start: sink.length, end: 0 });
      return sink;
    };
    const outcomes = await record.encode({ stream: open('stream'), file: open('file') });
    parts.forEach((part, at) => (part.end = parts[at + 1]?.start ?? sink.length));
    records.push({ parts, outcomes, stamps });
  }

  // A GPU computes while later records are decoded, and then while earlier ones are encoded.
  const waiting: Parameters<typeof encode>[] = [];
  let waitingBytes = 0;
  const startedMs = performance.now();
  for (const order of orders) {
    const stamps = order.clips.map(({ span }) => stampOf(span.path));
    const record = await (settings.format === 'npz' ? loadBatchRecord : loadClipRecord)(order, settings, queue);
    if (queue) waiting.push([record, stamps]);
    else await encode(record, stamps);
    for (const { bytes } of record.spectra) waitingBytes += bytes;
    // Handing back early bounds memory where clips are long, and keeps cancelling quick where a codec is slow.
    if (!isRetry && (sink.length + waitingBytes >= PARCEL_BYTES * 3 || performance.now() - startedMs > 500)) break;
  }
  for (const [record, stamps] of waiting) {
    await queue!.waitFor(record.spectra);
    await encode(record, stamps);
  }
  queue?.forgetSpectra();
  parcels.set(nextParcel, sink);
  return { parcel: nextParcel++, records };
}

/** Returns each placement's checksum. It also releases the parcel, so with no placements it discards it. */
export function writeParcel({ parcel, placements }: { parcel: number; placements: Placement[] }): Checksum[] {
  const sink = parcels.get(parcel)!;
  parcels.delete(parcel);
  const checksums = placements.map(({ path, offset, start, end }) => {
    const file = openSync(path, constants.O_WRONLY | constants.O_CREAT);
    try {
      for (let at = start; at < end;) at += writeSync(file, sink.buffer, at, end - at, offset + at - start);
    } finally {
      closeSync(file);
    }
    return checksumOf(sink.buffer.subarray(start, end));
  });
  sink.length = 0;
  if (sink.buffer.length <= PARCEL_BYTES * 16) spareSinks.push(sink);
  return checksums;
}
