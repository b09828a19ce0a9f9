// A browser caps an element near 33 million device pixels. So the list keeps its own offset, in the pixels that all its
// rows would take, and the scroll bar stands for that offset in proportion.

export const ROW_HEIGHT = 28;
/** Under the cap at a device pixel ratio of up to 8. */
const MAX_SCROLL_HEIGHT = 4_000_000;

export interface ListShape {
  rows: number;
  /** The height that shows rows, in the stylesheets' pixels, as is every length here. */
  viewport: number;
}

export const scrollHeightOf = ({ rows }: ListShape) => Math.min(rows * ROW_HEIGHT, MAX_SCROLL_HEIGHT);
export const isCompressed = ({ rows }: ListShape) => rows * ROW_HEIGHT > MAX_SCROLL_HEIGHT;

const maxOffset = ({ rows, viewport }: ListShape) => Math.max(0, rows * ROW_HEIGHT - viewport);
const maxScrollTop = (list: ListShape) => Math.max(0, scrollHeightOf(list) - list.viewport);

export const clampOffset = (offset: number, list: ListShape) => Math.max(0, Math.min(offset, maxOffset(list)));

export function offsetAt(scrollTop: number, list: ListShape): number {
  // At a fractional zoom the scroll bar stops a little short of its end, which in a long list is many rows.
  if (scrollTop > 0 && scrollTop >= maxScrollTop(list) - 1) return maxOffset(list);
  return clampOffset(Math.round((scrollTop * maxOffset(list)) / Math.max(1, maxScrollTop(list))), list);
}

export function scrollTopAt(offset: number, list: ListShape): number {
  return (offset * maxScrollTop(list)) / Math.max(1, maxOffset(list));
}

/** `end` is one past the last row that shows. */
export function visibleRows(offset: number, { rows, viewport }: ListShape): { first: number; end: number } {
  return { first: Math.floor(offset / ROW_HEIGHT), end: Math.min(rows, Math.ceil((offset + viewport) / ROW_HEIGHT)) };
}

/** The offset that shows the whole row: the nearest one, or for a row that is far off the one that centres it. */
export function offsetRevealing(row: number, offset: number, list: ListShape): number {
  const top = row * ROW_HEIGHT;
  const nearest = Math.min(top, Math.max(offset, top + ROW_HEIGHT - list.viewport));
  const far = Math.abs(nearest - offset) > list.viewport;
  return clampOffset(far ? Math.round(top - (list.viewport - ROW_HEIGHT) / 2) : nearest, list);
}
