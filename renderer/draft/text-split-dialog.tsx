import './draft.css';
import { useMutation } from '@tanstack/react-query';
import { FolderOpen, Play } from 'lucide-react';
import { useState } from 'react';
import type { RecordingView } from '../../src/api/split-methods.ts';
import type { TextSplit } from '../../src/draft/long/cut.ts';
import { transcriptsLost } from '../../src/draft/long/replaced.ts';
import { formatCount, formatDuration, formatNumber } from '../../src/units.ts';
import { totalSeconds } from '../../src/vad/segmenter.ts';
import { splitSettings } from '../../src/vad/settings.ts';
import { playSpan, stopPlaying } from '../clips/timeline/store.ts';
import { api } from '../engine/client.ts';
import { inTurn } from '../engine/edits.ts';
import { refreshStatus, useDataset, useJobs } from '../engine/status.ts';
import { isCancelled } from '../engine/use-engine.ts';
import { choosePaths } from '../opening/choose-paths.ts';
import { ModelField, useModelStatus } from '../split/model-field.tsx';
import { changeDraft, noDraft, useDetection } from '../split/store.ts';
import { notify, notifyError } from '../state/notices.ts';
import { Button, Field, IconButton, numberBetween, ParsedInput, Segmented } from '../ui/controls.tsx';
import { cancelJob, describeProgress, JobBar } from '../ui/job-progress.tsx';
import { Dialog } from '../ui/layers.tsx';
import { Callout } from '../ui/states.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';
import { useModels } from './store.ts';

/** How much is played to either side of where unspoken text would have come. */
const AROUND_SECONDS = 2;

