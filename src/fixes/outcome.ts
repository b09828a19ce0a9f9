import { spanColumns, type Selected } from '../project/catalogue.ts';
import type { Change } from '../project/changes.ts';
import { isAudioFix, type Fix } from './schema.ts';

const common = ['id', 'key', 'source', 'duration'] as const;
const ofText = ['text', 'sourceText', 'draftBy'] as const;
const ofAudio = [...spanColumns, 'statedSeconds', 'channels'] as const;

type FixColumn = (typeof common | typeof ofText | typeof ofAudio)[number] | 'split';
/** It has only the columns that `columnsFor` names. */
export type ClipToFix = Selected<FixColumn>;

/** What a fix needs to know of a clip. */
export function columnsFor(fix: Fix): FixColumn[] {
  if (fix.kind === 'accept-drafts') return [...common, ...ofText];
  if (isAudioFix(fix)) return [...common, ...ofAudio];
  return [...common, 'split'];
}

/**
 * What a fix makes of one clip; null if it has nothing to do there. A `remark` ends the sentence "12 clips …", and may
 * come with changes or in place of them.
 */
export type Outcome = { changes?: Change[]; before?: string; after?: string; remark?: string } | null;
