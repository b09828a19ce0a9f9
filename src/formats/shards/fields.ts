// WebDataset's JSON, Parquet's columns and TFRecord's features have no fixed names. These are the usual ones.
import type { SourceClip } from '../source.ts';
import { readId } from '../values.ts';

export type Fields = Record<string, unknown>;

/** Likeliest first. */
const textNames = [
  'text',
  'transcript',
  'transcription',
  'sentence',
  'normalized_text',
  'text_normalized',
  'raw_text',
  'caption',
];
const speakerNames = ['speaker', 'speaker_id', 'client_id', 'spk_id'];
/** What an export stores for the trainer, and Earmark works out afresh. */
const derivedNames = ['tokens', 'sample_rate', 'num_samples'];

/** What a record's fields say about its clip. An empty `split` field means none, whatever the shard is called. */
export function clipOfFields(fields: Fields, shardSplit: string | null): Omit<SourceClip, 'id' | 'audio' | 'line'> {
  const textName = textNames.find((name) => typeof fields[name] === 'string');
  const speakerName = speakerNames.find((name) => readId(fields[name]) !== null) ?? 'speaker';
  const { num_samples: sampleCount, sample_rate: sampleRateHz, duration } = fields;
  const seconds =
    typeof sampleCount === 'number' && typeof sampleRateHz === 'number' ? sampleCount / sampleRateHz : duration;

  const used = [textName, speakerName, 'id', 'split', 'label', 'duration'];
  const isUsed = (name: string) =>
    derivedNames.includes(name) || (used.includes(name) && typeof fields[name] !== 'object');
  const others = Object.entries(fields).filter(
    ([name, value]) => value !== null && value !== undefined && !isUsed(name),
  );
  return {
    startSeconds: 0,
    durationSeconds: null,
    statedSeconds: typeof seconds === 'number' && seconds >= 0 && seconds < Infinity ? seconds : null,
    text: textName ? (fields[textName] as string) : null,
    speaker: readId(fields[speakerName]),
    split: typeof fields.split === 'string' ? readId(fields.split) : shardSplit,
    label: readId(fields.label),
    extra: others.length > 0 ? Object.fromEntries(others) : null,
  };
}
