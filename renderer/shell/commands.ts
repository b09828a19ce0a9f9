import { useEffect } from 'react';
import type { MenuCommand } from '../../src/api/desktop-bridge.ts';
import { desktop } from '../engine/client.ts';
import { stepHistory } from '../engine/edits.ts';
import { closeDataset, openDemo, openFolder, openFiles, openPaths } from '../opening/open.ts';
import { showDialog, showView, useNavigation, viewNames, type ViewName } from '../state/navigation.ts';
import { focusView, isTaken, isTextField } from '../ui/keyboard.ts';
import { focusSearch } from './search-box.tsx';

const commands: Record<MenuCommand, () => void> = {
  'open-folder': openFolder,
  'open-file': openFiles,
  'open-demo': openDemo,
  close: closeDataset,
  undo: () => stepHistory('undo'),
  redo: () => stepHistory('redo'),
  export: () => showView('export'),
  shortcuts: () => showDialog('keys'),
};

/** Choosing the view that is already shown brings the focus back to it. */
export function goToView(view: ViewName): void {
  if (view === useNavigation.getState().view) focusView();
  else showView(view);
}

function commandFor({ key, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent): (() => void) | undefined {
  if (altKey) return undefined;
  if (ctrlKey || metaKey) {
    if (key.toLowerCase() === 'z') return shiftKey ? commands.redo : commands.undo;
    return key.toLowerCase() === 'y' ? commands.redo : undefined;
  }
  if (key === '/') return focusSearch;
  if (key === '?') return commands.shortcuts;
  if (key.toLowerCase() === 'h') return () => showDialog('history');
  const view = viewNames[Number(key) - 1];
  return view && (() => goToView(view));
}

/** In the dialogs that stay open while they make edits, undo and redo work as they do outside. */
function isUndoAmongEdits(command: () => void, { target }: KeyboardEvent): boolean {
  const staysOpen = ['characters', 'words', 'history'].includes(useNavigation.getState().dialog ?? '');
  return staysOpen && !isTextField(target) && (command === commands.undo || command === commands.redo);
}

/** The keys that work in every view, and the desktop's menu. */
export function useCommands(): void {
  useEffect(() => desktop?.onMenu((command) => commands[command]()), []);
  useEffect(() => desktop?.onOpen(openPaths), []);
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      const command = commandFor(event);
      if (!command || (isTaken(event) && !isUndoAmongEdits(command, event))) return;
      event.preventDefault();
      command();
    };
    window.addEventListener('keydown', onKeyDown);
    return () => window.removeEventListener('keydown', onKeyDown);
  }, []);
}
