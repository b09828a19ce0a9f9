import { useMutation, useQuery } from '@tanstack/react-query';
import { Download, FolderOpen } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { ModelKindName } from '../../src/models/kinds.ts';
import { formatBytes } from '../../src/units.ts';
import { api, queryClient } from '../engine/client.ts';
import { refreshStatus } from '../engine/status.ts';
import { isCancelled } from '../engine/use-engine.ts';
import { choosePaths } from '../opening/choose-paths.ts';
import { notifyError } from '../state/notices.ts';
import { Button, IconButton } from '../ui/controls.tsx';
import { Callout } from '../ui/states.tsx';

/** Whether a model is on this machine. It uses no network. A null kind asks nothing. */
export function useModelStatus(kind: ModelKindName | null, source: string | null) {
  return useQuery({
    queryKey: ['model', kind, source],
    queryFn: () => api('modelStatus', { kind: kind!, source }),
    enabled: kind !== null,
    staleTime: 0,
  });
}

/** Two steps, so that the size is seen before anything is fetched. */
function Downloader({ kind, source, asksAtOnce, onDownloaded }: Omit<ModelFieldProps, 'onChange'>) {
  const offer = useMutation({ mutationFn: () => api('offerModel', { kind, source }) });
  const download = useMutation({
    mutationFn: () => api('downloadModel', { kind, source }),
    onMutate: () => void setTimeout(() => void refreshStatus(), 100),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: ['model'] }).then(onDownloaded),
  });
  const ask = offer.mutate;
  useEffect(() => void (asksAtOnce && ask()), [asksAtOnce, ask]);
  const error = offer.error ?? (isCancelled(download.error) ? null : download.error);
  return (
    <>
      <p className="note">{offer.data ? `From ${offer.data.hubUrl}, once.` : 'It is not on this machine yet.'}</p>
      {offer.data ? (
        <Button kind="primary" icon={Download} disabled={download.isPending} onClick={() => download.mutate()}>
          {download.isPending ? 'Downloading…' : `Download ${formatBytes(offer.data.bytes)}`}
        </Button>
      ) : (
        <Button disabled={offer.isPending} onClick={() => offer.mutate()}>
          {offer.isPending ? 'Asking…' : 'Ask the hub for its size'}
        </Button>
      )}
      {error && <Callout tone="danger">{error.message}</Callout>}
    </>
  );
}

interface ModelFieldProps {
  kind: ModelKindName;
  /** A name on the hub, or a folder. Null is the usual name. */
  source: string | null;
  onChange: (source: string | null) => void;
  /** For where the user has just asked for a model, so that its size can be looked up without another click. */
  asksAtOnce?: boolean;
  onDownloaded?: () => void;
}

export function ModelField({ kind, source, onChange, ...download }: ModelFieldProps) {
  const { data, error } = useModelStatus(kind, source);
  const [typed, setTyped] = useState<string | null>(null);
  const browse = () => void choosePaths('model-folder').then(([folder]) => folder && onChange(folder), notifyError);
  function take() {
    if (typed !== null) onChange(typed.trim() || null);
    setTyped(null);
  }
  return (
    <div className="field model-field">
      <span>Model: a name on the hub, or a folder</span>
      <div className="row">
        <input
          className="input"
          aria-label="Model"
          spellCheck={false}
          value={typed ?? source ?? data?.source ?? ''}
          onChange={({ target }) => setTyped(target.value)}
          onKeyDown={({ key }) => key === 'Enter' && take()}
          onBlur={take}
        />
        <IconButton kind="plain" icon={FolderOpen} label="Choose the model’s folder" onClick={browse} />
      </div>
      {error && <Callout tone="danger">{error.message}</Callout>}
      {data?.isReady === false && <Downloader key={source} kind={kind} source={source} {...download} />}
    </div>
  );
}
