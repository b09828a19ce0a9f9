// The deb and the Windows installer put `earmark` on the PATH. A dmg and an AppImage run no installer, so the menu does.
import { execFile } from 'node:child_process';
import { lstat, mkdir, rm, symlink } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { app, dialog, type BrowserWindow } from 'electron';
import { messageOf } from '../src/errors.ts';

const isMac = process.platform === 'darwin';
const { APPIMAGE, EARMARK_COMMAND } = process.env;
const appImage = APPIMAGE === EARMARK_COMMAND ? APPIMAGE : undefined;

export const needsCommandInstalled = app.isPackaged && (isMac || appImage !== undefined);

async function linkOnMac(): Promise<string> {
  if (!app.isInApplicationsFolder()) throw new Error('Move Earmark to the Applications folder first.');
  const link = '/usr/local/bin/earmark';
  const script = `on run paths
    do shell script "mkdir -p ${dirname(link)} && ln -sf " & quoted form of item 1 of paths & " ${link}" with administrator privileges
  end run`;
  await promisify(execFile)('osascript', ['-e', script, join(process.resourcesPath, 'bin/earmark')]);
  return link;
}

async function linkAppImage(file: string): Promise<string> {
  const link = join(app.getPath('home'), '.local/bin/earmark');
  await mkdir(dirname(link), { recursive: true });
  // An earlier link is replaced, but never a file of the user's own.
  if ((await lstat(link).catch(() => null))?.isSymbolicLink()) await rm(link);
  await symlink(file, link);
  return link;
}

export async function installCommand(window: BrowserWindow): Promise<void> {
  const outcome = await (appImage ? linkAppImage(appImage) : linkOnMac()).then(
    (link) => ({ message: 'The earmark command is installed.', detail: `It is ${link}. Try: earmark --help` }),
    (error: unknown) => ({
      type: 'error' as const,
      message: 'The earmark command was not installed.',
      detail: messageOf(error),
    }),
  );
  await dialog.showMessageBox(window, outcome);
}
