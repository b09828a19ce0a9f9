import type { Observation } from '../finding.ts';
import { isAudibleLevel } from './channels.ts';
import type { SignalCode } from './codes.ts';
import { powerOf } from './frames.ts';
import type { SignalMeasures } from './measures.ts';

/** An unused input still picks up hiss and crosstalk. */
const DEAD_DB = 35;
/** Lossy codecs leave this much difference between copies. */
const REPEAT_DB = 40;
/** Two microphones in one room are seldom under zero. */
const OPPOSED_CORRELATION = -0.5;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** For a clip that mixes its file's channels. A clip has at most one of these faults. */
export function checkChannels({ channels, loudestChannel }: SignalMeasures): Observation<SignalCode> | null {
  if (!channels) return null;
  const { levelsDb, differenceDb, mixDb } = channels;
  const [count, loudestDb] = [levelsDb.length, levelsDb[loudestChannel]!];
  const name = (channel: number) => (count === 2 ? `the ${channel ? 'right' : 'left'} channel` : `channel ${channel}`);
  if (!isAudibleLevel(loudestDb)) return null;

  const dead = levelsDb.findIndex((db) => db < loudestDb - DEAD_DB);
  if (dead >= 0) {
    const gapDb = loudestDb - levelsDb[dead]!;
    const observed = isAudibleLevel(levelsDb[dead]!) ? `${gapDb.toFixed(0)} dB quieter` : 'silent';
    const message = `Beside ${name(loudestChannel)}, ${name(dead)} is ${observed}; they should be within ${DEAD_DB} dB.`;
    return { code: 'channel-dead', message, observed, expected: `within ${DEAD_DB} dB`, weight: gapDb };
  }
  if (differenceDb < loudestDb - REPEAT_DB) {
    const message = `Its ${count} channels hold the same sound, where one would do.`;
    return { code: 'channels-repeat', message, observed: `${count} copies`, expected: '1 channel', weight: count };
  }

  // The power of a sum is that of its parts plus their cross terms, which gives the mean correlation of all pairs.
  const powers = levelsDb.map(powerOf);
  const inPhase = sum(powers.map(Math.sqrt)) ** 2;
  const mixed = count ** 2 * powerOf(mixDb);
  const correlation = Math.max(-1, (mixed - sum(powers)) / (inPhase - sum(powers)));
  // More than two channels cannot all oppose each other fully.
  const limit = OPPOSED_CORRELATION / (count - 1);
  if (correlation >= limit) return null;
  const lossDb = 10 * Math.log10(inPhase / mixed);
  const [observed, least] = [correlation, limit].map((value) => value.toFixed(2).replace('-', '−')) as [string, string];
  const message = `Its channels have a correlation of ${observed}, under ${least}, and mixing them loses ${lossDb.toFixed(0)} dB.`;
  return {
    code: 'channels-opposed',
    message,
    observed: `correlation ${observed}`,
    expected: `at least ${least}`,
    weight: lossDb,
  };
}
