import { useLayoutEffect, useMemo, useState } from 'react';
import type { RecordingView } from '../../src/api/split-methods.ts';
import type { Cut } from '../../src/split/cut-clips.ts';
import { findAllSegments, type Segment } from '../../src/vad/segmenter.ts';
import { clearSelection, useTimeline } from '../clips/timeline/store.ts';
import { api, queryClient } from '../engine/client.ts';
import { inTurn } from '../engine/edits.ts';
import { useDataset } from '../engine/status.ts';
import { notify, notifyError } from '../state/notices.ts';
import {
  byStart,
  freePart,
  LEAST_SECONDS,
  movedWithin,
  overlaps,
  regionAt,
  regionLike,
  roomAround,
  type Region,
} from './regions.ts';
import { changeDraft, noDraft, setSegments, useDetection, useSplit, type Mode } from './store.ts';
import type { ScanSoFar } from './use-scan.ts';

export type Editing = ReturnType<typeof useEditing>;

export const select = (selected: Segment | null | undefined) => useSplit.setState({ selected: selected ?? null });

/** A recording that is one untranscribed clip is there to be split. Any other opens on its clips. */
export function modeOf({ clips, targets }: RecordingView, chosen: Mode | null | undefined): Mode {
  return chosen ?? (clips.length === 1 && !clips[0]!.isPiece && targets.keep.ids.length === 1 ? 'detected' : 'clips');
}

/** The regions, and what can be done to them. A segment changes in the draft; a clip changes at once, as an edit. */
export function useEditing(recording: RecordingView, soFar: ScanSoFar | null) {
  const { key: dataset } = useDataset();
  const settings = useDetection((detection) => detection.settings);
  const draft = useSplit(({ drafts }) => drafts[recording.id] ?? noDraft);
  const place = useSplit((split) => split.selected);
  const { ids, scopes } = recording.targets[useSplit((split) => split.transcripts)];
  /** A transcribed clip that waits for its words to be shared. */
  const [sharing, setSharing] = useState<{ region: Region; at: number } | null>(null);
  const mode = modeOf(recording, draft.mode);
  const isDraft = mode === 'detected';
  // Changes by hand were made for certain clips. Kept after those were cut or transcribed, they would cover audio twice.
  const basis = useMemo(() => JSON.stringify([ids, scopes]), [ids, scopes]);
  useLayoutEffect(() => {
    if (draft.basis !== basis) changeDraft(recording.id, ({ mode }) => ({ ...noDraft, mode, basis }));
  }, [recording.id, draft.basis, basis]);

  const regions = useMemo<Region[]>(
    () =>
      isDraft ? (draft.segments ?? (soFar ? findAllSegments(soFar.scan, settings, scopes) : [])) : recording.clips,
    [isDraft, draft.segments, soFar, settings, scopes, recording.clips],
  );
  const fixed = useMemo(() => {
    const replaced = new Set(ids);
    return isDraft ? recording.clips.filter(({ id }) => !replaced.has(id)) : [];
  }, [isDraft, ids, recording.clips]);
  const selected = useMemo(() => regionLike(regions, place), [regions, place]);
  const isEditable = !isDraft || (soFar?.scan.isComplete ?? false);

  /** Resolves once the page has the recording's new clips. */
  async function save(cut: Cut): Promise<boolean> {
    try {
      const { description } = await inTurn(() => api('cutClip', { dataset, cut }));
      await queryClient.invalidateQueries({ queryKey: ['dataset', dataset, 'recording'] });
      // The other cuts are plain to see.
      if (cut.op === 'accept' || description.startsWith('Exclude')) notify(description);
      return true;
    } catch (error) {
      notifyError(error);
      return false;
    }
  }

  /** Puts `added` in the place of `removed`, and selects the last that was added. */
  async function change(cut: Cut, removed: Region[], added: Segment[]): Promise<void> {
    if (!isEditable) return;
    if (isDraft)
      setSegments(recording.id, [...regions.filter((each) => !removed.includes(each)), ...added].sort(byStart));
    if (isDraft || (await save(cut))) select(added.at(-1) ?? regions[regions.indexOf(removed[0]!) + 1]);
  }

  async function move(region: Region, wanted: Partial<Segment>): Promise<void> {
    const others = [...regions.filter((each) => each !== region), ...fixed];
    const moved = movedWithin(region, wanted, roomAround(others, region, recording.seconds));
    if (moved.start !== region.start || moved.end !== region.end)
      await change({ op: 'trim', id: region.id!, ...moved }, [region], [moved]);
  }

  function splitAt(region: Region, at: number, words?: number): void {
    setSharing(null);
    const halves = [
      { start: region.start, end: at },
      { start: at, end: region.end },
    ];
    void change({ op: 'split', id: region.id!, at, words }, [region], halves);
  }

  function split(): void {
    const { playhead: at } = useTimeline.getState();
    const region = regionAt(selected ? [selected] : [], at) ?? regionAt(regions, at);
    if (!region || Math.min(at - region.start, region.end - at) < LEAST_SECONDS)
      notify('Put the playhead inside a region, where it is to be split');
    else if (region.text?.trim()) setSharing({ region, at });
    else splitAt(region, at);
  }

  function merge(side: 'previous' | 'next'): void {
    const other = selected && regions[regions.indexOf(selected) + (side === 'next' ? 1 : -1)];
    if (!other) return notify(selected ? `There is no ${side} region` : 'Select a region first');
    const merged = { start: Math.min(selected.start, other.start), end: Math.max(selected.end, other.end) };
    if (fixed.some((clip) => overlaps(clip, merged))) return notify('A clip lies between the two');
    void change({ op: 'merge', id: selected.id!, with: side }, [selected, other], [merged]);
  }

  function add(): void {
    const { selection } = useTimeline.getState();
    const free = selection && freePart([...regions, ...fixed].sort(byStart), selection);
    if (!free) return notify('First drag across a stretch that has no region');
    clearSelection();
    void change({ op: 'add', id: recording.id, ...free }, [], [free]);
  }

  const canAccept = isDraft && isEditable && regions.length > 0 && ids.length > 0;
  async function accept(): Promise<void> {
    if (
      canAccept &&
      (await save({ op: 'accept', id: recording.id, ids, segments: regions.map(({ start, end }) => ({ start, end })) }))
    )
      changeDraft(recording.id, () => ({ ...noDraft, mode: modeOf(recording, null) === 'clips' ? 'clips' : null }));
  }

  return {
    ...{ mode, draft, regions, fixed, selected, isEditable, canAccept, sharing },
    ...{ move, split, splitAt, merge, add, accept },
    remove: () => void (selected && change({ op: 'delete', id: selected.id! }, [selected], [])),
    stopSharing: () => setSharing(null),
  };
}
