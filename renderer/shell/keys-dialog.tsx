import { showDialog, useNavigation, viewNames } from '../state/navigation.ts';
import { REDO_KEYS, withModifier } from '../ui/keyboard.ts';
import { Dialog } from '../ui/layers.tsx';

const groups: Record<string, [action: string, ...keys: string[]][]> = {
  Clips: [
    ['Previous or next clip', '↑', '↓'],
    ['A page at a time', 'PgUp', 'PgDn'],
    ['First or last clip', 'Home', 'End'],
    ['Exclude or include', 'X'],
    ['Edit the transcript', 'Enter'],
    ['Accept a model’s draft', 'A'],
    ['Fix all the listed clips', 'Shift+F'],
  ],
  Audit: [
    ['Fix this clip', 'F'],
    ['Exclude it', 'X'],
    ['Accept or reopen the finding', 'A'],
    ['Fix the whole group', 'Shift+F'],
    ['Next or previous group', 'N', 'P'],
    ['Listen to the related clip', 'R'],
  ],
  'After a check': [
    ['Hear the next or previous difference', 'W', 'Shift+W'],
    ['Accept the word, or the line', 'Y', 'Shift+Y'],
    ['Keep the transcript as right', 'K'],
    ['Hear the previous or next word', ',', '.'],
  ],
  Listening: [
    ['Play or pause', 'Space'],
    ['Move the playhead', '←', '→'],
    ['Extend the selection', 'Shift+←', 'Shift+→'],
    ['Zoom in, out, or to the whole clip', '+', '−', '0'],
    ['Zoom to the selection', 'Z'],
    ['Clear the selection', 'Esc'],
  ],
  'While editing': [
    ['Save', 'Enter'],
    ['Discard', 'Esc'],
    ['Play or pause', withModifier('Enter')],
  ],
  Split: [
    ['Previous or next region', '↑', '↓'],
    ['Play the region', 'Enter'],
    ['Split at the playhead', 'S'],
    ['Merge with the next or previous', 'M', 'Shift+M'],
    ['Start or end at the playhead', 'I', 'O'],
    ['Add the selection, or delete', 'C', 'Del'],
    ['Accept the segments', withModifier('Enter')],
  ],
  Augment: [
    ['Switch between before and after', 'B'],
    ['Next or previous draw', 'D', 'Shift+D'],
    ['Loop', 'L'],
  ],
  Anywhere: [
    ['Search and filter', '/'],
    ['Go to a view', `1 – ${viewNames.length}`],
    ['Undo', withModifier('Z')],
    ['Redo', REDO_KEYS],
    ['History', 'H'],
    ['This list', '?'],
  ],
};

export function KeysDialog() {
  if (useNavigation((state) => state.dialog) !== 'keys') return null;
  return (
    <Dialog title="Keyboard shortcuts" width={980} onClose={() => showDialog(null)}>
      <div className="key-groups">
        {Object.entries(groups).map(([title, shortcuts]) => (
          <section key={title}>
            <h3 className="eyebrow">{title}</h3>
            <dl>
              {shortcuts.map(([action, ...keys]) => (
                <div key={action}>
                  <dt>{action}</dt>
                  <dd>
                    {keys.map((key) => (
                      <kbd key={key}>{key}</kbd>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
      <p className="muted">
        On the time axis, drag to select, scroll to zoom, and scroll sideways or with Shift to pan.
      </p>
    </Dialog>
  );
}
