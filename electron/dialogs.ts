import { dirname, join } from 'node:path';
import {
  app,
  BrowserWindow,
  dialog,
  ipcMain,
  shell,
  type IpcMainEvent,
  type IpcMainInvokeEvent,
  type OpenDialogOptions,
} from 'electron';
import type { DesktopBridge } from '../src/api/desktop-bridge.ts';
import { channels } from './channels.ts';
import { isOwnPage } from './window.ts';

type Kind = Parameters<DesktopBridge['choose']>[0];

const recipeFilters = [{ name: 'Recipes', extensions: ['json'] }];

// Windows and Linux cannot pick files and folders in one dialog.
const openDialogs: Record<Exclude<Kind, 'new-recipe'>, OpenDialogOptions> = {
  folder: { title: 'Open a dataset folder', properties: ['openDirectory'] },
  files: { title: 'Open manifests, tables or shards', properties: ['openFile', 'multiSelections'] },
  'output-folder': { title: 'Export to', properties: ['openDirectory', 'createDirectory'] },
  'audio-folder': { title: 'Where the audio is now', properties: ['openDirectory'] },
  recipe: { title: 'Open a recipe', properties: ['openFile'], filters: recipeFilters },
};

const isFromPage = ({ senderFrame }: IpcMainEvent | IpcMainInvokeEvent) =>
  senderFrame !== null && isOwnPage(senderFrame.url);

export function handleBridgeCalls(): void {
  let defaultPath = app.getPath('home');

  async function choose(window: BrowserWindow, kind: Kind): Promise<string[]> {
    if (kind !== 'new-recipe')
      return (await dialog.showOpenDialog(window, { ...openDialogs[kind], defaultPath })).filePaths;
    const options = {
      title: 'Share the recipe',
      defaultPath: join(defaultPath, 'recipe.json'),
      filters: recipeFilters,
    };
    const { filePath } = await dialog.showSaveDialog(window, options);
    return filePath ? [filePath] : [];
  }

  ipcMain.handle(channels.choose, async (event, kind: Kind) => {
    const window = BrowserWindow.fromWebContents(event.sender);
    const paths = window && isFromPage(event) ? await choose(window, kind) : [];
    if (paths[0]) defaultPath = dirname(paths[0]);
    return paths;
  });
  ipcMain.on(channels.reveal, (event, path: unknown) => {
    if (isFromPage(event) && typeof path === 'string') shell.showItemInFolder(path);
  });
}
