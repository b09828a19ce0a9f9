import { wordPatternSql } from '../text/words.ts';
import { checkCondition, isNumberField, type Condition, type flags } from './filter.ts';

export const flagSql: Record<(typeof flags)[number], string> = {
  excluded: 'excluded',
  edited: '(text IS DISTINCT FROM sourceText OR adjusted)',
  broken: 'problem IS NOT NULL',
  conflict: 'conflict',
  draft: 'draftBy IS NOT NULL',
  untranscribed: "trim(coalesce(text, '')) = ''",
};

const folded = (sql: string) => `lower(nfc_normalize(${sql}))`;

/** A WHERE expression over the catalogue's `clips`. Field names come from a fixed list; values become parameters. */
export function filterSql(conditions: Condition[]): { where: string; parameters: (string | number)[] } {
  const parameters: (string | number)[] = [];
  const bind = (value: string | number) => `$${parameters.push(value)}`;

  const fits = ({ field, op }: Condition, value: string): string => {
    if (field === 'is') return flagSql[value as keyof typeof flagSql];
    if (field === 'finding')
      return `n IN (SELECT n FROM findings WHERE NOT isAccepted AND ${bind(value)} IN (code, severity))`;
    if (field === 'word') return `regexp_matches(text, ${bind(wordPatternSql(value))})`;
    if (field === 'char') return `contains(text, ${bind(value)})`;
    if (field === 'search')
      return `contains(${folded('concat_ws(chr(10), id, text, speaker, label)')}, ${folded(bind(value))})`;
    if (op.includes('~')) return `contains(${folded(`"${field}"`)}, ${folded(bind(value))})`;
    if (value.trim() === '') return `"${field}" IS NULL`;
    return `"${field}" ${op === '!=' ? '=' : op} ${bind(Number(value))}::DOUBLE`;
  };

  const clauses = conditions.map(checkCondition).map((condition) => {
    const { field, op, values } = condition;
    const isTextList =
      !isNumberField(field) && !['is', 'char', 'word', 'finding', 'search'].includes(field) && op.endsWith('=');
    // A batch may name thousands of ids, which is too many for a chain of ORs.
    const any = isTextList
      ? `coalesce("${field}", '') IN (SELECT unnest(from_json(${bind(JSON.stringify(values))}, '["VARCHAR"]')))`
      : values.map((value) => `(${fits(condition, value)})`).join(' OR ') || 'false';
    return `${op.startsWith('!') ? 'NOT ' : ''}coalesce(${any}, false)`;
  });
  return { where: clauses.join(' AND ') || 'true', parameters };
}
