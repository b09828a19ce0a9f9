import { Check } from 'lucide-react';
import { useEffect, useEffectEvent, useMemo, useRef, type ReactNode } from 'react';
import type { RecordingView } from '../../src/api/split-methods.ts';
import { formatCount, formatShare } from '../../src/units.ts';
import { noiseAdvice } from '../../src/vad/segmenter.ts';
import { seek, useTimeline } from '../clips/timeline/store.ts';
import { Lanes } from '../clips/timeline/timeline.tsx';
import { Transport } from '../clips/timeline/transport.tsx';
import { api } from '../engine/client.ts';
import { inTurn, onlyClips } from '../engine/edits.ts';
import { useDataset } from '../engine/status.ts';
import { isCancelled, useEngine } from '../engine/use-engine.ts';
import { moveCursor, useClipList } from '../state/clip-list.ts';
import { notifyError } from '../state/notices.ts';
import { Button, Hint, Segmented } from '../ui/controls.tsx';
import { withModifier } from '../ui/keyboard.ts';
import { Callout } from '../ui/states.tsx';
import { LengthsPanel, RegionPanel, TimeInput } from './details.tsx';
import { RecordingLanes } from './lanes.tsx';
import { Minimap } from './minimap.tsx';
import { useModelStatus } from './model-field.tsx';
import { regionAt } from './regions.ts';
import { ShareDialog } from './share-dialog.tsx';
import { changeDraft, useDetection, useSplit } from './store.ts';
import { select, useEditing, type Editing } from './use-editing.ts';
import { useScan } from './use-scan.ts';
import { goTo, useSplitKeys } from './use-split-keys.ts';

/** The closest zoom shows this many. */
const FEWEST_SAMPLES = 24;

const modes = [
  { value: 'detected', label: 'Detected' },
  { value: 'clips', label: 'Saved clips' },
] as const;

/** Goes to the clip that another view asked for. */
function useArrival({ id, clips }: RecordingView): void {
  const arrival = useSplit((split) => split.arrival);
  const isOnAxis = useTimeline((timeline) => timeline.id === id);
  const arrive = useEffectEvent(() => {
    if (arrival?.mode) changeDraft(id, () => ({ mode: arrival.mode }));
    if (arrival?.mode ?? clips.length > 1) goTo(clips.find((clip) => clip.id === useSplit.getState().id));
    useSplit.setState({ arrival: null });
  });
  useEffect(() => void (arrival && isOnAxis && arrive()), [arrival, isOnAxis]);
}

/** The table's cursor must not stay on a clip that a cut has replaced. */
function useCursorPastCuts({ clips }: RecordingView): void {
  const before = useRef(clips);
  useEffect(() => {
    const { cursor } = useClipList.getState();
    const isIn = (some: typeof clips) => some.some(({ id }) => id === cursor.id);
    if (isIn(before.current) && !isIn(clips)) moveCursor({ id: null, row: cursor.row ?? 0 });
    before.current = clips;
  }, [clips]);
}

function describeState({ mode, regions, isEditable }: Editing, hasTargets: boolean, scanned: number): string {
  if (mode === 'clips') return `${formatCount(regions.length, 'clip')}. Changes are saved at once.`;
  if (!hasTargets) return 'Transcribed clips stay whole.';
  if (!isEditable) return `Finding speech: ${formatShare(scanned)}`;
  return regions.length === 0 ? 'No speech was found.' : 'Not saved yet.';
}

interface Props {
  recording: RecordingView;
  picker: ReactNode;
  onCutByText: () => void;
}

