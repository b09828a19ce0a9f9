import type { Codec, CodecContext, Frame, Packet } from 'node-av/lib';
import { loadFfmpeg, type Ffmpeg } from './ffmpeg.ts';

interface OpusCodec extends Pick<Ffmpeg, 'constants'> {
  implementation: Codec;
  /** Mono, and not yet open. */
  codec: CodecContext;
  frame: Frame;
  packet: Packet;
  /** Throws for one of FFmpeg's error codes. */
  check: (status: number) => void;
}

/** Lends libopus, with a frame and a packet, and frees them afterwards. */
export async function withOpus<T>(role: 'encoder' | 'decoder', use: (opus: OpusCodec) => T): Promise<T> {
  const { library, constants } = await loadFfmpeg();
  const implementation =
    role === 'encoder'
      ? library.Codec.findEncoderByName(constants.FF_ENCODER_LIBOPUS)
      : library.Codec.findDecoderByName(constants.FF_DECODER_LIBOPUS);
  if (!implementation) throw new Error(`This build of FFmpeg has no Opus ${role}.`);
  const check = (status: number) => library.FFmpegError.throwIfError(status, `The Opus ${role}`);
  const [codec, frame, packet] = [new library.CodecContext(), new library.Frame(), new library.Packet()];
  try {
    codec.allocContext3(implementation);
    frame.alloc();
    packet.alloc();
    codec.channelLayout = constants.AV_CHANNEL_LAYOUT_MONO;
    return use({ constants, implementation, codec, frame, packet, check });
  } finally {
    packet.free();
    frame.free();
    codec.freeContext();
  }
}
