import { memo, useState, type KeyboardEvent, type PointerEvent } from 'react';
import type { EpochView } from '../../src/api/responses.ts';
import { formatNumber, formatShare } from '../../src/units.ts';

type Cell = EpochView['strip'][number];

/** What a cell shows: the share of it that is padding, or under a crop the share of its audio that is lost. */
export type Waste = 'padding' | 'cropped';

const wasteNames = { padding: 'padding', cropped: 'of audio lost' };

/** The share at which the colour is at its strongest. Fixed, so that two settings can be compared by eye. */
const FULL_WASTE = 0.6;
const MOST_LABELLED_CELLS = 20;
const MOST_SPACED_CELLS = 150;

/** The share of the dark theme's ramp at which black text begins to have more contrast than white. */
const BLACK_TEXT_FROM = 0.535;
const colourOf = (waste: number) =>
  `color-mix(in oklab, var(--waste) ${Math.round(100 * Math.min(1, waste / FULL_WASTE))}%, var(--no-waste))`;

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

const mostOf = (cells: Cell[], by: Waste) => Math.max(...cells.map((cell) => cell[by]));

/** A few cells carry their figures. Many become bars, scaled to the worst, so that small differences show too. */
const Cells = memo(function Cells({ cells, by }: { cells: Cell[]; by: Waste }) {
  const labelled = cells.length <= MOST_LABELLED_CELLS;
  const most = mostOf(cells, by) || 1;
  return (
    <div className="strip-cells" data-spaced={cells.length <= MOST_SPACED_CELLS}>
      {cells.map(({ firstBatch, batchCount, [by]: waste }) => (
        <div
          key={firstBatch}
          className={waste > FULL_WASTE * BLACK_TEXT_FROM ? 'on-waste' : undefined}
          style={{
            flexGrow: batchCount,
            height: labelled ? '100%' : `${(100 * waste) / most}%`,
            backgroundColor: colourOf(waste),
          }}
        >
          {labelled && `${Math.round(waste * 100)}%`}
        </div>
      ))}
    </div>
  );
});

interface StripProps {
  cells: Cell[];
  by: Waste;
  steps: number;
  open: number;
  onOpen: (batch: number) => void;
}

export function Strip({ cells, by, steps, open, onOpen }: StripProps) {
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
        <Cells cells={cells} by={by} />
        <div className="strip-marker" style={{ left: `${(100 * (open + 0.5)) / steps}%`, width: `${100 / steps}%` }} />
      </div>
      <div className="strip-axis number" aria-hidden>
        <span>Batch 1</span>
        <span>
          {hovered
            ? `${nameOf(hovered)}: ${formatShare(hovered[by])} ${wasteNames[by]}`
            : cells.length > MOST_LABELLED_CELLS && `The tallest bar is ${formatShare(mostOf(cells, by))}`}
        </span>
        <span>{formatNumber(steps)}</span>
      </div>
    </div>
  );
}
