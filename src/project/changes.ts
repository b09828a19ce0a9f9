// What an edit can do to a clip, and what a run of edits adds up to.
import * as z from 'zod';
import { UserError } from '../errors.ts';
import { isTextFix, labelFields, type Fix } from '../fixes/schema.ts';
import { rewriteTexts } from '../fixes/text.ts';

const clip = z.string();
const name = z.string().nullable();
const setting = <Field extends z.ZodType, Value extends z.ZodType>(field: Field, value: Value) =>
  z.object({ clip, field, from: value, to: value });

/** Seconds into the recording. A null length runs to its end. */
const span = z.object({ start: z.number().min(0), seconds: z.number().positive().nullable() });

/** The length of the file when the change was made, which shows if other audio takes its place. */
const madeFor = { fileSeconds: z.number().optional() };

export const changeSchema = z.discriminatedUnion('field', [
  // `source` is the source's own transcript when the edit was made, which shows if it changes underneath.
  // `draftBy` names the model that wrote the words, which nobody has accepted yet.
  z.object({
    clip,
    field: z.literal('text'),
    from: name,
    to: z.string(),
    source: name,
    draftBy: z.string().optional(),
  }),
  setting(z.enum(['excluded', 'replaced']), z.boolean()),
  setting(z.enum(labelFields), name),
  // For these two, null hands the setting back to the source.
  setting(z.literal('channel'), z.union([z.int().min(0), z.literal('mix')]).nullable()),
  setting(z.literal('span'), span.nullable()).extend(madeFor),
  setting(z.enum(['gainDb', 'dcOffset']), z.number()).extend(madeFor),
  // `to` is a digest of the clip as it was accepted, and null takes the acceptance back.
  z.object({ clip, field: z.literal('accepted'), code: z.string(), to: name }),
  // Makes a new clip of the recording of the source's clip `of`.
  z.object({ clip, field: z.literal('cut'), of: z.string() }),
]);

/** Stands for the clip in a change that accepts a finding about the dataset as a whole. */
export const WHOLE_DATASET = '';

export type Change = z.output<typeof changeSchema>;

export interface Edit {
  id: string;
  changes: Change[];
  /** What the history calls it. Without it, the changes say. */
  title?: string;
  /** For a bulk fix: its rule, and the filter that it was applied to. */
  fix?: Fix;
  where?: string;
  /** For a fix that was replayed: the id of the edit that first made it. */
  replays?: string;
  /** For a filter on findings: what the audit went by. */
  audited?: { recipe: unknown; thresholds: Record<string, number> };
  undone: boolean;
  /** When it was first made, and when it was last made, undone or redone. ISO 8601. */
  madeAt: string;
  at: string;
}

/** What the edits in force do to one clip. Whatever is absent is as the source has it. */
export interface ClipEdits {
  text?: { to: string; source: string | null; draftBy?: string };
  excluded?: boolean;
  /** Other clips have been cut from it, and stand in its place. */
  replaced?: boolean;
  speaker?: string | null;
  label?: string | null;
  split?: string | null;
  channel?: number | 'mix';
  span?: z.output<typeof span>;
  gainDb?: number;
  dcOffset?: number;
  /** Digests, by the finding's code. */
  accepted?: Record<string, string>;
  cutOf?: string;
  /** The length of the file that its span, or else its level, was set for. */
  fileSeconds?: number;
}

export interface Step {
  edit: Edit;
  change: Change;
}

/** Null when the steps leave the clip as the source has it. */
export function foldSteps(steps: Step[]): ClipEdits | null {
  const state: ClipEdits = {};
  const madeFor: Partial<Record<string, number>> = {};
  for (const { edit, change } of steps) {
    if (edit.undone) continue;
    switch (change.field) {
      case 'text':
        state.text = textAfter(state.text, change, edit.fix);
        break;
      case 'accepted': {
        const others = Object.entries(state.accepted ?? {}).filter(([code]) => code !== change.code);
        const all = change.to === null ? others : [...others, [change.code, change.to] as const];
        state.accepted = all.length > 0 ? Object.fromEntries(all) : undefined;
        break;
      }
      case 'cut':
        state.cutOf = change.of;
        break;
      case 'speaker':
      case 'label':
      case 'split':
        state[change.field] = change.to;
        break;
      case 'channel':
        state.channel = change.to ?? undefined;
        break;
      default:
        Object.assign(state, { [change.field]: change.to || undefined });
        madeFor[change.field] = change.to && 'fileSeconds' in change ? change.fileSeconds : undefined;
    }
  }
  state.fileSeconds = madeFor.span ?? madeFor.gainDb ?? madeFor.dcOffset;
  return Object.values(state).some((value) => value !== undefined) ? state : null;
}

function textAfter(before: ClipEdits['text'], change: Change & { field: 'text' }, fix?: Fix): ClipEdits['text'] {
  let { to, source, draftBy } = change;
  if (fix && isTextFix(fix)) {
    // A rule neither settles a conflict nor accepts a draft, as typing does.
    draftBy = before ? before.draftBy : draftBy;
    source = before ? before.source : source;
    // An edit under this one has been reverted, so the rule now starts from another text.
    const start = before?.to ?? source;
    if (start !== change.from) to = rewrittenOr(fix, start ?? '', to);
  }
  // Saving a source's words unchanged accepts them, where the source marks them as a draft.
  if (to === change.from && to === source) return { to, source, draftBy };
  // The source's own words hand the clip back to the source.
  return to === change.source && source === change.source ? undefined : { to, source, draftBy };
}

function rewrittenOr(fix: Parameters<typeof rewriteTexts>[0], text: string, recorded: string): string {
  try {
    return rewriteTexts(fix, [text])[0]!;
  } catch (error) {
    // A pattern that is too slow for this text must not stop the project from opening.
    if (error instanceof UserError) return recorded;
    throw error;
  }
}

/** "Edit and exclude a.wav". */
export function titleOf({ title, changes }: Pick<Edit, 'title' | 'changes'>): string {
  if (title) return title;
  const verbs = changes.map((change) => (change.field !== 'excluded' ? 'edit' : change.to ? 'exclude' : 'include'));
  const action = [...new Set(verbs)].join(' and ') || 'nothing';
  return `${action[0]!.toUpperCase()}${action.slice(1)} ${changes[0]?.clip ?? ''}`;
}
