import { useEffect } from 'react';
import { ApiError } from '../src/api/wire.ts';
import { DatasetContext, JobsContext, useStatus } from './engine/status.ts';
import { ColumnsDialog } from './opening/columns-dialog.tsx';
import { DropTarget } from './opening/drop-target.tsx';
import { PathPicker } from './opening/path-picker.tsx';
import { useCommands } from './shell/commands.ts';
import { KeysDialog } from './shell/keys-dialog.tsx';
import { Notices } from './shell/notices.tsx';
import { Shell } from './shell/shell.tsx';
import { useStoresReadyFor } from './state/dataset-store.ts';
import { Loading } from './ui/states.tsx';
import { Welcome } from './welcome/welcome.tsx';

export function App() {
  const { data: status, error } = useStatus();
  const dataset = status?.dataset;
  const name = dataset?.name;
  const storesReady = useStoresReadyFor(dataset?.key);
  useCommands();
  useEffect(() => {
    document.title = name ? `${name} – Earmark` : 'Earmark';
  }, [name]);

  return (
    <>
      {error && (
        <div className="disconnected" role="alert">
          {error instanceof ApiError
            ? error.message
            : 'Earmark is not answering. Saved edits are on disk, and this page keeps trying to reconnect.'}
        </div>
      )}
      {!status && !error && <Loading title="Starting" />}
      {status && !dataset && <Welcome version={status.version} />}
      {dataset && storesReady && (
        <DatasetContext value={dataset}>
          <JobsContext value={status.jobs}>
            <Shell key={dataset.key} />
          </JobsContext>
        </DatasetContext>
      )}
      <DropTarget />
      <ColumnsDialog />
      <PathPicker />
      <KeysDialog />
      <Notices />
    </>
  );
}
