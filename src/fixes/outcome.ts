import { spanColumns, type Selected } from '../project/catalogue.ts';
import type { Change } from '../project/changes.ts';

export const fixColumns = [
  ...spanColumns,
  ...([
    'id',
    'key',
    'source',
    'text',
    'sourceText',
    'draftBy',
    'speaker',
    'label',
    'split',
    'excluded',
    'duration',
    'statedSeconds',
    'channels',
  ] as const),
] as const;
export type ClipToFix = Selected<(typeof fixColumns)[number]>;

/**
 * What a fix makes of one clip; null if it has nothing to do there. A `remark` ends the sentence "12 clips …", and may
 * come with changes or in place of them.
 */
export type Outcome = { changes?: Change[]; before?: string; after?: string; remark?: string } | null;
