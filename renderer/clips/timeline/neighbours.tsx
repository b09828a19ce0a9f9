import { memo, useEffect, useState } from 'react';
import { create } from 'zustand';
import type { Heatmap } from '../../../src/api/responses.ts';
import { MOST_INSPECTED_SAMPLES } from '../../../src/inspect/tiles.ts';
import type { Clip } from '../../../src/project/clip.ts';
import { useEngine } from '../../engine/use-engine.ts';
import { paintAhead } from './heatmap-lane.tsx';
import { columnsFor, useShownFeatures } from './spectral-lanes.tsx';
import { PEAK_COLUMNS } from './time-range.ts';

/** The clips that one key press leads to. */
export const useNeighbours = create<{ below?: Clip; above?: Clip }>(() => ({}));

/** The selected clip is drawn before its neighbours are asked for. */
const AFTER_MS = 60;
/** A longer clip would keep the worker from the one that the user then chooses. */
const LONGEST_SECONDS = 60;

const isQuick = ({ audio, problem, duration, sampleRate }: Clip) =>
  audio !== null &&
  problem === null &&
  (duration ?? Infinity) <= Math.min(LONGEST_SECONDS, MOST_INSPECTED_SAMPLES / sampleRate!);

function usePaintedAhead(heatmap: Heatmap | undefined, seconds: number | undefined, plotWidth: number): void {
  useEffect(() => {
    if (heatmap && seconds !== undefined) paintAhead(heatmap, seconds, plotWidth);
  }, [heatmap, seconds, plotWidth]);
}

/** Asks what the timeline will ask about a clip, so that the answers are there when it is selected. */
const Ahead = memo(function Ahead({ clip: { id, hasStoredFeatures }, plotWidth }: { clip: Clip; plotWidth: number }) {
  const { shown } = useShownFeatures(hasStoredFeatures);
  const seconds = useEngine('clipPeaks', { id, columns: PEAK_COLUMNS }).data?.seconds;
  useEngine('clipAudio', { id });
  const spectrogram = useEngine(
    'clipSpectrogram',
    seconds === undefined ? null : { id, startSeconds: 0, endSeconds: seconds, columns: columnsFor(plotWidth) },
  );
  useEngine('clipStoredFeatures', shown === 'stored' ? { id } : null);
  const features = useEngine('clipFeatures', shown === 'stored' ? null : { id, which: shown });
  useEngine('clipScore', { id });
  usePaintedAhead(spectrogram.data, seconds, plotWidth);
  usePaintedAhead(features.data, seconds, plotWidth);
  return null;
});

export const Neighbours = memo(function Neighbours({ plotWidth }: { plotWidth: number }) {
  const latest = useNeighbours();
  const [{ below, above }, setAsked] = useState<typeof latest>({});
  useEffect(() => {
    const timer = setTimeout(() => setAsked(latest), AFTER_MS);
    return () => clearTimeout(timer);
  }, [latest]);
  return [below, above].map(
    (clip) => clip && isQuick(clip) && <Ahead key={clip.id} clip={clip} plotWidth={plotWidth} />,
  );
});
