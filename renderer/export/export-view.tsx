import './export.css';
import { useMutation } from '@tanstack/react-query';
import { PackageOpen } from 'lucide-react';
import { formatCount } from '../../src/units.ts';
import { api, queryClient } from '../engine/client.ts';
import { inTurn } from '../engine/edits.ts';
import { useDataset } from '../engine/status.ts';
import { useEngine } from '../engine/use-engine.ts';
import { FolderField } from '../opening/folder-field.tsx';
import { notifyError } from '../state/notices.ts';
import { Button, Segmented } from '../ui/controls.tsx';
import { useSettled } from '../ui/hooks.ts';
import { Callout } from '../ui/states.tsx';
import { choose, useChoices, useExportRequest } from './choices.ts';
import { isQueued, showCluster, slurmWords, useCluster } from './cluster.ts';
import { ExportForm } from './export-form.tsx';
import { lastExportKey, useLastExport } from './last-export.ts';
import { Outcome } from './outcome.tsx';
import { Preview } from './preview.tsx';
import { SlurmJobs } from './slurm-jobs.tsx';

const pages = [
  { value: 'preview', label: 'Preview' },
  { value: 'last', label: 'Last export' },
] as const;

export function ExportView() {
  const { key: dataset } = useDataset();
  const request = useExportRequest();
  const settled = useSettled(request, 250);
  const lastHere = useLastExport();
  const running = lastHere?.state === 'running';
  const { place, slurm, showing: wanted } = useChoices();
  const cluster = useCluster(settled.folder);
  const offersSlurm = cluster.data?.hasSlurm === true && request.format !== 'source';
  const onSlurm = offersSlurm && place === 'slurm';
  const jobs = cluster.isPlaceholderData ? undefined : cluster.data;
  const queued = isQueued(jobs);
  const last = onSlurm && !running ? (jobs?.done ?? null) : lastHere;
  const showing = running ? 'last' : last ? wanted : 'preview';
  const preview = useEngine('previewExport', settled.folder.trim() === '' || running ? null : settled);
  const start = useMutation({
    mutationFn: () => inTurn(() => api('startExport', { dataset, ...request })),
    onSuccess(state) {
      queryClient.setQueryData(lastExportKey(dataset), state);
      choose({ folder: request.folder, showing: 'last' });
    },
    onError: notifyError,
  });

  const submit = useMutation({
    mutationFn: () => api('submitExport', { dataset, ...request, slurm: { ...slurm, sbatch: [slurm.sbatch] } }),
    onSuccess(view) {
      showCluster(request.folder, view);
      choose({ folder: request.folder, showing: 'last' });
    },
    onError: notifyError,
  });

  const showsLast = showing === 'last' && last !== null;
  const replacesPreview = showsLast && (running || last.state === 'done');
  const planned = preview.data;
  const repeatsRefusal = last?.state === 'failed' && last.message === planned?.refusal;
  const isAgain = last?.state === 'done' && last.folder === request.folder && last.report.format === request.format;
  const verb = !planned?.replaces ? 'Export' : isAgain ? 'Update with' : 'Replace with';
  const ready =
    planned?.refusal === null &&
    planned.clips > 0 &&
    !preview.stale &&
    settled === request &&
    !start.isPending &&
    !submit.isPending;
  const clips = planned ? formatCount(planned.clips, 'clip') : '';
  const busy = running ? 'Exporting…' : submit.isPending ? 'Submitting…' : queued ? 'Submitted' : null;
  const action = !onSlurm
    ? `${verb} ${clips}`
    : jobs?.status?.state === 'unfinished'
      ? 'Submit what is missing'
      : `Submit ${clips}`;
  const heading =
    running || queued ? 'In progress' : replacesPreview ? 'What the last export did' : 'What this export will write';
  return (
    <>
      <aside className="sidebar export-form" aria-label="Export settings">
        <header className="row">
          <h1 className="page-title">Export</h1>
        </header>
        <ExportForm
          request={request}
          offersSlurm={offersSlurm}
          defaultCodec={
            preview.request?.audio === null && preview.request.format === request.format
              ? planned?.resolved?.audio
              : undefined
          }
        />
        <footer className="stack">
          <FolderField
            label="Folder"
            kind="output-folder"
            value={request.folder}
            onChange={(folder) => choose({ folder })}
          />
          <Button
            kind="primary"
            icon={PackageOpen}
            disabled={!ready || queued}
            onClick={() => (onSlurm ? submit : start).mutate()}
          >
            {busy ?? action}
          </Button>
        </footer>
      </aside>
      <div className="page">
        <header className="row page-header">
          <h2 className="export-heading">{heading}</h2>
          {last?.state === 'done' && (
            <div className="push">
              <Segmented label="Show" value={showing} options={pages} onChange={(to) => choose({ showing: to })} />
            </div>
          )}
        </header>
        {cluster.error && <Callout tone="warning">Slurm's jobs cannot be shown. {cluster.error.message}</Callout>}
        {jobs?.status && !running && (jobs.status.state !== 'done' || (onSlurm && showsLast)) && (
          <SlurmJobs folder={settled.folder} status={jobs.status} />
        )}
        {showsLast && !queued && !repeatsRefusal && <Outcome last={last} />}
        {!replacesPreview && !queued && (
          <Preview answer={preview} folder={settled.folder} moreWords={onSlurm ? slurmWords(slurm) : []} />
        )}
      </div>
    </>
  );
}
