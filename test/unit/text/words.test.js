import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { tallyText } from '../../../src/audit/text/tables.ts';
import { fixSchema } from '../../../src/fixes/schema.ts';
import { rewriterOf } from '../../../src/fixes/text.ts';
import { Database } from '../../../src/project/rows/database.ts';
import { forEachWord, NOT_INSIDE_WORD, sentenceKey, wordPatternSql } from '../../../src/text/words.ts';

function spansOf(text) {
  const spans = [];
  forEachWord(text, (start, end) => spans.push([start, end]));
  return spans;
}
const wordsOf = (text) => spansOf(text).map((span) => text.slice(...span));
const runOf = async function* (texts) {
  yield texts.map((text) => ({ text, duration: 2 }));
};
const pieces = [...`aab1 '.,"-\u0301\u200cאב\u05f3\u05be中𠀀のカーกิक\\$`];
const awkward = fc.string({ unit: fc.constantFrom(...pieces), maxLength: 8 });

test.each([
  ["Don't pay 3.50, well-known 'friend'.", "Don't|pay|3.50|well|known|friend"],
  ['TV를 봤다'.normalize('NFD'), 'TV를|봤다'.normalize('NFD')],
  ['東京でコーヒーをiPhone', '東|京|で|コーヒー|を|iPhone'],
  ['ฉันใช้iPhone ทุกวัน', 'ฉันใช้|iPhone|ทุกวัน'],
  ['क्\u200dष हिंदी।', 'क्\u200dष|हिंदी'],
  ['می\u200cخواهم، ۳٫۵', 'می\u200cخواهم|۳٫۵'],
  ['בית\u05beספר צה"ל ג\u05f3ירפה', 'בית|ספר|צה"ל|ג\u05f3ירפה'],
])('the words of %s', (text, words) => expect(wordsOf(text).join('|')).toBe(words));

test('the assertion for whole words holds exactly where the scanner is not inside one', () => {
  const edge = new RegExp(NOT_INSIDE_WORD, 'uy');
  const property = fc.property(awkward, (text) => {
    for (const { index } of text.matchAll(/./gsu)) {
      edge.lastIndex = index;
      expect(edge.test(text)).toBe(!spansOf(text).some(([start, end]) => start < index && index < end));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

describe('the word table', () => {
  let database;
  beforeAll(async () => (database = await Database.open()));
  afterAll(() => database.close());

  test('counts the clips that DuckDB selects and that whole-word replacement changes', async () => {
    const texts = fc.sample(awkward, { seed: 2, numRuns: 3000 });
    const rows = texts.map((text, n) => ({ n, text }));
    await database.all('CREATE TABLE clips (n INTEGER, text VARCHAR)');
    await database.withRows('INSERT INTO clips FROM incoming', { n: 'INTEGER', text: 'VARCHAR' }, rows);
    const table = await tallyText('words', runOf(texts));
    const joined = table.filter(({ text }) => /['.,"]/.test(text)).slice(0, 8);
    for (const { text: word, clips } of [...table.slice(0, 24), ...joined]) {
      const expected = rows.filter(({ text }) => wordsOf(text).includes(word));
      expect(clips).toBe(expected.length);
      const sql = 'FROM clips WHERE regexp_matches(text, $1) ORDER BY n';
      expect(await database.all(sql, [wordPatternSql(word)]), word).toEqual(expected);
      const replaced = rewriterOf(fixSchema.parse({ kind: 'replace', find: word, with: '#', wholeWord: true }))(texts);
      expect(
        rows.filter(({ n, text }) => replaced[n] !== text),
        word,
      ).toEqual(expected);
    }
  });

  test('has occurrences, clips and seconds, commonest first', async () => {
    expect(await tallyText('words', runOf(['b a a', null, 'a.']))).toEqual([
      { text: 'a', occurrences: 3, clips: 2, seconds: 4 },
      { text: 'b', occurrences: 1, clips: 1, seconds: 2 },
    ]);
    const [commonest] = await tallyText('characters', runOf(['𠀀𠀀 x']));
    expect(commonest).toEqual({ text: '𠀀', occurrences: 2, clips: 1, seconds: 2 });
  });
});

test.each([
  ['Hello,  World!', 'hello world'],
  ['Don’t, café', "DON'T CAFE\u0301"],
  ['STRASSE', 'Straße'],
  ['ΟΔΟΣ ΜΟΥ', 'οδος μου'],
  ['İSTANBUL', 'istanbul'],
  ['안녕 하세요.', '안녕하세요'.normalize('NFD')],
  ['ＡＢＣ、ｶﾞｽ。', 'abc ガス'],
  ['می\u200cروم ۳٫۵', 'می روم 3.5'],
  ['ﻣﺮﺣﺒﺎ', 'مَرْحَبًا'],
  ['שָׁלוֹם', 'שלום'],
])('%s is the same sentence as %s', (a, b) => expect(sentenceKey(a)).toBe(sentenceKey(b)));

test.each([
  ['3.5', '35'],
  ['कल', 'काल'],
  ['ข้าว', 'ขาว'],
  ['かき', 'かぎ'],
  ['côte', 'cote'],
])('%s is another sentence than %s', (a, b) => expect(sentenceKey(a)).not.toBe(sentenceKey(b)));
