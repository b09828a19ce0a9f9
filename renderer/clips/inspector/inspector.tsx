import './inspector.css';
import { Ban, FolderSearch, Undo2, VolumeX } from 'lucide-react';
import { memo, useDeferredValue, useEffect, type ReactNode } from 'react';
import type { Clip } from '../../../src/project/clip.ts';
import { formatDuration } from '../../../src/units.ts';
import { DraftNotice } from '../../draft/marks.tsx';
import { HeardPanel } from '../../check/heard-panel.tsx';
import { desktop } from '../../engine/client.ts';
import { toggleExcluded } from '../../engine/edits.ts';
import { useDataset } from '../../engine/status.ts';
import { useEngine, type Answer } from '../../engine/use-engine.ts';
import { showDialog } from '../../state/navigation.ts';
import { Button, Hint, IconButton, keepFocus } from '../../ui/controls.tsx';
import { formatChannels, formatEncoding, formatRate } from '../../ui/format.ts';
import { fileOfAudio } from '../../ui/paths.ts';
import { Callout, Empty, Failure, Loading } from '../../ui/states.tsx';
import { stopPlaying } from '../timeline/store.ts';
import { StoredTimeline, Timeline } from '../timeline/timeline.tsx';
import { useSteppedId } from '../use-cursor.ts';
import { AudioInstructions } from './audio-instructions.tsx';
import { ClipFindings } from './clip-findings.tsx';
import { ModelInputPanel } from './model-input.tsx';
import { SourceDetails } from './source-details.tsx';
import { TranscriptEditor } from './transcript-editor.tsx';

const Header = memo(function Header({ clip, onExclude }: { clip: Clip; onExclude?: () => void }) {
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
          onClick={onExclude ?? (() => toggleExcluded(dataset, clip.id))}
        >
          {clip.excluded ? 'Include' : 'Exclude'}
        </Button>
      </Hint>
    </header>
  );
});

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

interface InspectorProps {
  id: string;
  /** What the list already knows, so that the very next key press finds the editor on this clip. */
  listed?: Clip;
  knownText?: string | null;
  /** Takes the place of the button's own action. */
  onExclude?: () => void;
  onEdited?: () => void;
  /** Shown above the transcript. */
  children?: ReactNode;
}

export function Inspector({ id, listed, knownText, onExclude, onEdited, children }: InspectorProps) {
  const { data, stale, error, retry } = useEngine('clip', { id });
  const clip = data && !stale ? data : listed?.id === id ? listed : data;
  // The details follow a frame behind the pictures and the transcript.
  const steppedId = useDeferredValue(useSteppedId(id));
  const modelInput = useEngine('clipModelInput', { id: steppedId });
  useEffect(() => stopPlaying, [id]);
  if (error) return <Failure title="This clip could not be loaded" error={error} retry={retry} />;
  if (!clip) return <Loading title="Loading the clip" />;
  const isKnown = clip.id !== id && knownText !== undefined;
  const written = isKnown ? { id, text: knownText, sourceText: knownText, conflict: false } : clip;

  return (
    <>
      <Header clip={clip} onExclude={clip.id === id ? onExclude : undefined} />
      <Stage clip={clip} modelInput={modelInput} />
      <div className="inspector-details">
        {children}
        <TranscriptEditor clip={written} leaving={written.id !== id} onEdited={onEdited} />
        {clip.draftBy !== null && written === clip && <DraftNotice id={clip.id} by={clip.draftBy} />}
        <HeardPanel id={steppedId} shown={written} />
        <ClipFindings id={steppedId} />
        <AudioInstructions clip={clip} />
        {clip.problem === null && <ModelInputPanel answer={modelInput} />}
        <SourceDetails clip={clip} />
      </div>
    </>
  );
}
