// Files that can be used, but are not what their name, their manifest or the rest of the dataset suggests.
import { statSync } from 'node:fs';
import { extname } from 'node:path';
import { formatCount, formatDuration, formatNumber, formatShare } from '../units.ts';
import { countsOf, type AuditedClip, type AuditedRow } from './audited-clip.ts';
import type { Check, Observation } from './finding.ts';

const CONVERTED = 'An export converts it. Accept it, unless it shows that the clip came from elsewhere.';

export const fileChecks = {
  'wrong-extension': {
    title: 'Content unlike its extension',
    severity: 'warning',
    harm: 'A loader that goes by the name, as most do, stops on it.',
    advice: 'An export writes what the name says. To train on the source, rename or convert the file.',
  },
  'duration-understated': {
    title: 'Audio longer than stated',
    severity: 'warning',
    harm: 'A trainer that reads the source cuts it short, or overfills its batch.',
    advice: 'An export has the real duration. Check that the transcript covers all of it.',
    fix: { kind: 'real-duration' },
  },
  'stale-size': {
    title: 'File size unlike the stated one',
    severity: 'info',
    harm: 'Coqui STT sorts by the stated size, so its batches pad more.',
    advice: 'An export states the real size.',
  },
  'odd-sample-rate': {
    title: 'Sample rate unlike the rest',
    severity: 'warning',
    harm: 'A trainer that does not resample hears it at the wrong speed, and a lower rate lacks the top bands.',
    advice: CONVERTED,
  },
  'odd-channels': {
    title: 'Channel count unlike the rest',
    severity: 'warning',
    harm: 'A mono loader stops on the shape, or reads it as twice as long.',
    advice: 'An export mixes the channels. Pick one where they differ.',
    fix: { kind: 'channel', channel: 'loudest' },
  },
  'odd-encoding': {
    title: 'Encoding unlike the rest',
    severity: 'warning',
    harm: 'A loader that expects 16-bit samples stops on it, or reads noise.',
    advice: CONVERTED,
  },
  'source-fault': {
    title: 'Fault in the source',
    severity: 'warning',
    harm: "Earmark could read past it, but the format's own readers may not.",
    advice: 'Export the dataset afresh, or correct the source.',
  },
  'source-changed': {
    title: 'Source changed under an edit',
    severity: 'warning',
    harm: 'Your edit hides a newer transcript, which may be the better one.',
    advice: 'Save either text.',
  },
} satisfies Record<string, Check>;

type FileObservation = Observation<keyof typeof fileChecks>;

/** The containers that each extension stands for. Any other extension promises nothing. */
const containersOf: Record<string, string[] | undefined> = {
  '.wav': ['wav', 'rifx'],
  '.flac': ['flac'],
  '.mp3': ['mp3'],
  '.ogg': ['ogg'],
  '.oga': ['ogg'],
  '.opus': ['ogg'],
  '.m4a': ['mp4'],
  '.mp4': ['mp4'],
  '.aac': ['aac'],
  '.webm': ['matroska'],
  '.sph': ['sphere'],
  '.aif': ['aiff'],
  '.aiff': ['aiff'],
};

export interface FileNorms {
  sampleRates: Map<number, number>;
  channelCounts: Map<number, number>;
  encodings: Map<string, number>;
  clips: number;
  recipeRateHz: number;
  toleranceSeconds: number;
}

const channelsUsed = ({ channel, channels }: AuditedRow) => (channel === null ? channels : 1);
const kilohertz = (rateHz: number) => `${formatNumber(rateHz / 1000)} kHz`;

export function fileNorms(clips: AuditedClip[], recipeRateHz: number, toleranceSeconds: number): FileNorms {
  const rows = clips.flatMap(({ row }) => (row.sampleRate === null ? [] : [row]));
  // Of two that are equally common, the one that needs no converting is the usual one.
  const counted = <T>(valueOf: (row: AuditedRow) => T | null, preferred: T) =>
    new Map(
      [...countsOf(rows.map(valueOf))].sort(
        (a, b) => b[1] - a[1] || Number(b[0] === preferred) - Number(a[0] === preferred),
      ),
    );
  return {
    sampleRates: counted(({ sampleRate }) => sampleRate, recipeRateHz),
    channelCounts: counted(channelsUsed, 1),
    encodings: counted(({ encoding }) => encoding, 'wav/pcm_s16le'),
    clips: rows.length,
    recipeRateHz,
    toleranceSeconds,
  };
}

export const commonest = <T>(counts: Map<T, number>) => counts.keys().next().value;

export function checkFile({ row, statedBytes }: AuditedClip, norms: FileNorms): FileObservation[] {
  const found: FileObservation[] = [];
  if (row.conflict) {
    const [observed, expected] = [row.sourceText ?? '', row.text ?? ''];
    found.push({
      code: 'source-changed',
      message: `Since your edit, the source has changed to "${observed}".`,
      observed,
      expected,
    });
  }
  if (row.audio === null || row.sampleRate === null) return found;

  const extension = extname(row.audio).toLowerCase();
  const [container] = row.encoding!.split('/') as [string];
  if (containersOf[extension]?.includes(container) === false) {
    const message = `It is named ${extension}, but holds ${container.toUpperCase()}.`;
    found.push({ code: 'wrong-extension', message, observed: container, expected: extension.slice(1) });
  }
  const excess = row.spanSeconds === null && row.statedSeconds ? (row.duration ?? 0) - row.statedSeconds : 0;
  if (excess > norms.toleranceSeconds) {
    const [observed, expected] = [formatDuration(row.duration!), formatDuration(row.statedSeconds!)];
    const message = `The manifest states ${expected}, but the audio lasts ${observed}.`;
    found.push({
      code: 'duration-understated',
      message,
      observed,
      expected,
      weight: excess,
      span: { startSeconds: row.statedSeconds!, endSeconds: row.duration! },
    });
  }
  const bytes = statedBytes && statSync(row.audio, { throwIfNoEntry: false })?.size;
  if (bytes && bytes !== statedBytes) {
    const [observed, expected] = [formatCount(bytes, 'byte'), formatCount(statedBytes, 'byte')];
    found.push({
      code: 'stale-size',
      message: `The manifest states ${expected}, but the file has ${observed}.`,
      observed,
      expected,
    });
  }

  /** What a good part of the dataset shares is a trait of it, and only a note. */
  const unlikeTheRest = <T>(
    code: FileObservation['code'],
    counts: Map<T, number>,
    value: T,
    name: (value: T) => string,
    isHarmful = false,
  ) => {
    const usual = commonest(counts) ?? value;
    if (value === usual) return;
    const [observed, expected] = [name(value), name(usual)];
    const message = `It is ${observed}, while ${formatShare(counts.get(usual)! / norms.clips)} of the clips are ${expected}.`;
    const isTrait = !isHarmful && (counts.get(value) ?? 0) > Math.max(3, norms.clips * 0.05);
    found.push({ code, message, observed, expected, ...(isTrait && { severity: 'info' }) });
  };
  const lacksBands = row.sampleRate < Math.min(norms.recipeRateHz, commonest(norms.sampleRates) ?? 0);
  unlikeTheRest('odd-sample-rate', norms.sampleRates, row.sampleRate, kilohertz, lacksBands);
  if (row.channel === null) unlikeTheRest('odd-channels', norms.channelCounts, row.channels!, channelName);
  unlikeTheRest('odd-encoding', norms.encodings, row.encoding!, String);
  return found;
}

export function channelName(count: number): string {
  return { 1: 'mono', 2: 'stereo' }[count] ?? `${count} channels`;
}
