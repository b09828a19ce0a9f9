// Plays the clip before or after augmenting. The two may differ in length, so the position is a share of the clip:
// switching then stays on the same word.
import { create } from 'zustand';
import { notifyError } from '../state/notices.ts';

export type Side = 'before' | 'after';

export interface Track {
  samples: Float32Array;
  sampleRateHz: number;
}

interface Player {
  side: Side;
  playing: boolean;
  looping: boolean;
  share: number;
}

export const usePlayer = create<Player>(() => ({ side: 'after', playing: false, looping: false, share: 0 }));
const { getState, setState } = usePlayer;

/** Long enough to hide the click of a cut, and too short to be heard as a fade. */
const FADE_SECONDS = 0.005;

const tracks: Record<Side, Track | null> = { before: null, after: null };
let context: AudioContext | undefined;
/** `zeroSeconds` is when the track would have started, on the context's clock. */
let voice: { source: AudioBufferSourceNode; level: GainNode; zeroSeconds: number } | null = null;
let frame = 0;

function shareNow(): number {
  if (!voice) return getState().share;
  const share = (context!.currentTime - voice.zeroSeconds) / voice.source.buffer!.duration;
  return getState().looping ? share % 1 : Math.min(1, share);
}

function follow(): void {
  setState({ share: shareNow() });
  frame = requestAnimationFrame(follow);
}

function sound({ samples, sampleRateHz }: Track, share: number): void {
  context ??= new AudioContext();
  void context.resume();
  const buffer = new AudioBuffer({ length: samples.length, sampleRate: sampleRateHz });
  buffer.getChannelData(0).set(samples);
  const source = new AudioBufferSourceNode(context, { buffer, loop: getState().looping });
  const level = new GainNode(context, { gain: 0 });
  level.gain.setTargetAtTime(1, context.currentTime, FADE_SECONDS / 3);
  source.connect(level).connect(context.destination);
  source.onended = () => voice?.source === source && change({ playing: false, share: 0 });
  source.start(0, share * buffer.duration);
  voice = { source, level, zeroSeconds: context.currentTime - share * buffer.duration };
}

/** Makes what is heard agree with the state. A track that is still on its way starts when it comes. */
function change(changes: Partial<Player>): void {
  setState({ share: shareNow(), ...changes });
  cancelAnimationFrame(frame);
  voice?.level.gain.setTargetAtTime(0, context!.currentTime, FADE_SECONDS / 3);
  voice?.source.stop(context!.currentTime + 2 * FADE_SECONDS);
  voice = null;
  const { side, playing, share } = getState();
  if (!playing || !tracks[side]) return;
  try {
    sound(tracks[side], share);
    follow();
  } catch (error) {
    setState({ playing: false });
    notifyError(`The audio could not be played: ${(error as Error).message}`);
  }
}

export function setTrack(side: Side, track: Track | null): void {
  tracks[side] = track;
  if (getState().side === side && getState().playing) change({});
}

export const togglePlay = () => change({ playing: !getState().playing });
export const toggleLoop = () => change({ looping: !getState().looping });
export const hear = (side: Side) => change({ side });
export const switchSide = () => hear(getState().side === 'after' ? 'before' : 'after');
export const seek = (share: number, side = getState().side) =>
  change({ side, share: Math.max(0, Math.min(0.999, share)) });
export const nudge = (direction: 1 | -1) => seek(shareNow() + direction / 40);
export const stop = () => change({ playing: false, share: 0 });
