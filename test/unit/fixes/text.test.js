import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { UserError } from '../../../src/errors.ts';
import { fixSchema } from '../../../src/fixes/schema.ts';
import { rewriterOf } from '../../../src/fixes/text.ts';

const rewrite = (fix, text) => rewriterOf(fixSchema.parse(fix))([text])[0];
const replace = (find, to, text, options) => rewrite({ kind: 'replace', find, with: to, ...options }, text);
const nfd = (text) => text.normalize('NFD');
const raw = String.raw;

describe('plain replacement', () => {
  test('treats every character as text', () => {
    const text = fc.string({ unit: fc.constantFrom(...raw`ab$&1\.*[(-/^😀`), maxLength: 6 });
    const property = fc.property(text, text, text, (find, to, around) => {
      fc.pre(find !== '');
      return replace(find, to, around + find) === (around + find).split(find).join(to);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test.each([
    ['café', 'thé', nfd('un café'), nfd('un thé')],
    [nfd('café'), 'x', 'un café', 'un x'],
    ['e', 'o', nfd('été le'), nfd('été lo')],
    ['하', '가', nfd('하나 한국'), nfd('가나 한국')],
    ['\u1112', '\u1100', nfd('한'), nfd('간')],
    ['\u0301', '', nfd('été'), 'ete'],
    ['क', 'ख', 'कि', 'खि'],
  ])('finds %s across Unicode forms', (find, to, text, result) => expect(replace(find, to, text)).toBe(result));

  test('can ignore case, and keep to whole words', () => {
    expect(replace('ÉTÉ', 'x', 'été Été', { ignoreCase: true })).toBe('x x');
    expect(replace('don', 'x', "don don't doné (don)", { wholeWord: true })).toBe("x don't doné (x)");
    expect(replace('Mr.', 'Mister', 'Mr. Li', { wholeWord: true })).toBe('Mister Li');
    expect(replace('北京', 'x', '我在北京住', { wholeWord: true })).toBe('我在x住');
    expect(replace('uh', '', 'uh so uh huh', { wholeWord: true })).toBe('so huh');
  });
});

describe('regular expressions', () => {
  const regex = { regex: true };
  test.each([
    [raw`\bмир\b`, 'x', 'мир мирный', 'x мирный'],
    [raw`\w+`, '<$&>', 'हिंदी می\u200cروم', '<हिंदी> <می\u200cروم>'],
    [raw`[^\W\d]+`, 'x', 'éa٣b', 'x٣x'],
    [raw`[\w-.]+`, 'x', 'é-a.b c', 'x x'],
    [raw`(\w+) (\w+)`, raw`\2 $1`, 'a b', 'b a'],
    [raw`(?P<n>\d)(?P=n)`, raw`\g<n>$<n>\g<1>0$10`, '77', '777070'],
    [raw`(?i)\Aa\'\-b{,2}\Z`, raw`$$5 \\1 $`, "A'-bb", raw`$5 \1 $`],
    [raw`\\w`, 'x', raw`\w`, 'x'],
    ['.', 'x', '😀', 'x'],
  ])('%s to %s', (find, to, text, result) => expect(replace(find, to, text, regex)).toBe(result));

  test('whole words try every alternative', () => {
    expect(replace('cat|cats', 'x', 'cats scat', { regex: true, wholeWord: true })).toBe('x scat');
  });

  test('a bad one is explained as it was typed', () => {
    expect(() => replace(raw`(\w`, '', '', regex)).toThrow(raw`"(\w" is not a regular expression: unterminated group.`);
    expect(() => replace('(a)', raw`\2`, '', regex)).toThrow(/no such group/);
    expect(() => replace('a', '$5', '', regex)).toThrow(UserError);
  });

  test('a slow one is stopped, and the next one works', () => {
    expect(() => replace('(a+)+$', '', `${'a'.repeat(60)}!`, regex)).toThrow(/takes too long/);
    const texts = Array.from({ length: 5000 }, (_, index) => `a${index}`);
    const fix = fixSchema.parse({ kind: 'replace', find: 'a+', with: '', regex: true });
    expect(rewriterOf(fix)(texts)).toEqual(texts.map((text) => text.slice(1)));
  });
});

test.each([
  [`"Don't," she said — 'twas well-known...really?`, "Don't she said twas well known really"],
  ['It is -3.5, or 1,000 at 10:30 (50%).', 'It is -3.5 or 1,000 at 10:30 50%'],
  ['Quoi\u00a0? «\u00a0Oui\u00a0» !', 'Quoi Oui'],
  ['你好，世界。「はい」、コーヒー！', '你好世界はいコーヒー'],
  ['"안녕"이라고,했다.', '안녕이라고 했다'],
  ['नमस्ते, दुनिया।', 'नमस्ते दुनिया'],
  ['בית\u05beספר, צה"ל וג\u05f3ירפה.', 'בית ספר צה"ל וג\u05f3ירפה'],
  ['می\u200cروم، ۳٫۵؟', 'می\u200cروم ۳٫۵'],
])('removing punctuation from %s', (text, bare) => {
  expect(rewrite({ kind: 'punctuation', mode: 'remove' }, text)).toBe(bare);
});

test.each([
  [{ kind: 'punctuation', mode: 'remove', keep: '-]?' }, 'a-b, c]?', 'a-b c]?'],
  [{ kind: 'punctuation', mode: 'simplify', keep: '—' }, '“It’s”—so–so…', `"It's"—so-so...`],
  [{ kind: 'case', to: 'lower' }, 'ΟΔΟΣ I', 'οδος i'],
  [{ kind: 'case', to: 'lower', language: 'tr_TR' }, 'Iİ', 'ıi'],
  [{ kind: 'case', to: 'upper' }, 'straße', 'STRASSE'],
  [{ kind: 'unicode', form: 'NFC' }, nfd('한é'), '한é'],
  [{ kind: 'map', pairs: Object.entries({ a: 'b', b: 'a', ab: '$&', é: 'e' }) }, nfd('ba ab é á'), nfd('ab $& e á')],
  [{ kind: 'remove-invisible' }, '\ufeffa\u200b b\tc\r\nd\u00a0e\u200df\u00ad ', 'a b c d ef'],
  [{ kind: 'look-alikes' }, 'Plеаse buy а pen', 'Please buy a pen'],
  [{ kind: 'look-alikes' }, 'пepвoe c утра, コ一ヒー', 'первое с утра, コーヒー'],
  [{ kind: 'remove-markup' }, '<i>so</i>me [noise] a<br>b &amp; c (laughs), it&#39;s <unk>', "some a b & c, it's"],
  [{ kind: 'remove-markup' }, '今日は（笑）晴れ', '今日は晴れ'],
])('%j', (fix, text, result) => expect(rewrite(fix, text)).toBe(result));

test.each([
  ['remove-invisible', 'می\u200cخواهم क्\u200dष അവന്\u200d 👩\u200d💻 ❤\ufe0f 葛\u{e0100}'],
  ['look-alikes', 'В XX веке витамин C и SMSки'],
  ['look-alikes', 'the word мир and ρ, 世界一'],
  ['remove-markup', 'a < b (as he said) and AT&T > c'],
])('%s leaves %s alone', (kind, text) => expect(rewrite({ kind }, text)).toBe(text));

test('a language that is no tag is refused', () => {
  expect(() => rewrite({ kind: 'case', to: 'lower', language: 'not a tag' }, 'a')).toThrow(UserError);
});

test('single characters are swapped as by splitting and joining, however long their replacements are', () => {
  const unit = fc.constantFrom(...'ab é"\\\n中𠀀');
  const text = fc.string({ unit, maxLength: 24 });
  const pairs = fc.uniqueArray(fc.tuple(unit, text), { selector: ([from]) => from, minLength: 1 });
  fc.assert(
    fc.property(pairs, fc.array(text), (pairs, texts) => {
      const table = new Map(pairs);
      const mapped = texts.map((each) => [...each].map((character) => table.get(character) ?? character).join(''));
      expect(rewriterOf(fixSchema.parse({ kind: 'map', pairs }))(texts)).toEqual(mapped);
      const [find, to] = pairs[0];
      expect(texts.map((each) => replace(find, to, each))).toEqual(texts.map((each) => each.split(find).join(to)));
    }),
    { seed: 1 },
  );
});
