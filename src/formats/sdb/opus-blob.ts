// Coqui's own wrapping of Opus: u32 size of the decoded PCM, u32 rate, u8 channels, u8 bytes per sample, and then packets
// of 60 ms, each after its u16 size. Coqui keeps the encoder's delay, and cuts the decoded audio at the stated size.
import { encodeOpus } from '../../audio/encode-opus.ts';
import { AudioError } from '../../audio/errors.ts';
import { oggOpusFile, OPUS_CLOCK_HZ, opusRatesHz } from '../../audio/ogg-opus.ts';
import { cutShort, headerCutShort, noSamples } from '../../audio/source.ts';

const HEADER_BYTES = 10;
const PACKET_MS = 60;
const PACKET_TICKS = (PACKET_MS * OPUS_CLOCK_HZ) / 1000;
/** Six frames of the largest size that Opus allows, with room for their lengths. */
const MAX_PACKET_BYTES = 8000;

export async function encodeBlob(samples: Float32Array, sampleRateHz: number): Promise<Buffer> {
  const { packets, lengthTicks } = await encodeOpus(samples, sampleRateHz, PACKET_MS);
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32BE(2 * samples.length, 0);
  header.writeUInt32BE(sampleRateHz, 4);
  header.set([1, 2], 8);
  const needed = packets.slice(0, Math.ceil(lengthTicks / PACKET_TICKS));
  return Buffer.concat([
    header,
    ...needed.flatMap((packet) => [Buffer.of(packet.length >> 8, packet.length & 255), packet]),
  ]);
}

/** The same packets as an Ogg file, which decodes to what Coqui would get. */
export function oggOfBlob(blob: Buffer): Buffer {
  if (blob.length < HEADER_BYTES) throw headerCutShort(blob.length);
  const [inputRateHz, channels, sampleBytes] = [blob.readUInt32BE(4), blob[8]!, blob[9]!];
  if (!opusRatesHz.includes(inputRateHz) || channels < 1 || channels > 2 || sampleBytes !== 2) {
    const stated = `${inputRateHz} Hz, ${channels} channels and ${sampleBytes} bytes a sample`;
    throw new AudioError('undecodable', `The header states ${stated}, which Opus cannot have.`);
  }
  const sampleCount = Math.floor(blob.readUInt32BE(0) / (channels * sampleBytes));
  if (sampleCount === 0) throw noSamples();
  const ticksPerSample = OPUS_CLOCK_HZ / inputRateHz;
  const lengthTicks = sampleCount * ticksPerSample;

  const packets: Buffer[] = [];
  for (let at = HEADER_BYTES; packets.length * PACKET_TICKS < lengthTicks;) {
    const sizeBytes = at + 2 <= blob.length ? blob.readUInt16BE(at) : Infinity;
    at += 2 + sizeBytes;
    if (at > blob.length) throw cutShort(sampleCount, (packets.length * PACKET_TICKS) / ticksPerSample, 'samples');
    if (sizeBytes === 0 || sizeBytes > MAX_PACKET_BYTES) {
      throw new AudioError(
        'undecodable',
        `Opus packet ${packets.length + 1} is damaged: it states ${sizeBytes} bytes.`,
      );
    }
    packets.push(blob.subarray(at - sizeBytes, at));
  }
  return oggOpusFile({ channels, preSkipTicks: 0, inputRateHz, packets, packetTicks: PACKET_TICKS, lengthTicks });
}
