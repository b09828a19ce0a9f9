// From a clip's samples to Whisper's text: greedy decoding, with guards against its two habits of looping and of
// putting words to silence.
import { UserError } from '../errors.ts';
import { isSteady, LEVEL_FRAME_SECONDS, levelsOf, quietestBorder } from './sound.ts';
import { WHISPER_RATE_HZ, type WhisperModel } from './whisper-model.ts';

const FRAME_SAMPLES = LEVEL_FRAME_SECONDS * WHISPER_RATE_HZ;
const WINDOW_SAMPLES = 30 * WHISPER_RATE_HZ;
/** A window on which the model loops is tried again as two, down to this length. */
const SHORTEST_HALVED_SAMPLES = 4 * WHISPER_RATE_HZ;
/** A phrase said this often in a row, over this many tokens, is a loop. Spoken digits repeat, but not for so long. */
const LOOP = { repeats: 4, tokens: 32 };
/**
 * There is no speech if the model says so with this probability, and is also this unsure of its words. The first rule
 * is OpenAI's. It only just catches the "you" that beeps and bursts of noise are given, hence the second.
 */
const NO_SPEECH = [
  { probability: 0.6, meanLogProbability: -1 },
  { probability: 0.8, meanLogProbability: -0.5 },
];

export type WhisperLike = Pick<WhisperModel, 'config' | 'generation' | 'tokenizer' | 'listen'>;

export interface Reading {
  /** Empty where there is no speech. Null where the model looped. */
  text: string | null;
  language: string | null;
}

export function endsInLoop(tokens: number[]): boolean {
  for (let period = 1; period * LOOP.repeats <= tokens.length; period++) {
    const length = Math.max(LOOP.tokens, period * LOOP.repeats);
    let at = tokens.length - length + period;
    if (at < period) continue;
    while (at < tokens.length && tokens[at] === tokens[at - period]) at++;
    if (at === tokens.length) return true;
  }
  return false;
}

/** The likeliest of the first `count` tokens, and the logarithm of the sum of all their odds. */
function likeliest(logits: Float32Array, count = logits.length) {
  let [token, sum] = [0, 0];
  for (let each = 1; each < count; each++) if (logits[each]! > logits[token]!) token = each;
  const top = logits[token]!;
  for (let each = 0; each < count; each++) if (logits[each]! > top - 16) sum += Math.exp(logits[each]! - top);
  return { token, logSum: top + Math.log(sum) };
}

/** The codes of the languages that a model can be told to write, such as "en". None for an English-only model. */
export function languagesOf({ is_multilingual, lang_to_id = {} }: WhisperLike['generation']): string[] {
  return is_multilingual === false ? [] : Object.keys(lang_to_id).map((token) => token.slice(2, -2));
}

async function readWindow(model: WhisperLike, samples: Float32Array, chosen: string | null): Promise<Reading> {
  const { tokenizer, generation, config } = model;
  const special = (...names: string[]) => {
    const id = names.map((name) => tokenizer.token_to_id(`<|${name}|>`)).find((each) => each !== undefined);
    if (id === undefined) throw new UserError('bad-request', `The model's tokenizer has no <|${names[0]}|>.`);
    return id;
  };
  const step = await model.listen(samples);
  let logits = await step(special('startoftranscript'));
  const noSpeech = Math.exp(logits[special('nospeech', 'nocaptions')]! - likeliest(logits).logSum);
  const languages = languagesOf(generation);
  const oddsOf = (code: string) => logits[special(code)]!;
  const language =
    languages.length === 0 ? null : (chosen ?? languages.reduce((a, b) => (oddsOf(b) > oddsOf(a) ? b : a)));
  const prompt = [...(language ? [language, 'transcribe'] : []), 'notimestamps'];
  for (const name of prompt) logits = await step(special(name));

  // Every token above the end of the text is a special one or a time, and none of those may be written.
  const end = special('endoftext');
  const tokens: number[] = [];
  let logProbability = 0;
  let hasEnded = false;
  while (!hasEnded && tokens.length + prompt.length + 1 < config.max_target_positions && !endsInLoop(tokens)) {
    if (tokens.length > 0) logits = await step(tokens.at(-1)!);
    else for (const token of generation.begin_suppress_tokens ?? []) logits[token] = -Infinity;
    for (const token of generation.suppress_tokens ?? []) logits[token] = -Infinity;
    const { token, logSum } = likeliest(logits, end + 1);
    logProbability += logits[token]! - logSum;
    if (token === end) hasEnded = true;
    else tokens.push(token);
  }
  const mean = hasEnded ? logProbability / (tokens.length + 1) : -Infinity;
  const text = tokens.length > 0 ? tokenizer.decode(tokens, { clean_up_tokenization_spaces: false }) : '';
  if (NO_SPEECH.some((rule) => noSpeech > rule.probability && mean < rule.meanLogProbability))
    return { text: '', language: chosen };
  if (!hasEnded) return { text: null, language: chosen };
  return /[\p{L}\p{N}]/u.test(text) ? { text, language } : { text: '', language: chosen };
}

/**
 * A clip over 30 s is read a window at a time, each ending in a pause. No window sees the text of the one before, so
 * a mistake cannot spread. Without a `language`, the first window with speech decides it.
 */
export async function transcribe(model: WhisperLike, samples: Float32Array, language: string | null): Promise<Reading> {
  const levels = levelsOf(samples, WHISPER_RATE_HZ);
  const frameOf = (sample: number) => Math.floor(sample / FRAME_SAMPLES);
  const pauseIn = (from: number, to: number) => quietestBorder(levels, frameOf(from), frameOf(to)) * FRAME_SAMPLES;

  const read = async (start: number, end: number): Promise<string | null> => {
    if (isSteady(levels.subarray(frameOf(start), frameOf(end)))) return '';
    const reading = await readWindow(model, samples.subarray(start, end), language);
    language = reading.language;
    if (reading.text !== null || end - start < SHORTEST_HALVED_SAMPLES) return reading.text;
    const middle = pauseIn(start + (end - start) / 4, end - (end - start) / 4);
    const first = await read(start, middle);
    const second = first === null ? null : await read(middle, end);
    return second === null ? null : first + second;
  };

  let text = '';
  for (let start = 0; start < samples.length;) {
    // The last window is never a scrap.
    const latest = Math.min(start + WINDOW_SAMPLES, samples.length - SHORTEST_HALVED_SAMPLES);
    const end = samples.length - start <= WINDOW_SAMPLES ? samples.length : pauseIn(start + WINDOW_SAMPLES / 2, latest);
    const part = await read(start, end);
    if (part === null) return { text: null, language };
    text += part;
    start = end;
  }
  return { text: text.replace(/\s+/g, ' ').trim(), language };
}
