import type { Runtime } from '../jobs/runtime.ts';
import type { Scan } from './scan.ts';
import { scanRecording, type ScannedAudio, type scanPlans } from './scanner.ts';
import { findSegments } from './segmenter.ts';
import type { SplitSettings } from './settings.ts';

export const CANCELLING_CHANNELS =
  'It has speech, but its channels cancel when mixed. Choose one with the channel fix (fix --channel left)';

export const hasSpeech = (scan: Scan, settings: SplitSettings, { seconds }: ScannedAudio) =>
  findSegments(scan, settings, { start: 0, end: seconds }).length > 0;

/** For a recording in which no speech was found: whether its first channel alone has some. */
export async function channelsCancel(
  runtime: Runtime,
  audio: ScannedAudio,
  plans: ReturnType<typeof scanPlans>,
  settings: SplitSettings,
  signal = new AbortController().signal,
): Promise<boolean> {
  if (audio.channel !== null) return false;
  const [file] = await runtime.background.run('measureFiles', [{ path: audio.path, stamp: null }]);
  if (!file || !('info' in file) || file.info.channels === 1) return false;
  const options = { signal, isAlone: false, onSeconds: () => {} };
  return hasSpeech(await scanRecording(runtime, { ...audio, channel: 0 }, plans, options), settings, audio);
}
