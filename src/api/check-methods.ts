// The API of checking transcripts with a speech model. Accepting what it heard is an ordinary `edit`.
import * as z from 'zod';
import type { CheckOutcome, CheckSummary, ClipScore } from '../align/results.ts';
import { deviceChoices } from '../devices/names.ts';
import type { EditResult } from '../project/editor.ts';
import { filter, inDataset, oneClip, path } from './arguments.ts';

export const checkRequests = {
  /** `source` is a model's name on Hugging Face, or its folder. Null is the last one used, or else the default. */
  check: inDataset.extend({
    filter,
    source: path.nullable(),
    anyLanguage: z.boolean().default(false),
    device: z.enum(deviceChoices).default('auto'),
  }),
  checkSummary: inDataset,
  clipScore: oneClip,
  /** Marks a doubtful transcript as right, or takes the mark off. */
  keepTranscript: oneClip.extend({ keeps: z.boolean() }),
  spellNumbers: inDataset.extend({ filter }),
};

export interface CheckResponses {
  /** A job that can be cancelled. The next call goes on where it stopped. It never downloads. */
  check: CheckOutcome;
  checkSummary: CheckSummary;
  /** Of the transcript as it is now. Null for a clip that has not been checked. */
  clipScore: ClipScore | null;
  keepTranscript: EditResult;
  /** `left` counts the clips that still have digits, and `leftIds` names the first thousand. */
  spellNumbers: EditResult & { left: number; leftIds: string[] };
}
