// A tour of the whole window that never uses the pointer. The fixture fails it on any console error.
import { AxeBuilder } from '@axe-core/playwright';
import { expect } from '@playwright/test';
import { startMockHub } from '../support/mock-hub.js';
import { test } from './app.js';

const MOST_TAB_STOPS = 80;
const MODEL_FILES = ['onnx/model_quantized.onnx', 'vocab.json', 'config.json', 'preprocessor_config.json'];

const focused = (page) => page.locator(':focus');
const dialogOf = (page) => page.getByRole('dialog');

/** Presses Tab, or Shift+Tab, until the target has the focus and shows it. */
async function tabTo(target, key = 'Tab') {
  const element = await target.elementHandle();
  for (let stops = 0; !(await element.evaluate((node) => node === document.activeElement)); stops++) {
    expect(stops, `Tab stops before ${target}`).toBeLessThan(MOST_TAB_STOPS);
    await target.page().keyboard.press(key);
  }
  await expect(target).toHaveCSS('outline-style', 'solid');
}

async function activate(target, key) {
  await expect(target).toBeEnabled();
  await tabTo(target, key);
  await target.page().keyboard.press('Enter');
}

/** Boxes that cut their content off at the side or scroll sideways, other than text fields, code and ellipses. */
function overflowing() {
  const { clientWidth } = document.documentElement;
  return [...document.querySelectorAll('html, body, body :not(input, textarea, pre, .visually-hidden, .lane *)')]
    .filter((box) => {
      const { overflowX, textOverflow } = getComputedStyle(box);
      if (overflowX === 'visible' || box.clientWidth <= 1) return false;
      const { left, right } = box.getBoundingClientRect();
      return left < 0 || right > clientWidth + 1 || (textOverflow === 'clip' && box.scrollWidth > box.clientWidth + 1);
    })
    .map((box) => `${box.localName}.${box.className}`);
}

async function expectFits(page, name) {
  await expect(page.locator('.state.loading, .skeleton, [aria-busy=true]')).toHaveCount(0);
  await expect.poll(() => page.evaluate(overflowing), name).toEqual([]);
}

async function expectAccessible(page, name) {
  await expectFits(page, name);
  for (const colorScheme of ['light', 'dark']) {
    await page.emulateMedia({ colorScheme });
    await expect(page.locator('html')).toHaveAttribute('data-theme', colorScheme);
    // The legacy mode runs in this page, and does not open another for each report.
    const axe = new AxeBuilder({ page }).setLegacyMode().options({ resultTypes: ['violations'] });
    // The themes differ in nothing but colour.
    if (colorScheme === 'dark') axe.withRules(['color-contrast', 'link-in-text-block']);
    if (await dialogOf(page).count()) axe.include('[role=dialog]');
    const findings = (await axe.analyze()).violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html}\n${failureSummary}`));
    expect.soft(findings, `${name}, ${colorScheme}`).toEqual([]);
  }
}

async function visitViews(app, check) {
  const contents = {
    Clips: app.role('img', 'Spectrogram'),
    Overview: app.stat('Words'),
    Audit: app.role('grid', 'Findings').getByRole('row', { selected: true }),
    Batches: app.stat('Padding'),
    Split: app.page.locator('[part~=region]').first(),
    Augment: app.role('img', 'Spectrogram after'),
    Recipe: app.role('textbox', 'Sample rate (Hz)'),
    Export: app.stat('To write'),
  };
  for (const [index, [view, content]] of Object.entries(contents).entries()) {
    await app.press(String(index + 1));
    await expect(content).toBeVisible();
    await expect(app.role('main', view).locator(':scope:focus, :focus')).toHaveCount(1);
    await check(app.page, view);
  }
}

async function visitDialogs(app) {
  const { page } = app;
  const dialog = dialogOf(page);
  async function visit(content, opener) {
    await expect(dialog).toContainText(content);
    await expect(dialog.locator(':focus')).toHaveCount(1);
    await expectAccessible(page, `The dialog with ${content}`);
    await app.press('Escape');
    await expect(opener).toBeFocused();
  }
  await app.press('1');
  await expect(app.table).toBeFocused();
  await app.press('?');
  await visit('Keyboard shortcuts', app.table);
  await app.press('h');
  await visit('Exclude allison', app.table);
  await app.press('Shift+F');
  await expect(app.role('textbox', 'Find')).toBeFocused();
  await page.keyboard.insertText('conference');
  await visit('has ended', app.table);
  await activate(app.button('Check'), 'Shift+Tab');
  await visit(/Download \d/, app.button('Check'));
  await activate(app.button('3 problems'));
  await visit('The file is cut short', app.button('3 problems'));
  await activate(app.button('NeMo manifest'));
  await visit('Project folder', app.button('NeMo manifest'));
}

async function visitWelcome(app) {
  await expect(app.button(/^Try the demo/)).toBeVisible();
  await expectAccessible(app.page, 'Welcome');
  await activate(app.button(/^Open file/));
  await expect(app.role('textbox', 'Path')).toBeFocused();
  await expect(app.role('list', 'Contents')).toBeVisible();
  await expectAccessible(app.page, 'The path picker');
  await app.press('ArrowDown');
  await app.press('ArrowDown');
  await expect(app.role('list', 'Contents').getByRole('button').nth(1)).toBeFocused();
  await app.press('Tab');
  await expect(focused(app.page)).toHaveText('Cancel');
  await app.press('Enter');
  await expect(app.button(/^Open file/)).toBeFocused();
}

test.use({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads the fixtures that are needed from this pattern
  async environment({}, use, testInfo) {
    const files = Object.fromEntries(MODEL_FILES.map((name) => [name, Buffer.alloc(1000)]));
    const hub = await startMockHub('facebook/wav2vec2-base-960h', files);
    await use({ HF_ENDPOINT: hub.url, HF_HUB_OFFLINE: '', HF_HUB_CACHE: testInfo.outputPath('hub') });
    hub.close();
  },
});

test('every view and dialog works by keyboard, passes axe in both themes, and fits 720p and 4K', async ({ app }) => {
  const { page } = app;
  // Text that is still fading in would be measured as too faint.
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await visitWelcome(app);

  await test.step('give every view something to show', async () => {
    await activate(app.button(/^Try the demo/));
    await expect(app.selectedRow).toBeVisible();
    for (let row = 0; row < 17; row++) await app.press('ArrowDown');
    await expect(app.role('region', 'Inspector')).toContainText('The file is cut short');
    await app.press('x');
    await expect(app.statusBar).toContainText('1 excluded');
    await app.press('Home');
    await app.press('6');
    await activate(app.button('Speed, room and noise'));
    await expect(app.role('img', 'Spectrogram after')).toBeVisible();
  });
  await visitViews(app, expectAccessible);
  await visitDialogs(app);

  await test.step('at 4K', async () => {
    await page.setViewportSize({ width: 3840, height: 2160 });
    await visitViews(app, expectFits);
    await app.press('1');
    await app.press('End');
    await expect(app.selectedRow).toHaveAttribute('aria-rowindex', '107');
    await expect(app.selectedRow).toBeInViewport({ ratio: 1 });
    await expect(app.selectedRow).toHaveCSS('height', '42px');
    await app.press('?');
    await expect(dialogOf(page)).toBeInViewport({ ratio: 1 });
    await expectFits(page, 'The keys');
  });
});
