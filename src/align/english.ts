// How English that is not written out in full may be spoken.
import { cardinal, inPairs, ordinal } from './english-numbers.ts';

/** "key: reading, reading; key: …". A reading of "-" is silence. */
function table(text: string): Map<string, string[]> {
  const rows = text.split(';').map((row) => row.trim().split(/: (.*)/s) as [string, string]);
  return new Map(rows.map(([key, readings]) => [key, readings.split(/,\s+/).map((each) => each.replace('-', ''))]));
}

/** A model that learnt from books spells a letter's name as it sounds. */
const LETTER_NAMES =
  table(`a: ay, eh; b: be, bee; c: see, sea; d: dee, de; e: ee; f: ef, eff; g: gee, ge; h: aitch, ach;
  i: eye, aye; j: jay; k: kay; l: el, ell; m: em; n: en; o: oh, owe; p: pee, pea; q: cue, queue; r: are, ar; s: es, ess;
  t: tea, tee; u: you; v: vee, ve; w: double you, double u; x: ex; y: why; z: zee, zed`);

const SHORT_FORMS = table(`mr: mister; mrs: missus, misses; ms: miss, miz; dr: doctor, drive; st: saint, street;
  prof: professor; jr: junior; sr: senior; mt: mount; ft: feet, foot, fort; ave: avenue; rd: road; blvd: boulevard;
  capt: captain; col: colonel; gen: general; lt: lieutenant; sgt: sergeant; rev: reverend; hon: honorable; gov: governor;
  esq: esquire; co: company; corp: corporation; inc: incorporated; ltd: limited; dept: department; vs: versus;
  etc: et cetera; ok: okay; okay: o k; jan: january; feb: february; aug: august; sept: september; oct: october;
  nov: november; dec: december; km: kilometers; kg: kilograms; cm: centimeters; mm: millimeters; lb: pounds, pound;
  lbs: pounds; oz: ounces; mph: miles per hour, miles an hour; hr: hour, hours; hrs: hours; min: minutes, minute;
  sec: seconds, second; approx: approximately; vol: volume; www: double you double you double you`);

const SIGNS = table(`&: and; %: percent; +: plus, -; =: equals, is; @: at; #: number, pound, hash, -; *: -, star, times;
  °: degrees, degree; $: dollars, dollar; €: euros, euro; £: pounds, pound; ¢: cents; ×: times, by; §: section`);

/** Between letters or digits, with no space. */
const JOINERS = table(`.: -, dot, point; /: -, slash, or, per; _: -, underscore`);

const ROMAN = /^(?=..)M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})$/;
const ROMAN_VALUES: Record<string, number> = { I: 1, V: 5, X: 10, L: 50, C: 100, D: 500, M: 1000 };

function romanReadings(written: string): string[] {
  if (!ROMAN.test(written)) return [];
  const values = [...written].map((letter) => ROMAN_VALUES[letter]!);
  const value = values.reduce((sum, each, at) => sum + (each < (values[at + 1] ?? 0) ? -each : each), 0);
  const reading = cardinal(value);
  const others = value > 100 ? [cardinal(value, 'and '), inPairs(String(value))] : [];
  return [reading, ordinal(reading), `the ${ordinal(reading)}`, ...others];
}

/** Of a run of letters. `standsOut` says that it is in capitals among words that are not. */
export function wordReadings(written: string, standsOut: boolean): string[] {
  const word = written.toLowerCase();
  const isInitials = word.length > 1 && word.length <= 6 && (standsOut || !/[aeiouy']/.test(word));
  const initials = isInitials ? [[...word].map((letter) => LETTER_NAMES.get(letter)?.[0] ?? letter).join(' ')] : [];
  return [word, ...(LETTER_NAMES.get(word) ?? SHORT_FORMS.get(word) ?? []), ...initials, ...romanReadings(written)];
}

/** Null for punctuation, which is not spoken. */
export function signReadings(sign: string, before: string, after: string): string[] | null {
  if (/[-−–]/.test(sign) && /\d/.test(after))
    return /\d/.test(before) ? ['', 'to', 'dash'] : before ? null : ['minus', 'negative', ''];
  return SIGNS.get(sign) ?? (before && after ? (JOINERS.get(sign) ?? null) : null);
}
