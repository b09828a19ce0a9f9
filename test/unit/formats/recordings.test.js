import { expect, test } from 'vitest';
import { encoders, makeFolder, open } from './dataset.js';
import { rolling, srt, textGrid, twoUtterances, vtt } from './timed-text.js';

const openWith = (files) => open(makeFolder({ 'talk.wav': '', ...files }));

test.each([
  ['talk.srt', srt, null],
  ['talk.en-GB.SRT', srt.replaceAll(',', '.').replace(/^[12]\n/gm, ''), null],
  ['talk.srt', srt.replace('\n\n', '\n \n'), null],
  ['talk.vtt', vtt, 'Mira'],
  ['talk.TextGrid', textGrid({ Mira: twoUtterances }), 'Mira'],
  ['talk.TextGrid', textGrid({ words: [[4, 5, 'the']], utterances: twoUtterances }, false), null],
])('%s cuts its recording, however it was saved', async (name, content, speaker) => {
  for (const encode of Object.values(encoders)) {
    for (const lineEnd of ['\n', '\r\n', '\r']) {
      expect(await openWith({ [name]: encode(content.replaceAll('\n', lineEnd)) })).toMatchObject({
        clips: [
          { id: 'talk.wav@4-6.5', startSeconds: 4, durationSeconds: 2.5, text: 'The kettle is on.', speaker },
          { id: 'talk.wav@7-8', text: '42' },
        ],
        problems: [],
      });
    }
  }
});

test('rolling captions give each line once, even one that is said twice', async () => {
  expect(await openWith({ 'talk.en.vtt': rolling })).toMatchObject({
    texts: ['we left', 'we left', 'early'],
    problems: [],
  });
});

test("an aligner's tiers are not speakers", async () => {
  const words = [
    [1, 2, 'we'],
    [2, 3, 'left'],
    [5, 6, 'early'],
  ];
  const grid = textGrid({ words, phones: [[1, 2, 'W']] });
  expect((await openWith({ 'talk.TextGrid': grid })).clips).toMatchObject([
    { id: 'talk.wav', text: 'we left early', speaker: null },
  ]);
  expect((await openWith({ 'talk.TextGrid': grid, 'talk.lab': 'We left.' })).texts).toEqual(['We left.']);
  const both = await openWith({ 'talk.TextGrid': textGrid({ 'ann - words': words, 'bo - words': [[1, 3, 'no']] }) });
  expect(both.ids).toEqual(['talk.wav@1-3', 'talk.wav@5-6', 'talk.wav@1-3#bo']);
});

test.each([
  ['talk.srt', srt.replace('06,500', '03,000'), ['42'], 2, 'ends at 3 s'],
  ['talk.srt', srt.replace('06,500', '0x'), ['42'], 2, 'not a start and an end'],
  ['talk.vtt', `${vtt}\nstray words\n`, ['The kettle is on.', '42'], 13, 'belongs to no cue'],
  ['talk.srt', Buffer.from(srt.replace('42', 'caf\xe9'), 'latin1'), [null], 8, 'not valid UTF-8'],
  ['talk.srt', '', [null], null, 'no utterances'],
  ['talk.TextGrid', textGrid({ a: twoUtterances }, false).slice(0, -5), ['The kettle is on.'], 24, 'cut off'],
  ['talk.TextGrid', 'ooBinaryFile', [null], 1, 'save it as a text file'],
  ['other.srt', srt, [null], null, 'no audio file'],
])('a fault in %s is reported: %#', async (name, content, texts, line, cause) => {
  expect(await openWith({ [name]: content })).toMatchObject({
    texts,
    problems: [{ line, message: expect.stringContaining(cause) }],
  });
});
