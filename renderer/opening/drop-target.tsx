import { FolderInput } from 'lucide-react';
import { useEffect, useState } from 'react';
import { desktop } from '../engine/client.ts';
import { openPaths, reportOpenFailure } from './open.ts';

const BROWSER_HIDES_PATHS =
  'A browser hides where dropped files are, and Earmark reads them in place. Use Open folder or Open file instead.';

function openDropped(files: File[]): void {
  if (!desktop) return reportOpenFailure(BROWSER_HIDES_PATHS);
  const paths = files.map((file) => desktop!.pathOf(file)).filter(Boolean);
  if (paths.length === 0) reportOpenFailure('What you dropped is not a file or folder on disk.');
  else openPaths(paths);
}

/** Lets a dataset be dropped anywhere on the window. */
export function DropTarget() {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const listeners = new AbortController();
    const on = (type: 'dragenter' | 'dragleave' | 'dragover' | 'drop', handle: (event: DragEvent) => void) => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes('Files')) return;
        event.preventDefault();
        handle(event);
      };
      window.addEventListener(type, listener, { signal: listeners.signal });
    };
    on('dragenter', () => setOver(true));
    on('dragover', () => setOver(true));
    on('dragleave', ({ relatedTarget }) => setOver(relatedTarget !== null));
    on('drop', ({ dataTransfer }) => {
      setOver(false);
      openDropped(Array.from(dataTransfer!.files));
    });
    return () => listeners.abort();
  }, []);

  if (!isOver) return null;
  return (
    <div className="drop-target state" onClick={() => setOver(false)}>
      <FolderInput />
      <h2>{desktop ? 'Drop to open' : 'Dropping works in the desktop app'}</h2>
      <p>{desktop ? 'A dataset’s folder, or its manifests, tables or shards.' : BROWSER_HIDES_PATHS}</p>
    </div>
  );
}
