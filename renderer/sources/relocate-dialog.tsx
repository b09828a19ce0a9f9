import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import type { Responses } from '../../src/api/responses.ts';
import { formatCount, formatNumber } from '../../src/units.ts';
import { api } from '../engine/client.ts';
import { inTurn } from '../engine/edits.ts';
import { useDataset } from '../engine/status.ts';
import { useEngine } from '../engine/use-engine.ts';
import { FolderField } from '../opening/folder-field.tsx';
import { flagChip } from '../state/clip-list.ts';
import { showDialog } from '../state/navigation.ts';
import { notifyError } from '../state/notices.ts';
import { Button, Field, Form, Segmented } from '../ui/controls.tsx';
import { Dialog } from '../ui/layers.tsx';
import { fileOfAudio, folderOf } from '../ui/paths.ts';
import { Callout, Spinner } from '../ui/states.tsx';

const ways = [
  { value: 'folder', label: 'Look in a folder' },
  { value: 'prefix', label: 'Replace a prefix' },
] as const;

const brokenClips = { filter: flagChip('Broken', 'broken').conditions, sort: null, offset: 0, limit: 1000 };

export function MissingAudio() {
  const { missing } = useDataset();
  const action = (
    <button className="link" onClick={() => showDialog('relocate')}>
      Find moved audio…
    </button>
  );
  return (
    missing > 0 && (
      <Callout tone="warning" action={action}>
        The audio of {formatCount(missing, 'clip')} is missing.
      </Callout>
    )
  );
}

export function Relocations({ onForget }: { onForget?: () => void }) {
  const { key: dataset, relocations } = useDataset();
  if (relocations.length === 0) return null;
  const forget = () => void inTurn(() => api('forgetRelocations', { dataset })).then(onForget, notifyError);
  return (
    <section aria-label="Relocations">
      <header className="row">
        <h3 className="eyebrow">Relocations</h3>
        <button className="link push" onClick={forget}>
          Forget {relocations.length === 1 ? 'it' : 'them'}
        </button>
      </header>
      {relocations.map(({ from, to }, index) => (
        <dl key={index} className="relocation">
          <dt>From</dt>
          <dd className="muted">{from}</dd>
          <dt>To</dt>
          <dd>{to}</dd>
        </dl>
      ))}
    </section>
  );
}

function Result({ found, stillMissing }: Responses['relocate']) {
  return (
    <Callout tone={stillMissing > 0 ? 'warning' : 'success'}>
      <strong>Found {formatCount(found, 'missing file')}.</strong>{' '}
      {stillMissing > 0
        ? `${formatNumber(stillMissing)} ${stillMissing === 1 ? 'is' : 'are'} still missing.`
        : 'None is missing now.'}
    </Callout>
  );
}

export function RelocateDialog() {
  const { key: dataset, missing } = useDataset();
  const [way, setWay] = useState<(typeof ways)[number]['value']>('folder');
  const [typedFrom, setFrom] = useState<string | null>(null);
  const [to, setTo] = useState('');
  const audio = useEngine('clips', brokenClips).data?.clips.find((clip) => clip.problemCode === 'missing')?.audio;
  const example = audio ? fileOfAudio(audio) : '';
  const from = way === 'prefix' ? (typedFrom ?? folderOf(example)).trim() : null;
  const { mutate, reset, data, error, isPending } = useMutation({
    mutationFn: () => inTurn(() => api('relocate', { dataset, from, to: to.trim() })),
  });
  const isSettled = data?.stillMissing === 0;
  const isReady = to.trim() !== '' && from !== '' && !isPending;
  const close = () => showDialog(null);

  return (
    <Dialog
      title="Find moved audio"
      description="The project remembers where it is now. The dataset’s own files are not changed."
      width={640}
      onClose={close}
    >
      <Form
        className="stack"
        onSubmit={() => {
          if (isReady) mutate();
        }}
      >
        {!isSettled && (
          <>
            {missing > 0 && (
              <div className="field">
                <span>{missing === 1 ? 'Missing' : `Missing for ${formatCount(missing, 'clip')}, such as`}</span>
                <code className="path">{example}</code>
              </div>
            )}
            <Segmented label="How to find it" value={way} options={ways} onChange={setWay} />
            {way === 'prefix' && (
              <Field label="Paths that start with">
                <input
                  className="input"
                  spellCheck={false}
                  value={typedFrom ?? folderOf(example)}
                  onChange={({ target }) => setFrom(target.value)}
                />
              </Field>
            )}
            <FolderField
              label={way === 'prefix' ? 'Now start with' : 'Folder that holds the audio now'}
              kind="audio-folder"
              value={to}
              onChange={setTo}
            />
          </>
        )}
        {error && <Callout tone="danger">{error.message}</Callout>}
        {data && <Result {...data} />}
        <Relocations onForget={reset} />
        <div className="row dialog-actions">
          {isPending && <Spinner />}
          <Button kind={isSettled ? 'primary' : 'plain'} onClick={close}>
            {data ? 'Done' : 'Cancel'}
          </Button>
          {!isSettled && (
            <Button kind="primary" type="submit" disabled={!isReady}>
              Relocate
            </Button>
          )}
        </div>
      </Form>
    </Dialog>
  );
}
