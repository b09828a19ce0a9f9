import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { checkText, rangeOfUnknown, textChecks, textNorms, textThresholds } from '../../../src/audit/text/checks.ts';
import { groupFix } from '../../../src/audit/text/group-fix.ts';
import { fixSchema } from '../../../src/fixes/schema.ts';
import { rewriterOf } from '../../../src/fixes/text.ts';
import { textPresets } from '../../../src/text/presets.ts';

const clipOf = (text, more) => ({ text, seconds: null, soundSeconds: null, speaker: null, prediction: null, ...more });
const copies = (count, text, more) => Array.from({ length: count }, () => clipOf(text, more));
const nfd = (text) => text.normalize('NFD');
const english = copies(40, 'The quick brown fox, it jumps over a lazy dog.');

/** What is found in `clip` as one of a dataset, with the text of each range. */
function found(clip, others = english, { set = {}, preset = 'espnet' } = {}) {
  if (typeof clip === 'string') clip = clipOf(clip);
  return checkText(clip, textNorms([...others, clip], set, textPresets[preset])).map((each) => ({
    ...each,
    severity: each.severity ?? textChecks[each.code].severity,
    marked: clip.text.slice(each.range.start, each.range.end),
  }));
}

/** Each with about the time that it takes to say. */
const sentences = [
  ['오늘은 날씨가 정말 좋아서 공원에 산책을 갔습니다.', 3.8],
  [nfd('오늘은 날씨가 정말 좋아서 공원에 산책을 갔습니다.'), 3.8],
  ['今天天气很好，我们一起去公园散步吧。', 3.8],
  ['今日はiPhoneでコーヒーを注文しました。', 3],
  ['วันนี้อากาศดีมากเราไปเดินเล่นที่สวนกันเถอะ', 3],
  ['आज मौसम बहुत अच्छा है, क्\u200dषमा कीजिए।', 3],
  ['من می\u200cخواهم کتاب\u200cها را به خانه ببرم.', 3],
  ['הלכתי לבית\u05beהספר וראיתי ג\u05f3ירפה גדולה.', 3],
  ['ذَهَبَ الوَلَدُ إِلَى المَدْرَسَةِ فِي الصَّبَاحِ'.normalize('NFC'), 3],
  ['Каждый день в XX веке все пили витамин C.', 3],
  ['„Mein Fuß“, sagte sie, «c’est l’été…» (ganz leise).', 3],
];

describe.each(sentences)('%s', (text, seconds) => {
  const others = copies(20, text, { seconds });
  test('is sound, alone and among its like', () => {
    expect(found(clipOf(text, { seconds }), [])).toEqual([]);
    expect(found(clipOf(text, { seconds, prediction: text.normalize('NFC') }), others)).toEqual([]);
  });
  test('does not fit when doubled or cut short', () => {
    const check = (each) => found(clipOf(each, { seconds }), others);
    expect(check(`${text} ${text}`)).toMatchObject([{ message: expect.stringContaining('too long') }]);
    expect(check(text.slice(0, text.length / 4).trim())).toMatchObject([
      { message: expect.stringContaining('too short') },
    ]);
  });
});

const among = (text) => copies(40, text);
test.each([
  ['invisible-character', 'a \u200bdog', '\u200b', 'a dog'],
  ['invisible-character', 'a\tdog', '\t', 'a dog'],
  ['invisible-character', 'a d\u200dog', '\u200d', 'a dog'],
  ['look-alike', 'a lаzy dog', 'а', 'a lazy dog'],
  ['look-alike', 'дoбрый день', 'o', 'добрый день', among('добрый день')],
  ['look-alike', 'چ\u064aز', '\u064a', 'چ\u06ccز', among('چ\u06ccز')],
  ['mixed-unicode', nfd('한국'), nfd('한'), '한국', among('한국')],
  ['mixed-unicode', '한국', '한', nfd('한국'), among(nfd('한국'))],
  ['mixed-unicode', 'ｶﾞｽ，はい', 'ｶﾞｽ', 'ガス，はい', among('ガス，はい')],
  ['mixed-unicode', 'ﻣﺮﺣﺒﺎ', 'ﻣﺮﺣﺒﺎ', 'مرحبا', among('مرحبا')],
  ['garbled-text', 'cafÃ© donâ€™t', 'Ã©', 'café don’t'],
  ['garbled-text', Buffer.from('한국어').toString('latin1'), Buffer.from('한국어').toString('latin1'), '한국어'],
  ['garbled-text', 'РџСЂРёРІРµС‚', 'РџСЂРёРІРµС‚', 'Привет'],
  ['garbled-text', 'a d\ufffdg', '\ufffd'],
  ['markup', 'a [noise 2] dog', '[noise 2]', 'a dog'],
  ['digits', 'a 3.5 dog', '3.5'],
  ['digits', 'عندي ٣٥', '٣٥', undefined, among('عندي')],
  ['rare-character', 'a dog 😀', '😀'],
  ['rare-character', 'a שלום dog', 'שלום'],
])('%s in %j', (code, text, marked, fixed, others = english) => {
  const observations = found(text, others);
  expect(observations).toMatchObject([{ code, severity: 'warning', marked }]);
  const fix = observations[0].fix ?? textChecks[code].fix;
  expect(fix && rewriterOf(fixSchema.parse(fix))([text])[0]).toBe(fixed);
});

