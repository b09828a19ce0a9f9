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

/** The file on disk. Audio inside a shard has a path such as `a.tar#1024+3200` or `a.parquet#!parquet:0,12`. */
export function fileOfAudio(path: string): string {
  return path.replace(/#(\d+\+\d+(@\d+)?|![a-z0-9-]+:[^#/\\]*)$/, '');
}

/** "manifest.json:12". */
export function placeOf({ file, line }: { file: string; line: number | null }): string {
  const name = baseName(fileOfAudio(file));
  return line === null ? name : `${name}:${line}`;
}
