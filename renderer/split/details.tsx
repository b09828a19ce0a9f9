import { ChevronLeft, ChevronRight, Merge, Play, Scissors, SquarePlus, Trash2 } from 'lucide-react';
import { useMemo, useState } from 'react';
import { formatCount, formatDuration, formatNumber, formatShare } from '../../src/units.ts';
import { totalSeconds } from '../../src/vad/segmenter.ts';
import { playSpan, useTimeline } from '../clips/timeline/store.ts';
import { formatClock, parseClock } from '../clips/timeline/time-range.ts';
import { showClip } from '../state/clip-list.ts';
import { Button, Hint, IconButton, keepFocus } from '../ui/controls.tsx';
import { useRovingFocus } from '../ui/hooks.ts';
import { Panel } from '../ui/page.tsx';
import { lengthBins, lengthOf } from './regions.ts';
import { useDetection } from './store.ts';
import type { Editing } from './use-editing.ts';
import { goTo, step } from './use-split-keys.ts';

interface TimeInputProps {
  label: string;
  time?: number;
  disabled?: boolean;
  onEnter: (time: number) => void;
}

/** Takes a time on Enter or on leaving, and then gives the keys back to the view. */
export function TimeInput({ label, time, disabled, onEnter }: TimeInputProps) {
  const [typed, setTyped] = useState<string | null>(null);
  const parsed = typed === null ? undefined : parseClock(typed);
  return (
    <input
      className="input number time-input"
      aria-label={label}
      aria-invalid={!!typed && parsed === undefined}
      placeholder={label}
      disabled={disabled}
      value={typed ?? (time === undefined ? '' : formatClock(time, 3))}
      onChange={({ target }) => setTyped(target.value)}
      onKeyDown={(event) => {
        if (event.key === 'Escape') setTyped(null);
        if (event.key !== 'Enter') return;
        event.preventDefault();
        event.currentTarget.blur();
      }}
      onBlur={() => {
        setTyped(null);
        if (parsed !== undefined) onEnter(parsed);
      }}
    />
  );
}

export function RegionPanel({ editing }: { editing: Editing }) {
  const { regions, selected, isEditable, mode } = editing;
  const hasSelection = useTimeline(({ selection }) => selection !== null);
  const noun = mode === 'clips' ? 'Clip' : 'Segment';
  const tools = [
    {
      label: 'Play',
      hint: 'Play this region',
      keys: 'Enter',
      icon: Play,
      isOn: selected,
      act: () => playSpan(selected!.start, selected!.end),
    },
    {
      label: 'Split',
      hint: 'Split at the playhead',
      keys: 'S',
      icon: Scissors,
      isOn: selected && isEditable,
      act: editing.split,
    },
    {
      label: 'Merge',
      hint: 'Merge with the next',
      keys: 'M',
      icon: Merge,
      isOn: selected && isEditable,
      act: () => editing.merge('next'),
    },
    {
      label: 'Delete',
      hint: 'A clip with a transcript, or from the source, is excluded',
      keys: 'Del',
      icon: Trash2,
      isOn: selected && isEditable,
      act: editing.remove,
    },
    {
      label: 'Add',
      hint: 'Make a region of the selection',
      keys: 'C',
      icon: SquarePlus,
      isOn: hasSelection && isEditable,
      act: editing.add,
    },
  ];
  const steps = (
    <>
      <IconButton icon={ChevronLeft} label="Previous region" keys="↑" onClick={() => step(editing, -1)} />
      <IconButton icon={ChevronRight} label="Next region" keys="↓" onClick={() => step(editing, 1)} />
    </>
  );
  const place = selected && `${formatNumber(regions.indexOf(selected) + 1)} of ${formatNumber(regions.length)}`;
  const facts =
    selected && [place, formatDuration(lengthOf(selected)), selected.excluded && 'excluded'].filter(Boolean);
  return (
    <Panel title={noun} note={facts ? facts.join(' · ') : 'none selected'} actions={steps}>
      <div className="row">
        {(['start', 'end'] as const).map((side) => (
          <TimeInput
            key={side}
            label={side === 'start' ? 'Start' : 'End'}
            time={selected?.[side]}
            disabled={!selected || !isEditable}
            onEnter={(time) => void editing.move(selected!, { [side]: time })}
          />
        ))}
        {selected?.id !== undefined && (
          <button className="link truncate" dir="auto" title="Show it in Clips" onClick={() => showClip(selected.id!)}>
            {selected.text || 'Transcribe it in Clips'}
          </button>
        )}
        {!selected && <span className="note truncate">Click a region, or press ↓</span>}
      </div>
      <div className="row region-tools">
        {tools.map(({ label, hint, keys, icon, isOn, act }) => (
          <Hint key={label} text={hint} keys={keys}>
            <Button icon={icon} disabled={!isOn} onMouseDown={keepFocus} onClick={act}>
              {label}
            </Button>
          </Hint>
        ))}
      </div>
    </Panel>
  );
}

/** Each click on a bar goes to the next region of that length. */
export function LengthsPanel({ editing: { regions, selected }, seconds }: { editing: Editing; seconds: number }) {
  const maxSeconds = useDetection(({ settings }) => settings.maxSeconds);
  const { width, bins } = useMemo(() => lengthBins(regions, maxSeconds), [regions, maxSeconds]);
  const focus = useRovingFocus(bins.length);
  const most = Math.max(1, ...bins.map(({ length }) => length));
  const total = totalSeconds(regions);
  const edge = (index: number) => formatNumber(index * width);
  return (
    <Panel title="Lengths" note={`${formatDuration(total)}, ${formatShare(total / seconds)} of the recording`}>
      <div className="histogram">
        <div aria-hidden>
          {[0, most].map((count) => (
            <div key={count} className="grid-line" style={{ bottom: `${(100 * count) / most}%` }}>
              <span>{formatNumber(count)}</span>
            </div>
          ))}
          {Array.from({ length: Math.floor(bins.length / 5) + 1 }, (_, tick) => (
            <span key={tick} className="x-tick" style={{ left: `${(500 * tick) / bins.length}%` }}>
              {edge(5 * tick)} s
            </span>
          ))}
        </div>
        <div className="histogram-bars" {...focus.group}>
          {bins.map((bin, index) => {
            const label = `${edge(index)} to ${edge(index + 1)} s: ${formatCount(bin.length, 'region')}`;
            return (
              <Hint key={index} text={label} delayMs={0}>
                <button
                  aria-label={label}
                  aria-disabled={bin.length === 0}
                  data-tail={bin.some((region) => lengthOf(region) > maxSeconds)}
                  onMouseDown={keepFocus}
                  onClick={() => goTo(bin[(bin.indexOf(selected!) + 1) % bin.length])}
                  {...focus.item(index)}
                >
                  {bin.length > 0 && <span style={{ height: `${(100 * bin.length) / most}%` }} />}
                </button>
              </Hint>
            );
          })}
        </div>
      </div>
    </Panel>
  );
}
