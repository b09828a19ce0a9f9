// The workers' side of drafting, and of cutting a recording by its text.
import { bestPath } from '../align/emissions.ts';
import { listenTo, listenToWindow, type WindowOrder } from '../align/listen.ts';
import { greedyWords, IDEOGRAPH, joinWords } from '../align/reading.ts';
import { loadClip, type AudioSpan } from '../audio/decode.ts';
import { AudioError } from '../audio/errors.ts';
import { audioReason, type Reason } from '../recipes/left-out.ts';
import { convertWhisper } from './convert-whisper.ts';
import type { HeardToken } from './long/letters.ts';
import type { Drafter } from './model.ts';
import { isSteady, levelsOf } from './sound.ts';
import { WHISPER_RATE_HZ, WhisperModel } from './whisper-model.ts';
import { transcribe, type Reading } from './whisper.ts';

export interface DraftOrder {
  drafter: Drafter;
  span: AudioSpan;
  /** Of the span, as measured. */
  seconds: number;
  language: string | null;
}

/** A worker that drafts lives for one run, and so for one model. */
let whisper: Promise<WhisperModel> | undefined;

async function read({ drafter, span, seconds, language }: DraftOrder): Promise<Reading> {
  const model = drafter.kind === 'whisper' && (await (whisper ??= WhisperModel.load(drafter.files)));
  const { samples } = await loadClip(span, WHISPER_RATE_HZ);
  if (!samples.every(Number.isFinite))
    throw new AudioError('non-finite', 'The audio has samples that are not numbers.');
  // The copy outlives the growth of kernel memory.
  if (drafter.kind === 'whisper') return transcribe(model as WhisperModel, samples.slice(), language);
  if (isSteady(levelsOf(samples, WHISPER_RATE_HZ))) return { text: '', language: null };
  const words = greedyWords(await listenTo(drafter.model, span, seconds), drafter.model.alphabet);
  return { text: joinWords(words.map(({ text }) => text)), language: null };
}

export interface HeardWindow {
  tokens: HeardToken[];
  levels: Float32Array;
}

/** Only the likeliest symbols and the levels are kept, which is a few megabytes for an hour in any alphabet. */
async function hearWindow(order: WindowOrder): Promise<HeardWindow> {
  const { model, span, window } = order;
  const { frameSeconds, alphabet, sampleRateHz } = model;
  const path = bestPath(await listenToWindow(order));
  const timeOf = (frame: number) => span.startSeconds + (window.firstFrame + frame) * frameSeconds;
  const tokens: HeardToken[] = [];
  let startsWord = false;
  for (const [frame, id] of path.entries()) {
    const text = alphabet.symbols[id]?.toLowerCase();
    startsWord ||= id === alphabet.separator;
    if (text && id === path[frame - 1]) tokens.at(-1)!.end = timeOf(frame + 1);
    else if (text) {
      startsWord ||= IDEOGRAPH.test(text) || (tokens.length === 0 && frame > 0 && window.firstFrame > 0);
      tokens.push({ text, startsWord, start: timeOf(frame), end: timeOf(frame + 1) });
      startsWord = false;
    }
  }
  const own = { ...span, startSeconds: timeOf(0), durationSeconds: Math.max(1, path.length) * frameSeconds };
  return { tokens, levels: levelsOf((await loadClip(own, sampleRateHz)).samples, sampleRateHz) };
}

export const draftTasks = {
  convertWhisper,
  draftClip: (order: DraftOrder): Promise<Reading | Reason> => read(order).catch(audioReason),
  hearWindow,
};
