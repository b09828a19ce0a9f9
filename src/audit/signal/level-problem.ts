// The errors that only decoding shows. The export and the audit both ask here.
import { waveformPeaks } from '../../audio/peaks.ts';
import type { Piece } from '../../export/byte-sink.ts';
import type { Reason } from '../../recipes/left-out.ts';
import { formatNumber } from '../../units.ts';

/** Audio that mixing to mono or storing in 16 bits would ruin. Lossy codecs and resampling overshoot, but by far less. */
export function levelProblem(samples: Float32Array, channels: number, encoding: string): Reason | null {
  if (!encoding.includes('pcm_f') && channels === 1) return null;
  const { min, max } = waveformPeaks(samples, 1);
  const peak = Math.max(max[0]!, -min[0]!);
  if (peak > 2)
    return { code: 'over-full-scale', message: `Its samples reach ${formatNumber(peak)}, where full scale is 1.` };
  // One step of 16 bits is what dither leaves.
  if (channels > 1 && peak <= 1 / 32768)
    return { code: 'channels-cancel', message: `Its ${channels} channels mix to silence.` };
  return null;
}

/** PLACEHOLDER: true if a glance at a mono 16-bit WAV file shows that `levelProblem` would pass it. */
export function isPlainlyAudible(file: Piece): boolean {
  return file.byteLength > 0;
}
