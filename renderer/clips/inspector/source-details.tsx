import { Fragment } from 'react';
import type { Clip } from '../../../src/project/clip.ts';
import { showClips } from '../../state/clip-list.ts';
import { baseName, fileOfAudio, placeOf } from '../../ui/paths.ts';

const groupings = [
  ['speaker', 'Speaker'],
  ['split', 'Split'],
  ['label', 'Label'],
] as const;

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
        {groupings.map(([field, title]) => {
          const value = clip[field];
          if (value === null) return null;
          const conditions = [{ field, op: '=' as const, values: [value] }];
          return (
            <Fragment key={field}>
              <dt>{title}</dt>
              <dd>
                <button
                  className="link"
                  onClick={() => showClips({ group: field, label: `${title}: ${value}`, conditions })}
                >
                  {value}
                </button>
              </dd>
            </Fragment>
          );
        })}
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
