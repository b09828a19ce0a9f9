import { ChevronLeft, ChevronRight, Pause, Play, Repeat, Waves } from 'lucide-react';
import { useEffect, useMemo } from 'react';
import { MOST_COPIES, namesAtWork, stepsOffWaveform } from '../../src/augment/rules.ts';
import { stepsOf } from '../../src/augment/spec.ts';
import type { Responses } from '../../src/api/responses.ts';
import { useDataset } from '../engine/status.ts';
import { Button, IconButton, ParsedInput, Segmented, wholeNumber } from '../ui/controls.tsx';
import { Callout, Empty, Failure, Loading } from '../ui/states.tsx';
import { useDrawing, type ChainEditor } from './chain.ts';
import { Comparison } from './comparison.tsx';
import { DrawGrid, DRAWS_SHOWN } from './draw-grid.tsx';
import { coloursOf } from './pictures.ts';
import { hear, seek, stop, toggleLoop, togglePlay, usePlayer } from './player.ts';
import { Slider } from './slider.tsx';
import { stepCopy } from './use-augment-keys.ts';
import { usePreview } from './use-preview.ts';

const sides = [
  { value: 'before', label: 'Before' },
  { value: 'after', label: 'After' },
] as const;

const starters = {
  'Speed, room and noise': ['speed[factor=1~0.1,step=0.1]', 'rir[p=0.5]', 'noise[snr=25:15~5]'],
  'Stretch and gain': ['stretch', 'gain'],
  Telephone: ['resample[rate=8000]', 'codec[bitrate=10000~4000]', 'gain[db=-6~6]'],
  SpecAugment: ['frequency_mask[domain=features,n=2,size=7~7]', 'time_mask[domain=features,n=2,size=100~100]'],
};

function Position({ seconds }: { seconds: Record<'before' | 'after', number> }) {
  const text = usePlayer(({ share, side }) => (share * seconds[side]).toFixed(2));
  return (
    <span className="number muted" role="timer" aria-label="Playhead">
      {text} s
    </span>
  );
}

function Transport({ chain, seconds }: { chain: ChainEditor; seconds: Record<'before' | 'after', number> }) {
  const playing = usePlayer((player) => player.playing);
  const looping = usePlayer((player) => player.looping);
  const side = usePlayer((player) => player.side);
  const { clock, copy } = useDrawing();
  const percent = `${Math.round(clock * 100)}%`;
  return (
    <div className="row augment-transport">
      <IconButton
        kind="primary"
        icon={playing ? Pause : Play}
        label={playing ? 'Pause' : 'Play'}
        keys="Space"
        onClick={togglePlay}
      />
      <Segmented label="Listen to" value={side} options={sides} onChange={hear} />
      <kbd title="Switches without losing the position">B</kbd>
      <IconButton icon={Repeat} label="Loop" keys="L" aria-pressed={looping} onClick={toggleLoop} />
      <Position seconds={seconds} />
      <div className="row push clock" title="How far training has come. It moves the ranges that are written a:b.">
        <span className="muted">Clock</span>
        <Slider
          label="Training clock"
          value={clock}
          valueText={`${percent} of training`}
          bounds={[0, 1, 0.01]}
          onChange={(value) => useDrawing.setState({ clock: value })}
        />
        <span className="number">{percent}</span>
      </div>
      <label className="row seed">
        <span className="muted">Seed</span>
        <ParsedInput text={String(chain.seed)} parse={wholeNumber(0)} onChange={chain.setSeed} />
      </label>
      <div className="row pair">
        <IconButton
          icon={ChevronLeft}
          label="Earlier draws"
          disabled={copy <= DRAWS_SHOWN}
          onClick={() => stepCopy(-DRAWS_SHOWN)}
        />
        <IconButton
          icon={ChevronRight}
          label="More draws"
          disabled={copy > MOST_COPIES - DRAWS_SHOWN}
          onClick={() => stepCopy(DRAWS_SHOWN)}
        />
      </div>
    </div>
  );
}

/** It keeps its height, so that the pictures hold still when a slider brings a warning. */
function Messages({ preview, specs }: { preview: Responses['previewCopy']; specs: string[] }) {
  const { recipe } = useDataset();
  const isStoredAsFeatures = stepsOffWaveform(specs).length > 0;
  const unstorable = recipe.features ? [] : stepsOffWaveform(specs);
  const warnings = preview.warnings.map(({ message }) => message).join(' ');
  const notes = [
    unstorable.length > 0 && `${namesAtWork(unstorable)} on features, so an export needs a recipe that makes them.`,
    !preview.isTrainingClip && 'This clip is not in a training split, so an export makes no copies of it.',
    ...preview.notes,
  ].filter(Boolean);
  return (
    <div className="augment-messages" role="status" aria-label="Warnings">
      {warnings && <Callout tone="warning">{warnings}</Callout>}
      {notes.length > 0 && <Callout tone="info">{notes.join(' ')}</Callout>}
      {!warnings && notes.length === 0 && (
        <Callout tone="info">
          An export writes exactly {isStoredAsFeatures ? 'these features' : 'this'} for the same seed, clock and copy.
        </Callout>
      )}
    </div>
  );
}

export function Starters({ chain }: { chain: ChainEditor }) {
  const buttons = Object.entries({ ...(chain.setAside && { 'Your last chain': chain.setAside }), ...starters }).map(
    ([title, specs]) => (
      <Button key={title} onClick={() => chain.setSteps(stepsOf(specs))}>
        {title}
      </Button>
    ),
  );
  return (
    <Empty
      icon={Waves}
      title="Hear augmentations before you train on them"
      action={<div className="row">{buttons}</div>}
    >
      Build a chain on the left, or start from one of these. An export then writes augmented copies of the training
      split.
    </Empty>
  );
}

export function Stage({ id, chain }: { id: string; chain: ChainEditor }) {
  const { recipe } = useDataset();
  const { copy, clock, epoch } = useDrawing();
  const { before, after, rested, resynthesis, isBusy, error } = usePreview({
    id,
    augment: chain.specs,
    seed: chain.seed,
    copy,
    clock,
    epoch,
  });
  const colours = useMemo(() => before.data && coloursOf(before.data), [before.data]);
  useEffect(() => seek(0), [id]);
  useEffect(() => stop, [error]);

  if (error) return <Failure title="This copy could not be made" error={error} retry={after.retry} />;
  if (!before.data || !after.data || !colours) return <Loading title="Augmenting" />;
  const { augment: specs, copy: shown } = after.request!;
  return (
    <>
      <Transport chain={chain} seconds={{ before: before.data.seconds, after: after.data.seconds }} />
      <Comparison
        before={before.data}
        after={after.data}
        copy={shown}
        specs={specs}
        makesFeatures={recipe.features !== null}
        resynthesis={resynthesis}
        colours={colours}
        busy={isBusy}
      />
      <Messages preview={after.data} specs={specs} />
      <DrawGrid request={rested} colours={colours} />
    </>
  );
}
