// What the Clips view shows of drafting.
import { Bot, Check } from 'lucide-react';
import { useDataset } from '../engine/status.ts';
import { useEngine } from '../engine/use-engine.ts';
import { showDialog, useNavigation } from '../state/navigation.ts';
import { Button, Hint, keepFocus } from '../ui/controls.tsx';
import { Callout } from '../ui/states.tsx';
import { acceptDraft } from './store.ts';

/** Only where the dataset has something to draft or to review. */
export function DraftButton() {
  const counts = useEngine('draftCounts', { filter: [] }).data;
  if (!counts || counts.untranscribed.clips + counts.drafts.clips === 0) return null;
  return (
    <Hint text="Let a model write the missing transcripts">
      <Button kind="quiet" icon={Bot} onMouseDown={keepFocus} onClick={() => showDialog('draft')}>
        Draft…
      </Button>
    </Hint>
  );
}

export function DraftNotice({ id, by }: { id: string; by: string }) {
  const { key: dataset } = useDataset();
  const hasKey = useNavigation(({ view }) => view === 'clips');
  const accept = (
    <Hint text="Take these words as they stand" keys={hasKey ? 'A' : undefined}>
      <Button icon={Check} onMouseDown={keepFocus} onClick={() => acceptDraft(dataset, id)}>
        Accept the draft
      </Button>
    </Hint>
  );
  return (
    <Callout tone="warning" action={accept}>
      <strong>Model-labelled</strong> by {by}, until you edit or accept it.
    </Callout>
  );
}
