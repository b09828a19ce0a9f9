// Lists a tar file by its headers alone: USTAR, and the PAX and GNU headers that give long names and sizes.
import { formatBytes, formatCount } from '../../units.ts';
import { BadRow } from '../manifest.ts';
import type { Extent, ShardFile } from '../shards/shard-file.ts';
import { quote } from '../values.ts';
import { BLOCK_BYTES } from './write.ts';

export interface Member extends Extent {
  name: string;
}

const MAX_TEXT_BYTES = 16_000_000;
const compressions = { '1f8b': 'gzip', '425a68': 'bzip2', fd377a58: 'xz', '28b52ffd': 'zstd' };
const utf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });

/** The plain files, in order. After the last whole one, a BadRow says where a damaged or cut file stops. */
export function* tarMembers(file: ShardFile): Generator<Member> {
  let overrides: { path?: string; size?: string } = {};
  let count = 0;
  for (let at = 0; at < file.sizeBytes;) {
    const header = file.peek(at, BLOCK_BYTES);
    if (header.every((byte) => byte === 0)) {
      // Tars that were joined with `cat` have zero blocks between them, so only the end of the file ends the list.
      const rest = file.peek(at, 1 << 16);
      const next = rest.findIndex((byte) => byte !== 0);
      at += next < 0 ? rest.length : next - (next % BLOCK_BYTES);
      continue;
    }
    if (!isHeader(header)) throw new BadRow(at === 0 ? whyNotTar(header) : whyStopped(header, count));

    const type = String.fromCharCode(header[156]!);
    const isExtension = 'xgLK'.includes(type);
    const name = overrides.path ?? nameIn(header);
    const offsetBytes = at + BLOCK_BYTES;
    const sizeBytes = isExtension || !overrides.size ? numberAt(header, 124, 12) : Number(overrides.size);
    if (!(Number.isInteger(sizeBytes) && sizeBytes >= 0)) throw new BadRow(whyStopped(header, count));
    if (offsetBytes + sizeBytes > file.sizeBytes)
      throw new BadRow(`The tar is cut short in the middle of ${quote(name)}, so anything after that is missing.`);
    at = offsetBytes + Math.ceil(sizeBytes / BLOCK_BYTES) * BLOCK_BYTES;

    const member = { name, offsetBytes, sizeBytes };
    if (type === 'x') Object.assign(overrides, paxRecords(smallMember(file, member)));
    else if (type === 'L') overrides.path = textAt(smallMember(file, member), 0, sizeBytes);
    if (isExtension) continue;
    overrides = {};
    if (!'0\x007'.includes(type) || name.endsWith('/')) continue;
    count++;
    yield member;
  }
}

/** A transcript or some JSON. */
export function memberText(file: ShardFile, member: Member): string {
  const bytes = smallMember(file, member);
  try {
    return utf8.decode(bytes);
  } catch {
    throw new BadRow(`${quote(member.name)} is not valid UTF-8.`);
  }
}

function smallMember(file: ShardFile, { name, offsetBytes, sizeBytes }: Member): Buffer {
  if (sizeBytes <= MAX_TEXT_BYTES) return file.read(offsetBytes, sizeBytes);
  throw new BadRow(
    `${quote(name)} is ${formatBytes(sizeBytes)}; the limit for text is ${formatBytes(MAX_TEXT_BYTES)}.`,
  );
}

function isHeader(header: Buffer): boolean {
  if (header.length < BLOCK_BYTES) return false;
  // The checksum's own eight bytes count as spaces.
  let sum = 8 * 0x20;
  for (let at = 0; at < BLOCK_BYTES; at++) if (at < 148 || at >= 156) sum += header[at]!;
  return sum === numberAt(header, 148, 8);
}

function whyNotTar(start: Buffer): string {
  const hex = start.toString('hex', 0, 4);
  const tool = Object.entries(compressions).find(([magic]) => hex.startsWith(magic))?.[1];
  if (!tool) return 'It is not a tar file, or its first header is damaged.';
  return `It is compressed with ${tool}, so its clips cannot be read in place. Decompress it (${tool} -d), and open the .tar.`;
}

function whyStopped(header: Buffer, count: number): string {
  const fault = header.length < BLOCK_BYTES ? 'is cut short' : 'has a damaged header';
  return `The tar ${fault} after ${formatCount(count, 'file')}, so anything after that is missing.`;
}

function nameIn(header: Buffer): string {
  // GNU's own header has other fields where USTAR has its prefix.
  const prefix = header.toString('latin1', 257, 263) === 'ustar\0' ? textAt(header, 345, 155) : '';
  return (prefix && `${prefix}/`) + textAt(header, 0, 100);
}

function textAt(bytes: Buffer, start: number, length: number): string {
  const field = bytes.subarray(start, start + length);
  const end = field.indexOf(0);
  return field.toString('utf8', 0, end < 0 ? length : end);
}

/** Octal text, or big-endian binary where the first bit is set. */
function numberAt(header: Buffer, start: number, length: number): number {
  if (header[start]! < 0x80) return parseInt(textAt(header, start, length).trim() || '0', 8);
  return header.subarray(start + 1, start + length).reduce((value, byte) => value * 256 + byte, 0);
}

/** Each is "<its length> <key>=<value>\n". */
function paxRecords(bytes: Buffer): Record<string, string> {
  const records: Record<string, string> = {};
  for (let at = 0; at < bytes.length;) {
    const length = parseInt(bytes.toString('latin1', at, at + 12), 10);
    if (!(length > 0)) break;
    const match = /^\d+ (path|size)=(.*)\n$/s.exec(bytes.toString('utf8', at, at + length));
    if (match) records[match[1]!] = match[2]!;
    at += length;
  }
  return records;
}
