// The desktop host. It owns the engine and serves the page and the API on app://, so no port is opened.
import { app, BrowserWindow, dialog, protocol, session } from 'electron';
import { createApp } from '../src/api/app.ts';
import { Engine } from '../src/api/engine.ts';
import { messageOf } from '../src/errors.ts';
import { Runtime } from '../src/jobs/runtime.ts';
import { handleBridgeCalls } from './dialogs.ts';
import { installMenu } from './menu.ts';
import { createWindow, SCHEME } from './window.ts';

// This must happen before `ready`.
protocol.registerSchemesAsPrivileged([
  { scheme: SCHEME, privileges: { standard: true, secure: true, supportFetchAPI: true, stream: true } },
]);

const engine = new Engine(new Runtime());
app.setPath('userData', `${engine.runtime.home}/window`);

function start(): void {
  const { fetch } = createApp(engine);
  protocol.handle(SCHEME, (request) => fetch(request));
  session.defaultSession.setPermissionRequestHandler((_contents, permission, answer) =>
    answer(permission === 'clipboard-sanitized-write'),
  );
  // Its dictionaries are downloaded, and Earmark does not touch the network.
  session.defaultSession.setSpellCheckerEnabled(false);
  session.defaultSession.setSpellCheckerLanguages([]);
  handleBridgeCalls();
  installMenu();
  confirmClosingDuringExport(createWindow());

  const paths = process.argv
    .slice(1)
    .filter((argument) => !argument.startsWith('-'))
    .slice(app.isPackaged ? 0 : 1);
  if (paths.length > 0)
    engine
      .open(paths)
      .catch((error: unknown) => dialog.showErrorBox('The dataset could not be opened', messageOf(error)));
}

function confirmClosingDuringExport(window: BrowserWindow): void {
  window.on('close', (event) => {
    if (!engine.isExporting) return;
    const choice = dialog.showMessageBoxSync(window, {
      type: 'question',
      message: 'An export is still running.',
      detail: 'If you quit now, it is cancelled and nothing is written. Your edits are already saved.',
      buttons: ['Keep exporting', 'Quit'],
      cancelId: 0,
    });
    if (choice === 0) event.preventDefault();
  });
}

app.on('window-all-closed', () => app.quit());
app.once('will-quit', (event) => {
  event.preventDefault();
  void engine.shutDown().finally(() => app.exit());
});
void app.whenReady().then(start);
