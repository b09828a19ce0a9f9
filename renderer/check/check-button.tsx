import './check.css';
import { Ear } from 'lucide-react';
import { useEffect } from 'react';
import { ApiError } from '../../src/api/wire.ts';
import { useModels } from '../draft/store.ts';
import { useEngine } from '../engine/use-engine.ts';
import { DeviceField } from '../export/device-field.tsx';
import { usePreferences } from '../state/preferences.ts';
import { useStatusJob } from './use-job.ts';
import { ModelField, useModelStatus } from '../split/model-field.tsx';
import { Button, Hint, keepFocus } from '../ui/controls.tsx';
import { describeProgress, JobBar, cancelJob } from '../ui/job-progress.tsx';
import { Dialog } from '../ui/layers.tsx';
import { Callout } from '../ui/states.tsx';
import { startCheck, useCheck } from './actions.ts';

const close = () => useCheck.setState({ isChoosing: false, failure: null });

function ModelDialog({ source, isReady }: { source: string | null; isReady: boolean }) {
  const failure = useCheck((state) => state.failure);
  const device = usePreferences((preferences) => preferences.checkDevice);
  const download = useStatusJob('Downloading');
  const isOtherLanguage = failure instanceof ApiError && failure.code === 'other-language';
  return (
    <Dialog
      title="Check the transcripts"
      description="A speech model listens to the listed clips on this machine, and ranks their transcripts by doubt. Nothing changes until you accept it."
      width={520}
      onClose={close}
    >
      <ModelField
        kind="ctc"
        source={source}
        asksAtOnce
        onChange={(chosen) => useCheck.setState({ source: chosen, failure: null })}
        onDownloaded={() => void startCheck()}
      />
      {download && (
        <div className="row check-download">
          <JobBar job={download} />
          <span className="note number">{describeProgress(download)}</span>
          <button className="link" onClick={() => cancelJob(download.id)}>
            Stop
          </button>
        </div>
      )}
      <p className="note">
        The default model knows English. For another language, name a wav2vec 2.0 or HuBERT model that writes it.
      </p>
      <DeviceField
        label="Run the model on"
        value={device}
        onChange={(checkDevice) => usePreferences.setState({ checkDevice })}
      />
      {failure && <Callout tone={isOtherLanguage ? 'warning' : 'danger'}>{failure.message}</Callout>}
      <div className="row dialog-actions">
        <Button
          kind={isReady ? 'primary' : 'plain'}
          disabled={!isReady}
          onClick={() => void startCheck(isOtherLanguage)}
        >
          {isOtherLanguage ? 'Check anyway' : 'Check'}
        </Button>
      </div>
    </Dialog>
  );
}

/** It starts at once if the model is on this machine, and otherwise shows what there is to download. */
export function CheckButton({ disabled }: { disabled: boolean }) {
  const { source: named, isChoosing, isRunning } = useCheck();
  const summary = useEngine('checkSummary', {}).data;
  const usual = useModels(({ ctc }) => ctc);
  const source = named ?? summary?.model?.name ?? usual;
  const status = useModelStatus('ctc', source);
  const isReady = status.data?.isReady === true && !status.isError;
  const isBusy = useStatusJob('Checking') !== undefined || isRunning;
  useEffect(() => close, []);
  return (
    <>
      <Hint text="Find wrong transcripts by listening with a model">
        <Button
          kind="quiet"
          icon={Ear}
          disabled={disabled || isBusy || status.isPending}
          onMouseDown={keepFocus}
          onClick={() => (isReady ? void startCheck() : useCheck.setState({ isChoosing: true }))}
        >
          Check
        </Button>
      </Hint>
      {isChoosing && <ModelDialog source={source} isReady={isReady} />}
    </>
  );
}
