import type { Check, Threshold } from '../finding.ts';

export const signalChecks = {
  'nearly-silent': {
    title: 'Nearly silent',
    severity: 'warning',
    harm: 'The model is taught to hear words in nothing, and normalising such a clip blows its noise up.',
    advice: 'Listen with the volume up. Normalise its loudness if the sound is there, and exclude it if not.',
    fix: { kind: 'loudness' },
  },
  clipped: {
    title: 'Clipped',
    severity: 'warning',
    harm: 'Flattened peaks spread false energy over the spectrum, and a synthesiser learns the distortion.',
    advice: 'Turning it down does not undo it. Exclude the worst, or find the original recording.',
    fix: { kind: 'exclude' },
  },
  'dc-offset': {
    title: 'DC offset',
    severity: 'warning',
    harm: 'An offset fills the lowest band, clicks where padding begins, and defeats trimming by level.',
    advice: 'Remove the offset.',
    fix: { kind: 'remove-offset' },
  },
  noisy: {
    title: 'Noisy',
    severity: 'warning',
    harm: 'Noise hides the weak sounds that the transcript claims, and a synthesiser learns to make it.',
    advice: 'Exclude it if the words are hard to hear, or if the set is for synthesis.',
    fix: { kind: 'exclude' },
  },
  'loudness-outlier': {
    title: 'Unusually loud or quiet',
    severity: 'warning',
    harm: 'Its log features are shifted from all the others, and a synthesiser learns an unsteady volume.',
    advice: 'Normalise its loudness.',
    fix: { kind: 'loudness' },
  },
  'long-silence': {
    title: 'Long silence at an end',
    severity: 'warning',
    harm: 'Silence wastes the batch, and keeps attention from learning where speech starts and when to stop.',
    advice: 'Trim the silence.',
    fix: { kind: 'trim-silence' },
  },
  'speech-cut': {
    title: 'Speech is cut at an edge',
    severity: 'warning',
    harm: 'The transcript has sounds that the audio lacks, so the model learns to invent or to swallow them.',
    advice: 'Listen to the edge. Widen the segment, correct the transcript, or exclude the clip.',
    fix: { kind: 'exclude' },
  },
  'narrow-band': {
    title: 'Upsampled or narrow band',
    severity: 'warning',
    harm: 'Its upper bands are empty, which a recogniser takes for a cue and a synthesiser copies as a muffled voice.',
    advice: 'Find the original, exclude it, or train at the rate that the audio really has.',
    fix: { kind: 'exclude' },
  },
  'channels-opposed': {
    title: 'Channels partly cancel',
    severity: 'warning',
    harm: 'One channel is inverted, so mixing to mono takes the sound away and leaves the noise.',
    advice: 'Pick one channel.',
    fix: { kind: 'channel', channel: 'loudest' },
  },
  'channel-dead': {
    title: 'A channel is empty',
    severity: 'warning',
    harm: 'Mixing it in turns the sound down, and a loader that takes one channel may get nothing.',
    advice: 'Pick the loudest channel.',
    fix: { kind: 'channel', channel: 'loudest' },
  },
  'channels-repeat': {
    title: 'Channels are copies',
    severity: 'info',
    harm: 'It is mono stored several times over, which wastes space and crashes a loader that expects one channel.',
    advice: 'Nothing, if you export it: the export writes one channel. Otherwise pick one.',
    fix: { kind: 'channel', channel: 'loudest' },
  },
} satisfies Record<string, Check>;

export const signalThresholds = {
  silentLufs: { title: 'Nearly silent under', unit: 'LUFS', codes: ['nearly-silent'] },
  minLufs: { title: 'Too quiet under', unit: 'LUFS', codes: ['loudness-outlier'] },
  maxLufs: { title: 'Too loud over', unit: 'LUFS', codes: ['loudness-outlier'] },
  speakerLu: { title: "Furthest from the speaker's usual loudness", unit: 'LU', codes: ['loudness-outlier'] },
  clippedPercent: { title: 'Most clipped samples', unit: '%', codes: ['clipped'] },
  offsetPercent: { title: 'Largest DC offset', unit: '% of full scale', codes: ['dc-offset'] },
  minSnrDb: { title: 'Lowest signal-to-noise ratio', unit: 'dB', codes: ['noisy'] },
  silenceSeconds: { title: 'Longest silence at an end', unit: 's', codes: ['long-silence'] },
  startDb: { title: "Loudest start, against the clip's speech", unit: 'dB', codes: ['speech-cut'] },
  endDb: { title: "Loudest end, against the clip's speech", unit: 'dB', codes: ['speech-cut'] },
  minBandwidthHz: { title: 'Narrowest band', unit: 'Hz', codes: ['narrow-band'] },
} satisfies Record<string, Threshold>;

export type SignalCode = keyof typeof signalChecks;
export type SignalThreshold = keyof typeof signalThresholds;
