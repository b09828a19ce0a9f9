// What each export format can hold. Pure, so that the page and the command line's help use it too.

export const storeChoices = ['audio', 'features', 'both'] as const;
export const audioCodecs = ['wav', 'flac', 'opus'] as const;
/** `shuffled` is seeded by the recipe. `bucketed` puts clips of like duration in a shard, shuffled within it. */
export const clipOrders = ['source', 'shuffled', 'bucketed'] as const;
/** `lhotse` is only the alignments in Lhotse's supervisions, which its two formats get under the other choices too. */
export const wordTimeFormats = ['ctm', 'textgrid', 'lhotse'] as const;
export const DEFAULT_SHARD_MEGABYTES = 500;
/** How much a worker is asked to encode at a time: little enough to stay in the processor's cache. */
export const PARCEL_BYTES = 4 << 20;

export type Store = (typeof storeChoices)[number];
export type WordTimeFormat = (typeof wordTimeFormats)[number];
export type AudioCodec = (typeof audioCodecs)[number];
export type ClipOrderChoice = (typeof clipOrders)[number];

export interface FormatFacts {
  title: string;
  description: string;
  /** 'shards' are sized by the user; 'files' is an audio file for each clip; 'manifest' writes no audio. */
  layout: 'shards' | 'files' | 'batches' | 'manifest';
  /** Empty where there is no choice to make. */
  codecs: readonly AudioCodec[];
  /** Empty where there is no choice to make. */
  stores: readonly Store[];
}

const audioOnly = ['audio'] as const;
const format = (
  title: string,
  description: string,
  layout: FormatFacts['layout'],
  codecs: readonly AudioCodec[],
  stores: readonly Store[],
): FormatFacts => ({ title, description, layout, codecs, stores });

export const formatFacts = {
  webdataset: format('WebDataset', 'Tar shards, for PyTorch and Hugging Face', 'shards', audioCodecs, storeChoices),
  tfrecord: format('TFRecord', 'Records for tf.data', 'shards', audioCodecs, storeChoices),
  parquet: format('Parquet', 'Hugging Face datasets, with an Audio column', 'shards', audioCodecs, storeChoices),
  shar: format('Lhotse Shar', 'Cuts and tar shards, for Lhotse, icefall and NeMo', 'shards', audioCodecs, storeChoices),
  'nemo-tarred': format('NeMo tarred', 'Tar shards with their manifests', 'shards', audioCodecs, audioOnly),
  sdb: format('Coqui SDB', "Coqui STT's sample databases", 'shards', ['wav', 'opus'], audioOnly),
  npz: format('npz batches', 'Padded batches, under the tensor names of the recipe', 'batches', [], []),
  nemo: format('NeMo manifest', 'JSON lines beside audio files', 'files', audioCodecs, audioOnly),
  lhotse: format(
    'Lhotse manifests',
    'Cuts, recordings and supervisions beside audio files',
    'files',
    audioCodecs,
    audioOnly,
  ),
  kaldi: format(
    'Kaldi',
    'Data directories for Kaldi and ESPnet, with ark and scp',
    'files',
    ['wav', 'flac'],
    storeChoices,
  ),
  audiofolder: format('Audiofolder', 'Hugging Face folders, with metadata.jsonl', 'files', audioCodecs, audioOnly),
  'coqui-csv': format('Coqui STT CSV', 'A CSV file beside audio files', 'files', audioCodecs, audioOnly),
  'tensorflow-asr': format('TensorFlowASR TSV', 'A TSV file beside audio files', 'files', ['wav', 'flac'], audioOnly),
  ljspeech: format('LJSpeech', 'metadata.csv and wavs/, for speech synthesis', 'files', ['wav'], audioOnly),
  source: format('Corrected manifest', "The source's own manifest with your edits, and no audio", 'manifest', [], []),
};

export type ExportFormat = keyof typeof formatFacts;
export const exportFormats = Object.keys(formatFacts) as [ExportFormat, ...ExportFormat[]];

/** A batch may be cropped as a whole, and a corrected manifest has no audio for the times to refer to. */
export function wordTimeChoices(format: ExportFormat): WordTimeFormat[] {
  if (format === 'npz' || format === 'source') return [];
  return wordTimeFormats.filter((each) => each !== 'lhotse' || format === 'lhotse' || format === 'shar');
}
