import { useEffect } from 'react';
import { create } from 'zustand';
import type { DatasetStatus } from '../../src/api/responses.ts';
import { sourceFormats, type ColumnMapping } from '../../src/formats/source.ts';
import { api } from '../engine/client.ts';
import { currentDataset } from '../engine/status.ts';
import { showDialog } from '../state/navigation.ts';

export interface ColumnQuestion {
  path: string;
  /** What was saved before, if anything. */
  mapping: ColumnMapping | null;
  /** Why the dialog has come up unasked. */
  reason?: string;
  /** Null goes back to recognising the format. */
  apply: (mapping: ColumnMapping | null) => Promise<unknown>;
}

export const useColumnQuestion = create<{ question: ColumnQuestion | null }>(() => ({ question: null }));

/** The tables that the user has been shown since the window opened. */
const asked = new Set<string>();

function ask(question: ColumnQuestion): void {
  asked.add(question.path);
  showDialog(null);
  useColumnQuestion.setState({ question });
}

/** Leaves alone a question about another table, which answering this one may have brought up. */
export function dismiss(question: ColumnQuestion): void {
  if (useColumnQuestion.getState().question === question) useColumnQuestion.setState({ question: null });
}

/** For a source of the open dataset. */
export function askForColumns({ path, mapping }: DatasetStatus['sources'][number], reason?: string): void {
  const dataset = currentDataset()!.key;
  ask({ path, mapping, reason, apply: (chosen) => api('mapColumns', { dataset, path, mapping: chosen }) });
}

/** For a file that failed to open with `paths`. False if other columns would not help. */
export async function askForColumnsToOpen(path: string, paths: string[]): Promise<boolean> {
  const preview = await api('previewMapping', { path }).catch(() => null);
  if (!preview || preview.columns.length < 2 || preview.fault === null) return false;
  const reason = 'Its columns could not be guessed. Say which holds what.';
  async function apply(mapping: ColumnMapping | null) {
    // A mapping holds for every path that it is sent with, and is remembered.
    await api('open', { paths: [path], mapping });
    if (paths.length > 1) await api('open', { paths });
  }
  ask({ path, mapping: null, reason, apply });
  return true;
}

/** A table in no known format opens on a guess, which is put to the user. */
export function useGuessedColumnsCheck(): void {
  useEffect(() => {
    const guessed = currentDataset()?.sources.find(
      ({ path, format, mapping }) => format === sourceFormats.table && !mapping && !asked.has(path),
    );
    if (guessed) askForColumns(guessed, 'Its columns were guessed. Check that the clips look right.');
  }, []);
}
