import type { AudioFile } from './audio-file.ts';
import { AudioError } from './errors.ts';
import type { PcmLayout } from './pcm-source.ts';
import { pcmEncodings, type PcmEncoding } from './pcm.ts';
import { cutShort, headerCutShort } from './source.ts';

const MAX_HEADER_BYTES = 2 ** 20;
const MAX_CHANNELS = 65_535;

function encodingOf(fields: Map<string, string>): PcmEncoding | null {
  const coding = fields.get('sample_coding') ?? 'pcm';
  if (coding === 'ulaw' || coding === 'mu-law') return 'pcm_mulaw';
  if (coding === 'alaw') return 'pcm_alaw';
  if (coding !== 'pcm' || fields.get('sample_n_bytes') !== '2') return null;
  const byteOrder = fields.get('sample_byte_format') ?? '01';
  return byteOrder === '01' ? 'pcm_s16le' : byteOrder === '10' ? 'pcm_s16be' : null;
}

/**
 * NIST SPHERE: "NIST_1A", the header's size, then lines of `name -type value`.
 * Null for a sound file whose encoding needs FFmpeg, such as shorten.
 */
export function readSphereHeader(file: AudioFile): PcmLayout | null {
  if (file.sizeBytes < 16) throw headerCutShort(file.sizeBytes);
  const dataOffsetBytes = Number.parseInt(file.bytes(8, 8).toString('latin1'), 10);
  if (!(dataOffsetBytes >= 16 && dataOffsetBytes <= MAX_HEADER_BYTES)) {
    throw new AudioError('undecodable', 'The SPHERE header does not state a valid size for itself.');
  }
  if (dataOffsetBytes > file.sizeBytes) throw headerCutShort(file.sizeBytes);

  const fields = new Map<string, string>();
  const header = file.bytes(0, dataOffsetBytes).toString('latin1');
  for (const [, name, value] of header.matchAll(/^(\w+) -\w+ (.*)$/gm)) fields.set(name!, value!.trim());
  const encoding = encodingOf(fields);
  if (!encoding) return null;

  const channels = Number(fields.get('channel_count') ?? 1);
  if (!(Number.isInteger(channels) && channels > 0 && channels <= MAX_CHANNELS)) {
    throw new AudioError('undecodable', `The SPHERE header states ${channels} channels.`);
  }
  const present = Math.floor((file.sizeBytes - dataOffsetBytes) / (pcmEncodings[encoding] * channels));
  const stated = Number.parseInt(fields.get('sample_count') ?? '', 10);
  const sampleCount = stated >= 0 ? stated : present;
  if (sampleCount > present) throw cutShort(sampleCount, present, 'samples');
  const sampleRateHz = Number(fields.get('sample_rate') ?? 0);
  return { container: 'sphere', encoding, sampleRateHz, channels, sampleCount, dataOffsetBytes };
}
