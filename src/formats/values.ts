import { BadRow } from './manifest.ts';

const decimal = /^[+-]?(\d+([.,]\d*)?|[.,]\d+)(e[+-]?\d+)?$/i;
const noValue = /^(|-|nan|null|none|#?n\/?a)$/i;

/** A number with a decimal point or a decimal comma; null for anything else. */
export function parseNumber(text: string): number | null {
  const trimmed = decimal.test(text) ? text : text.normalize('NFKC').trim();
  const number = decimal.test(trimmed) ? Number(trimmed.replace(',', '.')) : NaN;
  return Number.isFinite(number) ? number : null;
}

/** True for the ways in which tables and scripts spell a missing number. Never applied to a transcript. */
export function isBlankNumber(text: string): boolean {
  return noValue.test(text.trim());
}

/** A time in seconds, given as a number or as text; null when the row gives none. */
export function readSeconds(value: unknown, field: string): number | null {
  if (value === undefined || value === null) return null;
  if (typeof value === 'number' && Number.isFinite(value)) return value;
  if (typeof value === 'string') {
    const seconds = parseNumber(value);
    if (seconds !== null || isBlankNumber(value)) return seconds;
  }
  throw new BadRow(`The ${field} is ${quote(value)}, which is not a number.`);
}

/** A length that a manifest claims. Scripts write -1 where they do not know it. */
export function readStatedSeconds(value: unknown): number | null {
  const seconds = readSeconds(value, 'duration');
  return seconds !== null && seconds >= 0 ? seconds : null;
}

/** A speaker, split or label. */
export function readName(value: unknown): string | null {
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  return typeof value === 'string' ? value.trim() || null : null;
}

/** A value as a message shows it. */
export function quote(value: unknown): string {
  const text = JSON.stringify(value ?? null);
  return text.length > 60 ? `${text.slice(0, 58)}…` : text;
}

/** An id is kept exactly as written. */
export function readId(value: unknown): string | null {
  return typeof value === 'string' && value !== '' ? value : readName(value);
}

export function readText(value: unknown): string | null {
  if (value === undefined || value === null) return null;
  if (typeof value === 'string' || typeof value === 'number') return String(value);
  throw new BadRow(`The text is ${quote(value)}, which is not a string.`);
}

/** `1:02:03.5` or `02:03,5` in seconds; null for anything else. */
export function parseClock(text: string): number | null {
  const [, hours = 0, minutes, seconds] = /^(?:(\d+):)?(\d+):(\d\d?(?:[.,]\d+)?)$/.exec(text.trim()) ?? [];
  if (seconds === undefined) return null;
  return tidySeconds(Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds.replace(',', '.')));
}

/** To the microsecond, without the noise that sums of decimals leave. */
export function tidySeconds(seconds: number): number {
  return Number(seconds.toFixed(6));
}
