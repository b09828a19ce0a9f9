import { Search, X } from 'lucide-react';
import { useEffect, useState, type KeyboardEvent } from 'react';
import { FilterError, formatFilter, parseFilter, type Condition } from '../../src/project/filter.ts';
import { focusTable } from '../clips/focus.ts';
import { clearFilter, PICKED, removeChip, useClipList } from '../state/clip-list.ts';
import { showView, useNavigation } from '../state/navigation.ts';
import { keepFocus } from '../ui/controls.tsx';
import { isComposing } from '../ui/keyboard.ts';

const SEARCH_ID = 'search';
const TYPING_PAUSE_MS = 160;
const examples = [
  ['"the kettle"', 'a phrase in the transcript'],
  ['duration>10', 'also start, rate, channels'],
  ['speaker in (a, b)', 'also split, label, encoding, id'],
  ['char=é', 'one exact character; also word'],
  ['finding=error', 'also warning, info or a finding’s code'],
  ['-is:excluded', 'also edited, broken, untranscribed'],
] as const;

export function focusSearch(): void {
  document.querySelector<HTMLInputElement>(`#${SEARCH_ID}`)?.select();
}

/** Filters by the text if it can be read, and otherwise says why not. */
function applySearch(text: string): string | null {
  let typed: Condition[];
  try {
    typed = parseFilter(text);
  } catch (error) {
    if (error instanceof FilterError) return error.message;
    throw error;
  }
  if (formatFilter(typed) !== formatFilter(useClipList.getState().typed)) useClipList.setState({ typed });
  return null;
}

export function SearchBox() {
  const search = useClipList((list) => list.search);
  const chips = useClipList((list) => list.chips);
  const [error, setError] = useState<string | null>(null);
  useEffect(() => {
    const timer = setTimeout(() => setError(applySearch(search)), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [search]);

  function onKeyDown(event: KeyboardEvent<HTMLInputElement>) {
    if (isComposing(event.nativeEvent)) return;
    if (event.key === 'Backspace' && search === '' && !event.repeat && chips.length > 0) removeChip(chips.at(-1)!);
    else if (event.key === 'Escape' && search !== '') useClipList.setState({ search: '' });
    else if (event.key === 'Escape') event.currentTarget.blur();
    else if ((event.key === 'Enter' || event.key === 'ArrowDown') && applySearch(search) === null) {
      event.currentTarget.blur();
      if (useNavigation.getState().view !== 'audit') showView('clips');
      focusTable();
    } else return;
    event.preventDefault();
  }

  return (
    <div className="search" role="search" data-invalid={error !== null}>
      <Search className="faint" />
      {chips.map((chip) => (
        <button
          key={chip.group}
          className="chip"
          aria-label={`Remove filter: ${chip.label}`}
          title={chip.group === PICKED ? chip.label : formatFilter(chip.conditions)}
          onMouseDown={keepFocus}
          onClick={() => removeChip(chip)}
        >
          <bdi className="truncate">{chip.label}</bdi>
          <X />
        </button>
      ))}
      <input
        id={SEARCH_ID}
        aria-label="Search and filter clips"
        aria-invalid={error !== null}
        aria-describedby="search-help"
        placeholder={chips.length > 0 ? '' : 'Search, or filter with duration>10'}
        autoComplete="off"
        spellCheck={false}
        dir="auto"
        value={search}
        onChange={(event) => useClipList.setState({ search: event.target.value })}
        onKeyDown={onKeyDown}
      />
      {search === '' && chips.length === 0 ? (
        <kbd>/</kbd>
      ) : (
        <button className="search-clear" aria-label="Clear the filter" onMouseDown={keepFocus} onClick={clearFilter}>
          <X />
        </button>
      )}
      {error !== null ? (
        <p id="search-help" className="search-help danger" role="alert">
          {error}
        </p>
      ) : (
        <dl id="search-help" className="search-help" hidden={search !== ''}>
          {examples.map(([example, meaning]) => (
            <div key={example}>
              <dt>
                <code>{example}</code>
              </dt>
              <dd className="muted">{meaning}</dd>
            </div>
          ))}
        </dl>
      )}
    </div>
  );
}
