// Coqui's `name[key=value,…]`, read and written. Pure.
import {
  augmentationNames,
  augmentations,
  keysOf,
  probability,
  type AugmentationName,
  type Domain,
  type NumberKey,
} from './table.ts';

/** `start:end~spread`. The centre moves from start to end with the clock, and a draw lies within `spread` of it. */
export interface Range {
  start: number;
  end: number;
  spread: number;
}

/** A spec that has been checked. */
export interface Step {
  name: AugmentationName;
  /** The keys that it states, under their long names, as text. */
  given: Record<string, string>;
}

export interface SpecProblem {
  /** Where the fault starts in the spec, from 1. */
  column: number;
  message: string;
}

export const MOST_STEPS = 64;

const NUMBER = String.raw`\s*([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?)\s*`;
const RANGE = new RegExp(`^${NUMBER}(?::${NUMBER})?(?:~${NUMBER})?$`, 'i');
/** Coqui has no quoting. Here a value in double quotes may hold anything, with a quote written twice. */
const PARAMETER = /([^=,]*)(?:=(\s*"(?:[^"]|"")*"\s*(?=,|$)|[^,]*))?/y;
/** Sums such as 0.3 − 0.2 land a hair beside what was meant. */
const ROUNDING = 1e-9;

function parseRange(text: string): Range | null {
  const [, start, end = start, spread = '0'] = RANGE.exec(text) ?? [];
  return start === undefined ? null : { start: Number(start), end: Number(end), spread: Math.abs(Number(spread)) };
}

export const formatValue = (value: number) => String(Number(value.toPrecision(10)));

export function formatRange({ start, end, spread }: Range): string {
  return formatValue(start) + (end === start ? '' : `:${formatValue(end)}`) + (spread ? `~${formatValue(spread)}` : '');
}

/** The least and the most that can be drawn, at any time on the clock. */
export function extremesOf({ start, end, spread }: Range): [least: number, most: number] {
  return [Math.min(start, end) - spread, Math.max(start, end) + spread];
}

export function numberKeyOf(name: AugmentationName, key: string): NumberKey {
  return key === 'p' ? probability : augmentations[name].keys[key]!;
}

export function rangeOf({ name, given }: Step, key: string): Range {
  return parseRange(given[key] ?? numberKeyOf(name, key).default)!;
}

export function domainOf({ name, given }: Step): Domain {
  return (given.domain as Domain | undefined) ?? augmentations[name].domains[0]!;
}

export function sourceOf({ name, given }: Step): string | null {
  return given.source ?? augmentations[name].source?.default ?? null;
}

/** Its source, unless that is generated. */
export function pathOf(step: Step): string | null {
  const source = sourceOf(step);
  return source === null || augmentations[step.name].source!.generated.includes(source) ? null : source;
}

export const isOnWaveform = (domain: Domain) => domain === 'sample' || domain === 'signal';

/** Why `text` is no value for this key, or null. */
export function valueProblem(name: AugmentationName, key: string, text: string): string | null {
  if (text === '') return `${key} has no value.`;
  if (key === 'source') return null;
  if (key === 'domain') {
    const { domains } = augmentations[name];
    return domains.includes(text as Domain) ? null : `domain is one of ${domains.join(', ')}, not "${text}".`;
  }
  const { kind, limits } = numberKeyOf(name, key);
  const range = parseRange(text);
  if (kind === 'plain' && (!range || /[:~]/.test(text))) return `${key} takes one number, not "${text}".`;
  if (!range) return `${key} takes a number or a range (v, v~r, a:b or a:b~r), not "${text}".`;
  if (kind === 'int' && /[.e]/i.test(text)) return `${key} takes whole numbers, not "${text}".`;
  const outside = extremesOf(range).find((value) => !(value >= limits[0] - ROUNDING && value <= limits[1] + ROUNDING));
  if (outside === undefined) return null;
  return `${key} must stay from ${limits[0]} to ${limits[1]}, but "${text}" reaches ${formatValue(outside)}.`;
}

