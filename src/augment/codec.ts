import { encodeOpus } from '../audio/encode-opus.ts';
import { OPUS_CLOCK_HZ, opusRatesHz, type OpusStream } from '../audio/ogg-opus.ts';
import { withOpus } from '../audio/opus-codec.ts';
import { resample } from '../audio/resample.ts';

/** As in Coqui STT. */
const PACKET_MS = 60;

/** At 48 kHz, without the encoder's delay. */
function decodePackets({ packets, packetTicks, preSkipTicks }: OpusStream): Promise<Float32Array> {
  return withOpus('decoder', ({ constants, implementation, codec, frame, packet, check }) => {
    codec.setOption('request_sample_fmt', 'flt');
    check(codec.open2Sync(implementation));
    if (codec.sampleFormat !== constants.AV_SAMPLE_FMT_FLT) throw new Error('The Opus decoder gives no floats.');

    const samples = new Float32Array(packets.length * packetTicks);
    const bytes = Buffer.from(samples.buffer);
    let done = 0;
    for (const data of packets) {
      packet.data = Buffer.from(data.buffer, data.byteOffset, data.length);
      check(codec.sendPacketSync(packet));
      check(codec.receiveFrameSync(frame));
      done += frame.data![0]!.copy(bytes, done, 0, frame.nbSamples * 4);
      packet.unref();
    }
    return samples.subarray(preSkipTicks);
  });
}

/** As many samples, at the same times, after Opus at `bitRate` bits a second. */
export async function throughOpus(samples: Float32Array, sampleRateHz: number, bitRate: number) {
  const codedHz = opusRatesHz.find((rate) => rate >= sampleRateHz) ?? OPUS_CLOCK_HZ;
  const stream = await encodeOpus(resample(samples, sampleRateHz, codedHz), codedHz, PACKET_MS, bitRate);
  return resample(await decodePackets(stream), OPUS_CLOCK_HZ, sampleRateHz).subarray(0, samples.length);
}
