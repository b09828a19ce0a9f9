// Each clip's audio and features are pages of their own, which workers lay into the file in parallel. A column chunk is
// only a run of pages that the footer points to, so the small columns of every row group can follow at the end.
import { totalBytes } from '../../export/byte-sink.ts';
import { python, type Entry, type ExportSettings, type Series, type Writer } from '../../export/writer.ts';
import { absolutePath, whyAnyForbidden } from '../clip-files.ts';
import { storedFields, type StoredField } from '../shards/stored-fields.ts';
import { DRAFT_FIELD } from '../source.ts';
import { encodings, filePage, intListPage, intPage, matrixPage, textPage, type Page } from './pages.ts';
import { encodeThrift, type Struct } from './thrift.ts';

/** A record's pages, in the order in which they lie. */
type Note = { field: StoredField; sizeBytes: number; valueCount: number }[];
type Row = Entry<Note>;

const MAGIC = Buffer.from('PAR1');
/** Readers load a whole row group to get at one clip. Hugging Face's own audio sets have 100 rows in each. */
const GROUP_ROWS = 100;
const GROUP_BYTES = 32_000_000;

// From parquet.thrift. A SchemaElement is {1: type, 3: repetition, 4: name, 5: children, 6: converted type}.
const types = { int32: 1, float: 4, bytes: 6 };
const [OPTIONAL, REPEATED] = [1, 2];
const [UTF8, LIST] = [0, 3];

/** A field of the schema. `source` is the record's own page, or makes one page for a row group. */
type Field = { name: string; repeated?: boolean; converted?: number } & (
  { type: number; source: StoredField | ((rows: Row[]) => Page<Buffer>) } | { children: Field[] }
);

function fieldsOf(settings: ExportSettings): Field[] {
  const { recipe, codec } = settings;
  const text = (name: string, of: (row: Row) => string, place?: 'inStruct'): Field => ({
    name,
    type: types.bytes,
    converted: UTF8,
    source: (rows) => textPage(rows.map(of), place),
  });
  const int = (name: string, of: (row: Row) => number): Field => ({
    name,
    type: types.int32,
    source: (rows) => intPage(rows.map(of)),
  });
  const listOf = (element: Field): Field => ({
    name: element.name,
    converted: LIST,
    children: [{ name: 'list', repeated: true, children: [{ ...element, name: 'element' }] }],
  });
  const large: Record<StoredField, Field> = {
    audio: {
      name: 'audio',
      children: [
        { name: 'bytes', type: types.bytes, source: 'audio' },
        text('path', ({ clip }) => `${clip.key}.${codec}`, 'inStruct'),
      ],
    },
    features: listOf(listOf({ name: 'features', type: types.float, source: 'features' })),
    secondFeatures: listOf(listOf({ name: 'second_features', type: types.float, source: 'secondFeatures' })),
  };
  return [
    ...storedFields(settings).map((field) => large[field]),
    ...(['id', 'text', 'speaker', 'split', 'label'] as const).map((name) => text(name, ({ clip }) => clip[name])),
    ...(settings.hasDrafts ? [text(DRAFT_FIELD, ({ clip }) => clip.draftBy!)] : []),
    listOf({
      name: 'tokens',
      type: types.int32,
      source: (rows) => intListPage(rows.map(({ clip }) => Array.from(clip.tokens))),
    }),
    ...(recipe.classes ? [int('class_id', ({ clip }) => clip.classId)] : []),
    int('sample_rate', () => recipe.audio.sampleRateHz),
    int('num_samples', ({ sampleCount }) => sampleCount),
  ];
}

function schemaOf(field: Field): Struct[] {
  const element = { 3: field.repeated ? REPEATED : OPTIONAL, 4: field.name, 6: field.converted };
  if ('type' in field) return [{ ...element, 1: field.type }];
  return [{ ...element, 5: field.children.length }, ...field.children.flatMap(schemaOf)];
}

function leavesOf(field: Field, parents: string[] = []): (Extract<Field, { type: number }> & { path: string[] })[] {
  const path = [...parents, field.name];
  return 'type' in field ? [{ ...field, path }] : field.children.flatMap((child) => leavesOf(child, path));
}

/** A chunk's pages must be adjacent, so a record with pages of several columns is a row group by itself. */
function groupsOf(rows: Row[]): Row[][] {
  const groups: Row[][] = [];
  let groupBytes = 0;
  for (const row of rows) {
    const last = groups.at(-1);
    const { bytes } = row.places.rows!;
    const fits = last && row.note.length === 1 && last.length < GROUP_ROWS && groupBytes + bytes <= GROUP_BYTES;
    if (fits) last.push(row);
    else groups.push([row]);
    groupBytes = (fits ? groupBytes : 0) + bytes;
  }
  return groups;
}

