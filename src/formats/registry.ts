import { coquiCsv } from './coqui-csv/read.ts';
import { esc50 } from './esc50/read.ts';
import { readFolder } from './folder/read.ts';
import { kss } from './kss/read.ts';
import { ljspeech } from './ljspeech/read.ts';
import type { ManifestFormat } from './manifest.ts';
import { nemo } from './nemo/read.ts';
import type { SourceBatch, SourceFormat } from './source.ts';
import { tensorflowAsr } from './tensorflow-asr/read.ts';
import { readTfrecordSource } from './tfrecord/read.ts';

/** Reads the source at a path, in batches of any size. Formats that are one text file also recognise theirs. */
export type Reader = ManifestFormat | { recognise?: undefined; read(path: string): AsyncGenerator<SourceBatch> };

/** A file is offered to the formats in this order, so the more particular come first. */
export const readers: Record<SourceFormat, Reader> = {
  nemo,
  esc50,
  'coqui-csv': coquiCsv,
  kss,
  'tensorflow-asr': tensorflowAsr,
  ljspeech,
  tfrecord: { read: (path) => readTfrecordSource({ format: 'tfrecord', path }) },
  folder: { read: readFolder },
};
