// One clip's measures against what is usual in its dataset. A fault that the whole dataset shares moves the limit, and
// is then only a note.
import { formatDuration, formatNumber } from '../../units.ts';
import type { Observation } from '../finding.ts';
import { checkChannels } from './channel-checks.ts';
import type { SignalCode, SignalThreshold } from './codes.ts';
import { silencesOf, type SignalClip, type SignalNorms } from './norms.ts';

export { signalChecks, signalThresholds } from './codes.ts';
export { signalNorms, type SignalClip, type SignalNorms } from './norms.ts';

type SignalCheck = (clip: SignalClip, norms: SignalNorms) => Observation<SignalCode> | null;

/** Past these, a clip gets a note however usual that is in its dataset. */
const NOTE = { snrDb: 10, silenceSeconds: 3, edgeDb: -3, bandShare: 0.6 };

/** An edge must stand this far over the noise to be speech. */
const EDGE_OVER_NOISE_DB = 8;
const EDGE_SECONDS = 0.2;
/** Every converter's own filter takes up to this much off the top of the band. */
const WHOLE_BAND_SHARE = 0.85;

const figure = (value: number, unit: string) => `${value.toFixed(1).replace('-', '−')} ${unit}`;
const percent = (value: number) => `${Number(value.toPrecision(2))}%`;
const kilohertz = (hertz: number) => `${formatNumber(Math.round(hertz / 100) / 10)} kHz`;

/** The bound that a value has passed, upwards or, with a `sign` of -1, downwards. A chosen threshold overrules notes and `ownLimit`. */
function passed(
  norms: SignalNorms,
  name: SignalThreshold,
  value: number,
  sign: 1 | -1,
  noteAt: number,
  ownLimit?: number,
): { limit: number; severity?: 'info' } | null {
  const isChosen = norms.chosen.has(name);
  const limit = Math.max(norms.thresholds[name], isChosen ? -Infinity : (ownLimit ?? -Infinity));
  if (sign * value > sign * limit) return { limit };
  return !isChosen && sign * value > sign * noteAt ? { limit: noteAt, severity: 'info' } : null;
}

const nearlySilent: SignalCheck = ({ measures: { lufs } }, { thresholds: { silentLufs } }) => {
  if (lufs === null || lufs >= silentLufs) return null;
  const [observed, least] = [figure(lufs, 'LUFS'), figure(silentLufs, 'LUFS')];
  const message = `Its loudness is ${observed}, and under ${least} there is next to nothing to hear.`;
  return { code: 'nearly-silent', message, observed, expected: `at least ${least}`, weight: -lufs };
};

const loudnessOutlier: SignalCheck = ({ measures: { lufs, hasGain }, speaker }, norms) => {
  if (lufs === null) return null;
  const { thresholds, chosen } = norms;
  let { minLufs: least, maxLufs: most } = thresholds;
  const isUnlikeAll = lufs < least || lufs > most;
  // A clip that a fix has brought to the dataset's level need not be like its speaker.
  const own = speaker === null || isUnlikeAll || hasGain ? undefined : norms.speakerLufs.get(speaker);
  if (own !== undefined) {
    const applies = (name: SignalThreshold) => chosen.has('speakerLu') || !chosen.has(name);
    if (applies('minLufs')) least = Math.max(least, own - thresholds.speakerLu);
    if (applies('maxLufs')) most = Math.min(most, own + thresholds.speakerLu);
  }
  if (lufs >= least && lufs <= most) return null;
  const [observed, expected] = [figure(lufs, 'LUFS'), `${figure(least, 'to')} ${figure(most, 'LUFS')}`];
  const message = `Its loudness is ${observed}, outside the ${expected} that is usual for ${isUnlikeAll ? 'the dataset' : 'its speaker'}.`;
  return { code: 'loudness-outlier', message, observed, expected, weight: Math.max(least - lufs, lufs - most) };
};

const clipped: SignalCheck = ({ measures }, { isSpeech, thresholds: { clippedPercent } }) => {
  const clipping = isSpeech || measures.clipping?.kind !== 'blurred' ? measures.clipping : null;
  const share = 100 * Math.max(clipping?.share ?? 0, measures.channels?.fullScaleShare ?? 0);
  if (share === 0 || share <= clippedPercent) return null;
  const [observed, most] = [percent(share), percent(clippedPercent)];
  const level =
    clipping && clipping.level < 0.9 ? figure(20 * Math.log10(Math.max(1e-5, clipping.level)), 'dBFS') : 'full scale';
  const isOver = clipping?.kind === 'over';
  const state = isOver ? 'over full scale, where 16 bits will flatten them' : `flattened at ${level}`;
  const message = `${observed} of its samples are ${state}; the limit is ${most}.`;
  const span = clipping ? { startSeconds: clipping.startSeconds, endSeconds: clipping.endSeconds } : undefined;
  return {
    code: 'clipped',
    message,
    observed,
    expected: `at most ${most}`,
    weight: share,
    span,
    ...(isOver && { fix: { kind: 'loudness' } }),
  };
};

