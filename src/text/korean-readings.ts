import { counterPattern, numberPattern, readNumber } from './korean-numbers.ts';
import type { Rewrite } from './rules.ts';

const phrases: Record<string, string> = {
  '2 30대': '이삼십대',
  '20~30대': '이삼십대',
  '20, 30대': '이십대 삼십대',
  '1+1': '원플러스원',
  '3에서 6개월인': '삼 개월에서 육개월인',
};

const words = new Map(
  Object.entries({
    TV: '티비',
    CCTV: '씨씨티비',
    DVD: '디비디',
    KOREA: '코리아',
    KIA: '기아',
    BC: '삐씨',
    N: '앤',
    Z: '제트',
    idol: '아이돌',
    track: '트랙',
    up: '업',
    down: '다운',
  }),
);

/** A to Z. */
const letterNames =
  '에이 비 씨 디 이 에프 지 에이치 아이 제이 케이 엘 엠 엔 오 피 큐 알 에스 티 유 브이 더블유 엑스 와이 지'.split(' ');

const units: Record<string, string> = { cm: '센치미터', mm: '밀리미터', km: '킬로미터', kg: '킬로그람', m: '미터' };

const quoteMarks = /["'`＂“”‘’]/g;

function readLatin(word: string): string {
  const spell = () => Array.from(word, (letter) => letterNames[letter.charCodeAt(0) - 0x41]).join('');
  return words.get(word) ?? (word === word.toUpperCase() ? spell() : word);
}

/** Whether a quotation is open just before `index`, and closes at or after it. */
function isQuoted(text: string, index: number): boolean {
  const marksBefore = text.slice(0, index).match(quoteMarks)?.length ?? 0;
  return marksBefore % 2 === 1 && text.slice(index).search(quoteMarks) >= 0;
}

const anyPhrase = Object.keys(phrases).join('|').replaceAll('+', '\\+');

/** The Korean Tacotron's cleaner: drops glosses, and writes out in Hangul what is said for digits, units and Latin. */
export const koreanReadings: Rewrite[] = [
  // News text glosses "yesterday" with its date, and names with their Han characters. Neither is read aloud.
  { pattern: /\((?:\d+일|\p{Script=Han}+)\)/gu, to: '', erases: true },

  { pattern: new RegExp(String.raw`(?<!\d)(?:${anyPhrase})(?!\d)`, 'g'), to: ([phrase]) => phrases[phrase]! },

  // Each sentence of a quotation gets its own pair of straight single quotes.
  {
    pattern: quoteMarks,
    to: ({ 0: mark, index, input }) => (isQuoted(input, index) || isQuoted(input, index + 1) ? "'" : mark),
  },
  { pattern: / (?<=[.!?] ) *(?![ '])/g, to: ({ 0: gap, index, input }) => (isQuoted(input, index) ? "' '" : gap) },

  { pattern: /%/g, to: '퍼센트' },
  { pattern: /(\d ?)([cmk]?m|kg)(?![A-Za-z])/g, to: ([, digit, unit]) => digit! + units[unit!]! },
  { pattern: /[A-Za-z]+/g, to: ([word]) => readLatin(word) },

  // A dash after a letter or digit joins; only one that stands free is a sign.
  { pattern: /[-−+](?<![\p{L}\p{N}].)(?=\d)/gu, to: ([sign]) => (sign === '+' ? '플러스 ' : '마이너스 ') },
  // Three or more groups are a telephone number or a date, and two are a range.
  { pattern: /\d+(?:-\d+){2,}/g, to: ([groups]) => groups.replaceAll('-', ' ') },
  {
    pattern: new RegExp(`(${numberPattern})(?:[-–~∼～](${numberPattern}))?(${counterPattern})?`, 'g'),
    to: ([, first, last, counter]) =>
      readNumber(first!, counter) + (last === undefined ? '' : `에서 ${readNumber(last, counter)}`),
  },
];
