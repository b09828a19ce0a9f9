import { audiofolder } from './audiofolder/read.ts';
import { commonVoice } from './common-voice/read.ts';
import { coquiCsv } from './coqui-csv/read.ts';
import { esc50 } from './esc50/read.ts';
import { audioTree } from './folder/read.ts';
import { kaldi } from './kaldi/read.ts';
import { kss } from './kss/read.ts';
import { lhotse } from './lhotse/read.ts';
import { librispeech, libritts } from './librispeech/read.ts';
import { ljspeech } from './ljspeech/read.ts';
import { nemoTarred } from './nemo-tarred/read.ts';
import { nemo } from './nemo/read.ts';
import { npz } from './npz/read.ts';
import { parquet } from './parquet/read.ts';
import type { Reader } from './reader.ts';
import { sdb } from './sdb/read.ts';
import { shar } from './shar/read.ts';
import type { SourceFormat } from './source.ts';
import { mappedTable } from './table/mapped.ts';
import { tensorflowAsr } from './tensorflow-asr/read.ts';
import { tfrecord } from './tfrecord/read.ts';
import { vctk } from './vctk/read.ts';
import { webdataset } from './webdataset/read.ts';

/** A file or folder is offered to the formats in this order, so the more particular come first. */
export const readers: Record<SourceFormat, Reader> = {
  shar,
  'nemo-tarred': nemoTarred,
  webdataset,
  parquet,
  tfrecord,
  sdb,
  npz,
  kaldi,
  'common-voice': commonVoice,
  lhotse,
  nemo,
  audiofolder,
  esc50,
  'coqui-csv': coquiCsv,
  kss,
  'tensorflow-asr': tensorflowAsr,
  ljspeech,
  librispeech,
  libritts,
  vctk,
  table: mappedTable,
  folder: audioTree,
};

export const formatsInOrder = Object.keys(readers) as SourceFormat[];
