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

const saveDialogs = {
  'new-recipe': { title: 'Share the recipe', name: 'recipe.json', filters: recipeFilters },
  'new-report': {
    title: 'Save the report',
    name: 'audit.html',
    filters: [{ name: 'Web pages', extensions: ['html'] }],
  },
};
const isForSaving = (kind: Kind): kind is keyof typeof saveDialogs => kind in saveDialogs;

// Windows and Linux cannot pick files and folders in one dialog.
const openDialogs: Record<Exclude<Kind, keyof typeof saveDialogs>, OpenDialogOptions> = {
  folder: { title: 'Open a dataset folder', properties: ['openDirectory'] },
  files: { title: 'Open manifests, tables or shards', properties: ['openFile', 'multiSelections'] },
  'output-folder': { title: 'Export to', properties: ['openDirectory', 'createDirectory'] },
  'audio-folder': { title: 'Where the audio is now', properties: ['openDirectory'] },
  'sound-file': { title: 'Choose a sound or a manifest', properties: ['openFile'] },
  'sound-folder': { title: 'Choose a folder of sounds', properties: ['openDirectory'] },
  'model-folder': { title: 'The folder that holds the model', properties: ['openDirectory'] },
  'text-file': { title: 'Choose the transcript', properties: ['openFile'] },
  recipe: { title: 'Open a recipe', properties: ['openFile'], filters: recipeFilters },
};

const isFromPage = ({ senderFrame }: IpcMainEvent | IpcMainInvokeEvent) =>
  senderFrame !== null && isOwnPage(senderFrame.url);

export function handleBridgeCalls(): void {
  let defaultPath = app.getPath('home');

  async function choose(window: BrowserWindow, kind: Kind): Promise<string[]> {
    if (!isForSaving(kind))
      return (await dialog.showOpenDialog(window, { ...openDialogs[kind], defaultPath })).filePaths;
    const { name, ...options } = saveDialogs[kind];
    const { filePath } = await dialog.showSaveDialog(window, { ...options, defaultPath: join(defaultPath, name) });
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
