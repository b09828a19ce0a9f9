// What the keys and buttons of a review do.
import type { FindingGroup } from '../../src/audit/summary.ts';
import type { Condition } from '../../src/project/filter.ts';
import { focusTable, focusTranscript, transcriptEditor } from '../clips/focus.ts';
import { togglePlay } from '../clips/timeline/store.ts';
import { api } from '../engine/client.ts';
import { inTurn, onlyClips } from '../engine/edits.ts';
import { askForFix } from '../fixes/request.ts';
import { showClips } from '../state/clip-list.ts';
import { notify, notifyError } from '../state/notices.ts';
import type { Cursor, Listed, Review, Scope } from './review.ts';
import { isSameGroup } from './use-review.ts';

const MOST_EDITOR_WAIT_MS = 3000;

export const WHY_NOT_ACCEPTED =
  'An error cannot be accepted: it would crash or poison the trainer, so exports leave its clip out. Fix or exclude it.';

export const shownId = (cursor: Cursor | null) => cursor?.related ?? cursor?.finding.id ?? null;

/** Excluding has a key of its own, so it does not count as a fix. */
export function fixFor(finding: Listed, group: FindingGroup): Listed['fix'] {
  const fix = finding.fix ?? group.fix;
  return fix?.kind === 'exclude' ? undefined : fix;
}

export const isAboutSplits = ({ code }: FindingGroup) => code.endsWith('-in-two-splits');

const inGroup = ({ code }: FindingGroup): Condition => ({ field: 'finding', op: '=', values: [code] });

