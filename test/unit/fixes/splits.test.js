import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { UserError } from '../../../src/errors.ts';
import { planSplits } from '../../../src/fixes/splits.ts';

import { randomBelow, seededRandom } from '../../../src/random.ts';

function clipsOf(count, fields) {
  const random = seededRandom(count);
  const blank = { speaker: null, sentence: null, label: null, ties: [] };
  return Array.from({ length: count }, (_, n) => ({
    id: `${n}`,
    seconds: 3 + 4 * random(),
    ...blank,
    ...fields(n, random),
  }));
}

const secondsOf = (clips) => clips.reduce((sum, clip) => sum + clip.seconds, 0);

/** Dev and test each ask for `share` of the audio. */
function split(clips, share, options) {
  const hours = (share * secondsOf(clips)) / 3600;
  const fix = { devHours: hours, testHours: hours, speakersApart: true, sentencesApart: true, seed: 0, ...options };
  const { splitOf, plan } = planSplits(clips, fix);
  return { splitOf, ...plan, held: plan.splits.slice(1), notes: plan.notes.join('\n') };
}

function leaks(clips, splitOf, valuesOf) {
  const homes = new Map();
  return clips.some((clip, n) =>
    [valuesOf(clip)].flat().some((value) => {
      if (value === null || splitOf[n] === null) return false;
      if (!homes.has(value)) homes.set(value, splitOf[n]);
      return homes.get(value) !== splitOf[n];
    }),
  );
}

function expectHours({ held }, tolerance) {
  for (const { seconds, wantedSeconds } of held) expect(Math.abs(seconds / wantedSeconds - 1)).toBeLessThan(tolerance);
}

describe('any dataset', () => {
  const name = (count) => fc.option(fc.nat(count).map(String), { freq: 8 });
  const datasets = fc
    .tuple(fc.nat(30), fc.nat(80), fc.nat(3))
    .chain(([speakers, sentences, labels]) => {
      const clip = fc.record({
        seconds: fc.nat(2000).map((count) => count / 100),
        speaker: name(speakers),
        sentence: name(sentences),
        label: name(labels),
        ties: fc.array(fc.nat(400).map(String), { maxLength: 2 }),
      });
      return fc.array(clip, { minLength: 3, maxLength: 90, size: 'max' });
    })
    .map((clips) => clips.map((clip, n) => ({ id: `clip ${n}`, ...clip })));
  const choices = fc.record({ speakersApart: fc.boolean(), sentencesApart: fc.boolean(), seed: fc.nat(9) });

  test('nothing leaks, every clip is counted, and order does not matter', () => {
    let planned = 0;
    const property = fc.property(datasets, fc.integer({ min: 1, max: 35 }), choices, (clips, percent, options) => {
      const hours = (secondsOf(clips) * percent) / 360_000;
      const fix = { ...options, devHours: hours, testHours: hours };
      let result;
      try {
        result = split(clips, 0, fix);
      } catch (error) {
        return void expect(error).toBeInstanceOf(UserError);
      }
      planned++;
      const { splitOf, splits, dropped, notes } = result;
      expect(leaks(clips, splitOf, (clip) => clip.ties)).toBe(false);
      if (options.speakersApart && !notes.includes('Only one speaker')) {
        expect(leaks(clips, splitOf, (clip) => clip.speaker)).toBe(false);
      }
      if (options.sentencesApart && !/only one sentence|single word/.test(notes)) {
        expect(leaks(clips, splitOf, (clip) => clip.sentence)).toBe(false);
      }
      if (!options.sentencesApart) expect(dropped.clips).toBe(0);

      for (const total of [...splits, { name: null, ...dropped }]) {
        const own = clips.filter((_, n) => splitOf[n] === total.name);
        expect(total.clips).toBe(own.length);
        expect(total.seconds).toBeCloseTo(secondsOf(own));
        if (total.name && hours > 0) expect(own.length).toBeGreaterThan(0);
      }
      // A clip is dropped only for a sentence that is kept elsewhere.
      const kept = new Set(clips.filter((_, n) => splitOf[n]).map((clip) => clip.sentence));
      expect(clips.every((clip, n) => splitOf[n] || (clip.sentence !== null && kept.has(clip.sentence)))).toBe(true);

      const reordered = [...clips.slice(1).reverse(), clips[0]];
      const again = split(reordered, 0, fix);
      expect(again).toEqual({ ...result, splitOf: reordered.map((clip) => splitOf[clips.indexOf(clip)]) });
    });
    fc.assert(property, { seed: 5, numRuns: 200 });
    expect(planned).toBeGreaterThan(120);
  });
});

