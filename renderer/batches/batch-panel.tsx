import { ChevronLeft, ChevronRight, List } from 'lucide-react';
import { useState } from 'react';
import type { BatchView, EpochView } from '../../src/api/responses.ts';
import { formatCount, formatDuration, formatNumber, formatShare } from '../../src/units.ts';
import { useEngine } from '../engine/use-engine.ts';
import { pickedChip, showClip, showClips } from '../state/clip-list.ts';
import { Button, IconButton } from '../ui/controls.tsx';
import { useRovingFocus, useSettled } from '../ui/hooks.ts';
import { Panel } from '../ui/page.tsx';
import { Failure, Loading } from '../ui/states.tsx';
import type { EpochPlan } from './trial.ts';

type Item = BatchView['items'][number];

/** One clip against the padded length: what is kept, then padding, or beyond the rectangle what a crop cuts off. */
function Bar({ kept, whole, padded, scale }: { kept: number; whole: number; padded: number; scale: number }) {
  const widthOf = (length: number) => ({ width: `${(100 * length) / scale}%` });
  return (
    <span className="item-bar">
      <span className="real" style={widthOf(kept)} />
      {padded > kept && <span className="padding" style={widthOf(padded - kept)} />}
      {whole > kept && <span className="cropped" style={widthOf(whole - kept)} />}
    </span>
  );
}

function Rectangles({ batch, unit, onPick }: { batch: BatchView; unit: string; onPick: (id: string) => void }) {
  const { items, clips, frameLength, tokenLength, realTokens, paddedTokens, croppedSeconds } = batch;
  const [pointed, setPointed] = useState<Item>();
  const focus = useRovingFocus(items.length);
  const frameScale = items.reduce((most, { frames }) => Math.max(most, frames), frameLength) || 1;
  const tokenScale = items.reduce((most, { tokens }) => Math.max(most, tokens), tokenLength);
  const describe = ({ id, seconds, frames, tokens }: Item) =>
    `${id} · ${formatDuration(seconds)} · ${formatNumber(frames)} ${unit}${tokenLength > 0 ? ` · ${formatCount(tokens, 'token')}` : ''}`;
  return (
    <div className="rectangles" data-tokens={tokenLength > 0} style={{ ['--items' as string]: items.length }}>
      <div className="rectangle-row number">
        <span className="truncate">
          {clips} × {formatNumber(frameLength)} {unit}{' '}
          <span className="muted">· {formatShare(batch.padding)} padding</span>
        </span>
        {tokenLength > 0 && (
          <span className="truncate">
            {clips} × {formatNumber(tokenLength)} tokens{' '}
            <span className="muted">· {formatShare(1 - realTokens / paddedTokens)}</span>
          </span>
        )}
      </div>
      <div
        className="items"
        aria-label="Clips in the batch"
        {...focus.group}
        onPointerLeave={() => setPointed(undefined)}
      >
        {items.map((item, index) => (
          <button
            key={index}
            className="rectangle-row"
            aria-label={describe(item)}
            {...focus.item(index)}
            onFocusCapture={() => setPointed(item)}
            onPointerEnter={() => setPointed(item)}
            onClick={() => onPick(item.copyOf ?? item.id)}
          >
            <Bar kept={item.keptFrames} whole={item.frames} padded={frameLength} scale={frameScale} />
            {tokenLength > 0 && (
              <Bar
                kept={Math.min(item.tokens, tokenLength)}
                whole={item.tokens}
                padded={tokenLength}
                scale={tokenScale}
              />
            )}
          </button>
        ))}
      </div>
      {pointed && items.includes(pointed) ? (
        <p className="truncate">
          {describe(pointed)} <bdi className="muted">{pointed.text}</bdi>
        </p>
      ) : (
        <p className="row muted">
          <i className="swatch real" /> Real <i className="swatch padding" /> Padding
          {croppedSeconds > 0 && (
            <>
              <i className="swatch cropped" /> Cropped: {formatDuration(croppedSeconds)}
            </>
          )}
        </p>
      )}
    </div>
  );
}

interface BatchPanelProps {
  plan: EpochPlan;
  index: number;
  steps: number;
  unit: EpochView['unit'];
  onOpen: (batch: number) => void;
}

export function BatchPanel({ plan, index, steps, unit, onOpen }: BatchPanelProps) {
  const settled = Math.min(useSettled(index, 60), steps - 1);
  const { data: batch, error, retry } = useEngine('batch', { ...plan, index: settled });
  const title = `Batch ${formatNumber((batch?.index ?? index) + 1)}`;
  const list = () =>
    showClips(pickedChip(title, [...new Set(batch!.items.map(({ id, copyOf }) => copyOf ?? id))]), {
      alone: plan.filter.length === 0,
    });
  const actions = (
    <>
      <IconButton icon={ChevronLeft} label="Previous batch" disabled={index === 0} onClick={() => onOpen(index - 1)} />
      <IconButton
        icon={ChevronRight}
        label="Next batch"
        disabled={index === steps - 1}
        onClick={() => onOpen(index + 1)}
      />
      <Button icon={List} disabled={!batch} onClick={list}>
        Show its clips
      </Button>
    </>
  );
  return (
    <Panel title={title} note={batch && formatCount(batch.clips, 'clip')} actions={actions}>
      {error ? (
        <Failure title="This batch could not be opened" error={error} retry={retry} />
      ) : batch ? (
        <Rectangles
          batch={batch}
          unit={unit}
          onPick={(id) => {
            list();
            showClip(id);
          }}
        />
      ) : (
        <Loading title="Opening the batch" />
      )}
    </Panel>
  );
}
