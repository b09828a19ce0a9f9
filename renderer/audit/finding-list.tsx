import { useState } from 'react';
import { useStore } from 'zustand';
import { ShortId } from '../clips/table/columns.tsx';
import { usePages } from '../engine/use-pages.ts';
import { Cell, Heading, LongTable, rowProps, useFirstRow } from '../ui/long-table.tsx';
import { createScrollStore } from '../ui/use-row-scroll.ts';
import type { ReviewActions } from './actions.ts';
import { keyOf, type Review } from './review.ts';
import { whereOf } from './unplaced-finding.tsx';
import { questionOf } from './use-review.ts';

export const FINDINGS_ID = 'findings';
/** More than a screen holds. */
const ROWS_IN_VIEW = 80;

export function FindingList({ review, actions }: { review: Review; actions: ReviewActions }) {
  const { scope, page, cursor, handled, reveals } = useStore(review.store);
  const { total, offset, findings } = page!;
  const [scroll] = useState(createScrollStore);
  const first = useFirstRow(scroll, total);
  // Near the cursor the rows are the review's own, so that the next row on screen is the one that the keys go to.
  const isNear = first >= offset && Math.min(total, first + ROWS_IN_VIEW) <= offset + findings.length;
  const farAt = usePages('findings', isNear ? null : questionOf(scope!), first, (far) => far.findings);
  const findingAt = (row: number) => findings[row - offset] ?? (farAt(row)?.stale ? undefined : farAt(row)?.item);
  const cursorRow = cursor && !cursor.isSettled ? cursor.index : null;
  const { hasClips } = scope!.group;
  const hasText = hasClips && findings.some(({ text }) => text);

  return (
    <LongTable
      id={FINDINGS_ID}
      label="Findings"
      total={total}
      tracks={hasText ? 'minmax(0, 3fr) minmax(0, 4fr) minmax(0, 3fr)' : 'minmax(0, 1fr) minmax(0, 2fr)'}
      headings={
        <>
          <Heading>{hasClips ? 'Clip' : 'Where'}</Heading>
          {hasText && <Heading>Transcript</Heading>}
          <Heading numeric={hasClips}>{hasClips ? 'Observed' : 'What'}</Heading>
        </>
      }
      scroll={scroll}
      cursorRow={cursorRow}
      reveals={reveals}
    >
      {(row) => {
        const finding = findingAt(row);
        const word = finding && handled.get(keyOf(finding));
        return (
          <div
            key={row}
            {...rowProps(FINDINGS_ID, row, row === cursorRow)}
            data-excluded={word !== undefined}
            onMouseDown={() => finding && actions.select(row, finding)}
            onDoubleClick={() => actions.edit()}
          >
            <Cell data-field="id">
              {finding && (finding.id === null ? whereOf(finding) : <ShortId id={finding.id} />)}
            </Cell>
            {hasText && (
              <Cell data-field="text" dir="auto">
                {finding?.text}
              </Cell>
            )}
            <Cell numeric={hasClips} title={finding?.observed}>
              {finding &&
                (word ? (
                  <span className="accent">{word}</span>
                ) : (
                  <bdi>{hasClips ? finding.observed : finding.message}</bdi>
                ))}
            </Cell>
          </div>
        );
      }}
    </LongTable>
  );
}
