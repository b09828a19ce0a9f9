import { encodeOpus } from '../audio/encode-opus.ts';
import { loadFfmpeg } from '../audio/ffmpeg.ts';
import { OPUS_CLOCK_HZ, opusRatesHz, type OpusStream } from '../audio/ogg-opus.ts';
import { resample } from '../audio/resample.ts';

/** As in Coqui STT. */
const PACKET_MS = 60;

/** At 48 kHz, without the encoder's delay. */
async function decodePackets({ packets, packetTicks, preSkipTicks }: OpusStream): Promise<Float32Array> {
  const { library, constants } = await loadFfmpeg();
  const check = (status: number) => library.FFmpegError.throwIfError(status, 'Decoding Opus');
  const implementation = library.Codec.findDecoderByName(constants.FF_DECODER_LIBOPUS);
  if (!implementation) throw new Error('This build of FFmpeg has no Opus decoder.');

  const codec = new library.CodecContext();
  const frame = new library.Frame();
  const packet = new library.Packet();
  try {
    codec.allocContext3(implementation);
    frame.alloc();
    packet.alloc();
    codec.channelLayout = constants.AV_CHANNEL_LAYOUT_MONO;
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
  } finally {
    packet.free();
    frame.free();
    codec.freeContext();
  }
}

/** As many samples, at the same times, after Opus at `bitRate` bits a second. */
export async function throughOpus(samples: Float32Array, sampleRateHz: number, bitRate: number) {
  const codedHz = opusRatesHz.find((rate) => rate >= sampleRateHz) ?? OPUS_CLOCK_HZ;
  const stream = await encodeOpus(resample(samples, sampleRateHz, codedHz), codedHz, PACKET_MS, bitRate);
  return resample(await decodePackets(stream), OPUS_CLOCK_HZ, sampleRateHz).subarray(0, samples.length);
}
