import './draft.css';
import { useState } from 'react';
import type { DraftResponses } from '../../src/api/draft-methods.ts';
import { describeLanguages } from '../../src/draft/report.ts';
import { formatCount, formatDuration, formatNumber } from '../../src/units.ts';
import { useDataset, useJobs } from '../engine/status.ts';
import { useEngine } from '../engine/use-engine.ts';
import { askForFix } from '../fixes/request.ts';
import { ModelField, useModelStatus } from '../split/model-field.tsx';
import { flagChip, pickedChip, showClips, useFilter } from '../state/clip-list.ts';
import { showDialog } from '../state/navigation.ts';
import { Button, Checkbox, Field, Segmented } from '../ui/controls.tsx';
import { cancelJob, describeProgress, JobBar } from '../ui/job-progress.tsx';
import { Dialog } from '../ui/layers.tsx';
import { Stat } from '../ui/page.tsx';
import { Callout } from '../ui/states.tsx';
import { startDrafting, useDrafting, useModels } from './store.ts';

const kinds = [
  { value: 'whisper', label: 'Whisper' },
  { value: 'ctc', label: 'CTC' },
] as const;
const notes = {
  whisper: 'Writes case, punctuation and digits, in 99 languages. It may tidy up or invent words.',
  ctc: 'Writes what it hears in lower case, in one language. It is quicker on short clips, and may misspell.',
};

function Outcome({ report }: { report: DraftResponses['draft'] }) {
  const { drafted, remaining, model, undrafted } = report;
  const languages = describeLanguages(report.languages);
  return (
    <>
      <Callout tone={drafted > 0 ? 'success' : 'info'}>
        Drafted {formatCount(drafted, 'clip')} with {model}.
        {remaining > 0 && ` It was cancelled with ${formatNumber(remaining)} to go.`}
      </Callout>
      {languages && (
        <Callout tone="warning">
          Languages: {languages}. If that is wrong, name the language and draft them again.
        </Callout>
      )}
      {undrafted.map(({ code, title, count, clips }) => (
        <Callout
          key={code}
          tone={code === 'broken' ? 'warning' : 'info'}
          action={
            <button
              className="link"
              onClick={() =>
                showClips(
                  pickedChip(
                    title,
                    clips.map(({ id }) => id),
                  ),
                  { alone: true },
                )
              }
            >
              Show
            </button>
          }
        >
          {formatCount(count, 'clip')} got no draft. {title}.
        </Callout>
      ))}
    </>
  );
}

export function DraftDialog() {
  const { key: dataset } = useDataset();
  const filter = useFilter();
  const { kind, ...sources } = useModels();
  const { language, report, error, ...drafting } = useDrafting();
  const [redraft, setRedraft] = useState(false);
  const status = useModelStatus(kind, sources[kind]).data;
  const counts = useEngine('draftCounts', { filter }).data;
  const job = useJobs().findLast(({ title }) => title === 'Drafting');
  const isRunning = drafting.isRunning || job !== undefined;
  const drafts = counts?.drafts.clips ?? 0;
  const due = (counts?.untranscribed.clips ?? 0) + (redraft ? drafts : 0);
  const close = () => showDialog(null);
  function start() {
    const chosen = (kind === 'whisper' && language.trim()) || null;
    void startDrafting({ dataset, filter, model: status!.source, language: chosen, redraft });
  }

  return (
    <Dialog
      title={filter.length > 0 ? 'Draft the listed clips that have no text' : 'Draft the missing transcripts'}
      description="A model writes them on this machine. Each is marked as model-labelled, here and in exports, until you edit or accept it."
      width={560}
      focus="[role=radio][aria-checked=true], input:checked"
      onClose={close}
    >
      <div className="stack draft-body">
        <div className="stats">
          {(['untranscribed', 'drafts'] as const).map((name) => (
            <Stat
              key={name}
              label={name === 'drafts' ? 'Drafts to review' : 'Without text'}
              value={counts ? formatNumber(counts[name].clips) : '…'}
              detail={counts && formatDuration(counts[name].seconds)}
              onClick={() =>
                showClips(name === 'drafts' ? flagChip('Model-labelled', 'draft') : flagChip('Without text', name))
              }
            />
          ))}
        </div>
        {isRunning ? (
          <div className="stack" role="status">
            <JobBar job={job ?? { title: 'Drafting', done: 0, total: null }} />
            <span className="muted number">{job?.done ? describeProgress(job) : 'Loading the model'}</span>
            <p className="note">You can close this and go on working. Stopping keeps the drafts so far.</p>
          </div>
        ) : (
          <>
            {report && <Outcome report={report} />}
            {error && <Callout tone="danger">{error.message}</Callout>}
            <div className="field">
              <Segmented
                label="Kind of model"
                value={kind}
                options={kinds}
                onChange={(to) => useModels.setState({ kind: to })}
              />
              <p className="note">{notes[kind]}</p>
            </div>
            <ModelField
              key={kind}
              kind={kind}
              source={sources[kind]}
              onChange={(to) => useModels.setState({ [kind]: to })}
            />
            {kind === 'whisper' && (
              <Field label="Language, such as fr or French">
                <input
                  className="input"
                  placeholder="The clip’s own, or else what the model hears"
                  spellCheck={false}
                  value={language}
                  onChange={({ target }) => useDrafting.setState({ language: target.value })}
                />
              </Field>
            )}
            {drafts > 0 && (
              <Checkbox checked={redraft} onChange={({ target }) => setRedraft(target.checked)}>
                Also replace the drafts that have not been accepted
              </Checkbox>
            )}
          </>
        )}
      </div>
      <div className="row dialog-actions">
        {drafts > 0 && !isRunning && (
          <Button className="draft-aside" onClick={() => askForFix({ filter, kind: 'accept-drafts' })}>
            Accept {formatCount(drafts, 'draft')}…
          </Button>
        )}
        <Button onClick={close}>Close</Button>
        {isRunning ? (
          <Button disabled={!job} onClick={() => cancelJob(job!.id)}>
            Stop
          </Button>
        ) : (
          <Button kind="primary" disabled={due === 0 || !status?.isReady} onClick={start}>
            {due > 0 ? `Draft ${formatCount(due, 'clip')}` : 'Draft'}
          </Button>
        )}
      </div>
    </Dialog>
  );
}
