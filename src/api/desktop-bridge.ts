export type MenuCommand =
  'open-folder' | 'open-file' | 'open-demo' | 'close' | 'undo' | 'redo' | 'export' | 'shortcuts';

/** What the desktop host adds to the page, as `window.earmarkDesktop`. A browser has none of it. */
export interface DesktopBridge {
  /** A native dialog. An empty list means that it was dismissed. 'files' allows several. */
  choose(
    kind:
      | 'folder'
      | 'files'
      | 'output-folder'
      | 'audio-folder'
      | 'model-folder'
      | 'sound-file'
      | 'sound-folder'
      | 'text-file'
      | 'recipe'
      | 'new-recipe'
      | 'new-report',
  ): Promise<string[]>;
  /** An empty string when the dropped file is not on disk. */
  pathOf(file: File): string;
  /** Shows a file or folder in the system's file manager. */
  reveal(path: string): void;
  /** Returns the function that unsubscribes. */
  onMenu(listener: (command: MenuCommand) => void): () => void;
  /** What the system asks the app to open, as on a double click. Returns the function that unsubscribes. */
  onOpen(listener: (paths: string[]) => void): () => void;
}
