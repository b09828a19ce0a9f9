// Kaldi wants `utt2spk` in order both by utterance and by speaker. That holds when each utterance id is its speaker's
// id and then a hyphen, and every character of a speaker's id sorts after the hyphen.
import type { ClipOrder } from '../../export/example.ts';

/** Any character but a letter, a digit or "_" becomes its bytes in hex: `ann-b` is `ann=2Db`. */
export function speakerId(speaker: string): string {
  const hex = (character: string) => Buffer.from(character).toString('hex').toUpperCase().replace(/../g, '=$&');
  return speaker.replace(/[^\p{L}\p{M}\p{N}_]/gu, hex);
}

export function kaldiIds({ key, speaker }: Pick<ClipOrder, 'key' | 'speaker'>): { utterance: string; speaker: string } {
  if (speaker === '') {
    // Kaldi's advice is to make such a clip its own speaker. No key or named speaker has a dot.
    const own = `utt.${key.replaceAll('-', '.')}`;
    return { utterance: own, speaker: own };
  }
  const id = speakerId(speaker);
  // A key that suits Kaldi is kept. The others get two hyphens, so that `1` and `ann-1` stay apart.
  const suits = key.startsWith(`${id}-`) && !key.startsWith(`${id}--`);
  return { utterance: suits ? key : `${id}--${key}`, speaker: id };
}
