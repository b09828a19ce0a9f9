import { pythonShardList } from '../../export/names.ts';
import type { ExportSettings, Series } from '../../export/writer.ts';
import type { RecordField } from '../../recipes/schema.ts';

const STRING = 'tf.io.FixedLenFeature([], tf.string)';
const INTEGER = 'tf.io.FixedLenFeature([], tf.int64)';
const listOf = (type: string) => `tf.io.FixedLenSequenceFeature([], tf.${type}, allow_missing=True)`;

/** For the fields that a trainer needs: the type, the variable to read it into, and how. `$` stands for the parsed value. */
const readings: Partial<Record<RecordField, [type: string, variable: string, expression: string]>> = {
  text: [STRING, 'text', '$.numpy().decode()'],
  tokens: [listOf('int64'), 'tokens', '$'],
  tokensAsText: [STRING, 'tokens', 'tf.strings.to_number(tf.strings.split($), tf.int32)'],
  classId: [INTEGER, 'label', '$'],
  wav: [STRING, 'audio', 'tf.audio.decode_wav($).audio[:, 0]'],
  rawSamples: [STRING, 'audio', 'tf.io.decode_raw($, tf.float32)'],
};

export function tfrecordSnippet(series: Series, { recipe, store, codec, folder }: ExportSettings): string {
  const fields = recipe.shards.fields ?? {
    text: 'text',
    tokens: 'tokens',
    audio: 'wav',
    ...(recipe.classes && { class_id: 'classId' }),
  };
  const needsSoundfile = store !== 'features' && codec !== 'wav';
  const schema: Record<string, string> = {};
  const body: string[] = [];
  for (const [name, field] of Object.entries(fields)) {
    const [type, variable, usual] = readings[field] ?? [];
    if (!type || (variable === 'audio' && store === 'features')) continue;
    const expression =
      variable === 'audio' && needsSoundfile ? 'soundfile.read(io.BytesIO($.numpy()), dtype="float32")[0]' : usual!;
    schema[name] = type;
    body.push(`${variable} = ${expression.replace('$', `clip["${name}"]`)}`);
  }
  if (store !== 'audio') {
    Object.assign(schema, { features: listOf('float32'), features_shape: listOf('int64') });
    body.push('features = tf.reshape(clip["features"], clip["features_shape"])');
  }
  const compression = recipe.shards.compression === 'zlib' ? ', compression_type="ZLIB"' : '';
  return [
    ...(needsSoundfile ? ['import io', 'import soundfile'] : []),
    'import tensorflow as tf',
    '',
    'schema = {',
    ...Object.entries(schema).map(([name, type]) => `    "${name}": ${type},`),
    '}',
    `shards = ${pythonShardList(recipe, series, folder, 'tfrecord')}`,
    `for record in tf.data.TFRecordDataset(shards${compression}):`,
    ...['clip = tf.io.parse_single_example(record, schema)', ...body, '...'].map((line) => `    ${line}`),
  ].join('\n');
}
