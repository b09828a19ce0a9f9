import { whyForbidden, whyPadded } from '../clip-files.ts';

const format = "Kaldi's text file";

/** What `validate_data_dir.sh` refuses: characters that do not print, and any white space but a space or a tab. */
const forbidden = /(?![ \t])[\p{Cc}\p{Cn}\p{White_Space}]/u;
const reservedWord = /(?<!\w)(<s>|<\/s>|#0)(?!\w)/;

export function whyNotKaldiText(text: string): string | null {
  const word = reservedWord.exec(text)?.[0];
  if (word) return `The transcript holds the word ${word}, which Kaldi keeps for itself.`;
  return whyForbidden(text, forbidden, format) ?? whyPadded(text, format);
}
