import { ArrowDown, ArrowUp, Diff, FileAudio, FolderOpen, TrendingUp, X } from 'lucide-react';
import { memo, useState } from 'react';
import {
  domainOf,
  extremesOf,
  formatSpec,
  formatValue,
  numberKeyOf,
  pathOf,
  rangeOf,
  sourceOf,
  valueProblem,
  type Range,
  type Step,
} from '../../src/augment/spec.ts';
import { augmentations } from '../../src/augment/table.ts';
import { choosePaths, type PathKind } from '../opening/choose-paths.ts';
import { notifyError } from '../state/notices.ts';
import { Hint, IconButton, ParsedInput, Segmented } from '../ui/controls.tsx';
import { Slider } from './slider.tsx';
import { stepsAlong, withKey, withRange } from './step-edits.ts';

interface StepProps {
  step: Step;
  onChange: (step: Step) => void;
}

const capitalised = (word: string) => word[0]!.toUpperCase() + word.slice(1);

function KeyRows({ step, name, onChange }: StepProps & { name: string }) {
  const key = numberKeyOf(step.name, name);
  const range = rangeOf(step, name);
  const { start, end, spread } = range;
  // A row stays while it is dragged through the value at which it would go.
  const [held, setHeld] = useState({ spread: false, end: false });
  const [hasSpread, hasEnd] = [spread > 0 || held.spread, end !== start || held.end];
  const [least, most, size] = key.slider;
  const set = (changes: Partial<Range>) => onChange(withRange(step, name, { ...range, ...changes }));
  const toggle = (part: keyof typeof held, isOn: boolean, changes: Partial<Range>) => {
    setHeld({ ...held, [part]: isOn });
    set(changes);
  };
  const travel = stepsAlong(key, 0.25);
  const firstEnd = start + travel <= most ? start + travel : Math.max(least, start - travel);
  const isRange = key.kind !== 'plain';
  return (
    <>
      <div className="key-row">
        <span className="truncate" title={name}>
          {key.label} <span className="faint">{key.unit}</span>
        </span>
        <Slider
          label={key.label}
          value={start}
          bounds={key.slider}
          band={isRange ? extremesOf(range) : undefined}
          onChange={(value) => set({ start: value, end: hasEnd ? end : value })}
        />
        <ParsedInput
          aria-label={`${key.label} as text`}
          text={step.given[name] ?? key.default}
          parse={(text) => (valueProblem(step.name, name, text.trim()) ? undefined : text.trim())}
          onChange={(text) => onChange(withKey(step, name, text))}
        />
        {isRange && (
          <>
            <IconButton
              icon={Diff}
              label={`${key.label}: draw at random`}
              aria-pressed={hasSpread}
              onClick={() => toggle('spread', !hasSpread, { spread: hasSpread ? 0 : stepsAlong(key, 0.08) })}
            />
            <IconButton
              icon={TrendingUp}
              label={`${key.label}: change during training`}
              aria-pressed={hasEnd}
              onClick={() => toggle('end', !hasEnd, { end: hasEnd ? start : firstEnd })}
            />
          </>
        )}
      </div>
      {hasEnd && (
        <div className="key-row further">
          <span>at the end</span>
          <Slider
            label={`${key.label} at the end of training`}
            value={end}
            bounds={key.slider}
            band={[end - spread, end + spread]}
            onChange={(value) => toggle('end', true, { end: value })}
          />
          <span className="number">{formatValue(end)}</span>
        </div>
      )}
      {hasSpread && (
        <div className="key-row further">
          <span>give or take</span>
          <Slider
            label={`${key.label}, give or take`}
            value={spread}
            bounds={[0, stepsAlong(key, 0.4), size]}
            onChange={(value) => toggle('spread', true, { spread: value })}
          />
          <span className="number">± {formatValue(spread)}</span>
        </div>
      )}
    </>
  );
}

function SourceRow({ step, onChange }: StepProps) {
  const path = pathOf(step);
  const setSource = (source: string) => onChange(withKey(step, 'source', source));
  const browse = (kind: PathKind) =>
    void choosePaths(kind).then(([chosen]) => chosen && setSource(chosen), notifyError);
  const options = augmentations[step.name].source!.generated.map((value) => ({
    value,
    label: value === 'room' ? 'Generated room' : capitalised(value),
  }));
  return (
    <>
      <div className="key-row wide">
        <span>Source</span>
        <Segmented label="Generated sound" value={path ? '' : sourceOf(step)!} options={options} onChange={setSource} />
        <IconButton icon={FileAudio} label="Use a file or a manifest" onClick={() => browse('sound-file')} />
        <IconButton icon={FolderOpen} label="Use a folder" onClick={() => browse('sound-folder')} />
      </div>
      {path && (
        <code className="source-path truncate muted" title={path}>
          <bdi>{path}</bdi>
        </code>
      )}
    </>
  );
}

interface StepCardProps extends StepProps {
  position: number;
  /** What the copy that is shown drew. */
  drawn: string | undefined;
  /** Among the steps of its domain. */
  isFirst: boolean;
  isLast: boolean;
  move: (by: 1 | -1) => void;
  remove: () => void;
}

function Card({ step, onChange, drawn, isFirst, isLast, move, remove }: StepCardProps) {
  const props = { step, onChange };
  const { title, summary, source, domains, keys } = augmentations[step.name];
  const shownKeys = step.name === 'rir' && pathOf(step) ? [] : Object.keys(keys);
  return (
    <li className="step-card" aria-label={title}>
      <header className="row">
        <Hint text={summary}>
          <h2>{title}</h2>
        </Hint>
        <span className="truncate faint number" title={drawn}>
          {drawn}
        </span>
        <div className="row push">
          <IconButton icon={ArrowUp} label="Move up" disabled={isFirst} onClick={() => move(-1)} />
          <IconButton icon={ArrowDown} label="Move down" disabled={isLast} onClick={() => move(1)} />
          <IconButton icon={X} label="Remove" onClick={remove} />
        </div>
      </header>
      {source && <SourceRow {...props} />}
      {domains.length > 1 && (
        <div className="key-row whole">
          <span>Works on</span>
          <Segmented
            label="Domain"
            value={domainOf(step)}
            options={(['signal', 'spectrogram', 'features'] as const)
              .filter((domain) => domains.includes(domain))
              .map((value) => ({ value, label: capitalised(value) }))}
            onChange={(domain) => onChange(withKey(step, 'domain', domain))}
          />
        </div>
      )}
      {[...shownKeys, 'p'].map((name) => (
        <KeyRows key={name} name={name} {...props} />
      ))}
    </li>
  );
}

const looksOf = ({ step, position, drawn, isFirst, isLast }: StepCardProps) =>
  [formatSpec(step), position, drawn, isFirst, isLast].join();

/** Only the card whose slider moves is drawn again, so the callbacks must read the chain when they are called. */
export const StepCard = memo(Card, (before, after) => looksOf(before) === looksOf(after));
