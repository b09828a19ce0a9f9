// A tile is a stretch of a recording, drawn finer than its scan has it. Pure.

/** The inspector holds a clip whole: 17 minutes at 16 kHz. A longer one is shown in Split, in tiles. */
export const MOST_INSPECTED_SAMPLES = 2 ** 24;

export const TILE_COLUMNS = 256;
export const TILE_ROWS = 256;
/** A column is 2 ** level samples wide, so the widest tile decodes 16 MB. */
export const COARSEST_LEVEL = 14;

const PEAK_BYTES = 2 * TILE_COLUMNS * 4;
export const tileBytes = PEAK_BYTES + TILE_COLUMNS * TILE_ROWS;

/** For each column: its highest and lowest sample; and TILE_ROWS values in dB below full scale, lowest frequency first. */
export function tileArrays({ buffer }: Uint8Array) {
  return { peaks: new Float32Array(buffer, 0, 2 * TILE_COLUMNS), spectrum: new Uint8Array(buffer, PEAK_BYTES) };
}
