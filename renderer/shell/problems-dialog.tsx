import { CircleCheck } from 'lucide-react';
import { formatCount, formatNumber } from '../../src/units.ts';
import { useDataset } from '../engine/status.ts';
import { useEngine } from '../engine/use-engine.ts';
import { MissingAudio } from '../sources/relocate-dialog.tsx';
import { flagChip, showClip, showClips } from '../state/clip-list.ts';
import { showDialog } from '../state/navigation.ts';
import { Button } from '../ui/controls.tsx';
import { Dialog } from '../ui/layers.tsx';
import { placeOf } from '../ui/paths.ts';
import { Empty, Failure, Loading } from '../ui/states.tsx';
import { VirtualList } from '../ui/virtual-list.tsx';

function Problems() {
  const { data, error, retry } = useEngine('problems', {});
  if (error) return <Failure title="The problems could not be listed" error={error} retry={retry} />;
  if (!data) return <Loading title="Listing problems" />;
  if (data.total === 0) return <Empty icon={CircleCheck} title="Every row and file could be read" />;
  return (
    <>
      <VirtualList label="Problems" items={data.problems} rowHeight={54} maxHeight="48vh">
        {({ id, message, hasClip, ...place }) => (
          <div className="problem">
            <code title={place.file}>{placeOf(place)}</code>
            <span dir="auto">
              {message}
              {id !== null && <small className="note">{id}</small>}
            </span>
            {id === null ? (
              <span className="faint">{hasClip ? 'Still a clip' : 'Not a clip'}</span>
            ) : (
              <button className="link" tabIndex={-1} onClick={() => showClip(id)}>
                Show clip
              </button>
            )}
          </div>
        )}
      </VirtualList>
      {data.total > data.problems.length && (
        <p className="muted">
          These are the first {formatNumber(data.problems.length)} of {formatNumber(data.total)}.
        </p>
      )}
    </>
  );
}

export function ProblemsDialog() {
  const { badRows, totals } = useDataset();
  return (
    <Dialog
      title="Problems"
      description={`${formatCount(badRows, 'faulty row')} and ${formatCount(totals.broken, 'clip')} with unusable audio. Exports report whatever they leave out.`}
      width={800}
      onClose={() => showDialog(null)}
    >
      <MissingAudio />
      <Problems />
      {totals.broken > 0 && (
        <Button className="push" onClick={() => showClips(flagChip('Broken audio', 'broken'), { alone: true })}>
          List the broken clips
        </Button>
      )}
    </Dialog>
  );
}
