import type { OutputFile } from '../export/writer.ts';
import { cannotHold, editText, portablePath } from './rewrite.ts';
import type { Correction, SourceClip, SourceProblem } from './source.ts';
import { lineBreak, readTextFile, TextFileError } from './text-file.ts';
import { quote } from './values.ts';

export const maxTranscriptBytes = 1_000_000;
const filesAtOnce = 32;

/** A clip whose text is in a file of its own. */
export interface PendingTranscript {
  clip: SourceClip;
  /** Best first. */
  files: string[];
}

/** Sets each clip's text. A file that cannot be read is a problem, and leaves its clip without a transcript. */
export async function attachTranscripts(pending: PendingTranscript[]): Promise<SourceProblem[]> {
  const problems: (SourceProblem | null)[] = [];
  for (let start = 0; start < pending.length; start += filesAtOnce) {
    problems.push(...(await Promise.all(pending.slice(start, start + filesAtOnce).map(attach))));
  }
  return problems.filter((problem) => problem !== null);
}

async function attach({ clip, files }: PendingTranscript): Promise<SourceProblem | null> {
  try {
    for (const file of files) {
      const content = await readTextFile(file, maxTranscriptBytes);
      if (content.includes('\0')) throw new TextFileError(file, null, 'It is not text. Save it as UTF-8.');
      const { text, timed } = parseTranscript(content);
      if (text !== '' || clip.text === null) clip.text = text;
      // Timed labels are often phones, so a plain transcript beside them is the better one.
      if (text !== '' && !timed) break;
    }
    return null;
  } catch (error) {
    if (!(error instanceof TextFileError)) throw error;
    return {
      file: error.file,
      line: error.line,
      message: `The transcript of ${clip.id} was not read. ${error.reason}`,
      hasClip: true,
    };
  }
}

const timedLine = /^(\d+(?:[.,]\d+)?)[ \t]+(\d+(?:[.,]\d+)?)(?:[ \t]+(.*))?$/s;
const silenceLabel = /^(sil|sp|pau|h#|<sil>|)$/;

/** The whole file is the transcript, but for the times in TIMIT, HTK and Audacity lines: `start end text`. */
export function parseTranscript(content: string): { text: string; timed: boolean } {
  const lines = content
    .split(lineBreak)
    .map((line) => line.trim())
    .filter((line) => line !== '');
  const labels = timedLabels(lines);
  return { text: (labels?.filter((label) => !silenceLabel.test(label)) ?? lines).join(' '), timed: labels !== null };
}

/** Null unless the numbers can only be times: "1914 1918 were the years" is a transcript. */
function timedLabels(lines: string[]): string[] | null {
  const spans = [];
  for (const line of lines) {
    const [, start, end, label = ''] = timedLine.exec(line) ?? [];
    if (start === undefined || end === undefined) return null;
    const inSeconds = /[.,]/.test(end);
    spans.push({ start: Number(start.replace(',', '.')), end: Number(end.replace(',', '.')), inSeconds, label });
  }
  const [first, last] = [spans[0], spans.at(-1)];
  if (!first || !last || spans.some(({ start, end }) => start > end) || spans.every(({ label }) => label === ''))
    return null;
  const isTrack = spans.length > 1 || first.start === 0 || lines[0]!.includes('\t');
  const areTimes = spans.some(({ inSeconds }) => inSeconds) || last.end >= 2000;
  return isTrack && areTimes ? spans.map(({ label }) => label) : null;
}

/** A transcript file with a new text. It keeps its encoding and last line end, and a lone TIMIT line keeps its times. */
export async function rewriteTranscript(file: string, id: string, text: string): Promise<OutputFile['content']> {
  const spell = (old: string) => {
    const hasOneSpan = parseTranscript(old).timed && !lineBreak.test(old.trim());
    const times = hasOneSpan && text !== '' ? /^\s*\S+\s+\S+\s+/.exec(old)![0] : '';
    const content = times + text + old.slice(old.trimEnd().length);
    const readBack = parseTranscript(content).text;
    if (readBack !== text.trim()) throw cannotHold(id, file, `it would be read back as ${quote(readBack)}`);
    return content;
  };
  try {
    return await editText(file, spell);
  } catch (error) {
    // The file is new, or could not be read.
    if (error instanceof TextFileError) return spell('\n');
    throw error;
  }
}

/** A format with no manifest has no row to drop, so its excluded audio is listed for the user to remove. */
export function listExcluded(root: string, corrections: Correction[]): OutputFile[] {
  const lines = corrections.filter(({ excluded }) => excluded).map(({ audio }) => `${portablePath(root, audio!)}\n`);
  return lines.length > 0 ? [{ name: 'earmark-excluded.txt', content: lines.join('') }] : [];
}
