import { BrowserWindow, Menu, type MenuItemConstructorOptions } from 'electron';
import type { MenuCommand } from '../src/api/desktop-bridge.ts';
import { channels } from './channels.ts';

const isMac = process.platform === 'darwin';

function command(label: string, name: MenuCommand, accelerator?: string): MenuItemConstructorOptions {
  return { label, accelerator, click: () => BrowserWindow.getAllWindows()[0]?.webContents.send(channels.menu, name) };
}

export function installMenu(): void {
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
    { role: 'help', submenu: [command('Keyboard Shortcuts', 'shortcuts')] },
  ];
  Menu.setApplicationMenu(Menu.buildFromTemplate(template));
}
