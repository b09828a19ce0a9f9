import { useQuery } from '@tanstack/react-query';
import { create } from 'zustand';
import { api } from '../engine/client.ts';
import { inTurn } from '../engine/edits.ts';
import { currentDataset, refreshStatus } from '../engine/status.ts';
import { notifyError } from '../state/notices.ts';
import { baseName } from '../ui/paths.ts';
import { choosePaths } from './choose-paths.ts';
import { askForColumnsToOpen } from './column-question.ts';

const TABLE_NAME = /\.(csv|tsv|psv|txt|jsonl?)$/i;

/** `name` is what is being opened now; `error` is why the last attempt from the first screen failed. */
export const useOpening = create<{ name: string | null; error: string | null }>(() => ({ name: null, error: null }));

export function reportOpenFailure(error: string): void {
  if (currentDataset()) notifyError(error);
  else useOpening.setState({ error });
}

async function open(name: string, request: () => Promise<unknown>, paths: string[] = []): Promise<void> {
  useOpening.setState({ name, error: null });
  try {
    await inTurn(request);
    await refreshStatus();
  } catch (error) {
    const { message } = error as Error;
    const table = paths.findLast((path) => TABLE_NAME.test(path) && message.includes(baseName(path)));
    if (table === undefined || !(await askForColumnsToOpen(table, paths))) reportOpenFailure(message);
  } finally {
    useOpening.setState({ name: null });
  }
}

export function openPaths(paths: string[]): void {
  if (paths.length > 0) void open(paths.map(baseName).join(', '), () => api('open', { paths }), paths);
}

export const openDemo = () => void open('the demo', () => api('openDemo', {}));
export const openFolder = () => void choosePaths('folder').then(openPaths, notifyError);
export const openFiles = () => void choosePaths('files').then(openPaths, notifyError);
export const closeDataset = () => void inTurn(() => api('close', {})).catch(notifyError);

export function useRecents() {
  return useQuery({ queryKey: ['recents'], queryFn: () => api('recents', {}), staleTime: 0 });
}
