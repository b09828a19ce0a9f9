import { TriangleAlert } from 'lucide-react';
import { memo, useMemo } from 'react';
import { chainOf, describeChance, describeDraw } from '../../src/augment/draw.ts';
import { useEngine, type QuestionOf } from '../engine/use-engine.ts';
import { keepFocus } from '../ui/controls.tsx';
import { HeatmapCanvas } from './canvases.tsx';
import { useDrawing } from './chain.ts';
import { picturesOf, type Colours } from './pictures.ts';

export const DRAWS_SHOWN = 5;

const warningTitles = { clips: 'Too loud', 'too-few-frames': 'Too few frames', 'left-out': 'Left out' };

interface DrawProps {
  request: QuestionOf<'copyThumbnail'>;
  colours: Colours;
}

function DrawCard({ request, colours }: DrawProps) {
  const { data, request: answered, error, stale } = useEngine('copyThumbnail', request);
  const isShown = useDrawing(({ copy }) => copy === request.copy);
  const pictures = useMemo(() => data && picturesOf(data), [data]);
  const kind = data?.draws.some(({ domain }) => domain === 'features') ? 'features' : 'spectrogram';
  const [warning] = data?.warnings ?? [];
  const described = (data?.draws ?? []).map((draw, at) => ({
    draw,
    text: describeChance(draw, chainOf(answered!.augment)[at]!),
  }));
  // Where nothing is left to chance, the fixed values are all there is to tell.
  const lines = described.some(({ text }) => text)
    ? described.filter(({ text }) => text)
    : described.map(({ draw }) => ({ draw, text: describeDraw(draw) }));
  return (
    <button
      className="draw-card"
      aria-pressed={isShown}
      onMouseDown={keepFocus}
      onClick={() => useDrawing.setState({ copy: request.copy })}
    >
      <span className="row">
        <strong>Copy {request.copy}</strong>{' '}
        {warning && (
          <span className="row warning push" title={data!.warnings.map(({ message }) => message).join(' ')}>
            <TriangleAlert /> <span className="truncate">{warningTitles[warning.code]}</span>
          </span>
        )}
      </span>
      <span className="thumbnail" aria-hidden aria-busy={stale}>
        {pictures && (
          <HeatmapCanvas
            label={`Copy ${request.copy}`}
            grid={pictures[kind]}
            colours={colours[kind]}
            axisSeconds={pictures[kind].endSeconds}
          />
        )}
      </span>
      <span className="drawn" aria-busy={stale}>
        {error && <span className="danger">{error.message}</span>}
        {lines.map(({ draw: { position, name, applied }, text }) => (
          <span key={position} className={applied ? undefined : 'faint'}>
            <span className="faint">{name}</span> {text}{' '}
          </span>
        ))}
      </span>
    </button>
  );
}

/** The run of copies that holds the one that is shown. Each is what an export writes under that number. */
export const DrawGrid = memo(function DrawGrid({ request, colours }: DrawProps) {
  const first = useDrawing(({ copy }) => copy - ((copy - 1) % DRAWS_SHOWN));
  return (
    <div className="draw-grid" role="group" aria-label="Draws">
      {Array.from({ length: DRAWS_SHOWN }, (_, at) => (
        <DrawCard key={at} request={{ ...request, copy: first + at }} colours={colours} />
      ))}
    </div>
  );
});
