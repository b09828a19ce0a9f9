import { Type } from 'lucide-react';
import { useState } from 'react';
import type { Overview } from '../../src/project/overview.ts';
import { describeCharacter } from '../../src/text/characters.ts';
import { formatCount, formatNumber } from '../../src/units.ts';
import { showClips } from '../state/clip-list.ts';
import { showDialog } from '../state/navigation.ts';
import { Segmented } from '../ui/controls.tsx';
import { formatCompact } from '../ui/format.ts';
import { useRovingFocus } from '../ui/hooks.ts';
import { Panel } from '../ui/page.tsx';
import { Empty } from '../ui/states.tsx';

const MOST_SHOWN = 1000;
const orders = [
  { value: 'common', label: 'Commonest' },
  { value: 'rare', label: 'Rarest' },
] as const;

export function Characters({ characters }: { characters: Overview['characters'] }) {
  const [order, setOrder] = useState<'common' | 'rare'>('common');
  const shown = (order === 'common' ? characters : [...characters].reverse()).slice(0, MOST_SHOWN);
  const focus = useRovingFocus(shown.length);
  if (shown.length === 0) {
    return (
      <Panel title="Characters">
        <Empty icon={Type} title="These clips have no transcripts" />
      </Panel>
    );
  }

  const most = characters[0]!.occurrences;
  return (
    <Panel
      title="Characters"
      note={
        (shown.length < characters.length ? `${formatNumber(MOST_SHOWN)} of ` : '') + formatNumber(characters.length)
      }
      actions={
        <>
          <button className="link" onClick={() => showDialog('characters')}>
            Table and replace…
          </button>
          <Segmented label="Order of characters" value={order} options={orders} onChange={setOrder} />
        </>
      }
    >
      <div className="characters" {...focus.group}>
        {shown.map(({ label, occurrences, clips, filter }, index) => {
          const { display, codePoint, name } = describeCharacter(label);
          const description = `${name ?? display} (${codePoint}): ${formatCount(occurrences, 'time')} in ${formatCount(clips, 'clip')}`;
          return (
            <button
              key={label}
              aria-label={description}
              title={description}
              data-invisible={name !== null && label !== ' '}
              style={{ ['--tint' as string]: `${Math.round(42 * Math.sqrt(occurrences / most))}%` }}
              onClick={() => showClips({ group: 'char', label: `Contains ${name ?? display}`, conditions: filter })}
              {...focus.item(index)}
            >
              <bdi>{display}</bdi>
              <small>{formatCompact(occurrences)}</small>
            </button>
          );
        })}
      </div>
    </Panel>
  );
}
