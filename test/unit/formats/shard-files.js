import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readPathBytes } from '../../../src/audio/embedded.ts';
import { ByteSink } from '../../../src/export/byte-sink.ts';
import { writeFile } from '../../support/fixtures.js';
import { openAll } from './opened.js';

/** Every clip and problem of a path, over all its sources. */
export async function openShards(path) {
  const { sources, clips, problems, ids } = await openAll(path);
  const messages = problems.map(({ message }) => message);
  return { format: sources[0].format, clips, problems, messages, ids };
}

export const bytesAt = async (path) => Buffer.from(await readPathBytes(path));
export const textsAt = (clips) => Promise.all(clips.map(async ({ audio }) => (await bytesAt(audio)).toString()));

/** One tar header and its padded content. `fields` overwrites bytes of the header, by offset. */
export function member(name, content, { type = '0', fields = {} } = {}) {
  const data = Buffer.from(content);
  const header = Buffer.alloc(512);
  header.write(name, 0, 100);
  header.write(data.length.toString(8).padStart(11, '0'), 124);
  header.write(`        ${type}`, 148);
  header.write('ustar\x0000', 257);
  for (const [offset, value] of Object.entries(fields)) Buffer.from(value).copy(header, Number(offset));
  header.write(
    `${header
      .reduce((sum, byte) => sum + byte, 0)
      .toString(8)
      .padStart(6, '0')}\0`,
    148,
  );
  return Buffer.concat([header, data, Buffer.alloc(-data.length & 511)]);
}

/** Each part is `[name, content]`, or bytes from `member`. */
export function tar(...parts) {
  return Buffer.concat([...parts.map((part) => (Array.isArray(part) ? member(...part) : part)), Buffer.alloc(1024)]);
}

export function written(write) {
  const sink = new ByteSink();
  write(sink);
  return Buffer.from(sink.buffer.subarray(0, sink.length));
}

const sink = new ByteSink();

/** Writes examples as one shard, the way that an export drives a Writer. */
export async function writeShard(writer, examples, settings) {
  const shard = { series: { name: 'train', isSplit: true, shardCount: 1 }, index: 0 };
  const streams = writer.streams(shard, settings);
  const byStream = (of) => Object.fromEntries(Object.keys(streams).map((name) => [name, of(name)]));
  const parts = byStream(() => []);
  const sizes = byStream((name) => streams[name].headerBytes ?? 0);
  const entries = [];
  for (const example of examples) {
    const starts = [];
    sink.length = 0;
    const note = await writer.encode(
      { stream: (name) => starts.push([name, sink.length]) && sink },
      example,
      shard,
      settings,
    );
    const places = {};
    starts.forEach(([name, start], index) => {
      const bytes = Buffer.from(sink.buffer.subarray(start, starts[index + 1]?.[1] ?? sink.length));
      places[name] = { offset: sizes[name], bytes: bytes.length };
      sizes[name] += bytes.length;
      parts[name].push(bytes);
    });
    entries.push({
      clip: example.clip,
      sampleCount: example.sampleCount,
      places,
      note: JSON.parse(JSON.stringify(note ?? null)),
    });
  }
  const { headers, footers, files = [] } = writer.finishShard({ ...shard, entries }, settings, sizes);
  const paths = Object.entries(streams).map(([name, { file }]) => {
    const content = Buffer.concat([headers?.[name], ...parts[name], footers?.[name]].filter(Boolean));
    return writeFile(join(settings.folder, file), content);
  });
  for (const { name, content } of [
    ...files,
    ...(writer.finishSeries?.(shard.series, [{ ...shard, entries, entryCount: entries.length }], settings) ?? []),
  ])
    writeFile(join(settings.folder, name), content.next ? Buffer.concat([...content]) : content);
  return paths.map((path) => ({ path, bytes: readFileSync(path) }));
}
