import './fixes.css';
import { TextCursorInput } from 'lucide-react';
import { useRef, useState, type KeyboardEvent } from 'react';
import type { Fix } from '../../src/fixes/schema.ts';
import { FilterError, formatFilter, parseFilter, type Condition } from '../../src/project/filter.ts';
import { useDataset } from '../engine/status.ts';
import { showDialog } from '../state/navigation.ts';
import { Button, Field, Form, Select } from '../ui/controls.tsx';
import { Dialog } from '../ui/layers.tsx';
import { Empty, Failure } from '../ui/states.tsx';
import { FixOptions } from './fix-options.tsx';
import { ApplyButton, FixCounts, FixPreviewPane } from './fix-preview.tsx';
import { completed, fixFamilies, fixKinds, withDefaults, type FixKind } from './kinds.ts';
import { useFixRequest } from './request.ts';
import { useFix } from './use-fix.ts';

const HELD_OUT_SHARE = 0.05;
const MOST_HELD_OUT_HOURS = 10;

function firstDraft(kind: FixKind, filter: Condition[], datasetSeconds: number): Fix {
  const fix = withDefaults({ kind });
  if ('code' in fix) return { ...fix, code: filter.find(({ field }) => field === 'finding')?.values[0] ?? '' };
  if (fix.kind !== 'splits') return fix;
  const hours = Number(Math.min(MOST_HELD_OUT_HOURS, (HELD_OUT_SHARE * datasetSeconds) / 3600).toPrecision(2));
  return { ...fix, devHours: hours, testHours: hours };
}

function readFilter(text: string): Condition[] | FilterError {
  try {
    return parseFilter(text);
  } catch (error) {
    if (error instanceof FilterError) return error;
    throw error;
  }
}

export function FixDialog() {
  const request = useFixRequest();
  const { seconds } = useDataset().totals;
  const [kind, setKind] = useState(request.fix?.kind ?? request.kind ?? 'replace');
  // One for each kind, so that looking at another loses nothing.
  const [drafts, setDrafts] = useState<Partial<Record<FixKind, Fix>>>(
    request.fix ? { [kind]: withDefaults(request.fix) } : {},
  );
  const [typedFilter, setTypedFilter] = useState<string | null>(null);
  const filter = typedFilter === null ? request.filter : readFilter(typedFilter);
  const draft = drafts[kind] ?? firstDraft(kind, request.filter, seconds);
  const fix = completed(draft);
  const close = () => showDialog(null);
  const state = useFix(typeof fix === 'string' || filter instanceof FilterError ? null : { filter, fix }, () => {
    close();
    request.onApplied?.();
  });

  const form = useRef<HTMLFormElement>(null);
  function submit() {
    // A field whose text is no value still holds its last good one, which is not what the user means.
    const wrong = form.current!.querySelector<HTMLElement>('[aria-invalid=true]');
    if (wrong) wrong.focus();
    else state.apply();
  }
  function onKindKeyDown(event: KeyboardEvent) {
    if (event.key !== 'Enter') return;
    event.preventDefault();
    submit();
  }

  const { title, about, family } = fixKinds[kind];
  return (
    <Dialog
      title="Fix in bulk"
      description="Nothing changes until you apply it, and one undo takes it all back. Source files are never touched."
      width={940}
      focus=".fix-options .input"
      onClose={close}
    >
      <Form ref={form} className="stack fills" onSubmit={submit}>
        <div className="fix-choice">
          <Field label="Fix">
            <Select value={kind} onChange={({ target }) => setKind(target.value as FixKind)} onKeyDown={onKindKeyDown}>
              {fixFamilies.map((name) => (
                <optgroup key={name} label={name}>
                  {Object.entries(fixKinds)
                    .filter(([, offer]) => offer.family === name)
                    .map(([value, offer]) => (
                      <option key={value} value={value}>
                        {offer.title}
                      </option>
                    ))}
                </optgroup>
              ))}
            </Select>
          </Field>
          <Field label="Clips that pass this filter">
            <input
              className="input"
              placeholder="Every clip"
              spellCheck={false}
              aria-invalid={filter instanceof FilterError}
              value={typedFilter ?? formatFilter(request.filter)}
              onChange={({ target }) => setTypedFilter(target.value)}
            />
          </Field>
        </div>
        <div key={kind} className="fix-options" role="group" aria-label={title}>
          <FixOptions fix={draft} onChange={(changed) => setDrafts({ ...drafts, [kind]: changed })} />
        </div>
        <p className="note">
          {about} {family === 'Audio' && 'This is an instruction that playback and exports follow.'}
        </p>
        <section className="well" aria-label="Preview" tabIndex={0}>
          {filter instanceof FilterError ? (
            <Failure title="The filter cannot be read" error={filter} />
          ) : typeof fix === 'string' ? (
            <Empty icon={TextCursorInput} title={fix}>
              The changes appear here before anything is saved.
            </Empty>
          ) : (
            <FixPreviewPane state={state} />
          )}
        </section>
        <footer className="row">
          <FixCounts state={state} />
          <Button className="push" onClick={close}>
            Cancel
          </Button>
          <ApplyButton state={state} />
        </footer>
      </Form>
    </Dialog>
  );
}
