/** One word of a command that is shown for copying, for a POSIX shell or for PowerShell. */
export function shellWord(word: string, isPowerShell = false): string {
  if (/^[\w./-]+$/.test(word)) return word;
  return `'${isPowerShell ? word.replace(/['‘’]/g, '$&$&') : word.replaceAll("'", String.raw`'\''`)}'`;
}
