// The API of drafting, and of cutting a recording by its text.
import * as z from 'zod';
import type { TextSplit } from '../draft/long/cut.ts';
import type { DraftReport, groupUndrafted } from '../draft/report.ts';
import type { EditResult } from '../project/editor.ts';
import type { Uncut } from '../split/split-by-texts.ts';
import { splitSettings, transcriptRules } from '../vad/settings.ts';
import { filter, inDataset, oneClip, path } from './arguments.ts';

/** A name on the hub or a folder. Null is the usual one. */
const model = path.nullable();
const ranged = ({ min, max }: typeof splitSettings.maxSeconds) => z.number().min(min).max(max);
const hearing = {
  model,
  maxSeconds: ranged(splitSettings.maxSeconds),
  targetSeconds: ranged(splitSettings.targetSeconds),
};
const byTexts = inDataset.extend({ filter, ...hearing, transcripts: z.enum(transcriptRules) });

export const draftRequests = {
  draftCounts: inDataset.extend({ filter }),
  draft: inDataset.extend({ filter, model, language: z.string().nullable(), redraft: z.boolean() }),
  /** `id` names the recording, and `text` is the path of its transcript, or null for its own. `cutClip` accepts the clips. */
  splitByText: oneClip.extend({ text: path.nullable(), ...hearing }),
  /** Every recording that passes the filter, each by the text file beside it. */
  previewTextSplits: byTexts,
  applyTextSplits: byTexts,
};

/** `lost` counts the transcripts that its clips would replace. */
export type RecordingCut = TextSplit & { id: string; seconds: number; lost: number };

export interface DraftResponses {
  /** Of the clips that pass the filter and are not excluded. */
  draftCounts: Record<'untranscribed' | 'drafts', { clips: number; seconds: number }>;
  /** Runs as a job. Cancelling it saves what has been drafted, and gives the report of that. */
  draft: Omit<DraftReport, 'undrafted'> & { undrafted: ReturnType<typeof groupUndrafted> };
  /** Changes nothing. The first call listens to the recording, as a job; later ones are quick. */
  splitByText: TextSplit;
  previewTextSplits: { cuts: RecordingCut[]; uncut: Uncut[] };
  applyTextSplits: EditResult;
}
