import { wordPatternSql } from '../../text/words.ts';
import { checkCondition, isSourceField, textFields, type Condition, type flags, type SourceField } from '../filter.ts';

export const flagSql: Record<(typeof flags)[number], string> = {
  excluded: 'excluded',
  edited: '(retyped OR adjusted)',
  broken: 'problem IS NOT NULL',
  conflict: 'conflict',
  draft: 'draftBy IS NOT NULL',
  // Trimming is slow, and only text that starts with a space of some kind can come to nothing.
  untranscribed: `CASE WHEN unicode(text) BETWEEN 33 AND 159 OR unicode(text) BETWEEN 161 AND 5759 OR unicode(text) > 12288
    THEN false ELSE trim(coalesce(text, '')) = '' END`,
};

/**
 * Normalising is ten times slower than looking for a character that it may change. Latin, Greek and Cyrillic letters,
 * common punctuation, kana, Han and Hangul syllables are left as they are.
 */
const MAY_NORMALISE = String.raw`[^\x00-\x{2ff}\x{390}-\x{482}\x{2010}-\x{2027}\x{3000}-\x{3029}\x{3041}-\x{3096}\x{30a0}-\x{30ff}\x{4e00}-\x{9fff}\x{ac00}-\x{d7a3}]`;
export const folded = (sql: string) =>
  `lower(CASE WHEN regexp_matches(${sql}, '${MAY_NORMALISE}') THEN nfc_normalize(${sql}) ELSE ${sql} END)`;

export const searchedFields = ['id', 'text', 'speaker', 'label'] as const;
const SEARCHED_SQL = folded(`concat_ws(chr(10), ${searchedFields.join(', ')})`);

export const jsonPointerOf = (field: SourceField) =>
  `/${field.slice('field:'.length).replaceAll('~', '~0').replaceAll('/', '~1')}`;

/** A WHERE expression over the catalogue's `clips`. Column names come from a fixed list; all else becomes parameters. */
export function filterSql(conditions: Condition[]): { where: string; parameters: (string | number)[] } {
  const parameters: (string | number)[] = [];
  const bind = (value: string | number) => `$${parameters.push(value)}`;

  /** A table's cells are all text, so one counts as a number wherever it reads as one. */
  const sourceFieldFits = (field: SourceField, op: Condition['op'], value: string): string => {
    const cell = `coalesce(json_extract_string(extra, ${bind(jsonPointerOf(field))}), '')`;
    if (op.includes('~')) return `contains(${folded(cell)}, ${folded(bind(value))})`;
    if (/[<>]/.test(op)) return `TRY_CAST(${cell} AS DOUBLE) ${op} ${bind(Number(value))}::DOUBLE`;
    // A long id of digits would lose its end as a number.
    const isNumber = /^-?\d{1,15}(\.\d+)?$/.test(value);
    return isNumber ? `TRY_CAST(${cell} AS DOUBLE) = ${bind(Number(value))}::DOUBLE` : `${cell} = ${bind(value)}`;
  };

  const fits = ({ field, op }: Condition, value: string): string => {
    if (isSourceField(field)) return sourceFieldFits(field, op, value);
    if (field === 'is') return flagSql[value as keyof typeof flagSql];
    if (field === 'finding')
      return `n IN (SELECT n FROM findings WHERE NOT isAccepted AND ${bind(value)} IN (code, severity))`;
    if (field === 'word') return `regexp_matches(text, ${bind(wordPatternSql(value))})`;
    if (field === 'char') return `contains(text, ${bind(value)})`;
    if (field === 'search') return `contains(${SEARCHED_SQL}, ${folded(bind(value))})`;
    if (op.includes('~')) return `contains(${folded(`"${field}"`)}, ${folded(bind(value))})`;
    if (value.trim() === '') return `"${field}" IS NULL`;
    return `"${field}" ${op === '!=' ? '=' : op} ${bind(Number(value))}::DOUBLE`;
  };

  const clauses = conditions.map(checkCondition).map((condition) => {
    const { field, op, values } = condition;
    const isTextList = (textFields as readonly string[]).includes(field) && op.endsWith('=');
    // A batch may name thousands of ids, which is too many for a chain of ORs.
    const any = isTextList
      ? `coalesce("${field}", '') IN (SELECT unnest(from_json(${bind(JSON.stringify(values))}, '["VARCHAR"]')))`
      : values.map((value) => `(${fits(condition, value)})`).join(' OR ') || 'false';
    return `${op.startsWith('!') ? 'NOT ' : ''}coalesce(${any}, false)`;
  });
  return { where: clauses.join(' AND ') || 'true', parameters };
}
