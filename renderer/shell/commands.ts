import { useEffect } from 'react';
import type { MenuCommand } from '../../src/api/desktop-bridge.ts';
import { desktop } from '../engine/client.ts';
import { stepHistory } from '../engine/edits.ts';
import { closeDataset, openDemo, openFolder, openManifests } from '../opening/open.ts';
import { showDialog, showView, viewNames } from '../state/navigation.ts';
import { isTaken, isTextField } from '../ui/keyboard.ts';
import { focusSearch } from './search-box.tsx';

/** In a text field, undo means the typing, not the dataset. */
function undoOrRedo(direction: 'undo' | 'redo'): void {
  if (isTextField(document.activeElement)) document.execCommand(direction);
  else stepHistory(direction);
}

const commands: Record<MenuCommand, () => void> = {
  'open-folder': openFolder,
  'open-file': openManifests,
  'open-demo': openDemo,
  close: closeDataset,
  undo: () => undoOrRedo('undo'),
  redo: () => undoOrRedo('redo'),
  export: () => showView('export'),
  shortcuts: () => showDialog('keys'),
};

function commandFor({ key, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent): (() => void) | undefined {
  if (altKey) return undefined;
  if (ctrlKey || metaKey) {
    if (key.toLowerCase() === 'z') return shiftKey ? commands.redo : commands.undo;
    return key.toLowerCase() === 'y' ? commands.redo : undefined;
  }
  if (key === '/') return focusSearch;
  if (key === '?') return commands.shortcuts;
  const view = viewNames[Number(key) - 1];
  return view && (() => showView(view));
}

/** The keys that work in every view, and the desktop's menu. */
export function useCommands(): void {
  useEffect(() => desktop?.onMenu((command) => commands[command]()), []);
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent) => {
      const command = isTaken(event) ? undefined : commandFor(event);
      if (!command) return;
      event.preventDefault();
      command();
    };
    window.addEventListener('keydown', onKeyDown);
    return () => window.removeEventListener('keydown', onKeyDown);
  }, []);
}
