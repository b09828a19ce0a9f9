import { contextBridge, ipcRenderer, webUtils } from 'electron';
import type { DesktopBridge, MenuCommand } from '../src/api/desktop-bridge.ts';
import { channels } from './channels.ts';

// Paths can arrive before the page listens for them.
let unopened: string[] = [];
const keepForLater = (paths: string[]) => void (unopened = paths);
let open: (paths: string[]) => void = keepForLater;
ipcRenderer.on(channels.open, (_event, paths: string[]) => open(paths));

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
  onOpen(listener) {
    open = listener;
    if (unopened.length > 0) listener(unopened.splice(0));
    return () => void (open = keepForLater);
  },
};

contextBridge.exposeInMainWorld('earmarkDesktop', bridge);
