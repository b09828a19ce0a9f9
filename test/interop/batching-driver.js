// Answers one JSON request on standard input, for test_batching.py and the benchmark.
import { readFileSync } from 'node:fs';
import { planEpoch } from '../../src/batching/epoch.ts';
import { planBuckets } from '../../src/batching/planner.ts';
import { summariseEpoch } from '../../src/batching/summary.ts';
import { answers } from '../unit/batching/cases.js';
import { corpusOf, settingsOf } from '../unit/batching/clips.js';

function cpuSeconds(work) {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1e6;
}

function totalsOf(lengths, settings, epoch = 0) {
  return summariseEpoch(lengths, settings, planEpoch(lengths, settings, { seed: 0, epoch, evaluation: false })).totals;
}

const commands = {
  answer: ({ kind, cases }) => cases.map(answers[kind]),

  corpus({ distribution, count }) {
    const { samples, frames, tokens, frameWidth, vocabularySize } = corpusOf(distribution, count);
    return { samples: [...samples], frames: [...frames], tokens: [...tokens], frameWidth, vocabularySize };
  },

  plans: ({ distribution, count, settings }) =>
    planBuckets(corpusOf(distribution, count), settingsOf(settings), settings.bucketCount),

  totals: ({ distribution, count, settings, epoch }) =>
    totalsOf(corpusOf(distribution, count), settingsOf(settings), epoch),

  /** One cold run, which is what a user waits for. */
  time({ distribution, count, settings, planner }) {
    const lengths = corpusOf(distribution, count);
    const parsed = settingsOf(settings);
    return cpuSeconds(() => (planner ? planBuckets(lengths, parsed, parsed.bucketCount) : totalsOf(lengths, parsed)));
  },
};

const request = JSON.parse(readFileSync(0, 'utf8'));
process.stdout.write(JSON.stringify(commands[request.command](request)));
