import type { Catalogue } from '../project/catalogue.ts';
import { NOT_EXCLUDED, type Condition } from '../project/filter.ts';
import { describeCharacter } from '../text/characters.ts';
import { tallyText, type TextTableRow } from './text/tables.ts';

export const tableUnits = ['characters', 'words'] as const;
export const tableOrders = ['commonest', 'rarest', 'alphabetical'] as const;

export function textTableOf(
  catalogue: Catalogue,
  unit: (typeof tableUnits)[number],
  filter: Condition[],
): Promise<TextTableRow[]> {
  return tallyText(unit, catalogue.scan(['text', 'duration'], [...filter, NOT_EXCLUDED]));
}

/** `rows` come commonest first. A character is also found by its name or its code point. */
export function arrangeRows(
  rows: TextTableRow[],
  { unit, search, order }: { unit: (typeof tableUnits)[number]; search: string; order: (typeof tableOrders)[number] },
): TextTableRow[] {
  const wanted = search.toLowerCase();
  const namesOf = (text: string) => {
    if (unit === 'words' || [...wanted].length < 2) return text;
    const { codePoint, name } = describeCharacter(text);
    return `${codePoint} ${name ?? ''}`;
  };
  const found = rows.filter(({ text }) => namesOf(text).toLowerCase().includes(wanted));
  if (order === 'rarest') return found.reverse();
  if (order === 'commonest') return found;
  const collator = new Intl.Collator('en');
  return found.sort((a, b) => collator.compare(a.text, b.text));
}
