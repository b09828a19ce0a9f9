import { tryRow } from '../manifest.ts';
import { placeInTime } from '../segments.ts';
import type { SourceBatch, SourceClip } from '../source.ts';
import { readTextFile, TextFileError } from '../text-file.ts';
import { parseSubtitles } from './subtitles.ts';
import { parseTextGrid } from './textgrid.ts';
import type { TimedText } from './timed.ts';

const maxTimedBytes = 50_000_000;

export function parseTimedText(file: string, content: string): TimedText {
  return /\.textgrid$/i.test(file) ? parseTextGrid(content) : parseSubtitles(content);
}

/**
 * Cuts a recording into the utterances of its subtitle or TextGrid file. It gives no clips where the file has none, or
 * where it is only an alignment of the plain transcript that the recording also has.
 */
export async function readUtterances(whole: SourceClip, file: string, hasTranscript: boolean): Promise<SourceBatch> {
  let timed;
  try {
    const content = await readTextFile(file, maxTimedBytes);
    if (content.includes('\0')) throw new TextFileError(file, null, 'It is not text. Save it as a text file in UTF-8.');
    timed = parseTimedText(file, content);
  } catch (error) {
    if (!(error instanceof TextFileError)) throw error;
    return { clips: [], problems: [{ file, line: error.line, message: error.reason }] };
  }
  const batch: SourceBatch = { clips: [], problems: timed.problems.map((problem) => ({ file, ...problem })) };
  if (timed.isAlignment && hasTranscript) return batch;

  const ids = new Set<string>();
  for (const { line, startSeconds, endSeconds, text, speaker } of timed.utterances) {
    tryRow(batch, file, line, () => {
      const clip = { ...whole, text, speaker: speaker ?? whole.speaker, file, line };
      placeInTime(clip, { offset: startSeconds, end: endSeconds });
      // Speakers who talk at once can have the same times.
      if (ids.has(clip.id) && speaker !== null) clip.id += `#${speaker}`;
      ids.add(clip.id);
      batch.clips.push(clip);
    });
  }
  if (batch.clips.length + batch.problems.length === 0)
    batch.problems.push({ file, line: null, message: 'It holds no utterances, so the recording was opened whole.' });
  return batch;
}
