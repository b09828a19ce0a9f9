import type { CharacterSettings, TextSettings } from './settings.ts';

function characters(changes: Partial<CharacterSettings> = {}): CharacterSettings {
  return {
    type: 'characters',
    alphabet: null,
    file: null,
    fileFormat: 'auto',
    blank: 'first',
    pad: false,
    end: false,
    ...changes,
  };
}

function span(first: number, last: number): string {
  return String.fromCodePoint(...Array.from({ length: last - first + 1 }, (_, index) => first + index));
}

const letters = 'abcdefghijklmnopqrstuvwxyz';
/** Initial consonants, vowels and final consonants. */
const jamo = span(0x1100, 0x1112) + span(0x1161, 0x1175) + span(0x11a8, 0x11c2);

const asWritten: TextSettings = { normalise: [], tokenizer: characters() };

export const textPresets = {
  espnet: asWritten,
  'kaldi-fbank': asWritten,
  whisper: asWritten,
  'coqui-stt': { normalise: [], tokenizer: characters({ blank: 'last' }) },
  'tensorflow-asr': { normalise: ['lower-case', 'nfc', 'trim'], tokenizer: characters({ alphabet: ` ${letters}'` }) },
  tacotron: {
    normalise: ['strip-accents', 'lower-case', 'unknown-to-space', 'collapse-spaces'],
    tokenizer: characters({ alphabet: ` ${letters}'.?`, blank: 'none', pad: true, end: true }),
  },
  'tacotron-ko': {
    normalise: ['strip-accents', 'korean-readings', 'jamo', 'unknown-to-space', 'collapse-spaces', 'trim'],
    tokenizer: characters({ alphabet: `${jamo}!'(),-.:;? `, blank: 'none', pad: true, end: true }),
  },
} satisfies Record<string, TextSettings>;
