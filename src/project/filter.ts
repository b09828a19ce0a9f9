// The one filter language: `--where`, the search box and the chips that a click on a chart adds. Pure, so the page uses it too.

export const numberFields = ['duration', 'start', 'sampleRate', 'channels', 'line', 'doubt'] as const;
export const textFields = ['id', 'audio', 'text', 'speaker', 'split', 'label', 'encoding', 'problem'] as const;
export const flags = ['excluded', 'edited', 'broken', 'conflict', 'untranscribed', 'draft'] as const;
/**
 * `search` looks in ids, transcripts, speakers and labels. `char` and `word` are one exact character or word of the
 * transcript. `finding` is the code or the severity of a finding that has not been accepted.
 */
export const filterFields = [...numberFields, ...textFields, 'search', 'char', 'word', 'finding', 'is'] as const;
/** `~` is "contains", in any letter case. */
export const operators = ['!=', '<=', '>=', '!~', '=', '<', '>', '~'] as const;

/** A field that only the source knows, such as Common Voice's `field:down_votes`. */
export type SourceField = `field:${string}`;
export type FilterField = (typeof filterFields)[number] | SourceField;
export type Operator = (typeof operators)[number];

/** Holds when any one of `values` fits; for `!=` and `!~`, when none does. An empty value stands for "not set". */
export interface Condition {
  field: FilterField;
  op: Operator;
  values: string[];
}

export const NOT_EXCLUDED: Condition = { field: 'is', op: '!=', values: ['excluded'] };

export class FilterError extends Error {}

const includes = <T extends string>(list: readonly T[], value: string): value is T => list.includes(value as T);
export const isNumberField = (field: string) => includes(numberFields, field);
export const isSourceField = (field: string): field is SourceField => field.startsWith('field:');

const spellings = new Map<string, FilterField>([
  ...filterFields.map((field) => [field.toLowerCase(), field] as const),
  ['rate', 'sampleRate'],
  ['sample_rate', 'sampleRate'],
  ['transcript', 'text'],
]);

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'(?![^\s,)])`;
const NAME = String.raw`field:[^\s=!<>~"()]+|[a-z_]+`;
const comparison = new RegExp(String.raw`(${NAME})\s*(==|<>|${operators.join('|')})\s*(${QUOTED}|\S*)`, 'iy');
// The lookahead takes each item once and for all. Otherwise a list that is not closed yet would take time that doubles with each.
const membership = new RegExp(String.raw`(${NAME})\s+(not\s+)?in\s*\(((?:(?=(${QUOTED}|[^)"]))\4)*)\)`, 'iy');
const flagTerm = /(-?)is:(\S*)/iy;
const word = new RegExp(String.raw`${QUOTED}|\S+`, 'y');
const listItem = new RegExp(String.raw`${QUOTED}|[^,\s](?:[^,]*[^,\s])?`, 'g');

function unquote(value: string): string {
  return /^(".*"|'.*')$/s.test(value) ? value.slice(1, -1).replace(/\\(.)/gs, '$1') : value;
}

function fieldNamed(name: string): FilterField {
  if (isSourceField(name)) return name;
  const field = spellings.get(name.toLowerCase());
  if (field) return field;
  throw new FilterError(
    `There is no field "${name}". Use ${[...numberFields, ...textFields, 'char', 'word', 'finding'].join(', ')}, ` +
      `or field:${name} for one of the source's own.`,
  );
}

/** Throws a FilterError if the condition could not be applied. */
export function checkCondition(condition: Condition): Condition {
  const { field, op, values } = condition;
  const ordered = /[<>]/.test(op);
  if (isNumberField(field) || (ordered && isSourceField(field))) {
    if (op.includes('~')) throw new FilterError(`${field} is a number, so compare it with =, <, or >.`);
    const wrong = values.find((value) => (value.trim() === '' ? ordered : !Number.isFinite(Number(value))));
    if (wrong !== undefined) throw new FilterError(`${field} needs a number such as 2.5, not "${wrong}".`);
  } else if (ordered) {
    throw new FilterError(`${field} is not a number, so compare it with = or ~.`);
  } else if (field === 'is') {
    const wrong = values.find((value) => !includes(flags, value));
    if (wrong !== undefined) throw new FilterError(`There is no "is:${wrong}". Use ${flags.join(', ')}.`);
  }
  return condition;
}

function comparisonOf(name: string, symbol: string, value: string): Condition {
  const op = ({ '==': '=', '<>': '!=' }[symbol] ?? symbol) as Operator;
  const flag = name.toLowerCase();
  if (includes(flags, flag) && /^(true|false)$/i.test(value) && (op === '=' || op === '!=')) {
    return { field: 'is', op: (op === '=') === (value.toLowerCase() === 'true') ? '=' : '!=', values: [flag] };
  }
  return { field: fieldNamed(name), op, values: [unquote(value)] };
}

/** Reads `duration>10 speaker in (a, b) -is:excluded "the kettle"`. All conditions must hold; other words are searched for. */
export function parseFilter(text: string): Condition[] {
  const terms: (Condition | string)[] = [];
  const lastBracket = text.lastIndexOf(')');
  let at = 0;
  const take = (pattern: RegExp) => {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match) at = pattern.lastIndex;
    return match;
  };
  for (take(/\s*/y); at < text.length; take(/\s*/y)) {
    let match;
    if ((match = take(flagTerm))) {
      terms.push({ field: 'is', op: match[1] ? '!=' : '=', values: [match[2]!.toLowerCase()] });
    } else if ((match = at < lastBracket && take(membership))) {
      const values = (match[3]!.match(listItem) ?? []).map(unquote);
      terms.push({ field: fieldNamed(match[1]!), op: match[2] ? '!=' : '=', values });
    } else if ((match = take(comparison))) {
      terms.push(comparisonOf(match[1]!, match[2]!, match[3]!));
    } else {
      terms.push(take(word)![0]);
    }
  }
  return terms.flatMap((term, index): Condition[] => {
    if (typeof term !== 'string') return [checkCondition(term)];
    // Among plain words, "and", "or" and "not" are words like any other. Beside a condition, they were meant as logic.
    if (typeof terms[index - 1] === 'object' || typeof terms[index + 1] === 'object') {
      if (/^(and|&&)$/i.test(term)) return [];
      if (/^(or|\|\|)$/i.test(term)) throw new FilterError('Filters have no "or". Write speaker in (a, b) instead.');
      if (/^not$/i.test(term)) throw new FilterError('Filters have no "not". Write !=, !~ or -is:excluded instead.');
    }
    return [{ field: 'search', op: '~', values: [unquote(term)] }];
  });
}

const quote = (value: string) =>
  /^[\p{L}\p{N}_./@-]+$/u.test(value) && !/^(and|or|not|in)$/i.test(value)
    ? value
    : `"${value.replace(/["\\]/g, '\\$&')}"`;

/** The text that `parseFilter` reads back as these conditions. */
export function formatFilter(conditions: Condition[]): string {
  const format = ({ field, op, values }: Condition) => {
    const negated = op.startsWith('!');
    if (values.length !== 1) return `${field} ${negated ? 'not in' : 'in'} (${values.map(quote).join(', ')})`;
    if (field === 'is') return `${negated ? '-' : ''}is:${values[0]}`;
    return field === 'search' && op === '~' ? quote(values[0]!) : `${field}${op}${quote(values[0]!)}`;
  };
  return conditions.map(format).join(' ');
}
