import { memo, useState, type KeyboardEvent, type PointerEvent } from 'react';
import type { EpochView } from '../../src/api/responses.ts';
import { formatNumber, formatShare } from '../../src/units.ts';

type Cell = EpochView['strip'][number];

/** The padding at which the colour is at its strongest. Fixed, so that two settings can be compared by eye. */
const FULL_WASTE = 0.6;
const MOST_LABELLED_CELLS = 20;
const MOST_SPACED_CELLS = 150;

const colourOf = (padding: number) =>
  `color-mix(in oklab, var(--waste) ${Math.round(100 * Math.min(1, padding / FULL_WASTE))}%, var(--no-waste))`;

function nameOf({ firstBatch, batchCount }: Cell): string {
  const first = formatNumber(firstBatch + 1);
  return batchCount === 1 ? `Batch ${first}` : `Batches ${first} to ${formatNumber(firstBatch + batchCount)}`;
}

export function StripLegend() {
  return (
    <span className="row faint" aria-hidden>
      0% <span className="waste-ramp" /> {FULL_WASTE * 100}%+
    </span>
  );
}

const mostPaddingOf = (cells: Cell[]) => Math.max(...cells.map(({ padding }) => padding));

/** A few cells carry their figures. Many become bars, scaled to the worst, so that small differences show too. */
const Cells = memo(function Cells({ cells }: { cells: Cell[] }) {
  const labelled = cells.length <= MOST_LABELLED_CELLS;
  const most = mostPaddingOf(cells) || 1;
  return (
    <div className="strip-cells" data-spaced={cells.length <= MOST_SPACED_CELLS}>
      {cells.map(({ firstBatch, batchCount, padding }) => (
        <div
          key={firstBatch}
          className={padding > FULL_WASTE / 2 ? 'on-waste' : undefined}
          style={{
            flexGrow: batchCount,
            height: labelled ? '100%' : `${(100 * padding) / most}%`,
            backgroundColor: colourOf(padding),
          }}
        >
          {labelled && `${Math.round(padding * 100)}%`}
        </div>
      ))}
    </div>
  );
});

interface StripProps {
  cells: Cell[];
  steps: number;
  open: number;
  onOpen: (batch: number) => void;
}

export function Strip({ cells, steps, open, onOpen }: StripProps) {
  const [hovered, setHovered] = useState<Cell>();
  function cellAt({ clientX, currentTarget }: PointerEvent): Cell {
    const { left, width } = currentTarget.getBoundingClientRect();
    const batch = ((clientX - left) / width) * steps;
    return cells.findLast(({ firstBatch }) => firstBatch <= batch) ?? cells[0]!;
  }
  function onKeyDown(event: KeyboardEvent) {
    const moves: Record<string, number> = { ArrowLeft: open - 1, ArrowRight: open + 1, Home: 0, End: steps - 1 };
    const next = moves[event.key];
    if (next === undefined) return;
    event.preventDefault();
    onOpen(Math.max(0, Math.min(next, steps - 1)));
  }
  return (
    <div>
      <div
        className="strip"
        role="slider"
        aria-label="Batch"
        aria-valuemin={1}
        aria-valuemax={steps}
        aria-valuenow={open + 1}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onPointerDown={(event) => onOpen(cellAt(event).worstBatch)}
        onPointerMove={(event) => {
          setHovered(cellAt(event));
          if (event.buttons === 1) onOpen(cellAt(event).worstBatch);
        }}
        onPointerLeave={() => setHovered(undefined)}
      >
        <Cells cells={cells} />
        <div className="strip-marker" style={{ left: `${(100 * (open + 0.5)) / steps}%`, width: `${100 / steps}%` }} />
      </div>
      <div className="strip-axis number" aria-hidden>
        <span>Batch 1</span>
        <span>
          {hovered
            ? `${nameOf(hovered)}: ${formatShare(hovered.padding)} padding`
            : cells.length > MOST_LABELLED_CELLS && `The tallest bar is ${formatShare(mostPaddingOf(cells))}`}
        </span>
        <span>{formatNumber(steps)}</span>
      </div>
    </div>
  );
}
