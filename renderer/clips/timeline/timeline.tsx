import './timeline.css';
import { useEffect, useLayoutEffect, useRef } from 'react';
import { useEngine, type Answer } from '../../engine/use-engine.ts';
import { useSize } from '../../ui/hooks.ts';
import { Failure } from '../../ui/states.tsx';
import { useSteppedId } from '../use-cursor.ts';
import { LabelLane } from './label-lane.tsx';
import { Overlay, TimeAxis } from './overlay.tsx';
import { FeatureLane, SpectrogramLane } from './spectral-lanes.tsx';
import { startClip } from './store.ts';
import { PEAK_COLUMNS } from './time-range.ts';
import { Transport } from './transport.tsx';
import { useGestures } from './use-gestures.ts';
import { WaveformLane } from './waveform-lane.tsx';

export function Timeline({ selected, modelInput }: { selected: string; modelInput: Answer<'clipModelInput'> }) {
  const id = useSteppedId(selected);
  const lanes = useRef<HTMLDivElement>(null);
  const plot = useRef<HTMLDivElement>(null);
  const { width } = useSize(plot);
  useGestures(lanes, plot);

  // The axis takes its length from the peaks, since a clip can be selected before it has been measured.
  const peaks = useEngine('clipPeaks', { id, columns: PEAK_COLUMNS });
  const audio = useEngine('clipAudio', { id });
  const measuredId = peaks.request?.id ?? null;
  const seconds = peaks.data?.seconds;
  useLayoutEffect(() => startClip(measuredId, seconds), [measuredId, seconds]);
  useEffect(() => () => startClip(null), []);

  const input = modelInput.data;
  const failed = [peaks, audio].find(({ error }) => error);
  return (
    <div className="timeline">
      <Transport id={selected} />
      <div ref={lanes} className="lanes">
        <WaveformLane peaks={peaks} audio={audio} />
        <SpectrogramLane plotWidth={width} />
        <FeatureLane id={id} />
        {input?.frameLabels && <LabelLane runs={input.frameLabels} />}
        <TimeAxis width={width} />
        <div ref={plot} className="overlay">
          <Overlay kept={modelInput.request?.id === measuredId ? (input?.kept ?? null) : null} />
        </div>
      </div>
      {failed && <Failure title="This audio could not be loaded" error={failed.error!} retry={failed.retry} />}
    </div>
  );
}
