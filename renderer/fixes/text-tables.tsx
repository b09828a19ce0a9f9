import { MousePointerClick, SearchX } from 'lucide-react';
import { useState, type KeyboardEvent } from 'react';
import type { TextTableRow } from '../../src/audit/text/tables.ts';
import { describeCharacter } from '../../src/text/characters.ts';
import { formatCount, formatDuration, formatNumber } from '../../src/units.ts';
import { useEngine, type QuestionOf } from '../engine/use-engine.ts';
import { PAGE_ROWS, usePages } from '../engine/use-pages.ts';
import { useFilter } from '../state/clip-list.ts';
import { showDialog } from '../state/navigation.ts';
import { Segmented } from '../ui/controls.tsx';
import { useSettled } from '../ui/hooks.ts';
import { Dialog } from '../ui/layers.tsx';
import { Cell, clampRow, Heading, LongTable, rowAfterKey, rowProps, useFirstRow } from '../ui/long-table.tsx';
import { Empty, Failure, Loading } from '../ui/states.tsx';
import { createScrollStore } from '../ui/use-row-scroll.ts';
import { Occurrences } from './occurrences.tsx';

type Question = Omit<QuestionOf<'textTable'>, 'offset' | 'limit'>;

const TABLE_ID = 'text-table';
const TYPING_PAUSE_MS = 160;
const units = [
  { value: 'characters', label: 'Characters' },
  { value: 'words', label: 'Words' },
] as const;
const orders = [
  { value: 'rarest', label: 'Rarest' },
  { value: 'commonest', label: 'Commonest' },
  { value: 'alphabetical', label: 'A to Z' },
] as const;

function Character({ text }: { text: string }) {
  const { display, codePoint, name } = describeCharacter(text);
  const tone = name !== null && text !== ' ' ? 'warning' : undefined;
  return (
    <span className="character">
      <bdi className={tone}>{display}</bdi> <code className="faint">{codePoint}</code>{' '}
      <span className={`truncate ${tone ?? 'muted'}`}>{name}</span>
    </span>
  );
}

function Table({ question }: { question: Question }) {
  const { data, error, retry } = useEngine('textTable', { ...question, offset: 0, limit: PAGE_ROWS });
  const total = data?.total ?? 0;
  const [scroll] = useState(createScrollStore);
  const rowAt = usePages('textTable', question, useFirstRow(scroll, total), ({ rows }) => rows);
  // Once its row is known, the choice is held by its text: a replacement must not move to whatever takes that row.
  const [cursor, setCursor] = useState<{ row: number; chosen?: TextTableRow } | null>(null);
  const underCursor = cursor && rowAt(cursor.row);
  if (cursor && !cursor.chosen && underCursor && !underCursor.stale) setCursor({ ...cursor, chosen: underCursor.item });
  const isWord = question.unit === 'words';
  const noun = isWord ? 'word' : 'character';

  function onKeyDown(event: KeyboardEvent) {
    const wanted = rowAfterKey(event.key, cursor?.row ?? -1, TABLE_ID);
    if (wanted === undefined && event.key !== 'Enter') return;
    event.preventDefault();
    if (wanted === undefined) document.querySelector<HTMLElement>('.occurrences input')?.focus();
    else setCursor({ row: clampRow(wanted, total) });
  }

  const placeholder = error ? (
    <Failure title="The table could not be made" error={error} retry={retry} />
  ) : !data ? (
    <Loading title="Counting" />
  ) : (
    total === 0 && (
      <Empty icon={SearchX} title={question.search ? `No ${noun} matches` : 'These clips have no transcripts'} />
    )
  );
  return (
    <div className="text-tables fills">
      <div className="well">
        <LongTable
          id={TABLE_ID}
          label={isWord ? 'Words' : 'Characters'}
          total={total}
          tracks="minmax(0, 1fr) 4.875rem 4.125rem"
          headings={
            <>
              <Heading>{data && formatCount(total, noun)}</Heading>
              <Heading numeric>Times</Heading>
              <Heading numeric>Clips</Heading>
            </>
          }
          scroll={scroll}
          cursorRow={cursor?.row ?? null}
          reveals={cursor}
          placeholder={placeholder}
          onKeyDown={onKeyDown}
        >
          {(row) => {
            const item = rowAt(row)?.item;
            const isChosen = cursor?.chosen ? cursor.chosen.text === item?.text : cursor?.row === row;
            return (
              <div
                key={row}
                {...rowProps(TABLE_ID, row, isChosen)}
                onMouseDown={() => setCursor({ row, chosen: item })}
              >
                <Cell data-field="text">
                  {item && (isWord ? <bdi>{item.text}</bdi> : <Character text={item.text} />)}
                </Cell>
                <Cell numeric>{item && formatNumber(item.occurrences)}</Cell>
                <Cell numeric title={item && formatDuration(item.seconds)}>
                  {item && formatNumber(item.clips)}
                </Cell>
              </div>
            );
          }}
        </LongTable>
      </div>
      {cursor?.chosen ? (
        <Occurrences
          key={cursor.chosen.text}
          text={cursor.chosen.text}
          isWord={isWord}
          within={question.filter}
          onReplaced={() => {
            setCursor(null);
            document.getElementById(TABLE_ID)?.focus();
          }}
        />
      ) : (
        <div className="well">
          <Empty icon={MousePointerClick} title={`Choose a ${noun}`}>
            Its clips appear here, with a way to replace it in all of them.
          </Empty>
        </div>
      )}
    </div>
  );
}

export function TextTablesDialog({ unit }: { unit: Question['unit'] }) {
  const filter = useFilter();
  const [typed, setTyped] = useState('');
  const [order, setOrder] = useState<Question['order']>('rarest');
  const search = useSettled(typed, TYPING_PAUSE_MS);
  return (
    <Dialog
      title="Characters and words"
      description={`Counted over ${filter.length > 0 ? 'the clips that pass the filter' : 'the whole dataset'}, less any excluded. Mistakes tend to be among the rarest.`}
      width={1100}
      focus="[type=search]"
      onClose={() => showDialog(null)}
    >
      <div className="row">
        <Segmented label="Count" value={unit} options={units} onChange={showDialog} />
        <input
          className="input table-search"
          type="search"
          aria-label="Search the table"
          placeholder="Search"
          dir="auto"
          spellCheck={false}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          onKeyDown={({ key }) => key === 'ArrowDown' && document.getElementById(TABLE_ID)?.focus()}
        />
        <Segmented label="Order" value={order} options={orders} onChange={setOrder} />
      </div>
      <Table key={[unit, order, search].join()} question={{ filter, unit, order, search }} />
    </Dialog>
  );
}
