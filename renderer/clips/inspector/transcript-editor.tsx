import { useEffect, type KeyboardEvent } from 'react';
import type { Clip } from '../../../src/project/clip.ts';
import { useDataset } from '../../engine/status.ts';
import { Button, keepFocus } from '../../ui/controls.tsx';
import { isComposing } from '../../ui/keyboard.ts';
import { Callout } from '../../ui/states.tsx';
import { focusTable, TRANSCRIPT_ID } from '../focus.ts';
import { togglePlay } from '../timeline/store.ts';
import { draftAt, saveDraft, setDraft, useDrafts } from './drafts.ts';

interface TranscriptEditorProps {
  clip: Pick<Clip, 'id' | 'text' | 'sourceText' | 'conflict'>;
  /** Another clip has been selected and is on its way, so typing must not land on this one. */
  leaving: boolean;
  /** Enter has sent a changed transcript. */
  onEdited?: () => void;
}

/** Leaving the field or the clip saves. Only Esc discards. */
export function TranscriptEditor({ clip, leaving, onEdited }: TranscriptEditorProps) {
  const { key: dataset } = useDataset();
  const { id } = clip;
  const place = { dataset, id };
  const draft = useDrafts(({ drafts }) => draftAt(place, drafts));
  const saved = clip.text ?? '';
  const text = draft?.text ?? saved;
  useEffect(() => () => void saveDraft({ dataset, id }), [dataset, id]);

  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event.nativeEvent) || (event.key !== 'Enter' && event.key !== 'Escape')) return;
    event.preventDefault();
    if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) return togglePlay(id);
    if (event.key === 'Escape') setDraft(place, null);
    const isChanged = draftAt(place)?.saving === false;
    focusTable();
    if (isChanged) onEdited?.();
  }

  function save(chosen: string) {
    setDraft(place, { text: chosen, saving: false });
    void saveDraft(place);
  }

  const sourceText = clip.sourceText ?? '';

  return (
    <section className="transcript">
      <header className="row">
        <label className="eyebrow" htmlFor={TRANSCRIPT_ID}>
          Transcript
        </label>
        {draft && !draft.saving && <span className="badge warning">Not saved</span>}
        <span className="push faint when-idle">
          <kbd>Enter</kbd> to edit
        </span>
        <span className="push faint when-editing">
          <kbd>Enter</kbd> saves <kbd>Esc</kbd> discards
        </span>
      </header>
      <div className="growing" data-text={text}>
        <textarea
          id={TRANSCRIPT_ID}
          data-clip={id}
          dir="auto"
          rows={1}
          readOnly={leaving}
          placeholder="No transcript"
          spellCheck={false}
          value={text}
          onChange={({ target }) => {
            const typed = target.value.replace(/\r?\n/g, ' ');
            setDraft(place, typed === saved && !draft?.saving ? null : { text: typed, saving: false });
          }}
          onKeyDown={onKeyDown}
          onBlur={() => void saveDraft(place)}
        />
      </div>
      {clip.conflict && (
        <Callout tone="warning">
          <strong>The source changed after this edit,</strong> which still applies. It now says:
          <p dir="auto">{sourceText || 'No transcript'}</p>
          <div className="row conflict-actions" onMouseDown={keepFocus}>
            {/* Saving the same words again settles a conflict in the edit's favour. */}
            <Button onClick={() => save(text)}>Keep the edit</Button>
            <Button onClick={() => save(sourceText)}>Take the source’s</Button>
          </div>
        </Callout>
      )}
      {sourceText !== '' && saved !== sourceText && !clip.conflict && (
        <p className="source-text">
          <span className="faint">Source</span>
          <span className="muted" dir="auto">
            {sourceText}
          </span>
          <button className="link" onClick={() => save(sourceText)}>
            Restore
          </button>
        </p>
      )}
    </section>
  );
}
