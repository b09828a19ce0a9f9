// Where the Korean Tacotron's cleaner reads a number correctly, its spelling is kept (쩜, no space before a counter),
// so that token ids match. The readings that it gets wrong are given in standard spelling.

const digitWords = ['영', '일', '이', '삼', '사', '오', '육', '칠', '팔', '구'];
const placeWords = ['', '십', '백', '천'];
const groupWords = ['', '만', '억', '조', '경', '해'];

const nativeOnes = ['', '한', '두', '세', '네', '다섯', '여섯', '일곱', '여덟', '아홉'];
const nativeTens = ['', '열', '스물', '서른', '마흔', '쉰', '예순', '일흔', '여든', '아흔'];

/** Counters that take native numbers, as in 세 개. */
const nativeCounters =
  '시 명 가지 살 마리 포기 송이 수 톨 통 점 개 벌 척 채 다발 그루 자루 줄 켤레 그릇 잔 마디 상자 사람 곡 병 판'.split(
    ' ',
  );
/** Counters that begin like one of those but take Sino-Korean numbers, as in 삼 개월. */
const sinoCounters = ['개월', '개년', '개국'];

export const counterPattern = [...sinoCounters, ...nativeCounters].join('|');
/** Digits with optional thousands commas and an optional fraction. */
export const numberPattern = String.raw`(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?`;

function readDigits(digits: string): string {
  return Array.from(digits, (digit) => digitWords[Number(digit)]).join('');
}

/** A code such as 007, or a number past the largest group word. */
function isDigitString(digits: string): boolean {
  return digits.startsWith('0') || digits.length > groupWords.length * placeWords.length;
}

function readSino(digits: string): string {
  if (isDigitString(digits)) return readDigits(digits);
  let reading = '';
  let group = '';
  for (let index = 0; index < digits.length; index++) {
    const power = digits.length - 1 - index;
    if (digits[index] !== '0') group += readDigits(digits[index]!) + placeWords[power % 4]!;
    if (power % 4 === 0 && group) {
      reading += group + groupWords[power / 4]!;
      group = '';
    }
  }
  return reading.replace(/^일(?=.)/, '');
}

/** Native numbers stop at 99, so the hundreds and above stay Sino-Korean. */
function readCount(digits: string, counter: string): string {
  const high = digits.length > 2 ? readSino(`${digits.slice(0, -2)}00`) : '';
  const rest = Number(digits.slice(-2));
  const low = rest === 20 ? '스무' : nativeTens[Math.floor(rest / 10)]! + nativeOnes[rest % 10]!;
  const upstreamIsRight = rest !== 20 && (high === '' || (/^[백천만]$/.test(high) && !low.startsWith('열')));
  return high + low + (upstreamIsRight ? '' : ' ') + counter;
}

/** Reads a match of `numberPattern` aloud, with the counter that follows it, if any. */
export function readNumber(number: string, counter = ''): string {
  const [whole, fraction] = number.replaceAll(',', '').split('.') as [string, string?];
  if (fraction === undefined && nativeCounters.includes(counter) && !isDigitString(whole)) {
    return readCount(whole, counter);
  }
  const point = counter || whole === '0' ? ' 점 ' : '쩜 ';
  return readSino(whole) + (fraction === undefined ? '' : point + readDigits(fraction)) + (counter && ` ${counter}`);
}
