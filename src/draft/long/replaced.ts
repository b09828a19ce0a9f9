// The page uses this file too, so it imports nothing that runs.
import type { Segment } from '../../vad/segmenter.ts';

/** Manifests round their times. */
const SLACK_SECONDS = 0.25;

/** How many transcripts a cut by text would lose. One for the whole recording is what the text stands for. */
export function transcriptsLost(clips: (Segment & { text: string | null })[], seconds: number): number {
  const [first, ...others] = clips.filter(({ text }) => text?.trim());
  if (!first) return 0;
  const isWhole = first.start <= SLACK_SECONDS && first.end >= seconds - SLACK_SECONDS;
  return isWhole && others.length === 0 ? 0 : others.length + 1;
}
