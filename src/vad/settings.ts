// How speech is found and cut into segments. Pure, so the page uses it too.

export const vads = ['webrtc', 'silero'] as const;
export type Vad = (typeof vads)[number];

/** Changing any of these needs only the segmenter to run again. */
export const splitSettings = {
  aggressiveness: { default: 0, min: 0, max: 3, about: 'WebRTC: how readily sound is taken for noise, from 0 to 3' },
  threshold: { default: 0.3, min: 0.05, max: 0.95, about: 'Silero: the probability at which speech starts' },
  minSpeechSeconds: { default: 0.15, min: 0, max: 60, about: 'Shorter sounds are left out' },
  minSilenceSeconds: { default: 0.3, min: 0, max: 60, about: 'A shorter pause does not end a segment' },
  padSeconds: { default: 0.2, min: 0, max: 10, about: 'Kept before and after the speech' },
  targetSeconds: {
    default: 8,
    min: 0,
    max: 3600,
    about: 'Close neighbours are joined towards this length; 0 joins none',
  },
  maxSeconds: { default: 20, min: 0.5, max: 36_000, about: 'No segment is longer, padding included' },
};

export type SplitSettings = Record<keyof typeof splitSettings, number>;

export const defaultSplitSettings = Object.fromEntries(
  Object.entries(splitSettings).map(([name, setting]) => [name, setting.default]),
) as SplitSettings;

/** What detection does to a clip that has a transcript, whose words it cannot place: leave it whole, or cut it without them. */
export const transcriptRules = ['keep', 'drop'] as const;
export type TranscriptRule = (typeof transcriptRules)[number];
