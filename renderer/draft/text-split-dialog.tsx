import './draft.css';
import { useMutation } from '@tanstack/react-query';
import { FolderOpen } from 'lucide-react';
import { useState } from 'react';
import type { RecordingView } from '../../src/api/split-methods.ts';
import { transcriptsLost } from '../../src/draft/long/replaced.ts';
import { formatCount, formatNumber } from '../../src/units.ts';
import { splitSettings } from '../../src/vad/settings.ts';
import { stopPlaying } from '../clips/timeline/store.ts';
import { api } from '../engine/client.ts';
import { inTurn } from '../engine/edits.ts';
import { refreshStatus, useDataset, useJobs } from '../engine/status.ts';
import { isCancelled } from '../engine/use-engine.ts';
import { choosePaths } from '../opening/choose-paths.ts';
import { ModelField, useModelStatus } from '../split/model-field.tsx';
import { changeDraft, noDraft, useDetection, useSplit } from '../split/store.ts';
import { useFilter } from '../state/clip-list.ts';
import { notify, notifyError } from '../state/notices.ts';
import { Button, Field, IconButton, numberBetween, ParsedInput, Segmented } from '../ui/controls.tsx';
import { cancelJob, describeProgress, JobBar } from '../ui/job-progress.tsx';
import { Dialog } from '../ui/layers.tsx';
import { Callout } from '../ui/states.tsx';
import { useModels } from './store.ts';
import { TextSplitResult, type TextSplits } from './text-split-result.tsx';

interface Props {
  recording: RecordingView;
  /** How many recordings pass the filter. */
  listed: number;
  onClose: () => void;
}

/** Aligns recordings with their plain transcripts, shows the clips and what is left out, and saves them as one edit. */
export function TextSplitDialog({ recording, listed, onClose }: Props) {
  const { key: dataset } = useDataset();
  const { id, clips, seconds } = recording;
  const [text, setText] = useState('');
  const [scope, setScope] = useState<'one' | 'all'>('one');
  const [filter, transcripts] = [useFilter(), useSplit((split) => split.transcripts)];
  const { settings } = useDetection();
  const { maxSeconds, targetSeconds } = settings;
  const model = useModels(({ ctc }) => ctc);
  const isReady = useModelStatus('ctc', model).data?.isReady;
  const job = useJobs().findLast(({ title }) => title === 'Listening to the recording');
  const hearing = { dataset, model, maxSeconds, targetSeconds };
  const align = useMutation({
    async mutationFn(): Promise<TextSplits> {
      if (scope === 'all') return api('previewTextSplits', { ...hearing, filter, transcripts });
      const split = await api('splitByText', { ...hearing, id, text: text.trim() || null });
      return { cuts: [{ ...split, id, seconds, lost: transcriptsLost(clips, seconds) }], uncut: [] };
    },
    onMutate: () => void setTimeout(() => void refreshStatus(), 100),
  });
  const save = useMutation({
    mutationFn: ({ cuts }: TextSplits) =>
      inTurn(() => {
        if (scope === 'all') return api('applyTextSplits', { ...hearing, filter, transcripts });
        const ids = clips.map((clip) => clip.id);
        return api('cutClip', { dataset, cut: { op: 'accept', id, ids, segments: cuts[0]!.clips } });
      }),
    onSuccess({ description }, { cuts }) {
      for (const cut of cuts) changeDraft(cut.id, () => ({ ...noDraft, mode: 'clips' }));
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
  const transcribed = split?.cuts.reduce((sum, { lost }) => sum + lost, 0) ?? 0;
  const count = split?.cuts.reduce((sum, cut) => sum + cut.clips.length, 0) ?? 0;
  const scopes = [
    { value: 'one', label: 'This recording' },
    { value: 'all', label: `All ${formatNumber(listed)} recordings` },
  ] as const;

  return (
    <Dialog
      title="Cut by its text"
      description="A speech model finds the text in the recording, which is cut at sentence ends and pauses. Each clip gets its own words."
      width={split ? 760 : 560}
      onClose={close}
    >
      <div className="stack draft-body">
        {split && <TextSplitResult splits={split} playable={id} />}
        {align.isPending && (
          <div className="stack" role="status">
            <JobBar job={job ?? { title: 'Listening', done: 0, total: null }} />
            <span className="muted number">{job?.done ? describeProgress(job) : 'Loading the model'}</span>
            <p className="note">If you cancel, the next try goes on from here.</p>
          </div>
        )}
        {!split && !align.isPending && (
          <>
            {listed > 1 && <Segmented label="Cut" value={scope} options={scopes} onChange={setScope} />}
            {scope === 'all' ? (
              <p className="note">
                Each is cut by the .txt file of the same name beside it, or else by its own transcript.
              </p>
            ) : (
              <div className="field model-field">
                <span>The transcript, as plain text</span>
                <div className="row">
                  <input
                    className="input"
                    aria-label="Transcript file"
                    placeholder="The .txt beside the recording, or else its own transcript"
                    spellCheck={false}
                    value={text}
                    onChange={({ target }) => setText(target.value)}
                  />
                  <IconButton kind="plain" icon={FolderOpen} label="Choose the transcript" onClick={browse} />
                </div>
              </div>
            )}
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
          <Button kind="primary" disabled={count === 0 || save.isPending} onClick={() => save.mutate(split)}>
            Make {formatCount(count, 'clip')}
          </Button>
        ) : (
          <Button kind="primary" disabled={!isReady || align.isPending} onClick={() => align.mutate()}>
            Align
          </Button>
        )}
      </div>
    </Dialog>
  );
}