/** The small columns, then the file's metadata. `offsetBytes` is where they start. */
function footerOf(rows: Row[], settings: ExportSettings, offsetBytes: number): Buffer {
  const fields = fieldsOf(settings);
  const leaves = fields.flatMap((field) => leavesOf(field));
  const pages: Buffer[] = [];

  const append = ({ pieces, valueCount }: Page<Buffer>) => {
    const page = Buffer.concat(pieces);
    pages.push(page);
    offsetBytes += page.length;
    return { start: offsetBytes - page.length, sizeBytes: page.length, valueCount };
  };
  const locate = (group: Row[], field: StoredField) => {
    const { note, places } = group[0]!;
    const index = note.findIndex((page) => page.field === field);
    return {
      start: places.rows!.offset + sum(note.slice(0, index), (page) => page.sizeBytes),
      sizeBytes: sum(group, (row) => row.note[index]!.sizeBytes),
      valueCount: sum(group, (row) => row.note[index]!.valueCount),
    };
  };

  const rowGroups = groupsOf(rows).map((group): Struct => {
    const chunks = leaves.map((leaf) => ({
      ...leaf,
      ...(typeof leaf.source === 'string' ? locate(group, leaf.source) : append(leaf.source(group))),
    }));
    const columns = chunks.map(({ type, path, start, sizeBytes, valueCount }) => {
      const size = BigInt(sizeBytes);
      // ColumnMetaData: type, encodings, path, codec, values, uncompressed and compressed size, first page.
      return {
        2: 0n,
        3: {
          1: type,
          2: Object.values(encodings),
          3: path,
          4: 0,
          5: BigInt(valueCount),
          6: size,
          7: size,
          9: BigInt(start),
        },
      };
    });
    return { 1: columns, 2: BigInt(sum(chunks, (chunk) => chunk.sizeBytes)), 3: BigInt(group.length) };
  });

  // Without this, `datasets` loads the audio as a plain dictionary.
  const audio = { sampling_rate: settings.recipe.audio.sampleRateHz, _type: 'Audio' };
  const described = { info: { features: settings.store === 'features' ? {} : { audio } } };
  // FileMetaData: version, schema, rows, row groups, keys with their values, writer.
  const metadata = encodeThrift({
    1: 1,
    2: [{ 4: 'schema', 5: fields.length }, ...fields.flatMap(schemaOf)],
    3: BigInt(rows.length),
    4: rowGroups,
    5: [{ 1: 'huggingface', 2: JSON.stringify(described) }],
    6: 'earmark',
  });
  return Buffer.concat([...pages, metadata, new Uint8Array(Uint32Array.of(metadata.length).buffer), MAGIC]);
}

function sum<Item>(items: Item[], of: (item: Item) => number): number {
  return items.reduce((total, item) => total + of(item), 0);
}

const fiveDigits = (number: number) => String(number).padStart(5, '0');
const fileOf = ({ name, shardCount }: Series, index: string) =>
  `data/${name}-${index}-of-${fiveDigits(shardCount)}.parquet`;

export const parquetWriter: Writer<Note> = {
  territory: () => ({ folders: ['data'] }),
  cannotHold: (clip) => whyAnyForbidden(clip, null, 'Parquet'),
  streams: ({ series, index }) => ({ rows: { file: fileOf(series, fiveDigits(index)), headerBytes: MAGIC.length } }),

  async encode(output, example, _shard, settings) {
    const sink = output.stream('rows');
    const note: Note = [];
    for (const field of storedFields(settings)) {
      const { pieces, valueCount } = field === 'audio' ? filePage(await example.audio!()) : matrixPage(example[field]!);
      for (const piece of pieces) sink.append(piece);
      note.push({ field, sizeBytes: totalBytes(pieces), valueCount });
    }
    return note;
  },

  finishShard: ({ entries }, settings, sizes) => ({
    headers: { rows: MAGIC },
    footers: { rows: footerOf(entries, settings, sizes.rows!) },
  }),

  snippet(series, settings) {
    const fields = storedFields(settings);
    return [
      'import datasets',
      ...(fields.includes('features') ? ['import numpy as np'] : []),
      '',
      `files = ${python(absolutePath(settings, fileOf(series, '?????')))}`,
      'for row in datasets.load_dataset("parquet", data_files=files, split="train", streaming=True):',
      settings.recipe.classes ? '    label = row["class_id"]' : '    text = row["text"]',
      ...(fields.includes('audio') ? ['    audio = row["audio"].get_all_samples().data[0].numpy()'] : []),
      ...(fields.includes('features') ? ['    features = np.array(row["features"], dtype=np.float32)'] : []),
      '    ...',
    ].join('\n');
  },
};