export function RecordingEditor({ recording, picker, onCutByText }: Props) {
  const { key: dataset } = useDataset();
  const { vad, model, settings } = useDetection();
  const silero = useModelStatus(vad === 'silero' ? 'silero' : null, model);
  const usesSilero = vad === 'silero' && silero.data?.isReady;
  const choice = usesSilero ? { vad, model } : { vad: 'webrtc' as const, model: null };
  const { soFar, error, retry } = useScan(recording, silero.isLoading ? null : choice);
  const editing = useEditing(recording, soFar);
  const transcripts = useSplit((split) => split.transcripts);
  useSplitKeys(recording, editing);
  useArrival(recording);
  useCursorPastCuts(recording);
  const { id, seconds, sampleRateHz } = recording;
  const { mode, regions, sharing } = editing;
  const hasTargets = recording.targets[transcripts].ids.length > 0;
  const advice = useMemo(() => soFar?.scan.isComplete && noiseAdvice(soFar.scan, settings), [soFar, settings]);
  const isSilent = mode === 'detected' && hasTargets && soFar?.scan.isComplete && regions.length === 0;
  const cancelling = useEngine('channelsCancel', isSilent ? { id, ...choice, settings } : null);
  const [first, ...others] = recording.clips;
  const isUncutReading = others.length === 0 && !!first?.text?.trim() && first.end - first.start > settings.maxSeconds;

  function takeLeftChannel() {
    const filter = onlyClips(...recording.clips.map((clip) => clip.id));
    inTurn(() => api('applyFix', { dataset, filter, fix: { kind: 'channel', channel: 0 } })).catch(notifyError);
  }
  function selectUnderPlayhead() {
    const { playhead, selection } = useTimeline.getState();
    if (!selection) select(regionAt(regions, playhead));
  }
  return (
    <>
      <header className="row">
        {picker}
        <Segmented
          label="Regions"
          value={mode}
          options={modes}
          onChange={(to) => changeDraft(id, () => ({ mode: to }))}
        />
        <span className="muted truncate push" role="status">
          {!error && describeState(editing, hasTargets, (soFar?.scan.scannedSeconds ?? 0) / seconds)}
        </span>
        {mode === 'detected' && (
          <Hint text="Make them clips that point into the recording" keys={withModifier('Enter')}>
            <Button kind="primary" icon={Check} disabled={!editing.canAccept} onClick={() => void editing.accept()}>
              Accept {formatCount(regions.length, 'segment')}
            </Button>
          </Hint>
        )}
      </header>
      {error && (
        <Callout tone={isCancelled(error) ? 'info' : 'danger'} action={<Button onClick={retry}>Try again</Button>}>
          {isCancelled(error) ? 'Finding speech was cancelled.' : `Finding speech stopped. ${error.message}`}
        </Callout>
      )}
      {advice && mode === 'detected' && <Callout tone="warning">{advice}</Callout>}
      {isSilent && !cancelling.stale && cancelling.data?.cancel && (
        <Callout tone="warning" action={<Button onClick={takeLeftChannel}>Use the left channel</Button>}>
          It has speech, but its channels cancel when mixed.
        </Callout>
      )}
      {isUncutReading && mode === 'clips' && (
        <Callout
          tone="info"
          action={
            <Button kind="primary" onClick={onCutByText}>
              Cut into sentences…
            </Button>
          }
        >
          This recording has a transcript. A speech model can cut it so that each clip gets its own words.
        </Callout>
      )}
      <div className="timeline">
        <Transport id={id}>
          <TimeInput label="Go to time" onEnter={seek} />
        </Transport>
        <Minimap recording={recording} soFar={soFar} regions={regions} />
        <div
          className="split-lanes"
          onPointerDown={() => (document.activeElement as HTMLElement).blur()}
          onClick={selectUnderPlayhead}
        >
          <Lanes id={id} seconds={seconds} leastSpan={FEWEST_SAMPLES / sampleRateHz}>
            {(width) => <RecordingLanes recording={recording} soFar={soFar} editing={editing} width={width} />}
          </Lanes>
        </div>
      </div>
      <div className="split-details">
        <RegionPanel editing={editing} />
        <LengthsPanel editing={editing} seconds={seconds} />
      </div>
      {sharing && (
        <ShareDialog
          {...sharing}
          onSplit={(words) => editing.splitAt(sharing.region, sharing.at, words)}
          onClose={editing.stopSharing}
        />
      )}
    </>
  );
}
