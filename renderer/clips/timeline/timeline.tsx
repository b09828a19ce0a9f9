import './timeline.css';
import { AudioLines, Scissors } from 'lucide-react';
import { useLayoutEffect, useRef, type ReactNode } from 'react';
import type { ModelInput } from '../../../src/api/responses.ts';
import { MOST_INSPECTED_SAMPLES } from '../../../src/inspect/tiles.ts';
import { formatDuration } from '../../../src/units.ts';
import { WordLane } from '../../check/word-lane.tsx';
import { useEngine, type Answer } from '../../engine/use-engine.ts';
import { openInSplit } from '../../split/store.ts';
import { Button, IconButton } from '../../ui/controls.tsx';
import { useSize } from '../../ui/hooks.ts';
import { Empty, Failure } from '../../ui/states.tsx';
import { useSteppedId } from '../use-cursor.ts';
import { LabelLane } from './label-lane.tsx';
import { Neighbours } from './neighbours.tsx';
import { Overlay, TimeAxis } from './overlay.tsx';
import { FeatureLane, SpectrogramLane, StoredLane } from './spectral-lanes.tsx';
import { startClip } from './store.ts';
import { PEAK_COLUMNS } from './time-range.ts';
import { PlayOnSelect, Transport } from './transport.tsx';
import { useGestures } from './use-gestures.ts';
import { WaveformLane } from './waveform-lane.tsx';

interface LanesProps {
  /** The clip that the axis measures, and its length. */
  id: string | null;
  seconds: number | undefined;
  leastSpan?: number;
  kept?: ModelInput['kept'];
  children: (plotWidth: number) => ReactNode;
}

export function Lanes({ id, seconds, leastSpan, kept = null, children }: LanesProps) {
  const lanes = useRef<HTMLDivElement>(null);
  const plot = useRef<HTMLDivElement>(null);
  const { width } = useSize(plot);
  useGestures(lanes, plot);
  useLayoutEffect(() => startClip(id, seconds, leastSpan), [id, seconds, leastSpan]);
  useLayoutEffect(() => () => startClip(null), []);
  return (
    <div ref={lanes} className="lanes" data-clip={id}>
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

export function Timeline(props: TimelineProps) {
  const { data: clip, stale } = useEngine('clip', { id: props.selected });
  const isLong = !!clip?.duration && clip.duration * clip.sampleRate! > MOST_INSPECTED_SAMPLES;
  if (!isLong) return <ShortTimeline {...props} />;
  const open = (
    <Button kind="primary" icon={Scissors} disabled={stale} onClick={() => openInSplit(clip.id)}>
      Open in Split
    </Button>
  );
  return (
    <div className="timeline">
      <Empty icon={AudioLines} title={`This clip lasts ${formatDuration(clip.duration!)}`} action={open}>
        Split shows and plays recordings of any length, and cuts them into clips for training.
      </Empty>
    </div>
  );
}

function ShortTimeline({ selected, hasStored, modelInput }: TimelineProps) {
  const id = useSteppedId(selected);
  // The axis takes its length from the peaks, since a clip can be selected before it has been measured.
  const peaks = useEngine('clipPeaks', { id, columns: PEAK_COLUMNS });
  const audio = useEngine('clipAudio', { id });
  const measuredId = peaks.request?.id ?? null;
  const input = modelInput.data;
  const failed = [peaks, audio].find(({ error }) => error);
  return (
    <div className="timeline">
      <Transport id={selected}>
        <IconButton icon={Scissors} label="Trim, split or merge" onClick={() => openInSplit(selected, 'clips')} />
        <PlayOnSelect />
      </Transport>
      <Lanes
        id={measuredId}
        seconds={peaks.data?.seconds}
        kept={modelInput.request?.id === measuredId ? input?.kept : null}
      >
        {(plotWidth) => (
          <>
            <WaveformLane peaks={peaks} audio={audio} />
            <WordLane id={id} />
            <SpectrogramLane plotWidth={plotWidth} />
            <FeatureLane id={id} hasStored={hasStored} />
            {input?.frameLabels && <LabelLane runs={input.frameLabels} />}
            <Neighbours plotWidth={plotWidth} />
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
