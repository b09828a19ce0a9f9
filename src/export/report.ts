import type { Adapter, DeviceName } from '../devices/names.ts';
import { exportReportName } from '../formats/file-names.ts';
import { readTextFile } from '../formats/text-file.ts';
import type { Dataset } from '../project/dataset.ts';
import { formatFilter } from '../project/filter.ts';
import type { LeftOut } from '../recipes/left-out.ts';
import type { Recipe } from '../recipes/schema.ts';
import type { Checksum } from './checksum.ts';
import type { CopyPlan } from './copies.ts';
import type { AudioCodec, ClipOrderChoice, ExportFormat, Store, WordTimeFormat } from './options.ts';
import type { ExportRequest } from './settings.ts';

export const REPORT_FILE = exportReportName;

const ROWS_AT_ONCE = 4096;

export interface FileSummary extends Checksum {
  /** Relative to the export's folder, with forward slashes. */
  file: string;
}

export interface CopyReport extends CopyPlan {
  /** How many of `clips.written` are copies. */
  written: number;
  /** How many of those passed full scale, and what was done with the first thousand. */
  clipped: number;
  clippedCopies: { id: string; message: string }[];
}

/** `clips.total` is always `clips.written + clips.leftOut`. It holds no time and no path of its own, so it repeats exactly. */
export interface ExportReport {
  earmarkExport: 1;
  format: ExportFormat;
  store: Store;
  /** Null where no audio files are stored. */
  audio: AudioCodec | null;
  order: ClipOrderChoice;
  /** What computed the features. */
  device: DeviceName;
  /** Only for a GPU. */
  adapter?: Adapter;
  sources: string[];
  /** The filter that chose the clips, or an empty string. */
  where: string;
  /** With the recipe's seed, these fix random crops and the order of batches. */
  epoch: number;
  evaluation: boolean;
  recipe: Recipe;
  clips: { total: number; written: number; leftOut: number };
  /** Only where the recipe has augmentations and copies were wanted. */
  augmentation?: CopyReport;
  /** Only where word times were wanted. `without` has the clips that were written but have none. */
  wordTimes?: { format: WordTimeFormat; model: string; clips: number; without: string[] };
  /** Seconds of audio written. */
  seconds: number;
  splits: { name: string; clips: number; seconds: number }[];
  shards: (FileSummary & { clips: number })[];
  /** Every other file: manifests, loose audio, the alphabet. */
  files: FileSummary[];
  /** Clips whose id the format cannot hold. */
  renamed: { id: string; as: string }[];
  /** Clips whose transcript is a draft by this model. A corrected manifest leaves their rows as the source has them. */
  modelLabelled: { id: string; by: string }[];
  leftOut: LeftOut[];
}

/** What a report says of where its clips came from. */
export type Origin = Pick<ExportReport, 'order' | 'sources' | 'where' | 'epoch' | 'evaluation'>;

export function originOf({ projects }: Dataset, { order, filter, epoch, evaluation }: ExportRequest): Origin {
  return { order, sources: projects.map(({ source }) => source.path), where: formatFilter(filter), epoch, evaluation };
}

export function filesOf(report: ExportReport): FileSummary[] {
  return [...report.shards, ...report.files];
}

/** Indented, with each row of the long lists on one line. */
export function* reportText({
  shards,
  files,
  renamed,
  modelLabelled,
  leftOut,
  ...head
}: ExportReport): Generator<string> {
  yield JSON.stringify(head, null, 2).slice(0, -2);
  for (const [name, rows] of Object.entries({ shards, files, renamed, modelLabelled, leftOut })) {
    yield `,\n  "${name}": [`;
    for (let first = 0; first < rows.length; first += ROWS_AT_ONCE) {
      const lines = rows.slice(first, first + ROWS_AT_ONCE).map((row) => `\n    ${JSON.stringify(row)}`);
      yield (first > 0 ? ',' : '') + lines.join(',');
    }
    yield rows.length > 0 ? '\n  ]' : ']';
  }
  yield '\n}\n';
}

/** Null if the file is missing or is not a report. One that names a path outside its folder is not a report. */
export async function readReport(path: string): Promise<ExportReport | null> {
  try {
    const report = JSON.parse(await readTextFile(path)) as ExportReport;
    const staysInside = ({ file }: FileSummary) =>
      file
        .split(/[\\/]/)
        .every((part) => !['', '.', '..'].includes(part) && !(process.platform === 'win32' && part.includes(':')));
    const isSound = (file: FileSummary) => staysInside(file) && typeof file.bytes === 'number';
    const hasTotals = report.earmarkExport === 1 && typeof report.clips.written === 'number';
    return hasTotals && filesOf(report).every(isSound) ? report : null;
  } catch {
    return null;
  }
}
