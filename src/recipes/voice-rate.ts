// The page uses this file too, so it imports nothing that runs.
import type { ExportFormat } from '../export/options.ts';
import type { Recipe } from './schema.ts';

/** LJSpeech's own, which its trainers assume unless they are told another. */
export const VOICE_RATE_HZ = 22_050;

/** Null unless the format is for a voice and the recipe's rate is one for recognition. */
export function voiceRateWarning(format: ExportFormat, { name, audio }: Recipe): string | null {
  if (format !== 'ljspeech' || audio.sampleRateHz >= VOICE_RATE_HZ) return null;
  return `The recipe ${name} writes ${audio.sampleRateHz / 1000} kHz audio, and most voices are trained at 22.05 kHz.`;
}
