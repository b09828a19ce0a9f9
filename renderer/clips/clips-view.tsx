import { AudioLines } from 'lucide-react';
import { useEffect, useState } from 'react';
import { clearFilter, useClipList } from '../state/clip-list.ts';
import { usePreferences } from '../state/preferences.ts';
import { isTextField } from '../ui/keyboard.ts';
import { Callout, Empty } from '../ui/states.tsx';
import { focusTable, TABLE_ID } from './focus.ts';
import { Inspector } from './inspector/inspector.tsx';
import { Splitter } from './splitter.tsx';
import { ClipList, useFirstPage } from './table/clip-list.tsx';
import { useClipKeys } from './use-clip-keys.ts';
import { useCursorTracking } from './use-cursor.ts';

export function ClipsView() {
  const cursor = useClipList((list) => list.cursor);
  const share = usePreferences((preferences) => preferences.inspectorShare);
  const firstPage = useFirstPage();
  const total = firstPage.data?.total;
  useCursorTracking(firstPage.stale ? undefined : total);
  useClipKeys(total ?? 0);
  const reveals = useClipList((list) => list.reveals);
  useEffect(() => {
    const focused = document.activeElement;
    if (!isTextField(focused) && !focused?.closest(`#${TABLE_ID}, [role=dialog], [role=menu]`)) focusTable();
  }, [reveals]);

  const isHidden = useClipList((list) => list.cursor === list.filteredOut);

  // Between two clips the cursor has no id for a moment, and the inspector stays on the last one.
  const [lastId, setLastId] = useState(cursor.id);
  if (cursor.id !== null && cursor.id !== lastId) setLastId(cursor.id);
  const id = cursor.id ?? (total ? lastId : null);

  return (
    <>
      <ClipList />
      <Splitter preference="inspectorShare" />
      <section className="inspector" aria-label="Inspector" style={{ width: `${share * 100}%` }}>
        {id !== null && (
          <Inspector id={id} listed={cursor.listed}>
            {isHidden && (
              <Callout
                tone="info"
                action={
                  <button className="link" onClick={clearFilter}>
                    Clear the filter
                  </button>
                }
              >
                The filter hides this clip from the list.
              </Callout>
            )}
          </Inspector>
        )}
        {id === null && total === 0 && (
          <Empty icon={AudioLines} title="No clip selected">
            A clip’s waveform, spectrogram, features and transcript appear here.
          </Empty>
        )}
      </section>
    </>
  );
}
