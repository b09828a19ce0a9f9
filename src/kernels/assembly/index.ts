// AssemblyScript, compiled to dist/kernels.wasm. `../kernels.ts` declares these exports for TypeScript.
// Every `usize` parameter is a byte address of float32 values unless its comment says otherwise.
// Relaxed SIMD is left out on purpose: its results differ between processors.
export * from './augment';
export * from './fingerprint';
export * from './measure';
export { foldCrc32c } from './crc';
export { createFft, releaseFft } from './fft';
export { decodeFlac, flacBytesUsed, flacWorkspaceBytes } from './flac-decode';
export { encodeFlac, flacCapacity } from './flac-encode';
export { endsFlacStream, findFlacFrame, flacFrameStart, setFlacWindow } from './flac-read';
export { logSpectra } from './spectra';
export {
  clampScale,
  keepColumns,
  multiplyRows,
  repeatRow,
  standardize,
  standardizeColumns,
  standardizeRows,
} from './matrix';
export { decodeMp3Frame, finishMp3Run, mp3WorkspaceBytes, startMp3 } from './mp3-decode';
export { floatToInt16, mixChannels, pcmToFloat, pickChannel } from './pcm';
export { resampleInterpolated, resamplePeriods } from './resample';
export { prepareSpectralTable, resampleSpectral } from './resample-spectral';
export { markTexts, tallyEntries } from './search';
export { allFinite, maximum, minimum, readPadded, sumSquares } from './signal';

/** Blocks are aligned to 16 bytes. */
export function allocate(bytes: usize): usize {
  return heap.alloc(bytes);
}

export function reallocate(address: usize, bytes: usize): usize {
  return heap.realloc(address, bytes);
}

export function release(address: usize): void {
  heap.free(address);
}
