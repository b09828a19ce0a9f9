import { dirname, join } from 'node:path';
import { app, dialog, Menu, shell, type BrowserWindow, type MenuItemConstructorOptions } from 'electron';
import type { MenuCommand } from '../src/api/desktop-bridge.ts';
import type { Engine } from '../src/api/engine.ts';
import { installPaths } from '../src/install-paths.ts';
import { PROJECT_FILE } from '../src/project/project-file.ts';
import { channels } from './channels.ts';
import { installCommand, needsCommandInstalled } from './install-command.ts';
import { showDocument } from './window.ts';

const isMac = process.platform === 'darwin';

const chromiumLicences = join(isMac ? process.resourcesPath : dirname(process.execPath), 'LICENSES.chromium.html');

function showProject(window: BrowserWindow, { workspace }: Engine): void {
  if (workspace) shell.showItemInFolder(join(workspace.dataset.projects[0].folder, PROJECT_FILE));
  else void dialog.showMessageBox(window, { message: 'Open a dataset first. Its project holds your edits to it.' });
}

export function installMenu(window: BrowserWindow, engine: Engine): void {
  app.setAboutPanelOptions({
    applicationName: app.name,
    applicationVersion: app.getVersion(),
    copyright: 'Free software, with no warranty. See Help > Third-Party Notices.',
    iconPath: installPaths.icon,
  });
  const command = (label: string, name: MenuCommand, accelerator?: string): MenuItemConstructorOptions => ({
    label,
    accelerator,
    click: () => window.webContents.send(channels.menu, name),
  });
  const separator = { type: 'separator' } as const;
  const template: MenuItemConstructorOptions[] = [
    ...(isMac ? [{ role: 'appMenu' } as const] : []),
    {
      label: 'File',
      submenu: [
        command('Open Folder…', 'open-folder', 'CmdOrCtrl+O'),
        command('Open File…', 'open-file', 'CmdOrCtrl+Shift+O'),
        command('Open the Demo', 'open-demo'),
        separator,
        command('Export…', 'export', 'CmdOrCtrl+E'),
        { label: 'Show Project in Folder', click: () => showProject(window, engine) },
        command('Close Dataset', 'close'),
        separator,
        { role: isMac ? 'close' : 'quit' },
      ],
    },
    {
      label: 'Edit',
      submenu: [
        // The page handles Ctrl+Z itself, because it means something else while typing. On macOS, typing needs the roles.
        command('Undo Last Edit', 'undo'),
        command('Redo Last Edit', 'redo'),
        separator,
        ...(isMac
          ? ([
              { role: 'undo', label: 'Undo Typing' },
              { role: 'redo', label: 'Redo Typing' },
            ] as const)
          : []),
        { role: 'cut' },
        { role: 'copy' },
        { role: 'paste' },
        { role: 'selectAll' },
      ],
    },
    {
      label: 'View',
      submenu: [
        { role: 'zoomIn' },
        { role: 'zoomOut' },
        { role: 'resetZoom' },
        separator,
        { role: 'togglefullscreen' },
      ],
    },
    ...(isMac ? [{ role: 'windowMenu' } as const] : []),
    {
      label: 'Help',
      role: 'help',
      submenu: [
        command('Keyboard Shortcuts', 'shortcuts'),
        {
          label: 'Install the earmark Command',
          visible: needsCommandInstalled,
          click: () => void installCommand(window),
        },
        separator,
        { label: 'Third-Party Notices', click: () => showDocument('Third-party notices', installPaths.notices) },
        {
          label: "Chromium's Licences",
          visible: app.isPackaged,
          click: () => showDocument("Chromium's licences", chromiumLicences),
        },
        { role: 'about', visible: !isMac },
      ],
    },
  ];
  Menu.setApplicationMenu(Menu.buildFromTemplate(template));
}
