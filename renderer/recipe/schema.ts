// Reads the recipe's JSON Schema, and moves values between it and a form. The engine judges whether they are right.

export interface Schema {
  type?: string | string[];
  description?: string;
  default?: unknown;
  const?: unknown;
  enum?: string[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  items?: Schema;
  properties?: Record<string, Schema>;
  /** The samplers that read a batching setting; absent when all do. */
  samplers?: string[];
}

export type Settings = Record<string, unknown>;

export const isSettings = (value: unknown): value is Settings =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Every shape that a value may take, null included. */
function alternatives(schema: Schema): Schema[] {
  const union = schema.anyOf ?? schema.oneOf;
  if (union) return union.flatMap(alternatives);
  return Array.isArray(schema.type) ? schema.type.map((type) => ({ ...schema, type })) : [schema];
}

const allows = (schema: Schema, type: string) => alternatives(schema).some((shape) => shape.type === type);
export const isOptional = (schema: Schema) => allows(schema, 'null');
export const isSwitch = (schema: Schema) => allows(schema, 'boolean');
export const choicesOf = (schema: Schema) => alternatives(schema).find((shape) => shape.enum)?.enum;
export const itemsOf = (schema: Schema) => alternatives(schema).find((shape) => shape.items)?.items;

/** The sets of settings that a value may hold: none for a plain value, and several if its `type` chooses among them. */
export const variantsOf = (schema: Schema) => alternatives(schema).filter((shape) => shape.properties);
export const typeOf = (variant: Schema) => variant.properties?.type?.const as string | undefined;

export function variantFor(schema: Schema, value: unknown): Schema {
  const variants = variantsOf(schema);
  return variants.find((variant) => isSettings(value) && typeOf(variant) === value.type) ?? variants[0]!;
}

/** The variant's settings, less its `type` and those that the chosen sampler ignores. */
export function fieldsOf(variant: Schema, value: Settings): [string, Schema][] {
  return Object.entries(variant.properties ?? {}).filter(
    ([, field]) => field.const === undefined && (field.samplers?.includes(value.sampler as string) ?? true),
  );
}

/** Where to start with settings that the schema requires but gives no default. */
const customary: Settings = { windowMs: 25, hopMs: 10, floor: 1e-10, bands: 80, coefficients: 13, add: 0, divideBy: 1 };

/** A whole value for a group that is being turned on or changed in type, keeping what it can of `previous`. */
export function startingValue(variant: Schema, previous: unknown): Settings {
  const startOf = (key: string, field: Schema): unknown => {
    if (field.const !== undefined) return field.const;
    if (isSettings(previous) && key in previous) return previous[key];
    if (field.default !== undefined) return field.default;
    const [group] = variantsOf(field);
    if (group) return startingValue(group, undefined);
    return customary[key] ?? choicesOf(field)?.[0] ?? (itemsOf(field) ? [] : '');
  };
  return Object.fromEntries(Object.entries(variant.properties!).map(([key, field]) => [key, startOf(key, field)]));
}

/** Lists are `a, b`, and tables are `name=value, name=value`. A list whose items hold commas is JSON. */
export function formatValue(value: unknown): string {
  if (value === null || value === undefined) return '';
  if (isSettings(value))
    return Object.entries(value)
      .map(([name, item]) => `${name}=${formatValue(item)}`)
      .join(', ');
  if (!Array.isArray(value)) return typeof value === 'string' ? value : JSON.stringify(value);
  return value.some((item) => /[,[]|^\s|\s$/.test(String(item))) ? JSON.stringify(value) : value.join(', ');
}

/**
 * Text that does not fit the schema comes back as it is, for the engine to refuse in its own words. A comma within
 * brackets, as in an augmentation, sets nothing off.
 */
export function parseValue(schema: Schema, text: string): unknown {
  const parts = text
    .split(/,(?![^[]*\])/)
    .map((part) => part.trim())
    .filter(Boolean);
  const items = itemsOf(schema);
  if (text === '' && isOptional(schema)) return null;
  if (items && text.trimStart().startsWith('[')) {
    try {
      return JSON.parse(text);
    } catch {
      return text;
    }
  }
  if (items) return parts.map((part) => parseValue(items, part));
  if (allows(schema, 'object')) {
    return Object.fromEntries(
      parts.map((part) => /^([^=]*?)\s*(?:=\s*(.*))?$/.exec(part)!).map(([, name = '', item = '']) => [name, item]),
    );
  }
  const numeric = allows(schema, 'number') || allows(schema, 'integer');
  return numeric && text.trim() !== '' && Number.isFinite(Number(text)) ? Number(text) : text;
}

const units: Record<string, string> = { hz: 'Hz', ms: 'ms', db: 'dB', seconds: 's' };
const acronyms = /\b(fft|dct|ctc|dc)\b/g;

/** "sampleRateHz" as "Sample rate (Hz)". */
export function labelOf(key: string): string {
  const words = key.split(/(?=[A-Z])/).map((word) => word.toLowerCase());
  const keepsNoun = words.length > 2 || words.at(-1) !== 'seconds';
  const unit = words.length > 1 && keepsNoun ? units[words.at(-1)!] : undefined;
  const text = (unit ? words.slice(0, -1) : words).join(' ').replace(acronyms, (word) => word.toUpperCase());
  return text.charAt(0).toUpperCase() + text.slice(1) + (unit ? ` (${unit})` : '');
}
