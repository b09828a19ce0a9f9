import type { Clip } from '../../../src/project/clip.ts';
import { fixClip, onlyClips } from '../../engine/edits.ts';
import { useDataset } from '../../engine/status.ts';
import { useEngine } from '../../engine/use-engine.ts';
import { keepFocus } from '../../ui/controls.tsx';
import { formatSigned } from '../../ui/format.ts';

const RESET = { kind: 'reset-audio' } as const;

/** What edits tell playback and exports to do with the audio. Nothing for a clip that is as its source has it. */
export function AudioInstructions({ clip }: { clip: Clip }) {
  const { key: dataset } = useDataset();
  const { id, adjusted, gainDb, dcOffset, channel, channels, start, duration } = clip;
  // A clip does not say whether its span and channel are the source's, but a reset knows what it would change.
  const reset = useEngine('previewFix', adjusted ? { filter: onlyClips(id), fix: RESET } : null);
  if (gainDb === null && dcOffset === null && (reset.stale || !reset.data?.changed)) return null;
  const facts = [
    gainDb !== null && ['Gain', `${gainDb > 0 ? '+' : ''}${formatSigned(gainDb, 1)} dB`],
    dcOffset !== null && ['Offset', `${formatSigned(dcOffset, 4)} taken from every sample`],
    channels !== null &&
      channels > 1 && ['Channel', channel === null ? 'The mix of all' : `${channel + 1} of ${channels}`],
    duration !== null && ['Part used', `${start.toFixed(2)} to ${(start + duration).toFixed(2)} s of the file`],
  ].filter((fact) => fact !== false);
  return (
    <section aria-label="Audio instructions">
      <header className="row">
        <h3 className="eyebrow">Audio instructions</h3>
        <button className="link push" onMouseDown={keepFocus} onClick={() => fixClip(dataset, id, RESET)}>
          Reset
        </button>
      </header>
      <dl className="facts-list">
        {facts.flatMap(([name, value]) => [<dt key={name}>{name}</dt>, <dd key={`${name} value`}>{value}</dd>])}
      </dl>
    </section>
  );
}
