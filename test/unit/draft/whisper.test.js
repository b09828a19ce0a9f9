// The guards around Whisper, on a scripted decoder. test/interop/test_draft.py runs the real one.
import { expect, test } from 'vitest';
import { endsInLoop, transcribe } from '../../../src/draft/whisper.ts';
import { babble } from '../../support/speech.js';

const names = [
  ' one',
  ' two',
  ' ♪',
  'endoftext',
  'startoftranscript',
  'en',
  'fr',
  'transcribe',
  'nospeech',
  'notimestamps',
];
const id = (name) => names.indexOf(name);

/** `say(seconds, index)` gives the token that is likeliest at each step, and " two" is always the next likeliest. */
function scripted(say, { noSpeech = -10, lead = 10 } = {}) {
  const windows = [];
  async function listen({ length }) {
    const window = { seconds: length / 16000, fed: [] };
    windows.push(window);
    return async (token) => {
      const logits = new Float32Array(names.length);
      const index = window.fed.push(names[token]) - 4;
      if (index === -3) [logits[id('fr')], logits[id('nospeech')]] = [5, noSpeech];
      else [logits[id(' two')], logits[id(say(window.seconds, index) ?? 'endoftext')]] = [lead / 2, lead];
      return logits;
    };
  }
  return {
    windows,
    listen,
    config: { max_target_positions: 448 },
    generation: { lang_to_id: { '<|en|>': id('en'), '<|fr|>': id('fr') }, suppress_tokens: [id(' ♪')] },
    tokenizer: {
      token_to_id: (token) => id(token.slice(2, -2)),
      decode: (ids) => ids.map((each) => names[each]).join(''),
    },
  };
}

const speech = (seconds) => Float32Array.from(babble(1, { seconds }), (sample) => sample / 32768);
const once = (_, index) => [' one'][index];

test('the language is detected unless it is chosen, and suppressed tokens are never written', async () => {
  const model = scripted((_, index) => [' one', ' ♪'][index]);
  expect(await transcribe(model, speech(2), null)).toEqual({ text: 'one two', language: 'fr' });
  await transcribe(model, speech(2), 'en');
  expect(model.windows.map(({ fed }) => fed[1])).toEqual(['fr', 'en']);
});

test('silence and hum never reach the model, and its unsure words for no speech are dropped', async () => {
  const model = scripted(once);
  const hum = Float32Array.from({ length: 32000 }, (_, n) => 0.2 + 0.3 * Math.sin(n / 10));
  for (const samples of [new Float32Array(32000), hum]) expect((await transcribe(model, samples, null)).text).toBe('');
  expect(model.windows).toEqual([]);
  expect((await transcribe(scripted(once, { noSpeech: 9, lead: 1 }), speech(2), null)).text).toBe('');
  expect((await transcribe(scripted(once, { noSpeech: 9 }), speech(2), null)).text).toBe('one');
});

test('a loop is stopped early and tried again in halves, and one that stays gives no text', async () => {
  const loopsWhenLong = scripted((seconds, index) => (seconds > 9 ? ' one' : once(seconds, index)));
  expect((await transcribe(loopsWhenLong, speech(10), null)).text).toBe('one one');
  expect(loopsWhenLong.windows[0].fed.length).toBeLessThan(40);
  expect(
    (
      await transcribe(
        scripted(() => ' one'),
        speech(10),
        null,
      )
    ).text,
  ).toBeNull();
});

test('a few repeated digits are no loop', () => {
  expect(endsInLoop([5, 6, ...Array(12).fill(0)])).toBe(false);
  expect(endsInLoop([5, 6, ...Array(4).fill([1, 2, 3, 4, 5, 6, 7, 8, 9]).flat()])).toBe(true);
});

test('a long clip is read whole, in windows that end in its pauses', async () => {
  const samples = speech(70);
  for (const second of [22, 47]) samples.fill(0, second * 16000, (second + 1) * 16000);
  const model = scripted(once);
  expect((await transcribe(model, samples, null)).text).toBe('one one one');
  const [first, second, third] = model.windows.map(({ seconds }) => seconds);
  expect([Math.floor(first), Math.floor(first + second)]).toEqual([22, 47]);
  expect(first + second + third).toBeCloseTo(samples.length / 16000);
});
