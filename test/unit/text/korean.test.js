import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createNormaliser } from '../../../src/text/normalise.ts';
import { textPresets } from '../../../src/text/presets.ts';
import { anyText, seeded } from './support.js';

const read = createNormaliser({ ...textPresets['tacotron-ko'], normalise: ['korean-readings'] });

test.each([
  ['10000원', '만원'],
  ['24살', '스물네살'],
  ['12시', '열두시'],
  ['5km', '오킬로미터'],
  ['60.3%', '육십쩜 삼퍼센트'],
  ['-12.35', '마이너스 십이쩜 삼오'],
  ['2017년', '이천일십칠년'],
  ['1', '일'],
  ['0', '영'],
  ['+3', '플러스 삼'],
  ['1,234,567원', '백이십삼만사천오백육십칠원'],
  ['300000005', '삼억오'],
  ['1개 10명 99마리 100개 101개', '한개 열명 아흔아홉마리 백개 백한개'],
  ['3m 4mm 5 cm 6kg', '삼미터 사밀리미터 오 센치미터 육킬로그람'],
  ['TV와 LG, idol Idol', '티비와 엘지, 아이돌 Idol'],
  ['1+1 행사, 20~30대', '원플러스원 행사, 이삼십대'],
  ['어제(13일) 한자(漢字)와 (괄호)', '어제 한자와 (괄호)'],
  ['“가자. 지금!” 했다. 끝', "'가자.' '지금!' 했다. 끝"],
  ['"가자. 지금', '"가자. 지금'],
])('reads %s by the original cleaner’s rules', (text, reading) => {
  expect(read(text)).toBe(reading);
});

test.each([
  ['0.5', '영 점 오'],
  ['2.5개', '이 점 오 개'],
  ['0개', '영 개'],
  ['200개', '이백 개'],
  ['110명', '백열 명'],
  ['100,000명', '십만 명'],
  ['20살', '스무 살'],
  ['3개월', '삼 개월'],
  ['3-4', '삼에서 사'],
  ['3~4개', '세개에서 네개'],
  ['010-123-0456', '영일영 백이십삼 영사오육'],
  ['코로나-19', '코로나-십구'],
  ['B', '비'],
  ['time', 'time'],
  ['5min', '오min'],
  ['007', '영영칠'],
  ['1, 2, 3.', '일, 이, 삼.'],
  ['1'.repeat(25), '일'.repeat(25)],
])('reads %s correctly where those rules go wrong', (text, reading) => {
  expect(read(text)).toBe(reading);
});

test('a reading adds up to its number', () => {
  const places = { 십: 10n, 백: 100n, 천: 1000n };
  function valueOf(reading) {
    let [total, group, digit] = [0n, 0n, 0n];
    for (const word of reading) {
      const power = '만억조경해'.indexOf(word) + 1;
      if (word in places) [group, digit] = [group + (digit || 1n) * places[word], 0n];
      else if (power) [total, group, digit] = [total + (group + digit || 1n) * 10_000n ** BigInt(power), 0n, 0n];
      else digit = BigInt('영일이삼사오육칠팔구'.indexOf(word));
    }
    return total + group + digit;
  }
  const numbers = fc.stringMatching(/^[1-9](0|1|[0-9]){0,23}$/, { size: 'max' });
  fc.assert(
    fc.property(numbers, (digits) => valueOf(read(digits)) === BigInt(digits)),
    seeded,
  );
});

test('no digit is left unread', () => {
  fc.assert(
    fc.property(anyText, (text) => !/\d/.test(read(text))),
    seeded,
  );
});
