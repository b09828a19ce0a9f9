import { BrowserWindow, nativeTheme } from 'electron';
import { installPaths } from '../src/install-paths.ts';

export const SCHEME = 'app';
const HOST = 'earmark';

/** Node gives app:// URLs the origin "null", so protocol and host are compared instead. */
export function isOwnPage(url: string): boolean {
  const { protocol, host } = new URL(url);
  return protocol === `${SCHEME}:` && host === HOST;
}

export function createWindow(): BrowserWindow {
  const window = new BrowserWindow({
    title: 'Earmark',
    icon: installPaths.icon,
    width: 1440,
    height: 900,
    minWidth: 1024,
    minHeight: 640,
    backgroundColor: nativeTheme.shouldUseDarkColors ? '#131417' : '#ffffff',
    autoHideMenuBar: true,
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