const clock = (seconds: number) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, '0')}`;

function Result({ split: { clips, extraSpeech, unspokenText }, seconds }: { split: TextSplit; seconds: number }) {
  const [shown, setShown] = useState<keyof typeof lists>('Clips');
  const lists = {
    Clips: clips.map((clip) => ({ ...clip, place: clock(clip.start) })),
    'Speech not in the text': extraSpeech.map((part) => ({ ...part, text: part.heard, place: clock(part.start) })),
    'Text not spoken': unspokenText.map(({ text, line, at }) => {
      const [start, end] = [Math.max(0, at - AROUND_SECONDS), Math.min(seconds, at + AROUND_SECONDS)];
      return { text, start, end, place: `line ${formatNumber(line)}` };
    }),
  };
  const options = Object.entries(lists).map(([name, { length }]) => ({
    value: name as typeof shown,
    label: `${name} (${formatNumber(length)})`,
  }));
  return (
    <>
      {clips.length > 0 ? (
        <p role="status">
          {formatCount(clips.length, 'clip holds', 'clips hold')} {formatDuration(totalSeconds(clips))} of{' '}
          {formatDuration(seconds)}.
          {extraSpeech.length + unspokenText.length > 0 && ' What is in only the speech or only the text is left out.'}
        </p>
      ) : (
        <Callout tone="warning">
          None of the text was heard. Is it this recording’s, and is the model for its language?
        </Callout>
      )}
      <Segmented label="List" value={shown} options={options} onChange={setShown} />
      {lists[shown].length === 0 ? (
        <p className="muted">None.</p>
      ) : (
        <VirtualList key={shown} label={shown} items={lists[shown]} rowHeight={44} maxHeight="46vh">
          {({ text, start, end, place }) => (
            <button className="list-row placed-text" title="Play" onClick={() => playSpan(start, end)}>
              <Play className="faint" />
              <span className="muted number">{place}</span>
              <span dir="auto">{text}</span>
            </button>
          )}
        </VirtualList>
      )}
    </>
  );
}

/** Aligns a recording with its plain transcript, shows the clips and what is left out, and saves them as one edit. */
export function TextSplitDialog({ recording, onClose }: { recording: RecordingView; onClose: () => void }) {
  const { key: dataset } = useDataset();
  const { id, clips, seconds } = recording;
  const [text, setText] = useState(recording.path.replace(/\.\w+$/, '.txt'));
  const { settings } = useDetection();
  const { maxSeconds, targetSeconds } = settings;
  const model = useModels(({ ctc }) => ctc);
  const isReady = useModelStatus('ctc', model).data?.isReady;
  const job = useJobs().findLast(({ title }) => title === 'Listening to the recording');
  const align = useMutation({
    mutationFn: () => api('splitByText', { dataset, id, text: text.trim(), model, maxSeconds, targetSeconds }),
    onMutate: () => void setTimeout(() => void refreshStatus(), 100),
  });
  const save = useMutation({
    mutationFn: ({ clips: segments }: TextSplit) =>
      inTurn(() => api('cutClip', { dataset, cut: { op: 'accept', id, ids: clips.map((clip) => clip.id), segments } })),
    onSuccess({ description }) {
      changeDraft(id, () => ({ ...noDraft, mode: 'clips' }));
      notify(description);
      close();
    },
  });
  function close() {
    if (job) cancelJob(job.id);
    stopPlaying();
    onClose();
  }
  const browse = () => void choosePaths('text-file').then(([file]) => file && setText(file), notifyError);
  const split = align.data;
  const error = save.error ?? (isCancelled(align.error) ? null : align.error);
  const transcribed = transcriptsLost(clips, seconds);

  return (
    <Dialog
      title="Cut by its text"
      description="A speech model finds the text in the recording, which is cut at sentence ends and pauses. Each clip gets its own words."
      width={split ? 760 : 560}
      onClose={close}
    >
      <div className="stack draft-body">
        {split && <Result split={split} seconds={seconds} />}
        {align.isPending && (
          <div className="stack" role="status">
            <JobBar job={job ?? { title: 'Listening', done: 0, total: null }} />
            <span className="muted number">{job?.done ? describeProgress(job) : 'Loading the model'}</span>
            <p className="note">If you cancel, the next try goes on from here.</p>
          </div>
        )}
        {!split && !align.isPending && (
          <>
            <div className="field model-field">
              <span>The transcript, as plain text</span>
              <div className="row">
                <input
                  className="input"
                  aria-label="Transcript file"
                  spellCheck={false}
                  value={text}
                  onChange={({ target }) => setText(target.value)}
                />
                <IconButton kind="plain" icon={FolderOpen} label="Choose the transcript" onClick={browse} />
              </div>
            </div>
            <ModelField kind="ctc" source={model} onChange={(ctc) => useModels.setState({ ctc })} />
            <div className="field-pair">
              {(['targetSeconds', 'maxSeconds'] as const).map((name) => (
                <Field key={name} label={name === 'maxSeconds' ? 'Longest clip (s)' : 'Join sentences towards (s)'}>
                  <ParsedInput
                    text={String(settings[name])}
                    parse={numberBetween(splitSettings[name].min, splitSettings[name].max)}
                    onChange={(to) => useDetection.setState({ settings: { ...settings, [name]: to } })}
                  />
                </Field>
              ))}
            </div>
          </>
        )}
        {split && transcribed > 0 && (
          <Callout tone="warning">
            These take the place of {formatCount(transcribed, 'transcribed clip')}. Undo reverses that.
          </Callout>
        )}
        {error && <Callout tone="danger">{error.message}</Callout>}
      </div>
      <div className="row dialog-actions">
        {split && (
          <Button className="draft-aside" onClick={() => align.reset()}>
            Back
          </Button>
        )}
        <Button onClick={close}>Cancel</Button>
        {split ? (
          <Button
            kind="primary"
            disabled={split.clips.length === 0 || save.isPending}
            onClick={() => save.mutate(split)}
          >
            Make {formatCount(split.clips.length, 'clip')}
          </Button>
        ) : (
          <Button kind="primary" disabled={!isReady || !text.trim() || align.isPending} onClick={() => align.mutate()}>
            Align
          </Button>
        )}
      </div>
    </Dialog>
  );
}
