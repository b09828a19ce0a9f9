import type { ExportFormat } from '../export/options.ts';
import type { Writer } from '../export/writer.ts';
import { audiofolderWriter } from './audiofolder/write.ts';
import { coquiCsvWriter } from './coqui-csv/write.ts';
import { kaldiWriter } from './kaldi/write.ts';
import { lhotseWriter } from './lhotse/write.ts';
import { ljspeechWriter } from './ljspeech/write.ts';
import { nemoWriter } from './nemo/write.ts';
import { nemoTarredWriter } from './nemo-tarred/write.ts';
import { parquetWriter } from './parquet/write.ts';
import { sdbWriter } from './sdb/write.ts';
import { sharWriter } from './shar/write.ts';
import { tensorflowAsrWriter } from './tensorflow-asr/write.ts';
import { tfrecordWriter } from './tfrecord/write.ts';
import { webdatasetWriter } from './webdataset/write.ts';
import { npzWriter } from './npz/write.ts';

/** The formats that are written a clip at a time. */
export const clipWriters: Record<Exclude<ExportFormat, 'npz' | 'source'>, Writer> = {
  kaldi: kaldiWriter,
  lhotse: lhotseWriter,
  audiofolder: audiofolderWriter,
  'nemo-tarred': nemoTarredWriter,
  shar: sharWriter,
  parquet: parquetWriter,
  sdb: sdbWriter,
  nemo: nemoWriter,
  'coqui-csv': coquiCsvWriter,
  'tensorflow-asr': tensorflowAsrWriter,
  ljspeech: ljspeechWriter,
  tfrecord: tfrecordWriter,
  webdataset: webdatasetWriter,
};

/** A corrected manifest has no writer: its own reader rewrites it. */
export function writerOf(format: ExportFormat): Omit<Writer, 'encode'> {
  if (format === 'source') throw new TypeError('A corrected manifest has no writer.');
  return format === 'npz' ? npzWriter : clipWriters[format];
}
