// The random choices of one copy. Pure, and made without the audio, so an export knows each copy's length as it plans.
import { randomBelow, seededRandom, type Random } from '../random.ts';
import { domainOf, formatValue, pathOf, rangeOf, sourceOf, stepsOf, type Range, type Step } from './spec.ts';
import { augmentations, domains, type AugmentationName, type Domain, type ValuesOf } from './table.ts';

/** With the chain, this decides everything about a copy. */
export interface DrawKey {
  seed: number;
  epoch: number;
  /** The original's. */
  id: string;
  /** From 1. */
  copy: number;
  /** How far training has come, from 0 to 1. It moves the ranges, and leaves the random numbers as they are. */
  clock: number;
}

export interface Draw {
  name: AugmentationName;
  domain: Domain;
  /** In the chain as it is written, from 0. */
  position: number;
  applied: boolean;
  values: Record<string, number>;
  /** Once the draw has been rendered, the file that was taken from it. */
  source: string | null;
}

/** A step with its defaults filled in. */
export interface Link extends Pick<Draw, 'name' | 'domain' | 'position' | 'source'> {
  step: Step;
  p: number;
  ranges: Record<string, Range>;
}

const chains = new WeakMap<readonly string[], Link[]>();

/** In the order of running: by domain, and within one as written. */
export function chainOf(specs: readonly string[]): Link[] {
  let chain = chains.get(specs);
  if (chain) return chain;
  chain = stepsOf(specs).map((step, position) => {
    const keys = step.name === 'rir' && pathOf(step) ? [] : Object.keys(augmentations[step.name].keys);
    const ranges = Object.fromEntries(keys.map((key) => [key, rangeOf(step, key)]));
    const p = rangeOf(step, 'p').start;
    return { name: step.name, domain: domainOf(step), position, source: sourceOf(step), step, p, ranges };
  });
  chain.sort((a, b) => domains.indexOf(a.domain) - domains.indexOf(b.domain));
  chains.set(specs, chain);
  return chain;
}

/** As Python rounds. */
function roundHalfToEven(value: number): number {
  const nearest = Math.round(value);
  return nearest - value === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
}

/** Each multiple of `step` in the range is as likely as the next. A range that holds none, or one value, gives its centre. */
function drawSpeed(centre: number, spread: number, step: number, random: Random): number {
  const first = Math.ceil((centre - spread) / step - 1e-9);
  const count = Math.floor((centre + spread) / step + 1e-9) - first + 1;
  const factor = count > 0 ? (first + randomBelow(count, random)) * step : centre;
  return Math.round(factor * 1000) / 1000;
}

export function drawChain(specs: readonly string[], { seed, epoch, id, copy, clock }: DrawKey): Draw[] {
  return chainOf(specs).map(({ name, domain, position, source, p, ranges }) => {
    const random = seededRandom(seed, epoch, id, copy, position, 'values');
    const applied = random() < p;
    const centreOf = ({ start, end }: Range) => start + clock * (end - start);
    const values: Record<string, number> = {};
    // Every key takes a number even if it is constant, so that changing one leaves the others' draws alone.
    for (const key in ranges) {
      const value = centreOf(ranges[key]!) + (2 * random() - 1) * ranges[key]!.spread;
      values[key] = augmentations[name].keys[key]!.kind === 'int' ? roundHalfToEven(value) : value;
    }
    if (name === 'speed')
      values.factor = drawSpeed(centreOf(ranges.factor!), ranges.factor!.spread, values.step!, random);
    if (name === 'stretch') values.factor = values.max! ** (2 * random() - 1);
    return { name, domain, position, applied, values, source };
  });
}

/** For what a draw decides as it is rendered: where masks fall, and which noise is heard. */
export function detailsOf({ seed, epoch, id, copy }: DrawKey, { position }: Draw): Random {
  return seededRandom(seed, epoch, id, copy, position, 'details');
}

export const valuesOf = <Name extends AugmentationName>({ values }: Draw) => values as ValuesOf<Name>;

function describeValue(name: AugmentationName, key: string, value: number): string {
  const { kind = 'float', unit = '×' } = augmentations[name].keys[key] ?? {};
  const text = formatValue(kind === 'int' ? value : Number(value.toPrecision(unit === '×' ? 4 : 3))).replace(/^-/, '−');
  return unit === '×' ? `×${text}` : `${key === 'db' ? '' : key} ${text} ${unit}`.trim();
}

/** What a draw came to, as in "snr 12.3 dB, pink". Settings that are never drawn are left out. */
export function describeDraw({ name, applied, values, source }: Draw): string {
  if (!applied) return 'skipped';
  const keys = name === 'stretch' ? ['factor'] : Object.keys(values);
  const parts = keys.flatMap((key) =>
    augmentations[name].keys[key]?.kind === 'plain' ? [] : describeValue(name, key, values[key]!),
  );
  return [...parts, ...(source === null ? [] : [source.split(/[\\/]/).at(-1)!])].join(', ');
}

/** As `describeDraw`, with only what can differ from one draw to the next. Empty if nothing can. */
export function describeChance(draw: Draw, { step, ranges, p }: Link): string {
  const varies = (key: string) => !ranges[key] || ranges[key].spread > 0 || ranges[key].start !== ranges[key].end;
  const values = Object.fromEntries(Object.entries(draw.values).filter(([key]) => varies(key)));
  return describeDraw({ ...draw, values, source: pathOf(step) && draw.source }) || (p < 1 ? 'applied' : '');
}
