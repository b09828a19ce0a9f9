import { Columns3, FolderOpen, SearchX, WandSparkles } from 'lucide-react';
import { memo, useMemo, useRef } from 'react';
import { formatCount, formatDuration, formatNumber } from '../../../src/units.ts';
import { DraftButton } from '../../draft/marks.tsx';
import { CheckBar } from '../../check/check-bar.tsx';
import { CheckButton } from '../../check/check-button.tsx';
import { useDataset } from '../../engine/status.ts';
import { useEngine, type Answer } from '../../engine/use-engine.ts';
import { PAGE_ROWS } from '../../engine/use-pages.ts';
import { fixListed } from '../../fixes/request.ts';
import { clearFilter, useClipList, useFilter } from '../../state/clip-list.ts';
import { showDialog } from '../../state/navigation.ts';
import { Button, Hint, keepFocus } from '../../ui/controls.tsx';
import { useSize } from '../../ui/hooks.ts';
import { Menu, MenuItem } from '../../ui/layers.tsx';
import { useScale } from '../../ui/scale.ts';
import { Empty, Failure, Loading } from '../../ui/states.tsx';
import { ClipTable } from './clip-table.tsx';
import { columns, idWidthFor, showsUnasked, useColumnChoices } from './columns.tsx';

function NoRows({ firstPage: { data, error, retry } }: { firstPage: Answer<'clips'> }) {
  const { phase, totals, badRows } = useDataset();
  if (error) return <Failure title="The clips could not be listed" error={error} retry={retry} />;
  if (!data || phase === 'reading') return <Loading title="Reading the dataset" />;
  if (totals.clips === 0) {
    const action = badRows > 0 && <Button onClick={() => showDialog('problems')}>Show the problems</Button>;
    return (
      <Empty icon={FolderOpen} title="This dataset has no clips" action={action}>
        {badRows > 0 && `${formatCount(badRows, 'row')} could not be read.`}
      </Empty>
    );
  }
  return (
    <Empty icon={SearchX} title="No clip matches" action={<Button onClick={clearFilter}>Clear the filter</Button>}>
      Every word and condition in the search box has to hold.
    </Empty>
  );
}

export function useFirstPage(): Answer<'clips'> {
  const filter = useFilter();
  const sort = useClipList((list) => list.sort);
  return useEngine('clips', { filter, sort, offset: 0, limit: PAGE_ROWS });
}

export const ClipList = memo(function ClipList() {
  const firstPage = useFirstPage();
  const { totals } = useDataset();
  const section = useRef<HTMLElement>(null);
  const width = useSize(section).width / useScale();
  const sortField = useClipList((list) => list.sort?.field);
  const choices = useColumnChoices();
  const sample = useEngine('clips', { filter: [], sort: null, offset: 0, limit: PAGE_ROWS }).data?.clips;
  const shown = useMemo(
    () =>
      columns.filter(
        (column) => choices[column.field] ?? (column.field === sortField || showsUnasked(column, sample ?? [], width)),
      ),
    [choices, sortField, sample, width],
  );
  const { data, request } = firstPage;
  const total = data?.total ?? 0;

  return (
    <section ref={section} className="clip-list" style={{ ['--longest-id' as string]: idWidthFor(sample ?? []) }}>
      <header className="row">
        <h1 className="number">
          {!data
            ? 'Clips'
            : request?.filter.length
              ? `${formatNumber(total)} of ${formatCount(totals.clips, 'clip')}`
              : formatCount(total, 'clip')}
        </h1>
        {data && data.seconds > 0 && <span className="muted number">{formatDuration(data.seconds)}</span>}
        <Hint text="Fix all the listed clips at once" keys="Shift+F">
          <Button
            kind="quiet"
            className="push"
            icon={WandSparkles}
            disabled={total === 0}
            onMouseDown={keepFocus}
            onClick={fixListed}
          >
            Fix…
          </Button>
        </Hint>
        <DraftButton />
        <CheckButton disabled={total === 0} />
        <Menu align="end" trigger={<Button kind="quiet" className="square" icon={Columns3} aria-label="Columns" />}>
          {columns.map((column) => (
            <MenuItem
              key={column.field}
              checked={shown.includes(column)}
              onSelect={(event) => {
                event.preventDefault();
                useColumnChoices.setState({ [column.field]: !shown.includes(column) });
              }}
            >
              {column.title}
            </MenuItem>
          ))}
        </Menu>
      </header>
      <CheckBar />
      <ClipTable total={total} columns={shown} placeholder={total === 0 && <NoRows firstPage={firstPage} />} />
    </section>
  );
});
