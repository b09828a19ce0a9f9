import './opening.css';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ArrowUp, FileAudio, FileText, Folder } from 'lucide-react';
import { useRef, useState } from 'react';
import type { FolderListing } from '../../src/api/responses.ts';
import { formatCount } from '../../src/units.ts';
import { api } from '../engine/client.ts';
import { Button, Form, IconButton } from '../ui/controls.tsx';
import { useSettled } from '../ui/hooks.ts';
import { Dialog } from '../ui/layers.tsx';
import { asPrefix } from '../ui/paths.ts';
import { VirtualList } from '../ui/virtual-list.tsx';
import { usePathQuestion, type PathKind, type PathQuestion } from './choose-paths.ts';

const wording: Record<PathKind, { title: string; confirm: string; files: boolean }> = {
  folder: { title: 'Open a folder', confirm: 'Open', files: false },
  files: { title: 'Open manifests, tables, shards or audio', confirm: 'Open', files: true },
  'output-folder': { title: 'Choose a folder for the export', confirm: 'Choose', files: false },
  'audio-folder': { title: 'Where the audio is now', confirm: 'Choose', files: false },
  'sound-file': { title: 'Choose a sound or a manifest', confirm: 'Choose', files: true },
  'sound-folder': { title: 'Choose a folder of sounds', confirm: 'Choose', files: false },
  'model-folder': { title: 'Choose the folder that holds the model', confirm: 'Choose', files: false },
  'text-file': { title: 'Choose the transcript', confirm: 'Choose', files: true },
  recipe: { title: 'Open a recipe', confirm: 'Open', files: true },
  'new-recipe': { title: 'Write the recipe to a new file', confirm: 'Save', files: true },
  'new-report': { title: 'Save the report as an HTML file', confirm: 'Save', files: true },
};

export function PathPicker() {
  const question = usePathQuestion((state) => state.question);
  return question && <Picker {...question} />;
}

/** The path field drives the list: what precedes its last separator is listed, and what follows narrows the list. */
function Picker({ kind, answer }: PathQuestion) {
  const { title, confirm, files } = wording[kind];
  const field = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState<string | null>(null);
  const [ticked, setTicked] = useState<string[]>([]);
  const [, typedFolder = '', partial = ''] = /^(.*[/\\])?(.*)$/.exec(typed ?? '') ?? [];
  const folder = useSettled(typedFolder || null, 120);
  const { data: listing, error } = useQuery({
    queryKey: ['browse', folder],
    queryFn: ({ signal }) => api('browse', { path: folder }, signal),
    placeholderData: keepPreviousData,
    staleTime: 0,
  });

  const path = typed ?? (listing ? asPrefix(listing.path) : '');
  const chosen = ticked.length > 0 ? ticked : path.trim() && (partial || !files) ? [path.trim()] : [];
  const audio = kind === 'files' || kind === 'sound-file' ? (listing?.audio ?? []) : [];
  const entries = [...(listing?.entries ?? []), ...audio].filter(
    ({ name, isFolder }) => (isFolder || files) && name.toLowerCase().includes(partial.toLowerCase()),
  );
  const go = (to: string) => {
    setTyped(to);
    field.current?.focus();
  };
  const pick = (entry: FolderListing['entries'][number]) => {
    if (entry.isFolder) go(asPrefix(entry.path));
    else if (kind !== 'files') go(entry.path);
    else setTicked(ticked.includes(entry.path) ? ticked.filter((p) => p !== entry.path) : [...ticked, entry.path]);
  };

  return (
    <Dialog title={title} description="On the machine where Earmark runs." width={600} onClose={() => answer([])}>
      <Form
        className="stack"
        onSubmit={() => {
          if (chosen.length > 0) answer(chosen);
        }}
      >
        <div className="row">
          <input
            ref={field}
            className="input"
            aria-label="Path"
            spellCheck={false}
            autoComplete="off"
            value={path}
            onChange={(event) => setTyped(event.target.value)}
            onKeyDown={(event) => {
              if (event.key !== 'ArrowDown') return;
              event.preventDefault();
              event.currentTarget.form!.querySelector<HTMLElement>('.list-row')?.focus();
            }}
          />
          <IconButton
            icon={ArrowUp}
            label="Parent folder"
            disabled={!listing?.parent}
            onClick={() => go(asPrefix(listing!.parent!))}
          />
        </div>
        <div className="picker-list">
          {entries.length === 0 ? (
            <p className="muted">
              {error?.message ?? (listing && (partial ? 'No name matches.' : 'Nothing to list.'))}
            </p>
          ) : (
            <VirtualList key={listing?.path} label="Contents" items={entries} rowHeight={26} maxHeight="100%">
              {(entry) => (
                <button
                  type="button"
                  className="list-row"
                  tabIndex={-1}
                  aria-pressed={kind === 'files' && !entry.isFolder ? ticked.includes(entry.path) : undefined}
                  onClick={() => pick(entry)}
                  onDoubleClick={() => !entry.isFolder && kind !== 'new-recipe' && answer([entry.path])}
                >
                  {entry.isFolder ? (
                    <Folder className="accent" />
                  ) : audio.includes(entry) ? (
                    <FileAudio className="muted" />
                  ) : (
                    <FileText className="muted" />
                  )}
                  <span className="truncate">{entry.name}</span>
                </button>
              )}
            </VirtualList>
          )}
        </div>
        <div className="row">
          <span className="muted">
            {ticked.length > 0 && `${formatCount(ticked.length, 'file')} chosen`}
            {(kind === 'folder' || kind === 'audio-folder') &&
              !!listing?.audioFiles &&
              `${formatCount(listing.audioFiles, 'audio file')} here`}
            {kind === 'new-recipe' && 'End the path with a file name, such as my-recipe.json'}
          </span>
          <Button className="push" onClick={() => answer([])}>
            Cancel
          </Button>
          <Button kind="primary" type="submit" disabled={chosen.length === 0}>
            {confirm}
          </Button>
        </div>
      </Form>
    </Dialog>
  );
}
