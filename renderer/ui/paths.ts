// Paths belong to the engine's machine, which may run another system than the page, so both separators count.

export function baseName(path: string): string {
  return /([^/\\]+)[/\\]*$/.exec(path)?.[1] ?? path;
}

export function folderOf(path: string): string {
  return /^(.*[/\\])[^/\\]+[/\\]*$/.exec(path)?.[1] ?? path;
}

/** The folder's path with a separator at its end, ready for a name. */
export function asPrefix(folder: string): string {
  if (/[/\\]$/.test(folder)) return folder;
  return folder + (folder.startsWith('/') ? '/' : '\\');
}

/** "manifest.json:12". */
export function placeOf({ file, line }: { file: string; line: number | null }): string {
  return line === null ? baseName(file) : `${baseName(file)}:${line}`;
}
