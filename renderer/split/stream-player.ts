import type { RecordingView } from '../../src/api/split-methods.ts';
import { secondsToSamples } from '../../src/units.ts';
import { followPlayback, useTimeline, type Player } from '../clips/timeline/store.ts';
import { api } from '../engine/client.ts';

const CHUNK_SECONDS = 5;
/** Time for the first chunk to reach the audio thread. */
const LEAD_SECONDS = 0.04;

/** Plays a recording of any length. It holds only the chunk that is sounding and the next. */
export class StreamPlayer implements Player {
  private context: AudioContext | undefined;
  private run: AbortController | null = null;

  constructor(
    private readonly dataset: string,
    private readonly recording: Pick<RecordingView, 'id' | 'seconds' | 'sampleRateHz'>,
  ) {}

  isPlaying(): boolean {
    return this.run !== null;
  }

  pause(): void {
    this.run?.abort();
    this.run = null;
    useTimeline.setState({ playing: false });
  }

  setTime(time: number): void {
    if (this.run) this.play(time).catch(() => this.pause());
  }

  close(): void {
    this.pause();
    void this.context?.close();
  }

  /** Resolves when the sound ends, or is paused. */
  async play(from: number, to = this.recording.seconds): Promise<void> {
    this.pause();
    const stop = (this.run = new AbortController());
    useTimeline.setState({ playing: true, playhead: from });
    try {
      await this.stream(from, to, stop.signal);
      followPlayback(to);
    } catch (error) {
      if (!stop.signal.aborted) throw error;
    } finally {
      if (!stop.signal.aborted) this.pause();
    }
  }

  private async stream(from: number, to: number, signal: AbortSignal): Promise<void> {
    const { id, sampleRateHz } = this.recording;
    // At the recording's own rate, chunks meet on a sample and their joins cannot be heard.
    const context = (this.context ??= new AudioContext({ sampleRate: sampleRateHz }));
    const output = new GainNode(context);
    output.connect(context.destination);
    const end = secondsToSamples(to, sampleRateHz);
    // The context's clock, less the place in the recording; and the place up to which sound is queued.
    let [offset, queuedTo] = [-Infinity, from];
    let frame = requestAnimationFrame(function follow() {
      followPlayback(Math.max(from, Math.min(queuedTo, context.currentTime - offset)));
      frame = requestAnimationFrame(follow);
    });
    const stopped = new Promise((resolve) => signal.addEventListener('abort', resolve));
    signal.addEventListener('abort', () => {
      cancelAnimationFrame(frame);
      output.disconnect();
    });

    let previousEnded: Promise<unknown> = Promise.resolve();
    for (let start = secondsToSamples(from, sampleRateHz); start < end; start += CHUNK_SECONDS * sampleRateHz) {
      const count = Math.min(CHUNK_SECONDS * sampleRateHz, end - start);
      const { data } = await api('recordingAudio', { dataset: this.dataset, id, start, count }, signal);
      const buffer = new AudioBuffer({ length: count, sampleRate: sampleRateHz });
      buffer.copyToChannel(new Float32Array(data.buffer as ArrayBuffer), 0);
      const source = new AudioBufferSourceNode(context, { buffer });
      // A chunk that comes late moves all that follows it.
      const earliest = Math.ceil((context.currentTime + LEAD_SECONDS) * sampleRateHz);
      offset = Math.max(offset, (earliest - start) / sampleRateHz);
      source.connect(output);
      source.start(offset + start / sampleRateHz);
      queuedTo = (start + count) / sampleRateHz;
      const ended = new Promise((resolve) => (source.onended = resolve));
      await Promise.race([previousEnded, stopped]);
      previousEnded = ended;
    }
    await Promise.race([previousEnded, stopped]);
    signal.throwIfAborted();
  }
}
