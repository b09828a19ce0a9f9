import { BadRow } from '../manifest.ts';

export interface Transcript {
  id: string;
  text: string;
  /** As written, where `text` is normalised. */
  rawText?: string;
}

/** What differs between LibriSpeech and LibriTTS. */
export interface Edition {
  format: 'librispeech' | 'libritts';
  /** Of a chapter's transcript file. */
  ending: string;
  /** Between the speaker, the chapter and the counters of an id. */
  joiner: string;
  audioExtension: string;
  /** Of the files that each hold one clip's text, best first. */
  sidecars: string[];
  parse(line: string): Transcript;
  spell(transcript: Transcript): string;
}

export const librispeechEdition: Edition = {
  format: 'librispeech',
  ending: '.trans.txt',
  joiner: '-',
  audioExtension: '.flac',
  sidecars: [],
  parse(line) {
    const [, id, text] = /^\s*(\S+)\s*(.*)$/s.exec(line)!;
    return { id: id!, text: text!.trimEnd() };
  },
  spell: ({ id, text }) => `${id} ${text}`,
};

export const librittsEdition: Edition = {
  format: 'libritts',
  ending: '.trans.tsv',
  joiner: '_',
  audioExtension: '.wav',
  sidecars: ['.normalized.txt', '.original.txt'],
  parse(line) {
    const [id = '', rawText, text, ...rest] = line.split('\t');
    if (rawText === undefined || rest.some((cell) => cell.trim() !== ''))
      throw new BadRow('This row is not an id, a text and a normalised text, set off by tabs.');
    return { id: id.trim(), text: text?.trim() ? text : rawText, rawText };
  },
  spell: ({ id, text, rawText }) => `${id}\t${text.trim() ? (rawText ?? text) : text}\t${text}`,
};
