import { FolderSearch } from 'lucide-react';
import { desktop } from '../engine/client.ts';
import { Button } from '../ui/controls.tsx';
import { Snippet } from '../ui/page.tsx';
import { fileOfAudio, placeOf } from '../ui/paths.ts';
import { FindingFacts } from './finding-card.tsx';
import type { Listed } from './review.ts';

export const whereOf = (finding: Listed) =>
  finding.line === null && finding.code !== 'bad-row' && finding.code !== 'source-fault'
    ? 'The dataset'
    : placeOf(finding);

/** In the inspector's place, for a row that never became a clip or for what concerns the whole dataset. */
export function UnplacedFinding({ finding }: { finding: Listed }) {
  const { line, message } = finding;
  const file = fileOfAudio(finding.file);
  return (
    <>
      <header className="row">
        <h2 className="truncate">{whereOf(finding)}</h2>
        <span className="muted truncate facts">{line === null ? 'Not about one clip' : 'A row of the source'}</span>
      </header>
      <div className="inspector-details unplaced">
        <p>{message}</p>
        <FindingFacts finding={finding} />
        <Snippet label="place" text={line === null ? file : `${file}:${line}`} />
        <p className="note">
          {line === null
            ? 'There is no one clip to fix. This goes when the dataset or the recipe no longer causes it.'
            : 'Earmark never changes a source file. Correct the row in your editor, and it is read again with your edits kept.'}
        </p>
        {desktop && (
          <Button icon={FolderSearch} onClick={() => desktop!.reveal(file)}>
            Show in file manager
          </Button>
        )}
      </div>
    </>
  );
}
