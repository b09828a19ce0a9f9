// The checks of transcripts. `textNorms` learns what is usual in a dataset, and `checkText` holds one clip against that.
import { createNormaliser } from '../../text/normalise.ts';
import type { TextSettings } from '../../text/settings.ts';
import type { Observation } from '../finding.ts';
import type { Distribution } from '../summary.ts';
import { erasureCheck } from './alphabet.ts';
import { Habits, type Sighting } from './habits.ts';
import { Predictions } from './prediction.ts';
import { CharacterCounts } from './rare.ts';
import { sign, signsOf } from './signs.ts';
import { SpeakingRates } from './speaking-rate.ts';
import {
  digits,
  garbledText,
  invisibleCharacters,
  keyboardTwins,
  lookAlikes,
  markup,
  unicodeForms,
  type UnicodeForm,
} from './spelling.ts';
import { countsOf } from './spread.ts';

export { rangeOfUnknown } from './alphabet.ts';
export { textChecks, textThresholds } from './codes.ts';

export interface TextClip {
  /** Not blank. */
  text: string;
  /** The clip's length, and the part of it from the first sound to the last. Null where the audio is unusable. */
  seconds: number | null;
  soundSeconds: number | null;
  speaker: string | null;
  /** The manifest's `pred_text`. */
  prediction: string | null;
}

export interface TextNorms {
  /** A value for every name in `textThresholds`. */
  thresholds: Record<string, number>;
  distributions: Distribution[];
  sightingsIn: (text: string, signs: number) => Sighting[];
  habits: Habits;
  rates: SpeakingRates;
  predictions: Predictions;
}

/** Shares of clips are told from an even sample of this many. */
const MOST_SAMPLED = 50_000;

function usualForm(texts: string[]): UnicodeForm {
  const lean = (text: string) => Number(text === text.normalize('NFD')) - Number(text === text.normalize('NFC'));
  return texts.reduce((sum, text) => sum + lean(text), 0) > 0 ? 'NFD' : 'NFC';
}

function sighter(settings: TextSettings | null, form: UnicodeForm, counts: CharacterCounts): TextNorms['sightingsIn'] {
  const normalise = settings ? createNormaliser(settings) : (text: string) => text;
  const erasures = settings && erasureCheck(settings);
  const tokenizer = settings?.tokenizer;
  const learnsAlphabet = tokenizer?.type === 'characters' && !tokenizer.alphabet && !tokenizer.file;
  const readsDigits = (text: string) => settings?.normalise.includes('korean-readings') && !/(?!\d)\p{N}/u.test(text);

  return (text, signs) => {
    const garbled = garbledText(text, signs);
    // The debris of mojibake would set off every other check.
    if (garbled[0]?.fix) return garbled;
    const found = garbled.concat(
      invisibleCharacters(text, signs),
      lookAlikes(text, signs),
      keyboardTwins(text, signs, counts.clipsWith),
      unicodeForms(text, signs, form, normalise),
      markup(text, signs),
      signs & sign.digit && readsDigits(text) ? [] : digits(text, signs),
    );
    if (learnsAlphabet) found.push(...counts.rareIn(text, normalise, found));
    if (erasures) found.push(...erasures(text));
    return found;
  };
}

/** `settings` are the recipe's. */
export function textNorms(clips: TextClip[], set: Record<string, number>, settings: TextSettings | null): TextNorms {
  const counts = new CharacterCounts();
  for (const { text } of clips) counts.add(text);
  const signs = clips.map(({ text }) => signsOf(text));
  const stride = Math.ceil(clips.length / MOST_SAMPLED);
  const sample = Array.from({ length: Math.ceil(clips.length / stride) || 0 }, (_, index) => index * stride);

  const form = usualForm(sample.filter((index) => signs[index]! & sign.beyondAscii).map((index) => clips[index]!.text));
  const sightingsIn = sighter(settings, form, counts);
  const habits = new Habits();
  for (const index of sample) habits.add(sightingsIn(clips[index]!.text, signs[index]!));
  const rates = new SpeakingRates(clips, signs, set);
  const predictions = new Predictions(clips, set.mostErrorRate);

  const distribution = (title: string, unit: string, values: number[], to: number, thresholds: string[]) =>
    values.length === 0 ? [] : [{ title, unit, from: 0, to, counts: countsOf(values, 0, to, 50), thresholds }];
  return {
    thresholds: { slowestSpeech: rates.slowest, fastestSpeech: rates.fastest, mostErrorRate: predictions.limit },
    distributions: [
      ...distribution('Speaking rate', '× usual', rates.paces, Math.max(2.5, Math.min(5, Math.ceil(rates.fastest))), [
        'slowestSpeech',
        'fastestSpeech',
      ]),
      ...distribution('Error rate against the prediction', '%', predictions.percents, 100, ['mostErrorRate']),
    ],
    sightingsIn,
    habits,
    rates,
    predictions,
  };
}

/** At most one observation of each code. The clip may have been edited since the norms were made. */
export function checkText(clip: TextClip, norms: TextNorms): Observation[] {
  const signs = signsOf(clip.text);
  const observations = norms.habits.judge(norms.sightingsIn(clip.text, signs));
  for (const each of [norms.rates.check(clip, signs), norms.predictions.check(clip)]) if (each) observations.push(each);
  return observations;
}
