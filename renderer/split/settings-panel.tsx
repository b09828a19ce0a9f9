import { RotateCcw } from 'lucide-react';
import type { ReactNode } from 'react';
import { defaultSplitSettings, splitSettings, type SplitSettings } from '../../src/vad/settings.ts';
import { Checkbox, IconButton, ParsedInput, Segmented } from '../ui/controls.tsx';
import { ModelField } from './model-field.tsx';
import { useDetection, useSplit } from './store.ts';

/** A slider covers the usual values, up to `most`. Any that the setting allows can be typed. */
const sliders: Record<keyof SplitSettings, { label: string; step: number; most: number }> = {
  aggressiveness: { label: 'Aggressiveness', step: 1, most: 3 },
  threshold: { label: 'Threshold', step: 0.05, most: 0.95 },
  minSpeechSeconds: { label: 'Shortest speech', step: 0.05, most: 2 },
  minSilenceSeconds: { label: 'Shortest silence', step: 0.05, most: 3 },
  padSeconds: { label: 'Padding', step: 0.05, most: 1 },
  targetSeconds: { label: 'Target length', step: 1, most: 30 },
  maxSeconds: { label: 'Maximum length', step: 0.5, most: 60 },
};

function Setting({
  name,
  value,
  onChange,
}: {
  name: keyof SplitSettings;
  value: number;
  onChange: (to: number) => void;
}) {
  const { label, step, most } = sliders[name];
  const { min, max, about } = splitSettings[name];
  const isWhole = name === 'aggressiveness';
  const parse = (text: string) =>
    text.trim() !== '' && +text >= min && +text <= max && (!isWhole || Number.isInteger(+text)) ? +text : undefined;
  return (
    <div className="split-setting" title={about}>
      <label className="row">
        {label}
        <ParsedInput aria-label={label} inputMode="decimal" text={String(value)} parse={parse} onChange={onChange} />
        <span className="faint">{name.endsWith('Seconds') && 's'}</span>
      </label>
      <input
        type="range"
        className="split-slider"
        aria-label={label}
        {...{ min, max: most, step, value }}
        onChange={({ target }) => onChange(target.valueAsNumber)}
        // After a drag, Space and the arrows go on working on the recording.
        onPointerUp={({ currentTarget }) => currentTarget.blur()}
      />
    </div>
  );
}

const detectors = [
  { value: 'webrtc', label: 'WebRTC' },
  { value: 'silero', label: 'Silero' },
] as const;

/** `onChange` is told after any setting has changed. */
export function SettingsPanel({ onChange, footer }: { onChange: () => void; footer: ReactNode }) {
  const { vad, model, settings } = useDetection();
  const transcripts = useSplit((split) => split.transcripts);
  const names = Object.keys(sliders) as (keyof SplitSettings)[];
  function change(to: Partial<ReturnType<typeof useDetection.getState>>) {
    useDetection.setState(to);
    onChange();
  }
  return (
    <aside className="sidebar" aria-label="Split settings">
      <header className="row">
        <h1 className="page-title">Split</h1>
        <span className="push" />
        <IconButton
          icon={RotateCcw}
          label="Reset the settings"
          disabled={names.every((name) => settings[name] === defaultSplitSettings[name])}
          onClick={() => change({ settings: defaultSplitSettings })}
        />
      </header>
      <div className="sidebar-body stack split-settings">
        <Segmented label="Detector" value={vad} options={detectors} onChange={(to) => change({ vad: to })} />
        {vad === 'silero' && <ModelField kind="silero" source={model} onChange={(to) => change({ model: to })} />}
        {names
          .filter((name) => name !== (vad === 'webrtc' ? 'threshold' : 'aggressiveness'))
          .map((name) => (
            <Setting
              key={name}
              name={name}
              value={settings[name]}
              onChange={(to) => change({ settings: { ...settings, [name]: to } })}
            />
          ))}
        <Checkbox
          title="A detector cannot place words. Undo brings the transcripts back."
          checked={transcripts === 'drop'}
          onChange={({ target }) => {
            useSplit.setState({ transcripts: target.checked ? 'drop' : 'keep' });
            onChange();
          }}
        >
          Also cut transcribed clips, dropping their text
        </Checkbox>
      </div>
      <footer className="stack">{footer}</footer>
    </aside>
  );
}
