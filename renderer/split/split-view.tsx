import './split.css';
import { Scissors } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { RecordingView, SplitResponses } from '../../src/api/split-methods.ts';
import { formatCount, formatDuration, formatNumber } from '../../src/units.ts';
import { TextSplitDialog } from '../draft/text-split-dialog.tsx';
import { useDataset } from '../engine/status.ts';
import { useEngine } from '../engine/use-engine.ts';
import { askForFix } from '../fixes/request.ts';
import { clearFilter, useFilter } from '../state/clip-list.ts';
import { notify } from '../state/notices.ts';
import { Button, Select } from '../ui/controls.tsx';
import { withModifier } from '../ui/keyboard.ts';
import { Empty, Failure, Loading } from '../ui/states.tsx';
import { RecordingEditor } from './recording-editor.tsx';
import { SettingsPanel } from './settings-panel.tsx';
import { SplitAllDialog } from './split-all-dialog.tsx';
import { changeDraft, setSegments, useSplit } from './store.ts';
import { modeOf } from './use-editing.ts';

/** The search box finds any others. */
const MOST_LISTED = 200;

type Listing = SplitResponses['recordings'];

function Picker({ listing, shown }: { listing: Listing | undefined; shown: RecordingView | undefined }) {
  const listed = listing?.recordings ?? [];
  const own = shown && listed.find(({ path, channel }) => path === shown.path && channel === shown.channel);
  const options = shown && !own ? [{ ...shown, clips: shown.clips.length }, ...listed] : listed;
  const more = (listing?.total ?? 0) - listed.length;
  return (
    <Select
      aria-label="Recording"
      title={shown?.path}
      value={(own ?? shown)?.id ?? ''}
      onChange={({ target }) => useSplit.setState({ id: target.value, selected: null })}
    >
      {!shown && <option value="">Choose a recording</option>}
      {options.map(({ id, path, channel, seconds, clips }) => (
        <option key={id} value={id}>
          {path.split(/[\\/]/).at(-1)}
          {channel !== null && `, channel ${channel + 1}`} · {formatDuration(seconds)}
          {clips > 1 && ` · ${formatCount(clips, 'clip')}`}
        </option>
      ))}
      {more > 0 && <option disabled>Search to find the other {formatNumber(more)}</option>}
    </Select>
  );
}

/** Moving a setting shows what the detector now makes of the recording. */
function showDetected(recording: RecordingView): void {
  const draft = useSplit.getState().drafts[recording.id];
  if (modeOf(recording, draft?.mode) === 'clips') changeDraft(recording.id, () => ({ mode: 'detected' }));
  if (!draft?.segments) return;
  setSegments(recording.id, null);
  notify(`The segments follow the settings again. ${withModifier('Z')} brings back your changes.`);
}

export function SplitView() {
  const { readRevision, phase } = useDataset();
  const filter = useFilter();
  const listing = useEngine('recordings', { filter, limit: MOST_LISTED });
  const longest = listing.data?.recordings[0]?.id ?? null;
  const id = useSplit((split) => split.id) ?? longest;
  // It stays when an edit or a search changes which is the longest.
  useEffect(() => useSplit.setState({ id }), [id]);
  const recording = useEngine('recording', id === null ? null : { id });
  const shown = recording.stale || recording.error ? undefined : recording.data;
  const [splitsAll, setSplitsAll] = useState(false);
  const [cutsByText, setCutsByText] = useState(false);
  const picker = <Picker listing={listing.data} shown={shown} />;
  const error = recording.error ?? listing.error;

  function content() {
    if (shown)
      return (
        <RecordingEditor
          key={`${shown.id} ${shown.channel} ${readRevision}`}
          recording={shown}
          picker={picker}
          onCutByText={() => setCutsByText(true)}
        />
      );
    if (error) {
      return (
        <>
          <header className="row">{picker}</header>
          <Failure title="This recording could not be opened" error={error} retry={recording.retry} />
        </>
      );
    }
    if (id !== null || !listing.data)
      return <Loading title={phase === 'ready' ? 'Opening the recording' : 'Waiting for the audio to be measured'} />;
    return (
      <Empty
        icon={Scissors}
        title="No recording to split"
        action={filter.length > 0 && <Button onClick={clearFilter}>Clear the filter</Button>}
      >
        {filter.length > 0 ? 'No clip with audio passes the filter.' : 'None of this dataset’s audio can be read.'}
      </Empty>
    );
  }

  const total = listing.data?.total ?? 0;
  return (
    <>
      <SettingsPanel
        onChange={() => shown && showDetected(shown)}
        footer={
          <>
            <button className="link" onClick={() => askForFix({ filter: [], kind: 'splits' })}>
              Make train, dev and test splits…
            </button>
            <Button disabled={!shown} onClick={() => setCutsByText(true)}>
              Cut by its text…
            </Button>
            <Button disabled={total === 0} onClick={() => setSplitsAll(true)}>
              Split {total > 1 ? `all ${formatNumber(total)} recordings` : 'the whole dataset'}…
            </Button>
          </>
        }
      />
      <div className="split">{content()}</div>
      {cutsByText && shown && <TextSplitDialog recording={shown} listed={total} onClose={() => setCutsByText(false)} />}
      {splitsAll && <SplitAllDialog onClose={() => setSplitsAll(false)} />}
    </>
  );
}
