// The desktop host. It owns the engine and serves the page and the API on app://, so no port is opened.
import { join } from 'node:path';
import { app, dialog, protocol, session, type BrowserWindow } from 'electron';
import { createApp } from '../src/api/app.ts';
import { Engine } from '../src/api/engine.ts';
import { Runtime } from '../src/jobs/runtime.ts';
import { handleBridgeCalls } from './dialogs.ts';
import { installMenu } from './menu.ts';
import { becomeOnlyInstance, listenForPaths } from './opened-paths.ts';
import { withRememberedState } from './window-state.ts';
import { createWindow, SCHEME } from './window.ts';

// This must happen before `ready`.
protocol.registerSchemesAsPrivileged([
  { scheme: SCHEME, privileges: { standard: true, secure: true, supportFetchAPI: true, stream: true } },
]);
// Only the engine uses the network, to fetch a model. Chromium is left no way to, whatever a later version tries.
app.commandLine.appendSwitch('host-resolver-rules', 'MAP * ~NOTFOUND');
app.commandLine.appendSwitch('no-proxy-server');

const engine = new Engine(new Runtime());
app.setPath('userData', join(engine.runtime.home, 'window'));

function start(): BrowserWindow {
  const { fetch } = createApp(engine);
  protocol.handle(SCHEME, (request) => fetch(request));
  session.defaultSession.setPermissionRequestHandler((_contents, permission, answer) =>
    answer(permission === 'clipboard-sanitized-write'),
  );
  // Its dictionaries are downloaded, and Earmark does not touch the network.
  session.defaultSession.setSpellCheckerEnabled(false);
  session.defaultSession.setSpellCheckerLanguages([]);
  handleBridgeCalls();
  const window = withRememberedState(createWindow);
  installMenu(window, engine);
  confirmClosingDuringExport(window);
  window.on('closed', () => app.quit());
  return window;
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

if (becomeOnlyInstance()) {
  app.once('will-quit', (event) => {
    event.preventDefault();
    void engine.shutDown().finally(() => app.exit());
  });
  void app.whenReady().then(start).then(listenForPaths());
} else app.exit();
