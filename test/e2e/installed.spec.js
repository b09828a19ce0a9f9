// What makes the packaged app an installed one. Every test of it also fails if it touches the network: see app.js.
import { once } from 'node:events';
import { readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { FuseV1Options } from '@electron/fuses';
import { expect } from '@playwright/test';
import { test } from './app.js';
import { runPackaged } from './hosts.js';
import { packaged } from './packaged-app.js';

const { env, platform, arch } = process;
const shipped = (...path) => join(packaged('resources'), 'app', ...path);

test.use({ awkward: true });

test('it carries only what this system runs, with its fuses set', () => {
  const files = readdirSync(shipped(), { recursive: true }).filter((file) => statSync(shipped(file)).isFile());
  expect(files.filter((file) => /\.(map|tsx?|meta\.json)$|webgpu/.test(file))).toEqual([]);
  const binaries = files.filter((file) => /\.(node|dll|dylib|so[.\d]*)$/.test(file) && !file.includes('@tensorflow'));
  expect(binaries.filter((file) => file.endsWith('.node'))).toHaveLength(4);
  expect(binaries.filter((file) => !file.includes(platform) || !file.includes(arch))).toEqual([]);

  const fuses = JSON.parse(env.EARMARK_SHIPPED_FUSES);
  const stateOf = (name) => String.fromCharCode(fuses[FuseV1Options[name]]);
  const names = ['RunAsNode', 'EnableNodeOptionsEnvironmentVariable', 'EnableNodeCliInspectArguments'];
  expect(names.map(stateOf)).toEqual(['1', '0', '0']);
});

if (env.EARMARK_PACKAGED_APP?.endsWith('.deb')) {
  test('the deb ties project files to the app', () => {
    const read = (path) => readFileSync(join(env.EARMARK_APP_COPY, 'usr/share', path), 'utf8');
    expect(read('applications/earmark.desktop')).toContain('Exec=/opt/Earmark/earmark --window %U\n');
    expect(read('applications/earmark.desktop')).toContain('MimeType=application/x-earmark-project;\n');
    expect(read('mime/packages/earmark.xml')).toMatch(/application\/x-earmark-project.*\s*<glob pattern="\*\.earmark"/);
  });
}

async function provokeRequests(app) {
  const server = createServer((_, response) => response.writeHead(404).end());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const place = `127.0.0.1:${server.address().port}`;
  await app.host.main.evaluate(async ({ net, session: { defaultSession } }, url) => {
    await fetch(url);
    // macOS has dictionaries of its own.
    if (process.platform === 'darwin') return net.fetch(`${url}en.bdic`).catch(() => {});
    defaultSession.setSpellCheckerDictionaryDownloadURL(url);
    defaultSession.setSpellCheckerEnabled(true);
    defaultSession.setSpellCheckerLanguages(['en-GB']);
    await new Promise((resolve) => defaultSession.once('spellcheck-dictionary-download-failure', resolve));
  }, `http://${place}/`);
  await app.stop();
  server.close().closeAllConnections();
  const seen = app.unaskedNetworkUse();
  expect(seen.filter((each) => !each.includes(place))).toEqual([]);
  expect(seen).toContainEqual(expect.stringMatching(/\.bdic$/));
  if (platform === 'linux') expect(seen).toContain(place);
  for (const name of readdirSync(app.folder)) if (/log$/.test(name)) rmSync(join(app.folder, name));
}

test('one window opens what is double-clicked, shows its notices, and comes back where it was', async ({ app }) => {
  const resize = { x: 0, y: 50, width: 1024, height: 640 };
  const mainWindow = (action, value) =>
    app.host.main.evaluate(
      ({ BrowserWindow }, [action, value]) => BrowserWindow.getAllWindows()[0][action](value),
      [action, value],
    );

  await test.step('the app is not root, and cannot write to the dataset', async () => {
    await expect(app.button(/^Try the demo/)).toBeVisible();
    const write = (_, file) => process.mainModule.require('fs').appendFileSync(file, '');
    await expect(app.host.main.evaluate(write, app.manifest)).rejects.toThrow(/EACCES|EPERM/);
  });

  const project = join(app.folder, 'projet été');
  const text = 'Activé, déjà.';
  await test.step('the command edits a project, and a second start hands it to the first', async () => {
    const edit = app.run(
      'edit',
      app.manifest,
      'allison/at-tone-time-exactly.flac',
      '--text',
      text,
      '--project',
      project,
    );
    expect(edit.status, edit.stderr).toBe(0);
    // A file manager on Linux runs the desktop entry's command. Elsewhere the path is relative, as from a terminal.
    const [part, ...args] =
      platform === 'linux'
        ? ['command', '--window', pathToFileURL(join(project, 'project.earmark')).href]
        : ['executable', join('projet été', 'project.earmark')];
    const second = runPackaged(part, args, { env: app.account.env, cwd: app.folder });
    expect(second.status, second.stderr).toBe(0);
    await expect(app.transcript).toHaveValue(text);
    await mainWindow('setBounds', resize);
    await expect.poll(() => mainWindow('getBounds')).toMatchObject({ width: resize.width, height: resize.height });
  });
  const bounds = await mainWindow('getBounds');

  await test.step('the Help menu shows notices for all that is shipped', async () => {
    const opened = app.host.nextWindow();
    await app.host.chooseMenuItem('Third-Party Notices');
    await (await opened).waitForLoadState();
    const notices = await (await opened).locator('pre').textContent();
    const natives = readdirSync(shipped('node_modules'), { recursive: true })
      .filter((file) => /^(@[^\\/]+[\\/])?[^\\/]+[\\/]package\.json$/.test(file))
      .map((file) => JSON.parse(readFileSync(shipped('node_modules', file), 'utf8')).name);
    expect(natives).toContain('onnxruntime-node');
    for (const name of [...natives, 'react', 'zod', '@fontsource-variable/inter', '@echogarden/fvad-wasm', 'FFmpeg'])
      expect(notices).toContain(`=\n${name} `);
    for (const words of ['GNU GENERAL PUBLIC LICENSE', 'Offer: ', '--enable-gpl', '© 2003-2010 Allison Smith'])
      expect(notices).toContain(words);
    expect(notices).not.toMatch(/=\n(eslint|vitest|@tensorflow\/tfjs-backend-webgpu) /);
  });

  await test.step('started on a link to the project, it opens it in the same place', async () => {
    await app.stop();
    // Windows resolves a shortcut itself, and lets few users make links.
    let file = join(project, 'project.earmark');
    if (platform !== 'win32') symlinkSync(file, (file = join(app.folder, 'lien.earmark')));
    await app.start([file]);
    await expect(app.transcript).toHaveValue(text);
    expect(await mainWindow('getBounds')).toEqual(bounds);
  });

  await test.step('what cannot be opened is explained in the window', async () => {
    const stray = join(app.folder, 'stray.earmark');
    writeFileSync(stray, '');
    // This is how macOS passes a file.
    await app.host.main.evaluate(({ app }, path) => app.emit('open-file', { preventDefault() {} }, path), stray);
    await expect(app.page.getByText("is not in its project's folder")).toBeVisible();
  });

  await test.step('the watch on the network sees a dictionary, or a request from Node, when one is provoked', () =>
    provokeRequests(app));
});
