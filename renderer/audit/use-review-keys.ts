import { useRef } from 'react';
import { focusTable } from '../clips/focus.ts';
import { useInspectorKeys } from '../clips/inspector/use-inspector-keys.ts';
import { rowAfterKey } from '../ui/long-table.tsx';
import type { ReviewActions } from './actions.ts';
import { FINDINGS_ID } from './finding-list.tsx';

const MOST_DEAF_MS = 5000;

export function useReviewKeys(actions: ReviewActions): void {
  // Between Enter and the transcript taking the focus, letters are typing, and must not be read as commands.
  const deafUntilMs = useRef(0);
  // Null once a key has moved the caret, since the letters then have no known place.
  const typed = useRef<string[] | null>(null);
  useInspectorKeys(({ key, repeat, shiftKey, timeStamp }) => {
    if (timeStamp < deafUntilMs.current) {
      return () => {
        if (key === 'Backspace') typed.current?.pop();
        else if ([...key].length === 1) typed.current?.push(key);
        else if (/^(Arrow|Home|End|Page|Escape|Delete)/.test(key)) typed.current = null;
      };
    }
    const by = rowAfterKey(key, 0, FINDINGS_ID);
    if (by !== undefined) {
      return () => {
        actions.move(by);
        focusTable();
      };
    }
    const action = {
      ' ': actions.play,
      enter() {
        deafUntilMs.current = timeStamp + MOST_DEAF_MS;
        typed.current = [];
        actions.edit(() => {
          deafUntilMs.current = 0;
          return typed.current?.join('') ?? '';
        });
      },
      f: shiftKey ? actions.fixAll : actions.fix,
      x: actions.exclude,
      a: actions.accept,
      r: () => actions.listenTo(),
      n: () => actions.stepGroup(1),
      p: () => actions.stepGroup(-1),
    }[key.toLowerCase()];
    // A held key would run through findings that nobody has seen.
    return action && (() => repeat || action());
  });
}
