import { Ban, FolderSearch, Undo2, VolumeX } from 'lucide-react';
import { useEffect } from 'react';
import type { Clip } from '../../../src/project/clip.ts';
import { formatDuration } from '../../../src/units.ts';
import { desktop } from '../../engine/client.ts';
import { toggleExcluded } from '../../engine/edits.ts';
import { useDataset } from '../../engine/status.ts';
import { useEngine, type Answer } from '../../engine/use-engine.ts';
import { clearFilter, useClipList } from '../../state/clip-list.ts';
import { showDialog } from '../../state/navigation.ts';
import { Button, Hint, IconButton, keepFocus } from '../../ui/controls.tsx';
import { formatChannels, formatEncoding, formatRate } from '../../ui/format.ts';
import { fileOfAudio } from '../../ui/paths.ts';
import { Callout, Empty, Failure, Loading } from '../../ui/states.tsx';
import { stopPlaying } from '../timeline/store.ts';
import { StoredTimeline, Timeline } from '../timeline/timeline.tsx';
import { useSteppedId } from '../use-cursor.ts';
import { ModelInputPanel } from './model-input.tsx';
import { SourceDetails } from './source-details.tsx';
import { TranscriptEditor } from './transcript-editor.tsx';

function Header({ clip }: { clip: Clip }) {
  const { key: dataset } = useDataset();
  const facts = [
    clip.duration !== null && formatDuration(clip.duration),
    clip.sampleRate !== null && formatRate(clip.sampleRate),
    clip.channels !== null &&
      (clip.channel === null || clip.channels === 1
        ? formatChannels(clip.channels)
        : `channel ${clip.channel + 1} of ${clip.channels}`),
    clip.encoding !== null && formatEncoding(clip.encoding),
  ].filter(Boolean);
  return (
    <header className="row">
      <h2 className="truncate" title={clip.id}>
        {clip.id}
      </h2>
      <span className="muted truncate facts">{facts.join(' · ')}</span>
      {desktop && (
        <IconButton
          icon={FolderSearch}
          label="Show in file manager"
          onClick={() => desktop!.reveal(fileOfAudio(clip.audio ?? clip.file))}
        />
      )}
      <Hint text={clip.excluded ? 'Put this clip back' : 'Leave this clip out of exports'} keys="X">
        <Button
          icon={clip.excluded ? Undo2 : Ban}
          onMouseDown={keepFocus}
          onClick={() => toggleExcluded(dataset, clip.id)}
        >
          {clip.excluded ? 'Include' : 'Exclude'}
        </Button>
      </Hint>
    </header>
  );
}

function Stage({ clip, modelInput }: { clip: Clip; modelInput: Answer<'clipModelInput'> }) {
  const { id, audio, problem, problemCode, hasStoredFeatures } = clip;
  if (audio !== null && problem === null)
    return <Timeline selected={id} hasStored={hasStoredFeatures} modelInput={modelInput} />;
  const relocate = problemCode === 'missing' && (
    <Button onClick={() => showDialog('relocate')}>Find moved audio…</Button>
  );
  if (hasStoredFeatures) {
    return (
      <StoredTimeline selected={id}>
        <Callout tone={problem === null ? 'info' : 'warning'} action={relocate}>
          {problem ?? 'Only features are stored, so there is nothing to play.'}
        </Callout>
      </StoredTimeline>
    );
  }
  return (
    <div className="no-audio">
      <Empty
        icon={VolumeX}
        title={audio === null ? 'This clip has no audio' : 'This audio cannot be used'}
        action={relocate}
      >
        {problem}
        {problemCode === 'missing' && <code className="path">{fileOfAudio(audio!)}</code>}
      </Empty>
    </div>
  );
}

export function Inspector({ id }: { id: string }) {
  const { data, stale, error, retry } = useEngine('clip', { id });
  const listed = useClipList(({ cursor }) => (cursor.listed?.id === id ? cursor.listed : undefined));
  const clip = data && !stale ? data : (listed ?? data);
  const modelInput = useEngine('clipModelInput', { id: useSteppedId(id) });
  useEffect(() => stopPlaying, [id]);
  const hidden = useClipList(({ cursor, filteredOut }) => cursor === filteredOut);
  if (error) return <Failure title="This clip could not be loaded" error={error} retry={retry} />;
  if (!clip) return <Loading title="Loading the clip" />;

  return (
    <>
      <Header clip={clip} />
      <Stage clip={clip} modelInput={modelInput} />
      <div className="inspector-details">
        {hidden && (
          <Callout
            tone="info"
            action={
              <button className="link" onClick={clearFilter}>
                Clear the filter
              </button>
            }
          >
            The filter hides this clip from the list.
          </Callout>
        )}
        <TranscriptEditor clip={clip} leaving={clip.id !== id} />
        {clip.problem === null && <ModelInputPanel answer={modelInput} />}
        <SourceDetails clip={clip} />
      </div>
    </>
  );
}
