import { OPUS_CLOCK_HZ, parseOpusHead, type OpusStream } from './ogg-opus.ts';
import { withOpus } from './opus-codec.ts';

/** Of 10. Above 6, libopus first analyses the signal, and takes up to four times as long. */
const COMPLEXITY = 5;

function bitsPerSecond(sampleRateHz: number): number {
  return Math.min(16_000 + sampleRateHz, 48_000);
}

/** Mono packets of `packetMs` each, enough to carry every sample past the encoder's delay. The rate is one of `opusRatesHz`. */
export function encodeOpus(
  samples: Float32Array,
  sampleRateHz: number,
  packetMs: 20 | 60,
  bitRate = bitsPerSecond(sampleRateHz),
): Promise<OpusStream> {
  return withOpus('encoder', ({ constants, implementation, codec, frame, packet, check }) => {
    codec.sampleRate = frame.sampleRate = sampleRateHz;
    codec.sampleFormat = frame.format = constants.AV_SAMPLE_FMT_FLT;
    frame.channelLayout = constants.AV_CHANNEL_LAYOUT_MONO;
    codec.bitRate = BigInt(bitRate);
    // The "voip" application would filter the speech.
    codec.setOption('application', 'audio');
    codec.setOption('compression_level', String(COMPLEXITY));
    codec.setOption('frame_duration', String(packetMs));
    check(codec.open2Sync(implementation));

    const head = parseOpusHead(codec.extraData!)!;
    const ticksPerSample = OPUS_CLOCK_HZ / sampleRateHz;
    const block = new Float32Array(codec.frameSize);
    const blockBytes = Buffer.from(block.buffer);
    frame.nbSamples = block.length;
    check(frame.getBuffer());
    const packets: Uint8Array[] = [];
    for (let done = 0; done < samples.length + head.preSkipTicks / ticksPerSample; done += block.length) {
      const part = samples.subarray(done, done + block.length);
      block.fill(0, part.length).set(part);
      // Under Electron `frame.data` is a copy, and writes to it are lost. `fromBuffer` copies on the native side.
      check(frame.fromBuffer(blockBytes));
      check(codec.sendFrameSync(frame));
      check(codec.receivePacketSync(packet));
      packets.push(packet.data!);
      packet.unref();
    }
    const packetTicks = block.length * ticksPerSample;
    return { ...head, packets, packetTicks, lengthTicks: samples.length * ticksPerSample };
  });
}
