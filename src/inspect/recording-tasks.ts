// What the Split view draws and plays. Each task decodes only the stretch that it is asked for.
import { decodeMono, type AudioSpan, type MonoAudio } from '../audio/decode.ts';
import { waveformPeaks } from '../audio/peaks.ts';
import { bytesOf } from '../export/byte-sink.ts';
import { displaySpectrogram } from '../features/spectrogram.ts';
import { BLOCK_SECONDS, PEAK_SCALE, SPECTRUM_COLUMNS, SPECTRUM_ROWS, type ScanArrays } from '../vad/scan.ts';
import { TILE_COLUMNS, tileArrays, tileBytes } from './tiles.ts';

/** Half of the widest FFT. */
const MARGIN_SAMPLES = 1024;

export interface RecordingFile {
  path: string;
  channel: number | null;
  sampleRateHz: number;
  sampleCount: number;
}

/** The samples from `start` to `end`, as far as the recording has them. */
function spanOfSamples(
  { path, channel, sampleRateHz, sampleCount }: RecordingFile,
  start: number,
  end: number,
): AudioSpan {
  const durationSeconds = (Math.min(end, sampleCount) - start) / sampleRateHz;
  return { path, channel, startSeconds: start / sampleRateHz, durationSeconds, roams: true };
}

/** Fills `target` with columns of dB below full scale. Each row shows the loudest of the bins that it covers. */
function drawSpectrum(audio: MonoAudio, startSample: number, endSample: number, columns: number, target: Uint8Array) {
  const { values, bins } = displaySpectrogram(audio.samples, audio.sampleRateHz, { startSample, endSample, columns });
  const rows = target.length / columns;
  const perRow = (bins - 1) / rows;
  for (let column = 0; column < columns; column++) {
    for (let row = 0; row < rows; row++) {
      const first = column * bins + 1 + Math.floor(row * perRow);
      let loudest = values[first]!;
      for (let bin = 1; bin < perRow; bin++) loudest = Math.max(loudest, values[first + bin]!);
      target[column * rows + row] = Math.round(Math.max(0, -loudest));
    }
  }
}

/** The coarse picture of one block of a scan. */
export function drawOverview(audio: MonoAudio, { peaks, spectrum }: ScanArrays): void {
  const blockSamples = BLOCK_SECONDS * audio.sampleRateHz;
  const share = Math.min(1, audio.samples.length / blockSamples);
  const { min, max } = waveformPeaks(audio.samples, Math.ceil((share * peaks.length) / 2));
  const scaled = (value: number) => Math.round(Math.max(-1, Math.min(1, value)) * PEAK_SCALE);
  for (let frame = 0; frame < max.length; frame++) {
    peaks[2 * frame] = scaled(max[frame]!);
    peaks[2 * frame + 1] = scaled(min[frame]!);
  }
  const columns = Math.ceil(share * SPECTRUM_COLUMNS);
  const target = spectrum.subarray(0, columns * SPECTRUM_ROWS);
  drawSpectrum(audio, 0, (columns * blockSamples) / SPECTRUM_COLUMNS, columns, target);
}

/** Tile `index` of those whose columns are 2 ** `level` samples wide. */
export async function recordingTile({ file, level, index }: { file: RecordingFile; level: number; index: number }) {
  const columnSamples = 2 ** level;
  const start = index * TILE_COLUMNS * columnSamples;
  const lead = Math.min(start, MARGIN_SAMPLES);
  const audio = await decodeMono(
    spanOfSamples(file, start - lead, start + TILE_COLUMNS * columnSamples + MARGIN_SAMPLES),
  );
  const data = new Uint8Array(tileBytes);
  const { peaks, spectrum } = tileArrays(data);
  for (let column = 0, at = lead; column < TILE_COLUMNS; column++, at += columnSamples) {
    const { min, max } = waveformPeaks(audio.samples.subarray(at, at + columnSamples), 1);
    peaks[2 * column] = max[0]!;
    peaks[2 * column + 1] = min[0]!;
  }
  drawSpectrum(audio, lead, lead + TILE_COLUMNS * columnSamples, TILE_COLUMNS, spectrum);
  return { data };
}

export async function recordingAudio({ file, start, count }: { file: RecordingFile; start: number; count: number }) {
  const { samples } = await decodeMono(spanOfSamples(file, start, start + count));
  return { data: bytesOf(samples.slice()) };
}
