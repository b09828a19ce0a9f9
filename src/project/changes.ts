// What an edit can do to a clip.
import * as z from 'zod';
import { labelFields, type Fix } from '../fixes/schema.ts';
import { formatCount } from '../units.ts';
import type { Part } from './journal/journal-lines.ts';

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
  // `draftBy` names the model that wrote the words, which nobody has accepted yet. `conflict` marks a rule's change to a
  // clip that was in conflict with its source, which a rule does not settle.
  z.object({
    clip,
    field: z.literal('text'),
    from: name,
    to: z.string(),
    source: name,
    draftBy: z.string().optional(),
    conflict: z.boolean().optional(),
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

export type Field = Change['field'];

/** Fields that depend on one another, and on no others. Cuts come first, since they make the rows that the rest change. */
export const facets = ['cut', 'text', 'excluded', ...labelFields, 'audio', 'accepted'] as const;
export type Facet = (typeof facets)[number];

export const facetOf: Record<Field, Facet> = {
  cut: 'cut',
  replaced: 'cut',
  text: 'text',
  excluded: 'excluded',
  speaker: 'speaker',
  label: 'label',
  split: 'split',
  channel: 'audio',
  span: 'audio',
  gainDb: 'audio',
  dcOffset: 'audio',
  accepted: 'accepted',
};

export interface Edit {
  id: string;
  /** Its place among its journal's edits. */
  number: number;
  /** A small edit has its changes here. A large one has them in `parts`, which stay on disk. */
  changes: Change[];
  parts: Part[];
  clipCount: number;
  /** For an edit of one change: what is known of it without parsing its line. */
  outline?: { field: Field; idHash: number; clipHash: number };
  /** For a rule on transcripts: zero while the edits of transcripts under it are those that it was made on. */
  drift?: number;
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

export const countClips = (changes: Change[]) => new Set(changes.map(({ clip }) => clip)).size;

export function countChanges(edit: Edit, isCounted: (field: Field) => boolean = () => true): number {
  if (edit.outline) return Number(isCounted(edit.outline.field));
  const { changes, parts } = edit;
  let count = 0;
  for (const { field } of changes) if (isCounted(field)) count++;
  for (const { field, hashes } of parts) if (isCounted(field)) count += hashes.length;
  return count;
}

/** "Edit and exclude a.wav". */
export function titleOf({ title, changes, parts, clipCount }: Edit): string {
  if (title) return title;
  if (parts.length > 0) return `Edit ${formatCount(clipCount, 'clip')}`;
  const verbs = changes.map((change) => (change.field !== 'excluded' ? 'edit' : change.to ? 'exclude' : 'include'));
  const action = [...new Set(verbs)].join(' and ') || 'nothing';
  return `${action[0]!.toUpperCase()}${action.slice(1)} ${changes[0]?.clip ?? ''}`;
}