export function reviewActions(review: Review, dataset: string, groups: FindingGroup[]) {
  type Act = (finding: Listed & { id: string }, cursor: Cursor, group: FindingGroup) => unknown;
  const onPending = (act: Act) => () =>
    review.inOrder(() => {
      const cursor = review.pending;
      if (!cursor) return;
      const { finding } = cursor;
      if (finding.id === null) return notify('This finding names no clip. Use the buttons above the list.');
      return act({ ...finding, id: finding.id }, cursor, review.state.scope!.group);
    });

  /** Where a finding concerns other clips, an edit just before may have settled it, as excluding a twin does. */
  function handle(
    word: string,
    { id, code, related }: Listed & { id: string },
    edit: () => Promise<{ description: string }>,
  ) {
    const made = inTurn(async () => {
      const findings = related?.length ? await api('clipFindings', { dataset, id }) : null;
      if (findings?.some((finding) => finding.code === code) === false)
        return notify(`${id} no longer has this finding`);
      notify((await edit()).description);
    });
    return review.handle(word, made.catch(notifyError));
  }

  /** After the inspector has moved to the clip, which stops whatever it was playing. */
  const play = () => {
    const id = shownId(review.state.cursor);
    if (id !== null) setTimeout(() => togglePlay(id));
  };

  const makeSplits = () => askForFix({ filter: review.state.scope!.filter, kind: 'splits' });

  function fixAll() {
    const { scope, cursor } = review.state;
    if (!scope) return;
    if (!scope.group.hasClips && !scope.accepted) return isAboutSplits(scope.group) ? makeSplits() : undefined;
    const { group, filter, accepted } = scope;
    const onApplied = () => {
      review.amendCursor({ mayPass: true });
      void review.refresh();
    };
    if (accepted) return askForFix({ filter, fix: { kind: 'reopen', code: group.code }, onApplied });
    // Each leaked clip belongs in a split of its own, so one clip's fix does not suit the others.
    const fix = group.fix ?? (isAboutSplits(group) ? undefined : cursor?.finding.fix) ?? { kind: 'exclude' };
    askForFix({ filter: [...filter, inGroup(group)], fix, onApplied });
  }

  function open(group: FindingGroup, filter: Condition[], accepted = group.open === 0) {
    focusTable();
    return review.open({ group, among: groups, filter, accepted });
  }

  return {
    move: (by: number) => review.inOrder(() => review.move(by)),
    select: (index: number, finding: Listed) => review.inOrder(() => review.select(index, finding)),
    openGroup: (...args: Parameters<typeof open>) => review.inOrder(() => open(...args)),

    /** Among the groups that have open findings, round from the last to the first. */
    stepGroup: (by: 1 | -1) =>
      review.inOrder(() => {
        const { scope } = review.state;
        const group = scope && groupAfter(groups, scope, by);
        return group && open(group, scope.filter);
      }),

    play: () => review.inOrder(play),

    /** Without an id, the next related clip, and after the last the finding's own. */
    listenTo: (id?: string) =>
      review.inOrder(() => {
        const { cursor } = review.state;
        const others = cursor?.finding.related ?? [];
        if (others.length === 0) return;
        const next = id ?? others[others.indexOf(cursor!.related ?? '') + 1];
        review.amendCursor({ related: next === cursor!.finding.id ? undefined : next, mayPass: false });
        play();
      }),

    /** Puts the caret in the transcript, with the finding's part of it selected. `takeTyped` gives what was typed meanwhile. */
    edit: (takeTyped?: () => string) =>
      review.inOrder(() => {
        review.amendCursor({ mayPass: false });
        const { cursor } = review.state;
        const id = shownId(cursor);
        const isReady = () => transcriptEditor()?.matches(':read-write') && transcriptEditor()!.dataset.clip === id;
        const enter = () => {
          const typed = takeTyped?.();
          if (!isReady()) return;
          focusTranscript();
          const { range, text } = cursor!.finding;
          const editor = transcriptEditor()!;
          if (range && editor.value === text) editor.setSelectionRange(range.start, range.end);
          // Unlike setting the value, this reaches React and the field's own undo.
          if (typed) document.execCommand('insertText', false, typed);
        };
        return id === null || isReady() ? enter() : until(isReady).then(enter);
      }),

    /** The editor has already sent the new transcript, so the edit to wait for is the one ahead in line. */
    edited: onPending(() =>
      review.handle(
        'Edited',
        inTurn(() => Promise.resolve()),
      ),
    ),

    exclude: onPending((finding, { related }) =>
      handle(related ? 'Handled' : 'Excluded', finding, () =>
        api('edit', { dataset, id: related ?? finding.id, excluded: true }),
      ),
    ),

    accept: onPending((finding) => {
      const { id, code, severity, isAccepted } = finding;
      if (severity === 'error') return notify(WHY_NOT_ACCEPTED);
      const fix = { kind: isAccepted ? 'reopen' : 'accept', code } as const;
      return handle(isAccepted ? 'Reopened' : 'Accepted', finding, () =>
        api('applyFix', { dataset, filter: onlyClips(id), fix }),
      );
    }),

    fix: onPending((finding, _, group) => {
      const fix = fixFor(finding, group);
      if (!fix) return notify(`There is no automatic fix for this. ${group.advice}`);
      const filter = onlyClips(finding.id);
      return handle('Fixed', finding, () => api('applyFix', { dataset, filter, fix }));
    }),

    fixAll: () => review.inOrder(fixAll),

    makeSplits,

    acceptAll: () => {
      const { group, filter } = review.state.scope!;
      askForFix({
        filter: group.hasClips ? [...filter, inGroup(group)] : [],
        fix: { kind: 'accept', code: group.code },
      });
    },

    showClips: () => {
      const { group } = review.state.scope!;
      showClips({ group: 'finding', label: group.title, conditions: [inGroup(group)] });
    },
  };
}

export type ReviewActions = ReturnType<typeof reviewActions>;

export function groupAfter(groups: FindingGroup[], { group, among }: Scope, by: 1 | -1 = 1): FindingGroup | undefined {
  const others = groups.filter((other) => other.open > 0 && !isSameGroup(other, group));
  const at = among.findIndex((other) => isSameGroup(other, group));
  const round = [...among.slice(at + 1), ...among.slice(0, Math.max(0, at))];
  if (by < 0) round.reverse();
  return round.flatMap((earlier) => others.find((other) => isSameGroup(other, earlier)) ?? [])[0] ?? others[0];
}

async function until(holds: () => unknown): Promise<void> {
  const deadlineMs = performance.now() + MOST_EDITOR_WAIT_MS;
  while (!holds() && performance.now() < deadlineMs) await new Promise((resolve) => setTimeout(resolve, 10));
}