export function parseSpec(spec: string): Step | SpecProblem {
  const problem = (index: number, message: string) => ({ column: index + 1, message });
  const start = spec.length - spec.trimStart().length;
  const end = spec.trimEnd().length;
  const open = spec.includes('[') ? spec.indexOf('[') : end;
  const name = spec.slice(start, open).trimEnd() as AugmentationName;
  if (!augmentationNames.includes(name))
    return problem(
      start,
      `There is no augmentation "${name}".${/\s/.test(name) ? ' Give each spec on its own.' : ''} The names are ${augmentationNames.join(', ')}.`,
    );
  const { aliases = {}, source } = augmentations[name];
  const keys = keysOf(name);
  const valid = `The keys of ${name} are ${keys.join(', ')}.`;
  if (open < end && spec[end - 1] !== ']') return problem(end, `It must end with "]". ${valid}`);

  const step: Step = { name, given: {} };
  const inside = spec.slice(0, end - 1);
  for (let at = open + 1; at < end;) {
    PARAMETER.lastIndex = at;
    const [whole, spelled = '', value] = PARAMETER.exec(inside)!;
    const written = spelled.trim();
    const keyAt = at + spelled.length - spelled.trimStart().length;
    if (value === undefined) return problem(keyAt, `Expected key=value${written && `, not "${written}"`}. ${valid}`);
    const key = Object.hasOwn(aliases, written) ? aliases[written]! : written;
    if (!keys.includes(key)) return problem(keyAt, `There is no key "${written}". ${valid}`);
    const text = value.trim().replace(/^"(.*)"$/s, (_, quoted: string) => quoted.replaceAll('""', '"'));
    const wrong = valueProblem(name, key, text);
    if (wrong) return problem(at + spelled.length + 1, `${wrong} ${valid}`);
    step.given[key] = text;
    at += whole.length + 1;
  }
  if (source && sourceOf(step) === null)
    return problem(open, `It needs a source: a file, a folder, a dataset, or ${source.generated.join(', ')}. ${valid}`);
  const roomKey = name === 'rir' && pathOf(step) ? ['rt60', 'drr'].find((key) => key in step.given) : undefined;
  if (roomKey) return problem(spec.lastIndexOf(roomKey), `${roomKey} shapes only the generated room. ${valid}`);
  return step;
}

export function formatSpec({ name, given }: Step): string {
  const quoted = (text: string) => (/[,"[\]]|^\s|\s$/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  const parameters = Object.entries(given).map(([key, text]) => `${key}=${quoted(text)}`);
  return parameters.length > 0 ? `${name}[${parameters.join(',')}]` : name;
}

export function describeSpecProblem(spec: string, { column, message }: SpecProblem): string {
  return `${spec}, at character ${column}: ${message}`;
}

/** Specs set off by white space. It takes what a shell script has around them, so that Coqui's flags can be pasted. */
export function parseChain(text: string): Step[] | { problem: string } {
  const steps: Step[] = [];
  for (const [row, line] of text.split('\n').entries()) {
    for (const { 0: word, index } of line.matchAll(/[^\s[]*\[(?:=\s*(?:"[^"]*")+|[^\]])*\]?\S*|\S+/g)) {
      if (word === '--augment' || word === '\\') continue;
      const isQuoted = /^(["']).*\1$/.test(word);
      const step = parseSpec(isQuoted ? word.slice(1, -1) : word);
      if ('message' in step)
        return { problem: `Line ${row + 1}, character ${index + Number(isQuoted) + step.column}: ${step.message}` };
      steps.push(step);
    }
  }
  return steps.length > MOST_STEPS ? { problem: `A chain has at most ${MOST_STEPS} steps.` } : steps;
}

/** For specs that a recipe has already checked. */
export function stepsOf(specs: readonly string[]): Step[] {
  return specs.map((spec) => {
    const step = parseSpec(spec);
    if ('message' in step) throw new RangeError(describeSpecProblem(spec, step));
    return step;
  });
}
