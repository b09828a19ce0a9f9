import { create } from 'zustand';
import { apiWhileClosing } from '../../engine/client.ts';
import { saveTranscript } from '../../engine/edits.ts';
import { notifyError } from '../../state/notices.ts';

/** Typed text that its clip does not show yet. One that could not be saved stays, for the next visit to the clip. */
export interface Draft {
  dataset: string;
  id: string;
  text: string;
  saving: boolean;
}

type Place = Pick<Draft, 'dataset' | 'id'>;

export const useDrafts = create<{ drafts: Draft[] }>(() => ({ drafts: [] }));

export function draftAt({ dataset, id }: Place, drafts = useDrafts.getState().drafts): Draft | undefined {
  return drafts.find((draft) => draft.dataset === dataset && draft.id === id);
}

/** Null discards the draft. */
export function setDraft(place: Place, draft: Omit<Draft, keyof Place> | null): void {
  const others = useDrafts.getState().drafts.filter((other) => other !== draftAt(place));
  useDrafts.setState({ drafts: draft ? [...others, { ...place, ...draft }] : others });
}

export async function saveDraft(place: Place): Promise<void> {
  const draft = draftAt(place);
  if (!draft || draft.saving) return;
  const { text } = draft;
  setDraft(place, { text, saving: true });
  const sent = draftAt(place);
  try {
    await saveTranscript(place.dataset, place.id, text);
    if (draftAt(place) === sent) setDraft(place, null);
  } catch (error) {
    if (draftAt(place) === sent) setDraft(place, { text, saving: false });
    notifyError(`The transcript of ${place.id} was not saved: ${(error as Error).message}\nYou typed: ${text}`);
  }
}

window.addEventListener('pagehide', () => {
  for (const { saving, ...edit } of useDrafts.getState().drafts) if (!saving) void apiWhileClosing('edit', edit);
});