test('what is usual in the dataset is a note, and does not hide what is not', () => {
  const others = [...english, ...copies(5, 'a 1 [noise] dog\u00a0.')];
  expect(found('a 2 [cough] dog\u00a0.', others).map(({ severity }) => severity)).toEqual(['info', 'info', 'info']);
  expect(found('a\u00a0dog\u200b', others)).toMatchObject([{ severity: 'warning', marked: '\u200b' }]);
  expect(found('a  dog')).toMatchObject([{ severity: 'info', marked: '  ' }]);
});

test('a character is rare only where the alphabet comes from the data, and Han never is', () => {
  expect(found('a dog 😀', english, { preset: 'tensorflow-asr' })).toEqual([]);
  const few = [...copies(300, 'a dog'), ...copies(4, 'a dog 😀')];
  expect(found('a dog 😀', few)).toMatchObject([{ code: 'rare-character', severity: 'info' }]);
  expect(found('饕餮', copies(300, '你好'))).toEqual([]);
  expect(found('a dogé', copies(300, 'a dog'))).toMatchObject([{ code: 'rare-character', severity: 'info' }]);
});

test("a group's fix is the one that suits most of its clips", () => {
  const fixOf = (texts, others) => {
    const observations = texts.flatMap((text) => found(text, others));
    return groupFix(observations, textChecks[observations[0].code].fix);
  };
  expect(fixOf(['한국', '국'], among(nfd('한국')))).toEqual({ kind: 'unicode', form: 'NFD' });
  expect(fixOf(['a\tdog'])).toEqual({ kind: 'remove-invisible' });
  const garbled = ['cafÃ©', 'donâ€™t cafÃ©', 'd\ufffdg'];
  expect(rewriterOf(fixOf(garbled))(garbled)).toEqual(['café', 'don’t café', 'd\ufffdg']);
});

describe('erased characters', () => {
  const erased = (text, preset) => found(text, [], { preset }).filter(({ code }) => code === 'erased-characters');
  test.each([
    ['tacotron', 'Well, Straße', 'warning', 'ß'],
    ['tacotron', 'Café, No. 15!', 'warning', '15!'],
    ['tacotron', 'Well, café', 'info', ','],
    ['tacotron-ko', '사과 3개, time', 'warning', 'time'],
    ['tacotron-ko', '안녕~', 'warning', '~'],
    ['tacotron-ko', '어제(13일) 왔다', 'info', '(13일)'],
  ])('%s on %s', (preset, text, severity, marked) =>
    expect(erased(text, preset)).toMatchObject([{ severity, marked }]),
  );

  test('what is read out is not lost', () =>
    expect(found('사과 3개, TV 5km', [], { preset: 'tacotron-ko' })).toEqual([]));

  test('stripping accents loses the vowels of Thai', () => {
    const norms = textNorms([], {}, { ...textPresets.espnet, normalise: ['strip-accents'] });
    expect(checkText(clipOf('café กิน'), norms)).toMatchObject([{ range: { start: 6, end: 7 } }]);
  });

  test('an unknown character is found where it was written', () => {
    expect(rangeOfUnknown(nfd('A CAFÉ'), textPresets['tensorflow-asr'], ['é'])).toEqual({ start: 5, end: 7 });
    expect(rangeOfUnknown('a\tb', textPresets['tensorflow-asr'], ['\t'])).toEqual({ start: 1, end: 2 });
  });
});

