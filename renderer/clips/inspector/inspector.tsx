import { Ban, FolderSearch, Undo2, VolumeX } from 'lucide-react';
import { useEffect } from 'react';
import type { Clip } from '../../../src/project/clip.ts';
import { formatDuration } from '../../../src/units.ts';
import { desktop } from '../../engine/client.ts';
import { toggleExcluded } from '../../engine/edits.ts';
import { useDataset } from '../../engine/status.ts';
import { useEngine } from '../../engine/use-engine.ts';
import { clearFilter, useClipList } from '../../state/clip-list.ts';
import { Button, Hint, IconButton, keepFocus } from '../../ui/controls.tsx';
import { formatChannels, formatRate } from '../../ui/format.ts';
import { Callout, Empty, Failure, Loading } from '../../ui/states.tsx';
import { stopPlaying } from '../timeline/store.ts';
import { Timeline } from '../timeline/timeline.tsx';
import { useSteppedId } from '../use-cursor.ts';
import { ModelInputPanel } from './model-input.tsx';
import { SourceDetails } from './source-details.tsx';
import { TranscriptEditor } from './transcript-editor.tsx';

function Header({ clip }: { clip: Clip }) {
  const { key: dataset } = useDataset();
  const facts = [
    clip.duration !== null && formatDuration(clip.duration),
    clip.sampleRate !== null && formatRate(clip.sampleRate),
    clip.channels !== null && formatChannels(clip.channels),
    clip.encoding,
  ].filter(Boolean);
  return (
    <header className="row">
      <h2 className="truncate" title={clip.id}>
        {clip.id}
      </h2>
      <span className="muted truncate facts">{facts.join(' · ')}</span>
      {desktop && (
        <IconButton icon={FolderSearch} label="Show in file manager" onClick={() => desktop!.reveal(clip.audio)} />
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

export function Inspector({ id }: { id: string }) {
  const { data, stale, error, retry } = useEngine('clip', { id });
  const listed = useClipList(({ cursor }) => (cursor.listed?.id === id ? cursor.listed : undefined));
  const clip = data && !stale ? data : (listed ?? data);
  const modelInput = useEngine('clipModelInput', { id: useSteppedId(id) });
  useEffect(() => stopPlaying, [id]);
  const hidden = useClipList(({ cursor, filteredOut }) => cursor === filteredOut);
  if (error) return <Failure title="This clip could not be loaded" error={error} retry={retry} />;
  if (!clip) return <Loading title="Loading the clip" />;

  const broken = clip.problem !== null;
  return (
    <>
      <Header clip={clip} />
      {broken ? (
        <div className="no-audio">
          <Empty icon={VolumeX} title="This audio cannot be used">
            {clip.problem}
          </Empty>
        </div>
      ) : (
        <Timeline selected={clip.id} modelInput={modelInput} />
      )}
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
        {!broken && <ModelInputPanel answer={modelInput} />}
        <SourceDetails clip={clip} />
      </div>
    </>
  );
}
