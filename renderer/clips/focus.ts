export const TABLE_ID = 'clip-table';
export const TRANSCRIPT_ID = 'transcript';

/** The list beside the inspector: the clips, or the audit's findings. */
export function focusTable(): void {
  document.querySelector<HTMLElement>('main .long-table')?.focus({ preventScroll: true });
}

export const transcriptEditor = () => document.querySelector<HTMLTextAreaElement>(`#${TRANSCRIPT_ID}`);

export function focusTranscript(): void {
  const editor = transcriptEditor();
  editor?.focus();
  editor?.setSelectionRange(editor.value.length, editor.value.length);
}
