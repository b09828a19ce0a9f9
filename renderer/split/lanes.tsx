import { useEffect, type PointerEvent } from 'react';
import type { RecordingView } from '../../src/api/split-methods.ts';
import { TILE_ROWS } from '../../src/inspect/tiles.ts';
import { formatNumber } from '../../src/units.ts';
import { speechReader } from '../../src/vad/segmenter.ts';
import { frequencyTicks } from '../clips/timeline/heatmap-geometry.ts';
import { ColourBar } from '../clips/timeline/heatmap-lane.tsx';
import { Lane } from '../clips/timeline/lane.tsx';
import { energyPalette } from '../clips/timeline/palettes.ts';
import { attachPlayer, useTimeline } from '../clips/timeline/store.ts';
import { spanOf, timeAt } from '../clips/timeline/time-range.ts';
import { ceilingFor } from '../clips/timeline/waveform-geometry.ts';
import { useDataset } from '../engine/status.ts';
import { formatSigned } from '../ui/format.ts';
import { drawBands, drawSpectrogram, drawSpeech, drawWaveform, peakIn, spectrumAt, type View } from './drawing.ts';
import { Plot } from './plot.tsx';
import { RegionLayer } from './region-layer.tsx';
import { overlaps } from './regions.ts';
import { useDetection } from './store.ts';
import { StreamPlayer } from './stream-player.ts';
import type { Editing } from './use-editing.ts';
import type { ScanSoFar } from './use-scan.ts';
import { useTiles } from './use-tiles.ts';

/** With more in view, each would be too narrow to take hold of, and they are only painted. */
const MOST_HANDLES = 150;
/** From this close, the waveform is scaled to what is in view. */
const CLOSE_UP_SECONDS = 0.25;
const SHOWN_DB = 80;
/** The strongest bin of speech lies about this far under the waveform's peak. */
const BIN_UNDER_PEAK_DB = 15;

function usePlayer({ id, seconds, sampleRateHz }: RecordingView): void {
  const { key: dataset } = useDataset();
  const isOnAxis = useTimeline((timeline) => timeline.id === id && timeline.seconds === seconds);
  useEffect(() => {
    if (!isOnAxis) return;
    const player = new StreamPlayer(dataset, { id, seconds, sampleRateHz });
    attachPlayer(id, player, false);
    return () => player.close();
  }, [dataset, id, seconds, sampleRateHz, isOnAxis]);
}

function SpectrogramLane({ view, ceiling }: { view: View; ceiling: number }) {
  const high = Math.round(20 * Math.log10(ceiling)) - BIN_UNDER_PEAK_DB;
  const scale = { low: high - SHOWN_DB, high };
  const topHz = view.sampleRateHz / 2;
  const centresHz = Array.from({ length: TILE_ROWS }, (_, row) => ((row + 0.5) * topHz) / TILE_ROWS);
  function read({ nativeEvent: { offsetX, offsetY }, currentTarget: { clientWidth, clientHeight } }: PointerEvent) {
    const height = Math.max(0, Math.min(0.999, 1 - offsetY / clientHeight));
    const column = spectrumAt(view, timeAt(offsetX / clientWidth, view.range));
    const level = column && formatSigned(-column[Math.floor(height * column.length)]!, 0);
    useTimeline.setState({ reading: level && `${formatNumber(Math.round(height * topHz))} Hz · ${level} dB` });
  }
  return (
    <Lane
      kind="heatmap"
      caption="Spectrogram"
      ticks={frequencyTicks(centresHz, 0.2)}
      legend={<ColourBar scale={scale} palette={energyPalette} unit="dB" />}
    >
      <Plot
        label="Spectrogram"
        draw={(context) => drawSpectrogram(context, view, scale)}
        onPointerMove={read}
        onPointerLeave={() => useTimeline.setState({ reading: null })}
      />
      {view.tiles?.error && <p className="lane-message">{view.tiles.error.message}</p>}
    </Lane>
  );
}

function SpeechLane({ view }: { view: View }) {
  const settings = useDetection((detection) => detection.settings);
  const { scan } = view;
  const isSilero = scan?.layout.vad === 'silero';
  const caption = (
    <>
      Speech
      {scan && <span>{isSilero ? 'Silero’s probability' : `WebRTC, aggressiveness ${settings.aggressiveness}`}</span>}
    </>
  );
  return (
    <Lane kind="curve" caption={caption} ticks={[0, 1].map((at) => ({ label: String(at), at }))}>
      <Plot
        label="Speech curve"
        draw={(context, paintWith) => {
          const { width, height } = context.canvas;
          paintWith('--waste');
          if (scan) drawSpeech(context, view, speechReader(scan, settings));
          paintWith('--text');
          if (isSilero) context.fillRect(0, Math.round(height * (1 - settings.threshold)), width, 1);
        }}
      />
    </Lane>
  );
}

interface RecordingLanesProps {
  recording: RecordingView;
  soFar: ScanSoFar | null;
  editing: Editing;
  width: number;
}

export function RecordingLanes({ recording, soFar, editing, width }: RecordingLanesProps) {
  usePlayer(recording);
  const range = useTimeline((timeline) => timeline.range);
  const maxSeconds = useDetection(({ settings }) => settings.maxSeconds);
  const tiles = useTiles(recording, range, width);
  const view = { range, sampleRateHz: recording.sampleRateHz, scan: soFar?.scan, tiles };
  const wholeCeiling = ceilingFor(soFar?.peak || 1);
  const ceiling = spanOf(range) < CLOSE_UP_SECONDS ? ceilingFor(peakIn(view) || wholeCeiling) : wholeCeiling;
  const inView = editing.regions.filter((region) => overlaps(region, range));
  const hasHandles = editing.isEditable && inView.length <= MOST_HANDLES;
  const caption = (
    <>
      Waveform
      {editing.isEditable && !hasHandles && <span>zoom in to drag the regions</span>}
      {editing.fixed.length > 0 && <span>grey clips stay as they are</span>}
    </>
  );
  return (
    <>
      <Lane
        kind="waveform"
        caption={caption}
        ticks={[`−${ceiling}`, '0', `${ceiling}`].map((label, at) => ({ label, at: at / 2 }))}
      >
        <Plot
          label="Waveform"
          data-loading={tiles.isLoading}
          draw={(context, paintWith) => {
            paintWith('--line');
            drawBands(context, range, editing.fixed);
            paintWith('--accent-soft');
            drawBands(context, range, hasHandles ? [] : inView);
            paintWith('--bar');
            drawWaveform(context, view, ceiling);
          }}
        />
        <RegionLayer
          regions={hasHandles ? inView : []}
          range={range}
          selected={editing.selected}
          maxSeconds={maxSeconds}
          onMove={editing.move}
        />
      </Lane>
      <SpeechLane view={view} />
      <SpectrogramLane view={view} ceiling={wholeCeiling} />
    </>
  );
}
