import { ChevronRight } from 'lucide-react';
import { useState } from 'react';
import type { LeftOutGroup } from '../../src/recipes/left-out.ts';
import { formatNumber } from '../../src/units.ts';
import { flagChip, pickedChip, showClip, showClips } from '../state/clip-list.ts';
import { showDialog } from '../state/navigation.ts';
import { placeOf } from './paths.ts';
import { VirtualList } from './virtual-list.tsx';

function show({ code, title, count, clips }: LeftOutGroup): void {
  const ids = [...new Set(clips.flatMap(({ id, copyOf }) => copyOf ?? id ?? []))];
  if (ids.length === 0) return showDialog('problems');
  if (count === clips.length) return showClips(pickedChip(title, ids), { alone: true });
  const chip =
    code === 'excluded' ? flagChip(title, code) : pickedChip(`${title} (first ${formatNumber(ids.length)})`, ids);
  showClips(chip, { alone: true });
}

function Group({ group }: { group: LeftOutGroup }) {
  const [open, setOpen] = useState(false);
  return (
    <div className="left-out">
      <div className="row">
        <button className="list-row" aria-expanded={open} onClick={() => setOpen(!open)}>
          <ChevronRight className="faint" />
          <span className="truncate reason">{group.title}</span>
          {!open && (
            <span className="truncate note example" aria-hidden>
              {group.clips[0]?.message}
            </span>
          )}{' '}
          <span className="number push">{formatNumber(group.count)}</span>
        </button>
        <button className="link" aria-label={`Show: ${group.title}`} onClick={() => show(group)}>
          Show
        </button>
      </div>
      {open && (
        <VirtualList label={group.title} items={group.clips} rowHeight={42} maxHeight={210}>
          {({ id, copyOf, message, ...place }) => (
            <button className="list-row" tabIndex={-1} disabled={id === null} onClick={() => showClip(copyOf ?? id!)}>
              <span>{id ?? placeOf(place)}</span> <span className="muted">{message}</span>
            </button>
          )}
        </VirtualList>
      )}
    </div>
  );
}

/** The reasons why clips do not reach training, each leading to its clips. */
export function LeftOutList({ groups }: { groups: LeftOutGroup[] }) {
  return (
    <div>
      {groups.map((group) => (
        <Group key={group.code} group={group} />
      ))}
    </div>
  );
}
