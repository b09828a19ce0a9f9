import './augment.css';
import { AudioLines, ChevronDown, ChevronUp } from 'lucide-react';
import { drawChain } from '../../src/augment/draw.ts';
import { showClip } from '../state/clip-list.ts';
import { IconButton } from '../ui/controls.tsx';
import { Empty, Failure, Loading } from '../ui/states.tsx';
import { ChainPanel } from './chain-panel.tsx';
import { useChain, useDrawing } from './chain.ts';
import { Stage, Starters } from './stage.tsx';
import { useAugmentKeys } from './use-augment-keys.ts';
import { useCurrentClip } from './use-preview.ts';

export function AugmentView() {
  const chain = useChain();
  const drawing = useDrawing();
  const { clip, total, error, step, canStep } = useCurrentClip();
  useAugmentKeys(step);
  const draws = clip ? drawChain(chain.specs, { ...drawing, seed: chain.seed, id: clip.id }) : [];

  function content() {
    if (error) return <Failure title="The clips could not be listed" error={error} />;
    if (chain.specs.length === 0) return <Starters chain={chain} />;
    if (clip) return <Stage id={clip.id} chain={chain} />;
    if (total !== 0) return <Loading title="Finding a clip" />;
    return (
      <Empty icon={AudioLines} title="No clip to try it on">
        No clip passes the search.
      </Empty>
    );
  }

  return (
    <>
      <ChainPanel chain={chain} draws={draws.map((draw) => ({ ...draw, source: null }))} />
      <div className="page augment-page">
        {clip && chain.specs.length > 0 && (
          <header className="row page-header">
            <div className="row pair">
              <IconButton
                icon={ChevronUp}
                label="Previous clip"
                keys="↑"
                disabled={!canStep(-1)}
                onClick={() => step(-1)}
              />
              <IconButton
                icon={ChevronDown}
                label="Next clip"
                keys="↓"
                disabled={!canStep(1)}
                onClick={() => step(1)}
              />
            </div>
            <button className="link truncate" title="Show it in Clips" onClick={() => showClip(clip.id)}>
              {clip.id}
            </button>
            {clip.split && <span className="badge">{clip.split}</span>}
            <span className="truncate muted spoken" dir="auto">
              {clip.text || clip.label}
            </span>
          </header>
        )}
        {content()}
      </div>
    </>
  );
}
