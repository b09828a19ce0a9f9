// Coqui STT's sample database. Every number is unsigned and big-endian.
//   "SAMPLEDB", u64 size of the schema, the schema as JSON
//   a section of samples, each a u32 size and then, for each column, a u32 size and its bytes
//   a section of u64 offsets, one for each sample
// A section starts with the u64 size of the rest of it, and the u64 number of its items.

export const MAGIC = 'SAMPLEDB';
export const SECTION_HEADER_BYTES = 16;

export const WAV_TYPE = 'audio/wav';
export const OPUS_BLOB_TYPE = 'application/vnd.mozilla.opus';
export const TEXT_TYPE = 'text/plain';

export interface Column {
  content: string;
  'mime-type': string;
}
