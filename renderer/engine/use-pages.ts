import { hashKey } from '@tanstack/react-query';
import { useState } from 'react';
import type { Responses } from '../../src/api/responses.ts';
import { useEngine, type QuestionOf } from './use-engine.ts';

/** More than twice the rows that a screen holds, so two pages cover the view and a margin on both sides. */
export const PAGE_ROWS = 200;

type Paged = 'clips' | 'findings' | 'textTable' | 'history';

/**
 * The two pages around `firstRow`. Each has a slot by its parity, so moving on replaces only the one behind. A dragged
 * scroll bar is followed as fast as answers come. Until a row's own page is there, a `standIn` is a row of the last one.
 */
export function usePages<M extends Paged, Item>(
  method: M,
  question: Omit<QuestionOf<M>, 'offset' | 'limit'> | null,
  firstRow: number,
  itemsOf: (page: Responses[M]) => Item[],
  { standIns = false } = {},
) {
  const wanted = Math.max(0, Math.floor(firstRow / PAGE_ROWS - 0.5));
  const [lower, setLower] = useState(wanted);
  // A page that is only a margin is asked a new question once the one in view has been answered.
  const [answered, setAnswered] = useState(question);
  const isNew = hashKey([answered]) !== hashKey([question]);
  const useSlot = (page: number) => {
    const offset = page * PAGE_ROWS;
    const waits = isNew && (offset > firstRow + PAGE_ROWS / 2 || offset + PAGE_ROWS <= firstRow);
    const asked = waits ? answered : question;
    const answer = useEngine(method, asked && ({ ...asked, offset, limit: PAGE_ROWS } as QuestionOf<M>));
    return { ...answer, stale: answer.stale || waits, isDue: answer.stale && !answer.error };
  };
  const even = useSlot(lower + (lower % 2));
  const odd = useSlot(lower + 1 - (lower % 2));
  if (!even.isDue && !odd.isDue) {
    if (lower !== wanted) setLower(wanted);
    else if (isNew) setAnswered(question);
  }

  return (row: number): { item: Item; stale: boolean; standIn?: true } | undefined => {
    const { data, request, stale } = Math.floor(row / PAGE_ROWS) % 2 === 0 ? even : odd;
    const item = data && itemsOf(data)[row - (request as QuestionOf<Paged>).offset];
    if (item) return { item, stale };
    const near = standIns && [even, odd].map((slot) => slot.data && itemsOf(slot.data)).find((items) => items?.length);
    return near ? { item: near[row % near.length]!, stale: true, standIn: true } : undefined;
  };
}
