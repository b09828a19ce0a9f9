import { Fragment } from 'react';
import type { Clip } from '../../../src/project/clip.ts';
import { fixClip } from '../../engine/edits.ts';
import { useDataset } from '../../engine/status.ts';
import { showClips } from '../../state/clip-list.ts';
import { CommittedInput } from '../../ui/controls.tsx';
import { baseName, fileOfAudio, placeOf } from '../../ui/paths.ts';
import { focusTable } from '../focus.ts';

const groupings = [
  ['speaker', 'Speaker'],
  ['split', 'Split'],
  ['label', 'Label'],
] as const;

interface GroupingProps {
  id: string;
  field: (typeof groupings)[number][0];
  title: string;
  value: string | null;
}

function Grouping({ id, field, title, value }: GroupingProps) {
  const { key: dataset } = useDataset();
  const conditions = [{ field, op: '=' as const, values: [value ?? ''] }];
  return (
    <>
      <dt>{title}</dt>
      <dd className="row grouping">
        <CommittedInput
          aria-label={title}
          placeholder="Not set"
          text={value ?? ''}
          onCommit={(text) => fixClip(dataset, id, { kind: 'set', field, value: text.trim() || null })}
          onKeyDown={(event) => {
            if (event.key !== 'Enter' && event.key !== 'Escape') return;
            event.preventDefault();
            focusTable();
          }}
        />
        {value !== null && (
          <button
            className="link"
            aria-label={`List the clips of ${value}`}
            onClick={() => showClips({ group: field, label: `${title}: ${value}`, conditions })}
          >
            List
          </button>
        )}
      </dd>
    </>
  );
}

export function SourceDetails({ clip }: { clip: Clip }) {
  return (
    <section aria-label="Source">
      <header className="row">
        <h3 className="eyebrow">Source</h3>
      </header>
      <dl className="facts-list">
        {clip.audio !== null && (
          <>
            <dt>Audio</dt>
            <dd title={clip.audio}>
              {fileOfAudio(clip.audio) !== clip.audio && <span className="muted">inside </span>}
              {baseName(fileOfAudio(clip.audio))}
              {clip.start > 0 && <span className="muted"> · from {clip.start.toFixed(2)} s</span>}
            </dd>
          </>
        )}
        {clip.line !== null && (
          <>
            <dt>Listed in</dt>
            <dd title={clip.file}>{placeOf(clip)}</dd>
          </>
        )}
        {groupings.map(([field, title]) => (
          <Grouping key={`${field} ${clip.id}`} id={clip.id} field={field} title={title} value={clip[field]} />
        ))}
        {Object.entries(clip.extra ?? {}).map(([name, value]) => (
          <Fragment key={name}>
            <dt className="truncate" title={name}>
              {name}
            </dt>
            <dd className="clamped" dir="auto">
              {typeof value === 'string' ? value : JSON.stringify(value)}
            </dd>
          </Fragment>
        ))}
      </dl>
    </section>
  );
}
