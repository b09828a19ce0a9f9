import { totalBytes } from '../../export/byte-sink.ts';
import type { ClipOrder } from '../../export/example.ts';
import { python, type ExportSettings, type Writer } from '../../export/writer.ts';
import { absolutePath, whyAnyForbidden } from '../clip-files.ts';
import { DRAFT_FIELD } from '../source.ts';
import { MAGIC, OPUS_BLOB_TYPE, SECTION_HEADER_BYTES, TEXT_TYPE, WAV_TYPE, type Column } from './layout.ts';
import { encodeBlob } from './opus-blob.ts';

/** These follow the audio. Coqui reads the first and skips the rest. */
const textColumns: Record<string, (clip: ClipOrder) => string> = {
  transcript: ({ text }) => text,
  id: ({ id }) => id,
  speaker: ({ speaker }) => speaker,
  split: ({ split }) => split,
  label: ({ label }) => label,
  tokens: ({ tokens }) => Array.from(tokens).join(' '),
};

const columnsOf = ({ hasDrafts }: ExportSettings): typeof textColumns =>
  hasDrafts ? { ...textColumns, [DRAFT_FIELD]: ({ draftBy }) => draftBy! } : textColumns;

function u64s(values: number[]): Buffer {
  const bytes = Buffer.alloc(8 * values.length);
  values.forEach((value, index) => bytes.writeBigUInt64BE(BigInt(value), 8 * index));
  return bytes;
}

/** All that comes before the section of samples. */
function preamble(settings: ExportSettings): Buffer {
  const { codec } = settings;
  const schema: Column[] = [
    { content: 'speech', 'mime-type': codec === 'opus' ? OPUS_BLOB_TYPE : WAV_TYPE },
    ...Object.keys(columnsOf(settings)).map((content) => ({ content, 'mime-type': TEXT_TYPE })),
  ];
  const json = Buffer.from(JSON.stringify({ schema }));
  return Buffer.concat([Buffer.from(MAGIC), u64s([json.length]), json]);
}

const decodeWav = {
  imports: ['import glob, io, struct, soundfile'],
  lines: ['audio, rate = soundfile.read(io.BytesIO(speech), dtype="float32")'],
};

const decodeOpus = {
  imports: [
    'import ctypes, ctypes.util, glob, struct, numpy',
    '',
    'opus = ctypes.CDLL(ctypes.util.find_library("opus"))',
    '',
    'def decode(blob):',
    '    pcm_bytes, rate = struct.unpack_from(">II", blob)',
    '    state = ctypes.create_string_buffer(opus.opus_decoder_get_size(1))',
    '    opus.opus_decoder_init(state, rate, 1)',
    '    step, at = rate * 60 // 1000, 10',
    '    frames = numpy.zeros((-(-pcm_bytes // (2 * step)), step), "float32")',
    '    for frame in frames:',
    '        (size,) = struct.unpack_from(">H", blob, at)',
    '        at += 2 + size',
    '        assert opus.opus_decode_float(state, blob[at - size : at], size, frame.ctypes, step, 0) == step',
    '    return frames.ravel()[: pcm_bytes // 2], rate',
  ],
  lines: ['audio, rate = decode(speech)'],
};

export const sdbWriter: Writer<null> = {
  territory: (series) => ({ files: new RegExp(`^(${series.map(({ name }) => name).join('|')})-\\d+\\.sdb$`) }),
  cannotHold: (clip) => whyAnyForbidden(clip, null, 'an SDB file'),
  streams: ({ series, index }, settings) => ({
    samples: {
      file: `${series.name}-${String(index).padStart(5, '0')}.sdb`,
      headerBytes: preamble(settings).length + SECTION_HEADER_BYTES,
    },
  }),

  async encode(output, { clip, samples, sampleRateHz, audio }, _shard, settings) {
    const speech = await (settings.codec === 'opus' ? encodeBlob(samples!, sampleRateHz) : audio!());
    const columns = [speech, ...Object.values(columnsOf(settings)).map((textOf) => Buffer.from(textOf(clip)))];
    const sink = output.stream('samples');
    const appendSize = (sizeBytes: number) => {
      const at = sink.claim(4);
      sink.buffer.writeUInt32BE(sizeBytes, at);
    };
    appendSize(4 * columns.length + totalBytes(columns));
    for (const column of columns) {
      appendSize(column.byteLength);
      sink.append(column);
    }
    return null;
  },

  finishShard({ entries }, settings, sizes) {
    const start = preamble(settings);
    const offsets = entries.map(({ places }) => places.samples!.offset);
    return {
      headers: { samples: Buffer.concat([start, u64s([sizes.samples! - start.length - 8, offsets.length])]) },
      footers: { samples: u64s([8 + 8 * offsets.length, offsets.length, ...offsets]) },
    };
  },

  snippet({ name }, settings) {
    const { imports, lines } = settings.codec === 'opus' ? decodeOpus : decodeWav;
    return [
      '# Coqui STT takes these files as they are, with commas between, in --train_files. Without Coqui:',
      ...imports,
      '',
      'def read_sdb(path):',
      '    with open(path, "rb") as file:',
      '        (schema_bytes,) = struct.unpack(">8xQ", file.read(16))',
      '        file.seek(schema_bytes, 1)',
      '        for _ in range(*struct.unpack(">8xQ", file.read(16))):',
      '            file.seek(4, 1)',
      `            yield [file.read(*struct.unpack(">I", file.read(4))) for _ in range(${1 + Object.keys(textColumns).length})]`,
      '',
      `paths = sorted(glob.glob(glob.escape(${python(absolutePath(settings, name))}) + "-" + "[0-9]" * 5 + ".sdb"))`,
      'for speech, transcript, *_ in (sample for path in paths for sample in read_sdb(path)):',
      '    text = transcript.decode()',
      ...lines.map((line) => `    ${line}`),
      '    ...',
    ].join('\n');
  },
};
