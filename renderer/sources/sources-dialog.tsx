import './sources.css';
import { FilePlus2, FolderPlus, FolderSearch, RefreshCw, X } from 'lucide-react';
import type { DatasetStatus } from '../../src/api/responses.ts';
import { desktop } from '../engine/client.ts';
import { useDataset } from '../engine/status.ts';
import { askForColumns } from '../opening/column-question.ts';
import { openPaths } from '../opening/open.ts';
import { showDialog } from '../state/navigation.ts';
import { Button, IconButton } from '../ui/controls.tsx';
import { Dialog } from '../ui/layers.tsx';
import { asPrefix, baseName } from '../ui/paths.ts';
import { addSource, reloadSources } from './actions.ts';
import { MissingAudio, Relocations } from './relocate-dialog.tsx';

type Source = DatasetStatus['sources'][number];

/** The paths that open the dataset without this source. Null if it is the last, or came in a folder with others. */
function pathsWithout(source: Source, { paths, sources }: DatasetStatus): string[] | null {
  const opens = (opened: string, { path }: Source) => path === opened || path.startsWith(asPrefix(opened));
  const isItsOwn = (opened: string) => sources.every((each) => opens(opened, each) === (each === source));
  const rest = paths.filter((opened) => !isItsOwn(opened));
  return rest.length > 0 && rest.length < paths.length ? rest : null;
}

function Reveal({ path }: { path: string }) {
  return (
    desktop && <IconButton icon={FolderSearch} label="Show in file manager" onClick={() => desktop!.reveal(path)} />
  );
}

function SourceRow({ source }: { source: Source }) {
  const { path, format, canMapColumns } = source;
  const rest = pathsWithout(source, useDataset());
  return (
    <li className="row place">
      <div>
        <p className="row">
          <strong className="truncate">{baseName(path)}</strong> <span className="badge">{format}</span>
        </p>
        <p className="note">{path}</p>
      </div>
      {canMapColumns && <Button onClick={() => askForColumns(source)}>Columns…</Button>}
      <Reveal path={path} />
      {rest && <IconButton icon={X} label="Close this source" onClick={() => openPaths(rest)} />}
    </li>
  );
}

export function SourcesDialog() {
  const { key, sources, projectFolder } = useDataset();
  return (
    <Dialog
      title="Sources"
      description="Earmark never writes to them. A manifest that changes is read again by itself, and your edits are kept."
      width={720}
      onClose={() => showDialog(null)}
    >
      <div className="row">
        <Button icon={FolderPlus} onClick={() => addSource('folder')}>
          Add folder…
        </Button>
        <Button icon={FilePlus2} onClick={() => addSource('files')}>
          Add file…
        </Button>
        <Button className="push" icon={RefreshCw} onClick={() => reloadSources(key)}>
          Reload
        </Button>
      </div>
      <ul aria-label="Sources">
        {sources.map((source) => (
          <SourceRow key={source.path} source={source} />
        ))}
      </ul>
      <MissingAudio />
      <Relocations />
      <section aria-label="Project folder">
        <h3 className="eyebrow">Project folder</h3>
        <div className="row place">
          <div>
            <p>
              {sources.length > 1
                ? 'Holds the recipe and the first source’s edits. Each source has a folder of its own.'
                : 'Holds your edits and the recipe.'}
            </p>
            <p className="note">{projectFolder}</p>
          </div>
          <Reveal path={projectFolder} />
        </div>
      </section>
    </Dialog>
  );
}
