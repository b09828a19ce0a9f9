import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { DesktopBridge, MenuCommand } from '../src/api/desktop-bridge.ts';
import { channels } from './channels.ts';

const bridge: DesktopBridge = {
  choose: (kind) => ipcRenderer.invoke(channels.choose, kind) as Promise<string[]>,
  // Electron 25, which the packaged tests run on, has `File.path` and no `webUtils`; later versions are the reverse.
  pathOf: (file) => (file as File & { path?: string }).path ?? webUtils.getPathForFile(file),
  reveal: (path) => ipcRenderer.send(channels.reveal, path),
  onMenu(listener) {
    const forward = (_event: unknown, command: MenuCommand) => listener(command);
    ipcRenderer.on(channels.menu, forward);
    return () => void ipcRenderer.off(channels.menu, forward);
  },
};

contextBridge.exposeInMainWorld('earmarkDesktop', bridge);
