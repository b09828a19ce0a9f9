import { basename, dirname, join } from 'node:path';
import { realpathSync } from './disk.ts';

/** An absolute path without links, and the same whether or not anything is there yet. */
export function realPath(path: string): string {
  try {
    return realpathSync(path);
  } catch {
    return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
  }
}
