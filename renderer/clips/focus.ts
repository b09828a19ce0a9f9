export const TABLE_ID = 'clip-table';
export const TRANSCRIPT_ID = 'transcript';

export function focusTable(): void {
  document.getElementById(TABLE_ID)?.focus({ preventScroll: true });
}

export function focusTranscript(): void {
  const editor = document.querySelector<HTMLTextAreaElement>(`#${TRANSCRIPT_ID}`);
  editor?.focus();
  editor?.setSelectionRange(editor.value.length, editor.value.length);
}