describe('speakers with their own sentences', () => {
  const clips = clipsOf(8000, (n, random) => ({ speaker: `${Math.floor(400 * random() ** 4)}`, sentence: `${n}` }));

  test('the hours come from many speakers, at no cost', () => {
    const result = split(clips, 0.05);
    expectHours(result, 0.01);
    expect(result).toMatchObject({ dropped: { clips: 0 }, notes: '' });
    for (const { speakers } of result.held) expect(speakers).toBeGreaterThan(20);
  });

  test('the seed chooses them', () => {
    expect(split(clips, 0.05, { seed: 1 }).splitOf).not.toEqual(split(clips, 0.05).splitOf);
  });

  test('a split of no hours is empty', () => {
    expect(split(clips, 0.05, { devHours: 0 }).held.map(({ clips }) => clips > 0)).toEqual([false, true]);
    expect(new Set(split(clips, 0).splitOf)).toEqual(new Set(['train']));
  });

  test('sharing speakers says what leaks', () => {
    expect(split(clips, 0.05, { speakersApart: false }).notes).toMatch(
      /\d% of the clips in dev and test have a speaker that is also in train. Keeping speakers apart would drop no clips/,
    );
  });
});

describe('speakers who read the same sentences', () => {
  const crossed = clipsOf(10_000, (n) => ({ seconds: 4, speaker: `${n % 100}`, sentence: `${Math.floor(n / 100)}` }));

  test('when all read all, the cost is near the least possible', () => {
    const result = split(crossed, 0.01);
    expectHours(result, 0.05);
    // At best each held-out split has a tenth of the speakers and of the sentences, which keeps 0.8 ** 2 + 0.02.
    expect(result.dropped.clips).toBeLessThan(0.35 * crossed.length);
    expect(result.notes).toMatch(/share sentences would drop no clips, and 100.0%/);
  });

  test('hours that cannot be had are refused', () => {
    expect(() => split(crossed, 0.4)).toThrow(/fewer hours, or let splits share sentences/);
  });

  test('groups with a script of their own cost nothing', () => {
    const clips = clipsOf(4000, (n) => ({
      speaker: `${Math.floor(n / 20)}`,
      sentence: `${Math.floor(n / 80)} ${n % 20}`,
    }));
    const result = split(clips, 0.1);
    expectHours(result, 0.02);
    expect(result.dropped.clips).toBe(0);
  });

  test('groups are still found when one sentence joins them all', () => {
    const sentence = (n) => (n % 10 === 0 ? 'everyone' : `${Math.floor(n / 50)} ${n % 10}`);
    const clips = clipsOf(5000, (n) => ({ speaker: `${Math.floor(n / 10)}`, sentence: sentence(n) }));
    const result = split(clips, 0.09);
    expectHours(result, 0.02);
    // 100 speakers are held out, and each must lose that sentence.
    expect(result.dropped.clips).toBeLessThan(150);
  });
});

describe('classes', () => {
  test('each keeps its share', () => {
    const label = (n) => (n < 1000 ? 'common' : `rare ${Math.floor(n / 40)}`);
    const clips = clipsOf(2000, (n) => ({ seconds: 5, label: label(n), ties: [`${Math.floor(n / 2)}`] }));
    const { splitOf } = split(clips, 0.1);
    for (const name of ['dev', 'test']) {
      const labels = clips.filter((_, n) => splitOf[n] === name).map((clip) => clip.label);
      const counts = [...new Set(labels)].map((each) => labels.filter((other) => other === each).length);
      expect(counts.sort((a, b) => b - a)).toEqual([100, ...Array(25).fill(4)]);
    }
  });

  test('keywords are not held out as sentences', () => {
    const clips = clipsOf(3000, (n, random) => ({
      speaker: `${randomBelow(200, random)}`,
      sentence: `${n % 10}`,
      label: `${n % 10}`,
    }));
    const { splits, dropped, notes } = split(clips, 0.1);
    expect([dropped.clips, ...splits.map(({ sentences }) => sentences)]).toEqual([0, 10, 10, 10]);
    expect(notes).toMatch(/single word or phrase/);
  });
});

describe('little to work with', () => {
  const spokenBy = (speaker) => clipsOf(900, (n) => ({ speaker: speaker(n), sentence: `${n}` }));

  test.each([
    ['only', /Only one speaker/],
    [null, /No clip names its speaker/],
  ])('speaker %s: split by sentence, with a note', (speaker, note) => {
    const result = split(
      spokenBy(() => speaker),
      0.1,
    );
    expectHours(result, 0.01);
    expect(result.notes).toMatch(note);
  });

  test('three speakers overshoot, and say so', () => {
    expect(
      split(
        spokenBy((n) => `${n % 3}`),
        0.05,
      ).notes,
    ).toMatch(/Dev has 2\d min.*, not 3 min.*\nDev has only 1 speaker/);
  });

  test.each([
    ['two speakers', spokenBy((n) => `${n % 2}`), 0.1, /2 groups, too few for 3 splits. Let splits share speakers/],
    ['one recording', clipsOf(50, () => ({ ties: ['tape'] })), 0.1, /1 group, too few/],
    ['too many hours', spokenBy(String), 0.6, /leaves nothing to train on/],
    ['no clips', [], 0.1, /no clips/],
  ])('%s is refused', (_, clips, share, message) => {
    expect(() => split(clips, share)).toThrow(message);
  });
});
