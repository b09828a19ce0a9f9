import './timeline.css';
import { useLayoutEffect, useRef, type ReactNode } from 'react';
import type { ModelInput } from '../../../src/api/responses.ts';
import { useEngine, type Answer } from '../../engine/use-engine.ts';
import { useSize } from '../../ui/hooks.ts';
import { Failure } from '../../ui/states.tsx';
import { useSteppedId } from '../use-cursor.ts';
import { LabelLane } from './label-lane.tsx';
import { Overlay, TimeAxis } from './overlay.tsx';
import { FeatureLane, SpectrogramLane, StoredLane } from './spectral-lanes.tsx';
import { startClip } from './store.ts';
import { PEAK_COLUMNS } from './time-range.ts';
import { Transport } from './transport.tsx';
import { useGestures } from './use-gestures.ts';
import { WaveformLane } from './waveform-lane.tsx';

interface LanesProps {
  /** The clip that the axis measures, and its length. */
  id: string | null;
  seconds: number | undefined;
  kept?: ModelInput['kept'];
  children: (plotWidth: number) => ReactNode;
}

function Lanes({ id, seconds, kept = null, children }: LanesProps) {
  const lanes = useRef<HTMLDivElement>(null);
  const plot = useRef<HTMLDivElement>(null);
  const { width } = useSize(plot);
  useGestures(lanes, plot);
  useLayoutEffect(() => startClip(id, seconds), [id, seconds]);
  useLayoutEffect(() => () => startClip(null), []);
  return (
    <div ref={lanes} className="lanes">
      {children(width)}
      <TimeAxis width={width} />
      <div ref={plot} className="overlay">
        <Overlay kept={kept} />
      </div>
    </div>
  );
}

interface TimelineProps {
  selected: string;
  hasStored: boolean;
  modelInput: Answer<'clipModelInput'>;
}

export function Timeline({ selected, hasStored, modelInput }: TimelineProps) {
  const id = useSteppedId(selected);
  // The axis takes its length from the peaks, since a clip can be selected before it has been measured.
  const peaks = useEngine('clipPeaks', { id, columns: PEAK_COLUMNS });
  const audio = useEngine('clipAudio', { id });
  const measuredId = peaks.request?.id ?? null;
  const input = modelInput.data;
  const failed = [peaks, audio].find(({ error }) => error);
  return (
    <div className="timeline">
      <Transport id={selected} />
      <Lanes
        id={measuredId}
        seconds={peaks.data?.seconds}
        kept={modelInput.request?.id === measuredId ? input?.kept : null}
      >
        {(plotWidth) => (
          <>
            <WaveformLane peaks={peaks} audio={audio} />
            <SpectrogramLane plotWidth={plotWidth} />
            <FeatureLane id={id} hasStored={hasStored} />
            {input?.frameLabels && <LabelLane runs={input.frameLabels} />}
          </>
        )}
      </Lanes>
      {failed && <Failure title="This audio could not be loaded" error={failed.error!} retry={failed.retry} />}
    </div>
  );
}

/** For a clip with features but no audio to use. `children` say why. */
export function StoredTimeline({ selected, children }: { selected: string; children: ReactNode }) {
  const stored = useEngine('clipStoredFeatures', { id: useSteppedId(selected) });
  return (
    <div className="timeline">
      {children}
      <Transport id={null} />
      <Lanes id={stored.request?.id ?? null} seconds={stored.data?.endSeconds}>
        {() => <StoredLane answer={stored} />}
      </Lanes>
    </div>
  );
}