const dcOffset: SignalCheck = ({ measures }, { thresholds: { offsetPercent } }) => {
  const offset = 100 * Math.abs(measures.dcOffset);
  // The mean of less than a period of a low voice is no offset.
  if (offset <= offsetPercent || measures.snrDb === null) return null;
  const [observed, most] = [percent(offset), percent(offsetPercent)];
  const message = `Its waveform is centred ${observed} of full scale ${measures.dcOffset < 0 ? 'below' : 'above'} zero; the limit is ${most}.`;
  return { code: 'dc-offset', message, observed, expected: `at most ${most}`, weight: offset };
};

const noisy: SignalCheck = ({ measures: { snrDb } }, norms) => {
  const bound = snrDb !== null && passed(norms, 'minSnrDb', snrDb, -1, NOTE.snrDb);
  if (!bound) return null;
  const [observed, least] = [figure(snrDb, 'dB'), figure(bound.limit, 'dB')];
  const message = `Its signal-to-noise ratio is about ${observed}, under ${least}.`;
  return { code: 'noisy', message, observed, expected: `at least ${least}`, weight: -snrDb, severity: bound.severity };
};

const longSilence: SignalCheck = (clip, norms) => {
  const [lead, trail] = silencesOf(clip);
  const longest = Math.max(lead, trail);
  const bound = passed(norms, 'silenceSeconds', longest, 1, NOTE.silenceSeconds);
  if (!bound) return null;
  const [observed, most] = [formatDuration(longest), formatDuration(bound.limit)];
  const [end, otherEnd] = lead > trail ? ['starts', 'ends'] : ['ends', 'starts'];
  const also =
    Math.min(lead, trail) > bound.limit ? `, and ${otherEnd} with ${formatDuration(Math.min(lead, trail))}` : '';
  const startSeconds = lead > trail ? 0 : clip.seconds - trail;
  return {
    code: 'long-silence',
    message: `It ${end} with ${observed} of silence${also}; the limit is ${most}.`,
    observed,
    expected: `at most ${most}`,
    weight: lead + trail,
    span: { startSeconds, endSeconds: lead > trail ? lead : clip.seconds },
    severity: bound.severity,
  };
};

const speechCut: SignalCheck = ({ measures, seconds, speaker }, norms) => {
  const own = speaker === null ? undefined : norms.speakerEdges.get(speaker);
  const cuts = (['endDb', 'startDb'] as const).flatMap((name) => {
    const db = measures[name];
    if (db === null || measures.snrDb === null || db < EDGE_OVER_NOISE_DB - measures.snrDb) return [];
    const bound = passed(norms, name, db, 1, NOTE.edgeDb, own?.[name]);
    return bound ? [{ ...bound, db, isStart: name === 'startDb' }] : [];
  });
  const cut = cuts.find(({ severity }) => !severity) ?? cuts[0];
  if (!cut) return null;
  const [observed, most] = [figure(cut.db, 'dB'), figure(cut.limit, 'dB')];
  const also = cuts.length > 1 ? ' Its other edge is cut too.' : '';
  const length = Math.min(seconds, EDGE_SECONDS);
  return {
    code: 'speech-cut',
    message: `It ${cut.isStart ? 'starts' : 'ends'} in the middle of a sound, at ${observed} against its speech; the limit is ${most}.${also}`,
    observed,
    expected: `at most ${most}`,
    weight: cut.db,
    span: cut.isStart
      ? { startSeconds: 0, endSeconds: length }
      : { startSeconds: seconds - length, endSeconds: seconds },
    severity: cut.severity,
  };
};

const narrowBand: SignalCheck = ({ measures: { bandwidthHz, sampleRateHz } }, norms) => {
  const topHz = sampleRateHz / 2;
  if (bandwidthHz === null || bandwidthHz > WHOLE_BAND_SHARE * topHz) return null;
  // Above 8 kHz speech has little, and most codecs drop some of it.
  const bound = passed(norms, 'minBandwidthHz', bandwidthHz, -1, Math.min(8500, NOTE.bandShare * topHz));
  if (!bound) return null;
  const [observed, least] = [kilohertz(bandwidthHz), kilohertz(bound.limit)];
  const message = `Its spectrum stops at ${observed}, under ${least}, though its sample rate has room for ${kilohertz(topHz)}.`;
  return {
    code: 'narrow-band',
    message,
    observed,
    expected: `at least ${least}`,
    weight: -bandwidthHz,
    severity: bound.severity,
  };
};

const ofAnySound: SignalCheck[] = [clipped, loudnessOutlier];
/** Rain is all noise, a knock is mostly silence, an engine never stops, and a hum has no treble. */
const ofSpeech: SignalCheck[] = [...ofAnySound, noisy, longSilence, speechCut, narrowBand];

export function checkSignal(clip: SignalClip, norms: SignalNorms): Observation[] {
  const [channels, faint] = [checkChannels(clip.measures), nearlySilent(clip, norms)];
  // What is wrong with a mix that has lost its sound, or with next to no sound, says nothing more.
  const cause = channels?.code === 'channels-opposed' ? null : faint;
  const isLost = cause !== null || channels?.code === 'channels-opposed';
  const checks = isLost ? [] : norms.isSpeech ? ofSpeech : ofAnySound;
  return [channels, cause, dcOffset(clip, norms), ...checks.map((check) => check(clip, norms))].filter(
    (observation) => observation !== null,
  );
}
