import { pathToFileURL } from 'node:url';
import { BrowserWindow, nativeTheme, type Rectangle } from 'electron';
import { installPaths } from '../src/install-paths.ts';

export const SCHEME = 'app';
const HOST = 'earmark';

/** Node gives app:// URLs the origin "null", so protocol and host are compared instead. */
export function isOwnPage(url: string): boolean {
  const { protocol, host } = new URL(url);
  return protocol === `${SCHEME}:` && host === HOST;
}

export function createWindow(bounds: Rectangle): BrowserWindow {
  const window = new BrowserWindow({
    title: 'Earmark',
    icon: installPaths.icon,
    ...bounds,
    minWidth: 1024,
    minHeight: 640,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#131417' : '#ffffff',
    webPreferences: {
      preload: installPaths.preload,
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      spellcheck: false,
    },
  });
  window.webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  window.webContents.on('will-navigate', (event, url) => {
    if (!isOwnPage(url)) event.preventDefault();
  });
  void window.loadURL(`${SCHEME}://${HOST}/`);
  return window;
}

/** Shows one of the app's own files, with no way onwards from it. */
export function showDocument(title: string, file: string): void {
  const window = new BrowserWindow({
    title,
    icon: installPaths.icon,
    width: 1024,
    height: 720,
    webPreferences: { sandbox: true, spellcheck: false },
  });
  window.removeMenu();
  window.on('page-title-updated', (event) => event.preventDefault());
  window.webContents.setWindowOpenHandler(() => ({ action: 'deny' }));
  window.webContents.on('will-navigate', (event) => event.preventDefault());
  void window.loadURL(pathToFileURL(file).href);
}
