// What a run of drafting did, and what an export says of drafts and word times. Pure, so the page uses it too.
import type { ExportFormat } from '../export/options.ts';
import type { ExportReport } from '../export/report.ts';
import { formatCount } from '../units.ts';

const undraftedTitles = {
  'no-speech': 'No speech was heard',
  looped: 'The model only repeated itself',
  'too-long': 'Too long to draft',
  changed: 'Edited while the model was listening',
  broken: 'Its audio cannot be used',
};

export interface Undrafted {
  id: string;
  code: keyof typeof undraftedTitles;
  /** Null where the title says all. */
  message: string | null;
}

export interface DraftReport {
  model: string;
  drafted: number;
  /** The clips that a cancellation left for the next run. */
  remaining: number;
  /** How many drafts are in each language, where the model tells. */
  languages: Record<string, number>;
  undrafted: Undrafted[];
}

/** With the first `most` clips of each reason. */
export function groupUndrafted(undrafted: Undrafted[], most: number) {
  return Object.entries(undraftedTitles).flatMap(([code, title]) => {
    const clips = undrafted.filter((clip) => clip.code === code);
    return clips.length > 0 ? { code, title, count: clips.length, clips: clips.slice(0, most) } : [];
  });
}

/** "en 120, cy 2", the commonest first. Null unless there are several, which on short clips is often a mistake. */
export function describeLanguages(languages: DraftReport['languages']): string | null {
  const counts = Object.entries(languages).sort(([, a], [, b]) => b - a);
  return counts.length > 1 ? counts.map((each) => each.join(' ')).join(', ') : null;
}

/** Their readers would stumble on a further column, or they hold no text. */
const WITHOUT_ROOM: ExportFormat[] = ['ljspeech', 'tensorflow-asr', 'npz'];

/** How an export treats its drafts. Null if it has none. */
export function describeDrafts(format: ExportFormat, count: number): string | null {
  if (count === 0) return null;
  const head = `${formatCount(count, 'transcript is', 'transcripts are')} model-labelled and not accepted.`;
  if (format === 'source')
    return `${head} A corrected manifest cannot mark them, so their rows stay as the source has them.`;
  if (WITHOUT_ROOM.includes(format)) return `${head} This format has no field for that, so only the report lists them.`;
  return `${head} The field model_labelled_by marks them, and the report lists them.`;
}

export function describeWordTimes({ format, model, clips, without }: NonNullable<ExportReport['wordTimes']>): string {
  const place = format === 'lhotse' ? "the supervisions' alignments" : 'the folder word-times';
  const rest = ` ${formatCount(without.length, 'clip has', 'clips have')} none: its text does not suit the model or fit the audio, or it is a copy under tempo or warp.`;
  return `Word times by ${model} for ${formatCount(clips, 'clip')} are in ${place}.${without.length > 0 ? rest : ''}`;
}
