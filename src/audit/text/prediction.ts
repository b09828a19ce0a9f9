import { diffTexts, errorRate } from '../../text/compare.ts';
import { formatCount } from '../../units.ts';
import type { Observation } from '../finding.ts';
import type { TextClip } from './checks.ts';
import { median, spreadOf } from './spread.ts';

const MOST_SAMPLED = 20_000;
/** The automatic limit lies this many robust standard deviations over the median, within these percentages. */
const DEVIATIONS = 3;
const [LOWEST_LIMIT, HIGHEST_LIMIT] = [40, 90];
/** A model that is this wrong on most clips says nothing about any one of them. */
const USELESS_MEDIAN = 70;

/** Transcripts against the manifest's `pred_text`. Any difference is a note, and a large one is a warning. */
export class Predictions {
  /** Error rates in percent, of an even sample of a large dataset. */
  readonly percents: number[];
  readonly limit: number;
  private readonly isUseless: boolean;

  constructor(
    clips: TextClip[],
    private readonly setLimit: number | undefined,
  ) {
    const predicted = clips.filter(({ prediction }) => prediction !== null);
    const stride = Math.ceil(predicted.length / MOST_SAMPLED);
    this.percents = predicted
      .filter((_, index) => index % stride === 0)
      .map(({ text, prediction }) => 100 * errorRate(text, prediction!).rate);
    const isTelling = this.percents.length >= 10;
    const far = isTelling ? median(this.percents) + DEVIATIONS * spreadOf(this.percents) : 0;
    this.limit = setLimit ?? Math.round(Math.min(HIGHEST_LIMIT, Math.max(LOWEST_LIMIT, far)));
    this.isUseless = isTelling && median(this.percents) > USELESS_MEDIAN;
  }

  check({ text, prediction }: TextClip): Observation<'prediction-differs'> | null {
    if (prediction === null || prediction === text) return null;
    const { unit, errors, length, rate } = errorRate(text, prediction);
    if (errors === 0) return null;
    const runs = diffTexts(text, prediction, unit);
    const first = runs.find(({ isSame, start, end }) => !isSame && end > start) ?? runs.find(({ isSame }) => !isSame);
    // "voice mail" for "voicemail" gets every word wrong, but hardly a letter.
    const soundsOther = () =>
      unit === 'character' || 100 * errorRate(text, prediction, 'character').rate > this.limit * 0.75;
    const isFar = 100 * rate > this.limit && (this.setLimit !== undefined || (!this.isUseless && soundsOther()));
    const name = unit === 'word' ? 'WER' : 'CER';
    const observed = `${Math.round(100 * rate)}% ${name}`;
    return {
      code: 'prediction-differs',
      message: `The prediction differs by ${formatCount(errors, unit)} in ${length}: ${observed}, where the limit is ${this.limit}%.`,
      observed,
      expected: `at most ${this.limit}% ${name}`,
      // Of two equal rates, the one over more words is the surer.
      weight: errors / (length + 1),
      ...(first && { range: { start: first.start, end: first.end } }),
      diff: runs.map(({ text, heard, isSame }) => ({ text, heard, isSame })),
      ...(!isFar && { severity: 'info' }),
    };
  }
}
