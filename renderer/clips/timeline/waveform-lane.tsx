import { useEffect, useRef } from 'react';
import WaveSurfer from 'wavesurfer.js';
import type { Answer } from '../../engine/use-engine.ts';
import { notifyError } from '../../state/notices.ts';
import { usePreferences } from '../../state/preferences.ts';
import { useTheme } from '../../state/theme.ts';
import { formatSigned } from '../../ui/format.ts';
import { useSize } from '../../ui/hooks.ts';
import { Lane } from './lane.tsx';
import { attachPlayer, followPlayback, useTimeline } from './store.ts';
import { spanOf } from './time-range.ts';
import { ceilingFor, envelope } from './waveform-geometry.ts';

const FULL_SCALE = 0.999;

/** wavesurfer.js mirrors magnitudes about zero, which hides an offset and misdraws a wave from close up. */
function drawEnvelope([maxima, minima]: ArrayLike<number>[], context: CanvasRenderingContext2D): void {
  const { width, height } = context.canvas;
  const { tops, bottoms } = envelope(maxima!, minima!, width);
  const half = (height - devicePixelRatio) / 2;
  for (let x = 0; x < width; x++) {
    context.fillRect(x, half * (1 - tops[x]!), 1, half * (tops[x]! - bottoms[x]!) + devicePixelRatio);
  }
}

function createPlayer(container: HTMLElement): WaveSurfer {
  // The timeline has one playhead and one set of gestures for all its lanes, so the waveform's own are off.
  const player = WaveSurfer.create({
    container,
    interact: false,
    cursorWidth: 0,
    autoScroll: false,
    hideScrollbar: true,
    renderFunction: drawEnvelope,
  });
  player.on('play', () => useTimeline.setState({ playing: true }));
  player.on('pause', () => useTimeline.setState({ playing: false }));
  player.on('timeupdate', (time) => useTimeline.getState().player && followPlayback(time));
  return player;
}

export function WaveformLane({ peaks, audio }: { peaks: Answer<'clipPeaks'>; audio: Answer<'clipAudio'> }) {
  const container = useRef<HTMLDivElement>(null);
  const surfer = useRef<WaveSurfer>(null);
  const { width, height } = useSize(container);
  const theme = useTheme();
  const range = useTimeline((timeline) => timeline.range);
  const player = useTimeline((timeline) => timeline.player);
  const id = useTimeline((timeline) => timeline.id);
  const peakData = peaks.request?.id === id ? peaks.data : undefined;
  const wav = audio.request?.id === id ? audio.data?.data : undefined;

  useEffect(() => {
    const created = (surfer.current = createPlayer(container.current!));
    return () => created.destroy();
  }, []);

  useEffect(() => {
    const colour = getComputedStyle(container.current!).color;
    surfer.current!.setOptions({ height, waveColor: colour, progressColor: colour });
  }, [theme, height]);

  useEffect(() => {
    if (id === null || !peakData || !wav) return;
    const { data, columns, seconds, peak } = peakData;
    const ceiling = ceilingFor(peak);
    const scaled = new Float32Array(data.buffer).map((value) => value / ceiling);
    const blob = new Blob([wav as Uint8Array<ArrayBuffer>], { type: 'audio/wav' });
    const loading = surfer.current!;
    loading.loadBlob(blob, [scaled.subarray(0, columns), scaled.subarray(columns)], seconds).then(
      () => attachPlayer(id, loading, usePreferences.getState().playOnSelect),
      (error: Error) => error.name !== 'AbortError' && notifyError(error),
    );
  }, [id, peakData, wav]);

  useEffect(() => {
    if (!player) return;
    const pixelsPerSecond = spanOf(range) >= useTimeline.getState().seconds ? 0 : width / spanOf(range);
    if (Math.abs(pixelsPerSecond - surfer.current!.options.minPxPerSec) > 1e-6)
      surfer.current!.setOptions({ minPxPerSec: pixelsPerSecond });
    surfer.current!.setScroll(range.start * pixelsPerSecond);
  }, [player, range, width]);

  const peak = peaks.data?.peak;
  const ceiling = ceilingFor(peak ?? 1);
  const ticks = [`−${ceiling}`, '0', `${ceiling}`].map((label, index) => ({ label, at: index / 2 }));
  const caption = (
    <>
      Waveform
      {peak !== undefined && (
        <span className={peak >= FULL_SCALE || peak === 0 ? 'warning' : undefined}>
          {peak === 0 ? 'digital silence' : `peak ${formatSigned(20 * Math.log10(peak), 1)} dBFS`}
        </span>
      )}
    </>
  );
  return (
    <Lane kind="waveform" caption={caption} ticks={peak === undefined ? [] : ticks} busy={!player}>
      <div ref={container} className="waveform" role="img" aria-label="Waveform" />
    </Lane>
  );
}
