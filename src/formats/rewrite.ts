// What the formats share in writing a corrected copy of their own text files.
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { gzipSync } from 'node:zlib';
import { UserError } from '../errors.ts';
import { isRelativePath } from './manifest-paths.ts';
import { realPath } from './real-path.ts';
import type { Correction, SourceClip } from './source.ts';
import { decodeEachLine, decodeFile, encodingOf, gzipName, type Line, lineBreak, readBytes } from './text-file.ts';

const byteOrderMark = '\ufeff';

/**
 * A file with some lines changed. `edit` gives a line's new text, null to drop it, or undefined to keep its very bytes.
 * The encoding, the byte-order mark and the line ends stay as they are. `added` lines go at the end.
 */
export async function editLines(
  path: string,
  edit: (line: Line) => string | null | undefined,
  added: string[] = [],
): Promise<Buffer> {
  const bytes = await readBytes(path);
  const { encoding, mark } = describeEncoding(bytes);
  const body = bytes.subarray(mark.length);
  const lines = decodeEachLine(body, encoding, 1);
  const usualEnd = new TextDecoder(encoding.name).decode(body.subarray(lines[0]?.end, lines[0]?.next)) || '\n';

  const parts = [mark];
  let keptFrom = 0;
  for (const line of lines) {
    const text = edit(line);
    if (text === undefined) continue;
    parts.push(body.subarray(keptFrom, line.start));
    if (text !== null) parts.push(encoding.encode(text.split(lineBreak).join(usualEnd)));
    keptFrom = text === null ? line.next : line.end;
  }
  const lacksEnd = added.length > 0 && lines.at(-1)?.end === body.length && keptFrom <= body.length;
  const tail = (lacksEnd ? usualEnd : '') + added.map((text) => text + usualEnd).join('');
  return packLike(path, [...parts, body.subarray(keptFrom), encoding.encode(tail)]);
}

/** As `editLines`, for a format whose entries do not keep to their lines. */
export async function editText(path: string, edit: (text: string) => string): Promise<Buffer> {
  const bytes = await readBytes(path);
  const { encoding, mark } = describeEncoding(bytes);
  return packLike(path, [mark, encoding.encode(edit(decodeFile(path, bytes)))]);
}

function describeEncoding(bytes: Buffer) {
  const encoding = encodingOf(bytes);
  const mark = encoding.encode(byteOrderMark);
  return { encoding, mark: mark.subarray(0, mark.equals(bytes.subarray(0, mark.length)) ? mark.length : 0) };
}

function packLike(path: string, parts: Buffer[]): Buffer {
  return gzipName.test(path) ? gzipSync(Buffer.concat(parts)) : Buffer.concat(parts);
}

/** Offsets into a text. The end is not included. */
export type Span = [start: number, end: number];

/** The spans must not overlap. */
export function replaceSpans(text: string, replacements: { span: Span; text: string }[]): string {
  let result = '';
  let at = 0;
  for (const { span, text: replacement } of [...replacements].sort((a, b) => a.span[0] - b.span[0])) {
    result += text.slice(at, span[0]) + replacement;
    at = span[1];
  }
  return result + text.slice(at);
}

/** Corrections by their rows. One that meets no row would be lost, so `checkAllTaken` refuses that. */
export class Corrections {
  private readonly byRow = new Map<string, Correction>();
  private readonly waiting: Set<Correction>;

  constructor(corrections: Correction[]) {
    for (const correction of corrections) {
      if (correction.excluded || correction.unmarks || correction.text !== null)
        this.byRow.set(keyOf(correction), correction);
    }
    this.waiting = new Set(this.byRow.values());
  }

  take(clip: Pick<SourceClip, 'id' | 'line'>): Correction | undefined {
    const correction = this.byRow.get(keyOf(clip));
    if (correction) this.waiting.delete(correction);
    return correction;
  }

  checkAllTaken(path: string): void {
    const [lost] = this.waiting;
    if (lost) throw hasMoved(lost.id, path);
  }
}

export function hasMoved(id: string, path: string): UserError {
  return new UserError('bad-source', `${path} has changed: ${id} is no longer where it was. Read the source again.`);
}

function keyOf({ id, line }: Pick<SourceClip, 'id' | 'line'>): string {
  return `${line}:${id}`;
}

export function cannotHold(id: string, path: string, reason: string): UserError {
  const advice = 'Change the transcript, or export in another format.';
  return new UserError(
    'bad-source',
    `The corrected transcript of ${id} cannot be written to ${basename(path)}: ${reason}. ${advice}`,
  );
}

/** Makes the function that respells a manifest's path for a copy in `folder`. It gives null where no change is needed. */
export function pathMover(manifest: string, folder: string): (written: string, path: string) => string | null {
  const home = realPath(resolve(folder));
  const stays = home === dirname(manifest);
  return (written, path) => (stays || !isRelativePath(written) ? null : portablePath(home, path));
}

/** From a folder, with forward slashes. */
export function portablePath(folder: string, path: string): string {
  return relative(folder, path).replaceAll(sep, '/');
}
