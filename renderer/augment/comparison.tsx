import '../clips/timeline/timeline.css';
import { scaleLinear } from 'd3-scale';
import { useEffect, useMemo, useRef, type PointerEvent, type ReactNode } from 'react';
import type { CopyPreview } from '../../src/augment/tasks.ts';
import { formatDuration } from '../../src/units.ts';
import { coefficientTicks, frequencyTicks } from '../clips/timeline/heatmap-geometry.ts';
import { ColourBar } from '../clips/timeline/heatmap-lane.tsx';
import { Lane } from '../clips/timeline/lane.tsx';
import { ceilingFor } from '../clips/timeline/waveform-geometry.ts';
import { Hint, keepFocus } from '../ui/controls.tsx';
import { formatSigned } from '../ui/format.ts';
import { useSize } from '../ui/hooks.ts';
import { useScale } from '../ui/scale.ts';
import { HeatmapCanvas, WaveformCanvas } from './canvases.tsx';
import { picturesOf, type Colours } from './pictures.ts';
import { hear, seek, setTrack, usePlayer, type Side } from './player.ts';

const TICK_GAP_PX = 18;
const TIME_GAP_PX = 64;
/** Of the three lanes' height, about what one heatmap has. */
const HEATMAP_SHARE = 0.3;
const featureTitles = { mfcc: 'MFCC', 'log-mel': 'Log-mel', spectrogram: 'Linear spectrogram' };
const RESYNTHESIS =
  'The model gets the changed spectrogram, which has no waveform. This one is estimated from it, and has faults of its own.';

function Playhead({ side, extent }: { side: Side; extent: number }) {
  const share = usePlayer((player) => player.share);
  const isHeard = usePlayer((player) => player.side === side);
  return <div className={isHeard ? 'playhead' : 'pointer'} style={{ left: `${share * extent * 100}%` }} />;
}

interface SideProps {
  side: Side;
  title: string;
  preview: CopyPreview;
  /** For a preview that needs it. Undefined while it is being made. */
  resynthesis?: Float32Array;
  colours: Colours;
  axisSeconds: number;
  ceiling: number;
  featureNote: ReactNode;
  busy: boolean;
}

function SideLanes({ side, title, preview, resynthesis, colours, axisSeconds, ceiling, featureNote, busy }: SideProps) {
  const plot = useRef<HTMLDivElement>(null);
  const { width, height } = useSize(plot);
  const isHeard = usePlayer((player) => player.side === side);
  const pictures = useMemo(() => picturesOf(preview), [preview]);
  const { sampleRateHz, seconds, peak, needsResynthesis, features } = preview;
  const heard = needsResynthesis ? resynthesis : pictures.samples;
  useEffect(() => setTrack(side, heard ? { samples: heard, sampleRateHz } : null), [side, heard, sampleRateHz]);

  const extent = seconds / axisSeconds;
  const scale = useScale();
  const gap = (TICK_GAP_PX * scale) / Math.max(1, height * HEATMAP_SHARE);
  const { rows } = pictures.spectrogram;
  const binsHz = Array.from({ length: rows }, (_, bin) => (bin * sampleRateHz) / 2 / (rows - 1));
  const time = scaleLinear([0, axisSeconds], [0, width]);
  const tickCount = Math.max(2, width / (TIME_GAP_PX * scale));
  function place({ buttons, clientX }: PointerEvent) {
    if (buttons === 1) seek((clientX - plot.current!.getBoundingClientRect().left) / width / extent, side);
  }

  return (
    <section className="side" data-side={side} aria-label={side === 'before' ? 'Before' : 'After'} aria-busy={busy}>
      <header className="row">
        <button aria-pressed={isHeard} onMouseDown={keepFocus} onClick={() => hear(side)}>
          {title}
        </button>
        <span className="faint number">{formatDuration(seconds)}</span>
        {needsResynthesis && (
          <Hint text={RESYNTHESIS}>
            <span className="badge warning">Heard by resynthesis</span>
          </Hint>
        )}
      </header>
      <div className="lanes" onPointerDown={place}>
        <Lane
          kind="waveform"
          busy={!heard}
          ticks={[`−${ceiling}`, '0', `${ceiling}`].map((label, index) => ({ label, at: index / 2 }))}
          caption={
            <>
              Waveform
              <span>
                {needsResynthesis
                  ? 'resynthesised'
                  : peak === 0
                    ? 'digital silence'
                    : `peak ${formatSigned(20 * Math.log10(peak), 1)} dBFS`}
              </span>
            </>
          }
        >
          <WaveformCanvas
            label={`Waveform ${side}`}
            samples={heard ?? pictures.samples}
            share={extent}
            ceiling={ceiling}
          />
        </Lane>
        <Lane
          kind="heatmap"
          caption="Spectrogram"
          ticks={frequencyTicks(binsHz, gap)}
          legend={<ColourBar {...colours.spectrogram} unit="dB" />}
        >
          <HeatmapCanvas
            label={`Spectrogram ${side}`}
            grid={pictures.spectrogram}
            colours={colours.spectrogram}
            axisSeconds={axisSeconds}
          />
        </Lane>
        <Lane
          kind="heatmap"
          caption={
            <>
              {featureTitles[features.type]} <span className="truncate">{featureNote}</span>
            </>
          }
          ticks={
            features.rowCentresHz ? frequencyTicks(features.rowCentresHz, gap) : coefficientTicks(features.rows, gap)
          }
          legend={<ColourBar {...colours.features} unit="" />}
        >
          <HeatmapCanvas
            label={`Features ${side}`}
            grid={pictures.features}
            colours={colours.features}
            axisSeconds={axisSeconds}
          />
        </Lane>
        <div className="time-axis" aria-hidden>
          {time
            .ticks(tickCount)
            .filter((tick) => time(tick) < width - (TIME_GAP_PX * scale) / 3)
            .map((tick) => (
              <span key={tick} style={{ left: time(tick) }}>
                {time.tickFormat(tickCount)(tick)} s
              </span>
            ))}
        </div>
        <div ref={plot} className="overlay">
          <Playhead side={side} extent={extent} />
        </div>
      </div>
    </section>
  );
}

interface ComparisonProps extends Pick<SideProps, 'resynthesis' | 'colours' | 'busy'> {
  before: CopyPreview;
  after: CopyPreview;
  copy: number;
  /** The chain that `after` shows. */
  specs: string[];
  /** False for a recipe of waveforms. */
  makesFeatures: boolean;
}

/** Both sides have the same scales of time, amplitude and colour. */
export function Comparison({ before, after, copy, specs, makesFeatures, resynthesis, colours, busy }: ComparisonProps) {
  const shared = {
    colours,
    axisSeconds: Math.max(before.seconds, after.seconds),
    ceiling: ceilingFor(Math.max(before.peak, after.peak)),
  };
  const isUnheard = after.draws.some(({ applied, domain }) => applied && domain === 'features');
  return (
    <div className="comparison" data-chain={specs.join(' ')}>
      <SideLanes
        side="before"
        title="Before"
        preview={before}
        featureNote={makesFeatures ? 'what the model gets' : 'a preview: this recipe gives the model the waveform'}
        busy={false}
        {...shared}
      />
      <SideLanes
        side="after"
        title={`After, copy ${copy}`}
        preview={after}
        resynthesis={resynthesis}
        featureNote={isUnheard && 'changes to features are seen, and not heard'}
        busy={busy}
        {...shared}
      />
    </div>
  );
}
