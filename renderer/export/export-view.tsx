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
import { choose, useChoices, useExportRequest } from './choices.ts';
import { ExportForm } from './export-form.tsx';
import { lastExportKey, useLastExport } from './last-export.ts';
import { Outcome } from './outcome.tsx';
import { Preview } from './preview.tsx';

const pages = [
  { value: 'preview', label: 'Preview' },
  { value: 'last', label: 'Last export' },
] as const;

export function ExportView() {
  const { key: dataset } = useDataset();
  const request = useExportRequest();
  const settled = useSettled(request, 250);
  const last = useLastExport();
  const running = last?.state === 'running';
  const showing = useChoices((choices) => (running ? 'last' : last ? choices.showing : 'preview'));
  const preview = useEngine('previewExport', settled.folder.trim() === '' || running ? null : settled);
  const start = useMutation({
    mutationFn: () => inTurn(() => api('startExport', { dataset, ...request })),
    onSuccess(state) {
      queryClient.setQueryData(lastExportKey(dataset), state);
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
    planned?.refusal === null && planned.clips > 0 && !preview.stale && settled === request && !start.isPending;
  return (
    <>
      <aside className="sidebar export-form" aria-label="Export settings">
        <header className="row">
          <h1 className="page-title">Export</h1>
        </header>
        <ExportForm
          request={request}
          defaultCodec={preview.request?.audio === null ? planned?.resolved?.audio : undefined}
        />
        <footer className="stack">
          <FolderField
            label="Folder"
            kind="output-folder"
            value={request.folder}
            onChange={(folder) => choose({ folder })}
          />
          <Button kind="primary" icon={PackageOpen} disabled={!ready} onClick={() => start.mutate()}>
            {running ? 'Exporting…' : `${verb} ${planned ? formatCount(planned.clips, 'clip') : ''}`}
          </Button>
        </footer>
      </aside>
      <div className="page">
        <header className="row page-header">
          <h2 className="export-heading">
            {!replacesPreview ? 'What this export will write' : running ? 'In progress' : 'What the last export did'}
          </h2>
          {last?.state === 'done' && (
            <div className="push">
              <Segmented label="Show" value={showing} options={pages} onChange={(to) => choose({ showing: to })} />
            </div>
          )}
        </header>
        {showsLast && !repeatsRefusal && <Outcome last={last} />}
        {!replacesPreview && <Preview answer={preview} folder={settled.folder} />}
      </div>
    </>
  );
}
