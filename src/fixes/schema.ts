// A fix is a rule, as data. The journal keeps it beside the changes that it made, so that it can be replayed.
import * as z from 'zod';

const fix = <Kind extends string, Shape extends z.ZodRawShape>(kind: Kind, shape: Shape) =>
  z.strictObject({ kind: z.literal(kind), ...shape });
const flag = z.boolean().default(false);

export const unicodeForms = ['NFC', 'NFD', 'NFKC', 'NFKD'] as const;
export const labelFields = ['speaker', 'label', 'split'] as const;

const textFixes = [
  fix('replace', { find: z.string().min(1), with: z.string(), regex: flag, ignoreCase: flag, wholeWord: flag }),
  /** `language` is a tag such as "tr", for the few languages with case rules of their own. */
  fix('case', { to: z.enum(['lower', 'upper']), language: z.string().nullable().default(null) }),
  fix('unicode', { form: z.enum(unicodeForms) }),
  /** 'simplify' makes curly quotes, dashes and ellipses plain. `keep` lists the marks to leave alone. */
  fix('punctuation', { mode: z.enum(['remove', 'simplify']), keep: z.string().default('') }),
  /** All pairs apply in one pass, so two characters can be swapped. */
  fix('map', { pairs: z.array(z.tuple([z.string().min(1), z.string()])).min(1) }),
  fix('remove-invisible', {}),
  fix('look-alikes', {}),
  fix('remove-markup', {}),
] as const;

const audioFixes = [
  fix('trim-silence', { keepSeconds: z.number().min(0).max(10).default(0.2) }),
  /** Null is the median of the dataset. */
  fix('loudness', { targetLufs: z.number().min(-70).max(0).nullable().default(null) }),
  fix('remove-offset', {}),
  /** A number counts from 0. */
  fix('channel', { channel: z.union([z.int().min(0), z.enum(['loudest', 'mix'])]) }),
  /** Takes the length that the audio has, in place of the one that the manifest states. */
  fix('real-duration', {}),
  fix('reset-audio', {}),
] as const;

const hours = z.number().min(0).max(1e6);

export const fixSchema = z.discriminatedUnion('kind', [
  ...textFixes,
  ...audioFixes,
  fix('set', { field: z.enum(labelFields), value: z.string().nullable() }),
  fix('exclude', {}),
  fix('include', {}),
  fix('keep-one', {}),
  fix('accept-drafts', {}),
  fix('accept', { code: z.string() }),
  fix('reopen', { code: z.string() }),
  fix('splits', {
    devHours: hours,
    testHours: hours,
    speakersApart: z.boolean().default(true),
    sentencesApart: z.boolean().default(true),
    recordingsApart: z.boolean().default(true),
    seed: z.int().min(0).default(0),
  }),
]);

export type Fix = z.output<typeof fixSchema>;
export type FixInput = z.input<typeof fixSchema>;
export type FixOf<Kind extends Fix['kind']> = Extract<Fix, { kind: Kind }>;
export type TextFix = z.output<(typeof textFixes)[number]>;
export type AudioFix = z.output<(typeof audioFixes)[number]>;

const kindsOf = (schemas: readonly { shape: { kind: { value: string } } }[]) =>
  new Set(schemas.map(({ shape }) => shape.kind.value));
const [textKinds, audioKinds] = [kindsOf(textFixes), kindsOf(audioFixes)];

export const isTextFix = (each: Fix): each is TextFix => textKinds.has(each.kind);
export const isAudioFix = (each: Fix): each is AudioFix => audioKinds.has(each.kind);
