import './history.css';
import { History, Repeat } from 'lucide-react';
import { useState, type KeyboardEvent } from 'react';
import type { HistoryEntry } from '../../src/project/journal/history.ts';
import { formatNumber } from '../../src/units.ts';
import { api } from '../engine/client.ts';
import { inTurn } from '../engine/edits.ts';
import { useDataset } from '../engine/status.ts';
import { useEngine } from '../engine/use-engine.ts';
import { PAGE_ROWS, usePages } from '../engine/use-pages.ts';
import { showDialog } from '../state/navigation.ts';
import { notify } from '../state/notices.ts';
import { Button, keepFocus } from '../ui/controls.tsx';
import { Dialog } from '../ui/layers.tsx';
import { Cell, clampRow, Heading, LongTable, rowAfterKey, rowProps, useFirstRow } from '../ui/long-table.tsx';
import { Callout, Empty, Failure, Loading } from '../ui/states.tsx';
import { createScrollStore } from '../ui/use-row-scroll.ts';

const TABLE_ID = 'history-table';

function formatMoment(iso: string): string {
  const date = new Date(iso);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, isToday ? { timeStyle: 'short' } : { dateStyle: 'medium' });
}

function Cells({ entry, onRevisit }: { entry: HistoryEntry | undefined; onRevisit: (entry: HistoryEntry) => void }) {
  const verb = entry?.undone ? 'Restore' : 'Revert';
  return (
    <>
      <Cell numeric>{entry && formatNumber(entry.number)}</Cell>
      <Cell data-field="text" title={entry && [entry.title, entry.where].filter(Boolean).join('\n')}>
        {entry && (
          <>
            <bdi>{entry.title}</bdi>{' '}
            {entry.where && !(entry.clips === 1 && entry.where.startsWith('id=')) && (
              <code className="faint where">{entry.where}</code>
            )}
          </>
        )}
      </Cell>
      <Cell numeric>{entry && formatNumber(entry.clips)}</Cell>
      <Cell numeric title={entry && new Date(entry.at).toLocaleString()}>
        {entry && formatMoment(entry.at)}
      </Cell>
      <Cell numeric>
        {entry && (
          <button
            className="link"
            tabIndex={-1}
            aria-label={`${verb}: ${entry.title}`}
            onMouseDown={keepFocus}
            onClick={() => onRevisit(entry)}
          >
            {verb}
          </button>
        )}
      </Cell>
    </>
  );
}

export function HistoryDialog() {
  const { key: dataset } = useDataset();
  const { data, error, retry } = useEngine('history', { offset: 0, limit: PAGE_ROWS });
  const total = data?.total ?? 0;
  const [scroll] = useState(createScrollStore);
  const rowAt = usePages('history', {}, useFirstRow(scroll, total), ({ entries }) => entries);
  const [cursorRow, setCursorRow] = useState(0);
  const [refusal, setRefusal] = useState<string | null>(null);

  function revisit({ id, undone }: HistoryEntry) {
    setRefusal(null);
    inTurn(() => api(undone ? 'restore' : 'revert', { dataset, edit: id })).then(
      ({ description, count }) => count > 0 && notify(`${undone ? 'Restored' : 'Reverted'}: ${description}`),
      ({ message }: Error) => setRefusal(message),
    );
  }

  function onKeyDown(event: KeyboardEvent) {
    const wanted = rowAfterKey(event.key, cursorRow, TABLE_ID);
    if (wanted === undefined && event.key !== 'Enter') return;
    event.preventDefault();
    const entry = rowAt(cursorRow)?.item;
    if (wanted !== undefined) setCursorRow(clampRow(wanted, total));
    else if (entry && !event.repeat) revisit(entry);
  }

  const placeholder = error ? (
    <Failure title="The history could not be read" error={error} retry={retry} />
  ) : !data ? (
    <Loading title="Reading the history" />
  ) : (
    total === 0 && (
      <Empty icon={History} title="Nothing has been edited yet">
        Every edit and bulk fix is listed here, from the window and the command line alike.
      </Empty>
    )
  );
  return (
    <Dialog
      title="History"
      description="Any edit can be reverted, and the later ones stay in force."
      width={860}
      onClose={() => showDialog(null)}
    >
      {refusal !== null && <Callout tone="danger">{refusal}</Callout>}
      <div className="well fills history">
        <LongTable
          id={TABLE_ID}
          label="Edits"
          total={total}
          tracks="3.75rem minmax(0, 1fr) 5rem 6.75rem 4.875rem"
          headings={
            <>
              <Heading numeric>No.</Heading>
              <Heading>Edit</Heading>
              <Heading numeric>Clips</Heading>
              <Heading numeric>Made</Heading>
              <Heading>
                <span className="visually-hidden">Action</span>
              </Heading>
            </>
          }
          scroll={scroll}
          cursorRow={cursorRow}
          reveals={cursorRow}
          placeholder={placeholder}
          onKeyDown={onKeyDown}
        >
          {(row) => (
            <div
              key={row}
              {...rowProps(TABLE_ID, row, row === cursorRow)}
              data-excluded={rowAt(row)?.item.undone}
              onMouseDown={() => setCursorRow(row)}
            >
              <Cells entry={rowAt(row)?.item} onRevisit={revisit} />
            </div>
          )}
        </LongTable>
      </div>
      <footer className="row">
        {total > 0 && (
          <span className="note">
            <kbd>Enter</kbd> reverts or restores
          </span>
        )}
        <Button className="push" icon={Repeat} onClick={() => showDialog('replay')}>
          Replay another release’s fixes…
        </Button>
      </footer>
    </Dialog>
  );
}
