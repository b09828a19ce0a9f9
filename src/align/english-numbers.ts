// The ways in which an English speaker may read a written number. The usual one comes first.

const SMALL = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
  seventeen eighteen nineteen`.split(/\s+/);
const TENS = 'zero ten twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const SCALES = [
  [1e12, 'trillion'],
  [1e9, 'billion'],
  [1e6, 'million'],
  [1e3, 'thousand'],
  [100, 'hundred'],
] as const;
const IRREGULAR_ORDINALS: Record<string, string> = {
  ...{ one: 'first', two: 'second', three: 'third', five: 'fifth' },
  ...{ eight: 'eighth', nine: 'ninth', twelve: 'twelfth' },
};
const CURRENCIES: Record<string, [whole: string, ...hundredth: string[]]> = {
  $: ['dollar', 'cents', 'cent'],
  '€': ['euro', 'cents', 'cent'],
  '£': ['pound', 'pence', 'p'],
};

const unique = (readings: string[]) => [...new Set(readings.map((each) => each.trim().replace(/ +/g, ' ')))];
/** Every way to take one from each list. */
const product = (...lists: string[][]) =>
  unique(lists.reduce((heads, tails) => heads.flatMap((head) => tails.map((tail) => `${head} ${tail}`))));

export function cardinal(value: number, and = ''): string {
  if (value < 20) return SMALL[value]!;
  if (value < 100) return TENS[Math.floor(value / 10)]! + (value % 10 ? ` ${SMALL[value % 10]}` : '');
  const [scale, name] = SCALES.find(([each]) => value >= each)!;
  const rest = value % scale;
  const tail = rest === 0 ? '' : ` ${rest < 100 ? and : ''}${cardinal(rest, and)}`;
  return `${cardinal(Math.floor(value / scale), and)} ${name}${tail}`;
}

export function ordinal(reading: string): string {
  return reading.replace(/\w+$/, (last) => IRREGULAR_ORDINALS[last] ?? `${last.replace(/y$/, 'ie')}th`);
}

const CARDINALS = [...SMALL, ...TENS, ...SCALES.map(([, name]) => name)];
const NUMBER_WORD = `(?:${[...new Set([...CARDINALS, ...CARDINALS.map(ordinal)])].join('|')})`;
const IN_WORDS = new RegExp(`^${NUMBER_WORD}(?:(?:and|oh|point)?${NUMBER_WORD})*$`);

/** Wherever the spaces fall. */
export const isNumberInWords = (words: string[]) => IN_WORDS.test(words.join(''));

function digitByDigit(digits: string): string[] {
  const plain = [...digits].map((digit) => SMALL[Number(digit)]).join(' ');
  const doubled = plain.replace(/\b(\w+) \1\b/g, 'double $1');
  return unique([plain, doubled].flatMap((each) => [each, each.replaceAll('zero', 'oh')]));
}

/** As years, flights and rooms are read: "nineteen oh five", "three twenty", "twelve hundred". */
export function inPairs(digits: string): string {
  const [head, tail] = [Number(digits.slice(0, -2)), Number(digits.slice(-2))];
  return `${cardinal(head)} ${tail === 0 ? 'hundred' : tail < 10 ? `oh ${SMALL[tail]}` : cardinal(tail)}`;
}

function quantity(written: string): string[] {
  const digits = written.replaceAll(',', '');
  if (digits.length > 15) return digitByDigit(digits);
  const value = Number(digits);
  const plain = [cardinal(value), cardinal(value, 'and ')];
  const hundreds =
    value > 1000 && value < 1e4 && value % 1000 >= 100 ? `${cardinal(Math.floor(value / 100))} hundred` : '';
  const rest = value % 100 ? [cardinal(value % 100), `and ${cardinal(value % 100)}`] : [''];
  return unique([
    ...plain,
    ...plain.map((each) => each.replace(/^one (?=hundred|thousand|\w+illion)/, 'a ')),
    ...(hundreds ? product([hundreds], rest) : []),
  ]);
}

function integer(written: string): string[] {
  if (/^\d,\d{3}$/.test(written)) return unique([...quantity(written), inPairs(written.replace(',', ''))]);
  if (written.includes(',')) return quantity(written);
  if (/^0\d$/.test(written)) return [...digitByDigit(written), ...integer(written[1]!)];
  if (written.startsWith('0')) return [...digitByDigit(written), ...(written === '0' ? ['nought', 'nil'] : [])];
  const value = Number(written);
  const pairs = written.length === 3 || written.length === 4 ? [inPairs(written)] : [];
  const isYear = value > 1100 && value < 2100 && value % 1000 >= 10;
  const day = value <= 31 ? [ordinal(cardinal(value))] : [];
  const first = isYear ? pairs : written.length > 6 ? digitByDigit(written) : [];
  return unique([...first, ...quantity(written), ...pairs, ...digitByDigit(written), ...day]);
}

function decimal(written: string): string[] {
  const [whole, fraction] = written.split('.') as [string, string?];
  if (fraction === undefined) return quantity(whole);
  const heads = Number(whole) === 0 ? ['zero', '', 'oh', 'nought'] : quantity(whole);
  const tails = [...digitByDigit(fraction), ...(/^[1-9]\d$/.test(fraction) ? [cardinal(Number(fraction))] : [])];
  const others = fraction === '5' ? ['and a half'] : fraction.length === 2 ? tails : [];
  return [...product(heads, ['point'], tails), ...product(heads.slice(0, 1), others)];
}

function money(sign: string, amount: string, scale?: string): string[] {
  const [unit, ...hundredths] = CURRENCIES[sign]!;
  const units = Number(amount) === 1 && !scale ? [unit] : [`${unit}s`, unit];
  const [whole, cents = '00'] = amount.split('.') as [string, string?];
  if (scale || cents.length !== 2) {
    const name = SCALES.find(([, each]) => each.startsWith(scale?.[0]!.replace('k', 'th') ?? '-'))?.[1] ?? '';
    return product(decimal(amount), [scale && scale.length > 2 ? scale : name], units);
  }
  if (cents === '00') return product(whole.length === 3 ? integer(whole).slice(0, 5) : quantity(whole), [...units, '']);
  const small = [cardinal(Number(cents))];
  if (Number(whole) === 0) return product(small, hundredths);
  const named = Number(whole) === 1 ? [unit] : [`${unit}s`];
  return [
    ...product(quantity(whole), named, ['and', ''], small, [...hundredths.slice(0, 1), '']),
    ...product(quantity(whole), [inPairs(`1${cents}`).slice(4)], ['', ...named]),
  ];
}

function time(hours: string, minutes: string): string[] {
  const [hour, minute] = [Number(hours), Number(minutes)];
  const heads = unique([cardinal(hour), cardinal(hour % 12 || 12), ...(hours[0] === '0' ? digitByDigit(hours) : [])]);
  if (minute === 0) return product(heads, ["o'clock", '', 'hundred']);
  const past = { 15: 'quarter past', 30: 'half past' }[minute];
  const tails = minute < 10 ? digitByDigit(minutes).reverse() : [cardinal(minute)];
  return [...product(heads, [...tails, cardinal(minute)]), ...(past ? product([past], heads) : [])];
}

function fraction(top: string, bottom: string): string[] {
  const name = { 2: 'half', 4: 'quarter' }[bottom] ?? ordinal(cardinal(Number(bottom)));
  const parts = top === '1' ? product(['one', 'a', 'and a', ''], [name]) : [`${cardinal(Number(top))} ${name}s`];
  return [...parts, ...product([cardinal(Number(top))], ['', 'over', 'slash', 'out of'], [cardinal(Number(bottom))])];
}

const WHOLE = String.raw`\d{1,3}(?:,\d{3})+(?!\d)|\d+`;
const forms: [pattern: string, read: (...groups: string[]) => string[]][] = [
  [String.raw`([$€£])((?:${WHOLE})(?:\.\d+)?)(?:\s?(thousand|[mb]illion|trillion|bn|[kmb])\b)?`, money],
  [String.raw`(\d\d?):([0-5]\d)(?!\d)`, time],
  [String.raw`(${WHOLE})(?:st|nd|rd|th)\b`, (written) => quantity(written).map(ordinal)],
  [String.raw`(\d+)'?s\b`, (written) => integer(written).map((each) => `${each.replace(/y$/, 'ie')}s`)],
  [String.raw`((?:${WHOLE})?\.\d+)(?!\.?\d)`, decimal],
  [String.raw`(\d\d?)/(\d\d?)(?![/\d])`, fraction],
  [`(${WHOLE})`, integer],
];
const patterns = forms.map(([pattern, read]) => [new RegExp(`^${pattern}`), read] as const);

/** The number that `text`, in lower case, starts with: how many characters it takes, and its readings. */
export function readNumber(text: string): { length: number; readings: string[] } | null {
  for (const [pattern, read] of patterns) {
    const match = pattern.exec(text);
    if (match) return { length: match[0].length, readings: unique(read(...match.slice(1))) };
  }
  return null;
}
