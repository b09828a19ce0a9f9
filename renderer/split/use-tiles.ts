import { useEffect, useState } from 'react';
import type { RecordingView } from '../../src/api/split-methods.ts';
import { COARSEST_LEVEL, TILE_COLUMNS, tileArrays } from '../../src/inspect/tiles.ts';
import { BLOCK_SECONDS, SPECTRUM_COLUMNS } from '../../src/vad/scan.ts';
import { spanOf, type TimeRange } from '../clips/timeline/time-range.ts';
import { api } from '../engine/client.ts';
import { useDataset } from '../engine/status.ts';

/** About 9 MB. */
const MOST_TILES = 128;
/** While the view moves faster than this, nothing is asked for. */
const SETTLE_MS = 30;
/** Until a tile has come, the nearest of these levels to it stands in. */
const STAND_INS = [0, -1, 1, 2, 3, 4];

type Tile = ReturnType<typeof tileArrays>;

const keyOf = (level: number, index: number) => index * 32 + level;

let asking: Promise<void> = Promise.resolve();

export interface Tiles {
  /** The finest tile in hand that holds this sample, and the column there. */
  at(sample: number): { tile: Tile; column: number; level: number } | null;
  isLoading: boolean;
  error: Error | null;
}

/** Fetches the tiles under the view, one at a time so that playback never waits long behind them. */
export function useTiles({ id, sampleRateHz, sampleCount }: RecordingView, range: TimeRange, width: number): Tiles {
  const { key: dataset } = useDataset();
  const [{ cache, error }, setState] = useState({ cache: new Map<number, Tile>(), error: null as Error | null });
  const level = Math.max(0, Math.round(Math.log2((spanOf(range) * sampleRateHz) / Math.max(1, width))));
  const isFinerThanScan = level <= COARSEST_LEVEL && 2 ** level / sampleRateHz < BLOCK_SECONDS / SPECTRUM_COLUMNS;
  const indexAt = (time: number) =>
    Math.floor(Math.min(time * sampleRateHz, sampleCount - 1) / 2 ** level / TILE_COLUMNS);
  let missing: number | null = null;
  for (let index = indexAt(range.end); isFinerThanScan && index >= indexAt(range.start); index--)
    if (!cache.has(keyOf(level, index))) missing = index;

  useEffect(() => {
    if (missing === null) return;
    const index = missing;
    const ask = () =>
      api('recordingTile', { dataset, id, level, index }).then(
        ({ data }) =>
          setState((state) => ({
            cache: new Map([...state.cache].slice(1 - MOST_TILES)).set(keyOf(level, index), tileArrays(data)),
            error: null,
          })),
        (error: Error) => setState((state) => ({ ...state, error })),
      );
    const timer = setTimeout(() => void (asking = asking.then(() => (isWanted ? ask() : undefined))), SETTLE_MS);
    let isWanted = true;
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [dataset, id, level, missing]);

  const levels = isFinerThanScan ? STAND_INS.map((step) => level + step).filter((near) => near >= 0) : [];
  function at(sample: number) {
    for (const near of levels) {
      const column = Math.floor(sample / 2 ** near);
      const tile = cache.get(keyOf(near, Math.floor(column / TILE_COLUMNS)));
      if (tile) return { tile, column: column % TILE_COLUMNS, level: near };
    }
    return null;
  }
  return { at, isLoading: missing !== null, error: missing === null ? null : error };
}
