// The API of the Split view, and of models.
import * as z from 'zod';
import { COARSEST_LEVEL } from '../inspect/tiles.ts';
import type { ModelOffer } from '../models/download.ts';
import { modelKindNames } from '../models/kinds.ts';
import type { EditResult } from '../project/editor.ts';
import { cutSchema } from '../split/cut-clips.ts';
import type { RecordingSummary } from '../split/recordings.ts';
import type { KeptClip, totalsOf } from '../split/split-recordings.ts';
import type { Segment } from '../vad/segmenter.ts';
import { splitSettings, transcriptRules, vads, type SplitSettings, type TranscriptRule } from '../vad/settings.ts';
import { count, filter, inDataset, oneClip, path } from './arguments.ts';

const detector = { vad: z.enum(vads), model: path.nullable() };
const ranged = Object.entries(splitSettings).map(([name, { min, max }]) => [name, z.number().min(min).max(max)]);
const settings = z
  .object(Object.fromEntries(ranged) as Record<keyof SplitSettings, z.ZodNumber>)
  .refine(({ aggressiveness }) => Number.isInteger(aggressiveness), 'Aggressiveness is a whole number.');
const splitMany = inDataset.extend({ filter, ...detector, settings, transcripts: z.enum(transcriptRules) });
/** `source` is a name on the hub or a folder, and null is the usual name. */
const model = z.object({ kind: z.enum(modelKindNames), source: path.nullable() });

/** A recording is named by the id of any clip that it has, or had. */
export const splitRequests = {
  recordings: inDataset.extend({ filter, limit: count.max(1000) }),
  recording: oneClip,
  /** Starts the detector if need be, and answers with the blocks from `fromBlock` that are ready, at least one. */
  recordingScan: oneClip.extend({ ...detector, fromBlock: count }),
  /** For a recording in which no speech was found: whether its first channel alone has some. */
  channelsCancel: oneClip.extend({ ...detector, settings }),
  recordingTile: oneClip.extend({ level: count.max(COARSEST_LEVEL), index: count }),
  /** In samples. */
  recordingAudio: oneClip.extend({ start: count, count: count.min(1).max(2 ** 22) }),
  cutClip: inDataset.extend({ cut: cutSchema }),
  previewSplit: splitMany,
  applySplit: splitMany,

  modelStatus: model,
  offerModel: model,
  downloadModel: model,
};

export interface RecordingView {
  id: string;
  path: string;
  channel: number | null;
  seconds: number;
  sampleRateHz: number;
  sampleCount: number;
  /** In the order of time. A piece was cut here, and is not in the source. */
  clips: (Segment & { id: string; text: string | null; excluded: boolean; isPiece: boolean })[];
  /** Under each rule: the clips that detected segments would replace, and where to look for them. */
  targets: Record<TranscriptRule, { ids: string[]; scopes: Segment[] }>;
}

export interface SplitResponses {
  /** The longest first. These wait for measuring to finish. */
  recordings: { total: number; recordings: RecordingSummary[] };
  recording: RecordingView;
  /** For `Scan.append`. */
  recordingScan: { data: Uint8Array };
  channelsCancel: { cancel: boolean };
  /** For `tileArrays`. */
  recordingTile: { data: Uint8Array };
  /** Float32, at the recording's own rate. */
  recordingAudio: { data: Uint8Array };
  cutClip: EditResult;
  /** `kept` has the first thousand ids for each reason. */
  previewSplit: ReturnType<typeof totalsOf> & {
    kept: { code: KeptClip['code']; title: string; count: number; ids: string[] }[];
  };
  applySplit: EditResult;

  /** Uses no network. */
  modelStatus: { title: string; source: string; isReady: boolean };
  /** Asks the hub for the size, and fetches nothing. */
  offerModel: ModelOffer;
  downloadModel: null;
}
