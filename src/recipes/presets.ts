import { batchingPresets } from '../batching/presets.ts';
import { featurePresets } from '../features/presets.ts';
import { textPresets } from '../text/presets.ts';
import type { RecipeInput } from './schema.ts';
import { VOICE_RATE_HZ } from './voice-rate.ts';

const tacotron = {
  audio: { sampleRateHz: VOICE_RATE_HZ, trimSilence: {} },
  features: featurePresets.tacotron,
  secondFeatures: featurePresets['tacotron-linear'],
  reduction: { factor: 5, mode: 'reshape' },
  limits: { maxFrames: 1000 },
  batching: batchingPresets.tacotron,
  collate: {
    arrays: { text: 'tokens', mel: 'features', mag: 'secondFeatures' },
    intType: 'int32',
    intPadValue: 0,
    notSequence: ['text', 'mel', 'mag'],
  },
} satisfies RecipeInput;

const whisper = {
  text: textPresets.whisper,
  batching: { ...batchingPresets.whisper, padToFrames: 3000 },
  collate: { arrays: { input_features: 'features' }, notSequence: ['input_features'], featureAxes: 'band-time' },
} satisfies RecipeInput;

/** The built-in recipes. Each names only what differs from the schema's defaults. */
export const presets: Record<string, RecipeInput> = {
  espnet: {
    description: '16 kHz waveforms and characters, batched as ESPnet2 does',
    text: textPresets.espnet,
    batching: batchingPresets.espnet,
    shards: { summary: 'espnet-shapes' },
  },
  'audio-only': { description: '16 kHz waveforms that need no transcripts, such as freshly split recordings' },
  'coqui-stt': {
    description: '26 MFCCs and characters for CTC, as Coqui STT computes them',
    features: featurePresets['coqui-stt'],
    text: textPresets['coqui-stt'],
    limits: { ctc: true },
    batching: batchingPresets['coqui-stt'],
    collate: {
      arrays: { features: 'features', transcripts: 'tokens' },
      intType: 'int32',
      lengthsSuffix: '_len',
      sparse: ['transcripts'],
    },
  },
  'coqui-segments': {
    description: "Untranscribed segments with their times, as Coqui STT's transcriber batches them",
    features: featurePresets['coqui-stt'],
    batching: batchingPresets['coqui-segments'],
    collate: {
      arrays: { starts: 'startMs', ends: 'endMs', features: 'features' },
      intType: 'int32',
      lengthsSuffix: '_len',
    },
  },
  'kaldi-fbank': {
    description: "80 log-mel bands, as Kaldi's and torchaudio's fbank, in duration buckets",
    features: featurePresets['kaldi-fbank'],
    text: textPresets['kaldi-fbank'],
    batching: batchingPresets['kaldi-fbank'],
  },
  'tensorflow-asr': {
    description: "Normalised log-mel padded to 3300 × 530, with TensorFlowASR's records",
    features: featurePresets['tensorflow-asr'],
    text: textPresets['tensorflow-asr'],
    batching: batchingPresets['tensorflow-asr'],
    collate: {
      arrays: { inputs: 'features', labels: 'tokens', predictions: 'blankAndTokens' },
      intType: 'int32',
      intPadValue: 'blank',
      lengthsSuffix: '_length',
      featureAxes: 'time-band-channel',
    },
    shards: {
      store: 'audio',
      fileName: '{split}_{number}',
      count: 16,
      fields: { path: 'path', audio: 'wav', indices: 'tokensAsText' },
      compression: 'zlib',
      summary: 'tensorflow-asr-metadata',
    },
  },
  hubert: {
    description: "Waveforms and frame labels, cropped to each batch's shortest clip",
    frameLabels: {},
    batching: batchingPresets.hubert,
    shards: { summary: 'espnet-shapes' },
  },
  tts: {
    description: '22.05 kHz waveforms and the text as written, for a voice in the style of LJSpeech',
    audio: { sampleRateHz: VOICE_RATE_HZ },
    text: textPresets.espnet,
  },
  tacotron: {
    ...tacotron,
    description: 'Trimmed mel and linear spectrograms with English text',
    text: textPresets.tacotron,
  },
  'tacotron-ko': {
    ...tacotron,
    description: 'Tacotron with Korean read out and split into jamo',
    text: textPresets['tacotron-ko'],
  },
  esc: {
    description: '2.5 s crops with class labels, for sound classification on ESC-50',
    audio: { trimZeros: true, cropSamples: 40_000 },
    classes: {},
    batching: batchingPresets.esc,
    collate: {
      arrays: { wav: 'samples', sr: 'sampleRate', speaker: 'speakerId', label: 'classId' },
      intType: 'int32',
      notSequence: ['wav'],
    },
    shards: { fields: { signal_raw: 'rawSamples', sr: 'sampleRate', speaker: 'speakerId', label: 'classId' } },
  },
  whisper: { ...whisper, description: "Whisper's 80 log-mel bands, padded to 30 s", features: featurePresets.whisper },
  'whisper-128': {
    ...whisper,
    description: 'The same with 128 bands, for large-v3 and turbo',
    features: featurePresets['whisper-128'],
  },
};