describe('speaking rate', () => {
  const manifest = readFileSync(new URL('../../../assets/demo/manifest.jsonl', import.meta.url), 'utf8');
  const demo = manifest
    .split('\n')
    .filter((line) => line.endsWith('}'))
    .map((line) => JSON.parse(line))
    .filter(({ text }) => text)
    .map(({ text, duration, speaker, audio_filepath: id }) => clipOf(text, { id, seconds: duration, speaker }));
  const norms = textNorms(demo, {}, textPresets.espnet);
  const isOdd = (clip, within = norms) => checkText(clip, within).some(({ code }) => code === 'speaking-rate');

  test("names only the demo's swapped transcript, and any that is doubled", () => {
    expect(demo.filter((clip) => isOdd(clip)).map(({ id }) => id)).toEqual(['allison/auth-thankyou.flac']);
    const long = demo.filter(({ seconds }) => seconds > 3);
    expect(long.filter((clip) => isOdd({ ...clip, text: clip.text.repeat(2) })).length / long.length).toBeGreaterThan(
      0.8,
    );
  });

  test('takes limits that are set, and draws them', () => {
    expect(Object.keys(norms.thresholds)).toEqual(Object.keys(textThresholds));
    expect(norms.distributions).toMatchObject([{ thresholds: ['slowestSpeech', 'fastestSpeech'] }]);
    const strict = textNorms(demo, { fastestSpeech: 1.05 }, textPresets.espnet);
    expect(demo.filter((clip) => isOdd(clip, strict)).length).toBeGreaterThan(10);
  });

  test('counts spelled letters by their names', () => {
    const spelled = (soundSeconds) => isOdd(clipOf('S M I T H', { seconds: 9, soundSeconds }));
    expect([0.5, 2, 5].map(spelled)).toEqual([true, false, true]);
  });

  test('allows for silence, numbers, spelled letters and notes', () => {
    const clips = { 'Thank you': 0.7, 'In 1977': 2, 'M G C P': 1.8, '[music]': 20 };
    for (const [text, soundSeconds] of Object.entries(clips))
      expect(isOdd(clipOf(text, { seconds: 30, soundSeconds })), text).toBe(false);
  });
});

describe('predictions', () => {
  const text = 'The quick brown fox jumps.';
  const against = (prediction, set) => found(clipOf(text, { prediction }), english, { set });

  test('a small difference is a note, and a large one a warning', () => {
    expect(against('the quick brown fox jumps')).toEqual([]);
    expect(against('the quick brown box jumps')).toMatchObject([
      { severity: 'info', observed: '20% WER', marked: 'fox' },
    ]);
    expect(against('thequick brownfox jumps')).toMatchObject([{ severity: 'info', observed: '80% WER' }]);
    expect(against('please try again')).toMatchObject([{ severity: 'warning', observed: '100% WER' }]);
    expect(against('')).toMatchObject([{ severity: 'warning', diff: [{ heard: '', isSame: false }] }]);
    expect(against('the quick brown box jumps', { mostErrorRate: 10 })).toMatchObject([{ severity: 'warning' }]);
  });

  test('a model that is wrong everywhere accuses no clip', () => {
    const others = copies(20, text, { prediction: 'no' });
    expect(found(others[0], others)).toMatchObject([{ severity: 'info' }]);
  });
});

test('any text gives at most one whole observation of a code, with a range inside it', () => {
  const unit = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 1 }),
    fc.constantFrom(...'aа1 <>[]()~Ã©\u0301\u200c한ي\ud800'),
  );
  const text = fc.string({ unit, minLength: 1 }).filter((each) => each.trim() !== '');
  const norms = ['espnet', 'tacotron', 'tacotron-ko'].map((name) => textNorms(english, {}, textPresets[name]));
  const property = fc.property(text, text, fc.constantFrom(...norms), (text, prediction, within) => {
    const observations = checkText(clipOf(text, { seconds: 2, prediction }), within);
    expect(new Set(observations.map(({ code }) => code)).size).toBe(observations.length);
    for (const { message, observed, expected, weight, range, fix } of observations) {
      expect(message + observed + expected).not.toMatch(/undefined|NaN|Infinity/);
      expect(Number.isFinite(weight) && range.start >= 0 && range.start <= range.end && range.end <= text.length).toBe(
        true,
      );
      if (fix) fixSchema.parse(fix);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
