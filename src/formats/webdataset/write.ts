import type { Piece } from '../../export/byte-sink.ts';
import { pythonShardList, shardFile, shardFilePattern } from '../../export/names.ts';
import type { Writer } from '../../export/writer.ts';
import { npyPieces } from '../npz/npy.ts';
import { TAR_FOOTER, writeMember } from '../tar/write.ts';
import { DRAFT_FIELD } from '../source.ts';

export const webdatasetWriter: Writer<void> = {
  territory: (_series, { recipe }) => ({ files: shardFilePattern(recipe, 'tar') }),
  streams: (shard, { recipe }) => ({ tar: { file: shardFile(recipe, shard, 'tar') } }),

  /** Every sample has the same members and JSON types, since some readers take their columns from the first few. */
  async encode(output, { clip, sampleRateHz, sampleCount, audio, features, secondFeatures }, _shard, { codec }) {
    const { id, key, text, speaker, split, label, classId } = clip;
    const metadata = {
      id,
      text,
      tokens: Array.from(clip.tokens),
      speaker,
      split,
      label,
      [DRAFT_FIELD]: clip.draftBy,
      sample_rate: sampleRateHz,
      num_samples: sampleCount,
    };
    const members: Record<string, Piece[] | null> = {
      cls: classId < 0 ? null : [Buffer.from(String(classId))],
      'features.npy': features && npyPieces(features),
      json: [Buffer.from(JSON.stringify(metadata))],
      'second_features.npy': secondFeatures && npyPieces(secondFeatures),
      txt: [Buffer.from(text)],
      [codec]: audio && [await audio()],
    };
    const sink = output.stream('tar');
    for (const [field, pieces] of Object.entries(members)) if (pieces) writeMember(sink, `${key}.${field}`, pieces);
  },

  finishShard: () => ({ footers: { tar: TAR_FOOTER } }),

  snippet: (series, { recipe, store, codec, folder }) =>
    [
      ...(store === 'features' ? [] : ['import io', 'import soundfile']),
      'import webdataset',
      '',
      `shards = ${pythonShardList(recipe, series, folder, 'tar')}`,
      'for sample in webdataset.WebDataset(shards, shardshuffle=False).decode():',
      '    text, tokens = sample["txt"], sample["json"]["tokens"]',
      ...(store === 'features'
        ? []
        : [`    audio, rate = soundfile.read(io.BytesIO(sample["${codec}"]), dtype="float32")`]),
      ...(store === 'audio' ? [] : ['    features = sample["features.npy"]']),
      '    ...',
    ].join('\n'),
};
