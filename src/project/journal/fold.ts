// What a run of edits adds up to.
import { UserError } from '../../errors.ts';
import { isTextFix, type TextFix } from '../../fixes/schema.ts';
import { rewriterOf } from '../../fixes/text.ts';
import type { Change, ClipEdits, Step } from '../changes.ts';

type TextChange = Change & { field: 'text' };
type TextState = ClipEdits['text'];

/** True of a step after which the earlier ones of its facet no longer matter. */
export function settles({ edit, change }: Step): boolean {
  switch (change.field) {
    case 'text':
      return !edit.fix || (edit.drift === 0 && !change.conflict) || !isTextFix(edit.fix);
    case 'excluded':
    case 'speaker':
    case 'label':
    case 'split':
      return true;
    default:
      return false;
  }
}

/** For each clip's steps, oldest first, what those in force do to it. */
export function foldSteps(lists: Step[][]): ClipEdits[] {
  const states = lists.map((): ClipEdits => ({}));
  // The clips advance a step at a time, together, so that a rule which has to be worked out again gets many texts at once.
  let active = [...lists.keys()];
  for (let depth = 0; (active = active.filter((at) => depth < lists[at]!.length)).length > 0; depth++) {
    const toRewrite = new Map<TextFix, { state: ClipEdits; change: TextChange }[]>();
    for (const at of active) {
      const [state, step] = [states[at]!, lists[at]![depth]!];
      const { edit, change } = step;
      if (edit.undone) continue;
      if (change.field !== 'text') takeSetting(state, change, lists[at]!, depth);
      else if (settles(step)) state.text = textAfter(change, change.to, change);
      else if (!toRewrite.get(edit.fix as TextFix)?.push({ state, change }))
        toRewrite.set(edit.fix as TextFix, [{ state, change }]);
    }
    for (const [fix, clips] of toRewrite) takeRule(fix, clips);
  }
  return states;
}

export const isUnedited = (edits: ClipEdits) => Object.values(edits).every((value) => value === undefined);

function takeSetting(state: ClipEdits, change: Exclude<Change, TextChange>, steps: Step[], depth: number): void {
  switch (change.field) {
    case 'accepted': {
      const others = Object.entries(state.accepted ?? {}).filter(([code]) => code !== change.code);
      const all = change.to === null ? others : [...others, [change.code, change.to] as const];
      state.accepted = all.length > 0 ? Object.fromEntries(all) : undefined;
      return;
    }
    case 'cut':
      state.cutOf = change.of;
      return;
    case 'speaker':
    case 'label':
    case 'split':
      state[change.field] = change.to;
      return;
    case 'excluded':
    case 'replaced':
      state[change.field] = change.to || undefined;
      return;
    case 'channel':
      state.channel = change.to ?? undefined;
      return;
    default: {
      Object.assign(state, { [change.field]: change.to || undefined });
      const madeFor = (field: 'span' | 'gainDb' | 'dcOffset') => {
        const last = steps.findLast((step, at) => at <= depth && !step.edit.undone && step.change.field === field);
        return state[field] === undefined ? undefined : (last!.change as typeof change).fileSeconds;
      };
      state.fileSeconds = madeFor('span') ?? madeFor('gainDb') ?? madeFor('dcOffset');
    }
  }
}

/** An edit under the rule may have been reverted, so that the rule now starts from another text. */
function takeRule(fix: TextFix, clips: { state: ClipEdits; change: TextChange }[]): void {
  const befores = clips.map(({ state, change }) => (hasGivenWay(state.text, change) ? undefined : state.text));
  const starts = clips.map(({ change }, at) => befores[at]?.to ?? change.source);
  const moved = [...clips.keys()].filter((at) => starts[at] !== clips[at]!.change.from);
  const results = clips.map(({ change }) => change.to);
  const texts = moved.map((at) => starts[at] ?? '');
  if (texts.length > 0) rewritten(fix, texts)?.forEach((text, at) => (results[moved[at]!] = text));
  clips.forEach(({ state, change }, at) => {
    // A rule neither settles a conflict nor accepts a draft, as typing does. Without an edit under it, only the source can mark a draft.
    const unedited = { source: change.source, draftBy: change.from === change.source ? change.draftBy : undefined };
    state.text = textAfter(change, results[at]!, befores[at] ?? unedited);
  });
}

/** The source had caught up with the earlier edit, or overtaken the draft, by the time of `change`. */
function hasGivenWay(before: TextState, { source }: TextChange): boolean {
  if (!before || before.source === source) return false;
  return before.to === source || (before.draftBy !== undefined && Boolean(source?.trim()));
}

function textAfter(change: TextChange, to: string, { source, draftBy }: Omit<NonNullable<TextState>, 'to'>): TextState {
  // Saving a source's words unchanged accepts them, where the source marks them as a draft.
  if (to === change.from && to === source) return { to, source, draftBy };
  // The source's own words hand the clip back to the source.
  return to === change.source && source === change.source ? undefined : { to, source, draftBy };
}

/** Null for a rule that has been given up. */
const rewriters = new WeakMap<TextFix, ReturnType<typeof rewriterOf> | null>();

/** A pattern that is too slow for these texts must not stop the project from opening. What was recorded then stands. */
function rewritten(fix: TextFix, texts: string[]): string[] | undefined {
  try {
    if (!rewriters.has(fix)) rewriters.set(fix, rewriterOf(fix));
    return rewriters.get(fix)?.(texts);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    rewriters.set(fix, null);
  }
}
