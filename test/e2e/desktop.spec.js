import { expect } from '@playwright/test';
import { test } from './app.js';

test('the page is sandboxed, isolated and under a content security policy', async ({ app }) => {
  await expect(app.button(/^Try the demo/)).toBeVisible();
  const host = await app.host.main.evaluate(({ app, BrowserWindow }) => {
    const { sandbox, contextIsolation, nodeIntegration } =
      BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences();
    const unsandboxed = app.commandLine.hasSwitch('no-sandbox');
    return { packaged: app.isPackaged, unsandboxed, sandbox, contextIsolation, nodeIntegration };
  });
  expect(host).toEqual({
    packaged: true,
    unsandboxed: false,
    sandbox: true,
    contextIsolation: true,
    nodeIntegration: false,
  });

  const page = await app.page.evaluate(async () => {
    const violation = new Promise((resolve) => addEventListener('securitypolicyviolation', resolve));
    document.head.append(Object.assign(document.createElement('script'), { textContent: 'window.inlineRan = true' }));
    return {
      refusedBy: (await violation).effectiveDirective,
      inlineRan: 'inlineRan' in window,
      node: ['require', 'process', 'Buffer'].filter((name) => name in window),
      bridge: Object.keys(window.earmarkDesktop).sort(),
      policy: (await fetch('/')).headers.get('Content-Security-Policy'),
    };
  });
  expect(page).toEqual({
    refusedBy: 'script-src-elem',
    inlineRan: false,
    node: [],
    bridge: ['choose', 'onMenu', 'pathOf', 'reveal'],
    policy: expect.stringContaining("default-src 'self'"),
  });
  expect(app.errors.splice(0)).toEqual([expect.stringContaining('Content Security Policy')]);
});

test('the menu opens the bundled demo, and a dropped manifest replaces it', async ({ app }) => {
  const chooseMenuItem = (label) =>
    app.host.main.evaluate(({ Menu }, label) => {
      const items = Menu.getApplicationMenu().items.flatMap(({ submenu }) => submenu.items);
      items.find((item) => item.label === label).click();
    }, label);
  await expect(app.button(/^Try the demo/)).toBeVisible();
  await chooseMenuItem('Open the Demo');
  await expect(app.button('Dataset: demo')).toBeVisible();

  const devtools = await app.page.context().newCDPSession(app.page);
  const data = { items: [], files: [app.manifest], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await devtools.send('Input.dispatchDragEvent', { type, x: 400, y: 300, data });
  }
  await expect(app.button('Dataset: speech')).toBeVisible();

  await chooseMenuItem('Close Dataset');
  await expect(app.role('region', 'Recent datasets').getByRole('button')).toHaveText([/^speech/, /^demo/]);
});
