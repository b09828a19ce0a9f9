import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { app, screen, type BrowserWindow, type Rectangle } from 'electron';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';

const FIRST_SIZE = { width: 1440, height: 900 };

/** `bounds` are those that the window has when it is neither maximised nor full screen. */
const stateSchema = z.object({
  bounds: z.object({ x: z.int(), y: z.int(), width: z.int().positive(), height: z.int().positive() }),
  isMaximized: z.boolean(),
  isFullScreen: z.boolean(),
});
type WindowState = z.output<typeof stateSchema>;

const stateFile = () => join(app.getPath('userData'), 'window-state.json');

function storedState(): WindowState {
  try {
    return stateSchema.parse(JSON.parse(readFileSync(stateFile(), 'utf8')));
  } catch {
    const area = screen.getPrimaryDisplay().workArea;
    const x = area.x + Math.round((area.width - FIRST_SIZE.width) / 2);
    const y = area.y + Math.round((area.height - FIRST_SIZE.height) / 2);
    return { bounds: { x, y, ...FIRST_SIZE }, isMaximized: false, isFullScreen: false };
  }
}

/** The display that the window was on may have been unplugged, or have shrunk. */
function onScreen(bounds: Rectangle): Rectangle {
  const area = screen.getDisplayMatching(bounds).workArea;
  const width = Math.min(bounds.width, area.width);
  const height = Math.min(bounds.height, area.height);
  const x = Math.max(area.x, Math.min(bounds.x, area.x + area.width - width));
  const y = Math.max(area.y, Math.min(bounds.y, area.y + area.height - height));
  return { x, y, width, height };
}

/** Has `create` make the window where the last one was closed. */
export function withRememberedState(create: (bounds: Rectangle) => BrowserWindow): BrowserWindow {
  const { bounds, isMaximized, isFullScreen } = storedState();
  const window = create(onScreen(bounds));
  if (isMaximized) window.maximize();
  if (isFullScreen) window.setFullScreen(true);
  window.on('close', () => {
    const state: WindowState = {
      bounds: window.getNormalBounds(),
      isMaximized: window.isMaximized(),
      isFullScreen: window.isFullScreen(),
    };
    try {
      writeFileAtomic.sync(stateFile(), JSON.stringify(state), { fsync: false });
    } catch {
      // A full disk must not keep the window from closing.
    }
  });
  return window;
}
