import { FolderOpen } from 'lucide-react';
import type { LeftOutGroup } from '../../src/recipes/left-out.ts';
import { formatBytes, formatDuration, formatNumber } from '../../src/units.ts';
import { useDataset } from '../engine/status.ts';
import type { Answer } from '../engine/use-engine.ts';
import { LeftOutList } from '../ui/left-out-list.tsx';
import { Panel, Snippet, Stat } from '../ui/page.tsx';
import { Callout, Empty, Failure, Loading } from '../ui/states.tsx';

const countOf = (groups: LeftOutGroup[]) => groups.reduce((sum, { count }) => sum + count, 0);

export function Preview({
  answer: { data, error, stale, retry },
  folder,
}: {
  answer: Answer<'previewExport'>;
  folder: string;
}) {
  const { phase } = useDataset();
  if (folder.trim() === '') return <Empty icon={FolderOpen} title="Choose a folder for the shards" />;
  if (error) return <Failure title="This export cannot be made" error={error} retry={retry} />;
  if (!data)
    return <Loading title={phase === 'ready' ? 'Checking the clips' : 'Waiting for the audio to be measured'} />;
  return (
    <div className="stack" aria-busy={stale}>
      <div className="stats">
        <Stat label="To write" value={formatNumber(data.clips)} detail="clips" />
        <Stat label="To leave out" value={formatNumber(countOf(data.leftOut))} detail="clips and rows" />
        <Stat label="Audio" value={formatDuration(data.seconds)} detail="in all" />
        <Stat label="Size" value={formatBytes(data.estimatedBytes)} detail="estimated" />
      </div>
      {data.refusal !== null && <Callout tone="danger">{data.refusal}</Callout>}
      {data.refusal === null && data.clips === 0 && (
        <Callout tone="warning">No clip would be written under this recipe and filter.</Callout>
      )}
      {data.refusal === null && data.replaces && (
        <Callout tone="warning">This folder holds an earlier export, which this one will replace.</Callout>
      )}
      <Panel title="Will be left out" note="as far as is known before decoding">
        {data.leftOut.length > 0 ? <LeftOutList groups={data.leftOut} /> : <p className="muted">Nothing.</p>}
      </Panel>
      <Panel title="The same from the command line">
        <Snippet label="command" text={data.command} />
      </Panel>
    </div>
  );
}
