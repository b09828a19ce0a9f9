import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { Segment } from '../../src/vad/segmenter.ts';
import { defaultSplitSettings, type SplitSettings, type TranscriptRule, type Vad } from '../../src/vad/settings.ts';
import { createDatasetStore } from '../state/dataset-store.ts';
import { showView } from '../state/navigation.ts';

/** What the regions are: a detector's segments, which are not saved yet, or the recording's clips. */
export type Mode = 'detected' | 'clips';

/** One recording's unsaved work. Null segments are the detector's own, and follow the settings. */
export interface Draft {
  mode: Mode | null;
  /** Names the clips that the segments would replace. */
  basis: string;
  segments: Segment[] | null;
  past: Draft['segments'][];
  future: Draft['segments'][];
}

export const noDraft: Draft = { mode: null, basis: '', segments: null, past: [], future: [] };

interface Split {
  /** The clip that was asked for. Its recording is shown, or without it the longest. */
  id: string | null;
  /** Set until the view has gone to that clip. */
  arrival: { mode: Mode | null } | null;
  /** Where the selected region lies. Regions are replaced when they are cut, so it is found again by its place. */
  selected: Segment | null;
  /** By the recording's id. */
  drafts: Record<string, Draft>;
  transcripts: TranscriptRule;
}

export const useSplit = createDatasetStore<Split>({
  id: null,
  arrival: null,
  selected: null,
  drafts: {},
  transcripts: 'keep',
});

interface Detection {
  vad: Vad;
  /** Silero's folder or name on the hub. Null is the usual one. */
  model: string | null;
  settings: SplitSettings;
}

/** These outlast the dataset, since one corpus after another is cut for the same trainer. */
export const useDetection = create<Detection>()(
  persist((): Detection => ({ vad: 'webrtc', model: null, settings: defaultSplitSettings }), { name: 'earmark-split' }),
);

export function openInSplit(id: string, mode: Mode | null = null): void {
  useSplit.setState({ id, arrival: { mode }, selected: null });
  showView('split');
}

export function changeDraft(recording: string, change: (draft: Draft) => Partial<Draft>): void {
  const { drafts } = useSplit.getState();
  const draft = drafts[recording] ?? noDraft;
  useSplit.setState({ drafts: { ...drafts, [recording]: { ...draft, ...change(draft) } } });
}

export function setSegments(recording: string, segments: Draft['segments']): void {
  changeDraft(recording, (draft) => ({ segments, past: [...draft.past, draft.segments], future: [] }));
}

/** False if there is no such step. */
export function stepDraft(recording: string, direction: 'undo' | 'redo'): boolean {
  const [from, to] = direction === 'undo' ? (['past', 'future'] as const) : (['future', 'past'] as const);
  const draft = useSplit.getState().drafts[recording] ?? noDraft;
  if (draft[from].length === 0) return false;
  changeDraft(recording, () => ({
    segments: draft[from].at(-1),
    [from]: draft[from].slice(0, -1),
    [to]: [...draft[to], draft.segments],
  }));
  return true;
}
