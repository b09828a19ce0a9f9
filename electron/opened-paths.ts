// What the system asks the app to open: its arguments, those of a second start, and files from macOS's Finder and Dock.
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { app, type BrowserWindow } from 'electron';
import { channels } from './channels.ts';

/** macOS sends files that were dropped together one by one. Those that come within this time are opened together. */
const SAME_DROP_MS = 100;

/** Linux's file managers may pass file: URLs. Outside a package, the first argument is the app itself. */
const ownPaths = process.argv
  .slice(1)
  .filter((argument) => !argument.startsWith('-'))
  .slice(app.isPackaged ? 0 : 1)
  .map((argument) => (argument.startsWith('file:///') ? fileURLToPath(argument) : resolve(argument)));

/** False if Earmark is running already, in which case it has been handed this start's paths. */
export function becomeOnlyInstance(): boolean {
  // On Linux, Electron loses data that holds text outside ASCII.
  return app.requestSingleInstanceLock({ paths: Buffer.from(JSON.stringify(ownPaths)).toString('base64') });
}

/** To be called before `ready`. Paths wait until the page of the window that is given to the result has loaded. */
export function listenForPaths(): (window: BrowserWindow) => void {
  let waiting = ownPaths;
  let loaded: BrowserWindow | undefined;

  function deliver(): void {
    if (!loaded || loaded.isDestroyed()) return;
    if (loaded.isMinimized()) loaded.restore();
    loaded.focus();
    if (waiting.length > 0) loaded.webContents.send(channels.open, waiting);
    waiting = [];
  }

  app.on('second-instance', (_event, _arguments, _folder, data) => {
    waiting = JSON.parse(Buffer.from((data as { paths: string }).paths, 'base64').toString()) as string[];
    deliver();
  });
  app.on('open-file', (event, path) => {
    event.preventDefault();
    waiting = [...waiting, path];
    setTimeout(deliver, SAME_DROP_MS);
  });
  return (window) =>
    window.webContents.once('did-finish-load', () => {
      loaded = window;
      if (waiting.length > 0) deliver();
    });
}
