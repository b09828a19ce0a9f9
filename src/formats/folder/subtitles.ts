import { parseClock, quote } from '../values.ts';
import type { TimedText, Utterance } from './timed.ts';

/** Rolling captions hold each finished line in a cue of 10 ms. */
const maxFlashSeconds = 0.02;
/** Any line that is meant to give times, however badly. */
const timeLine = /^\s*[\d:.,-]+\s*-+\s?>|^\s*\d+:\d\d[\d:.,]*\s.{0,5}\d+:\d\d[\d:]*[.,]\d|^\s*\S*\d:\S+\s*-->/;
const tag = /<\/?[a-z][^<>]{0,200}>|<\d[\d:.]+>|\{\\[^{}]{0,200}\}/gi;
const voice = /<v(?:\.[^\s<>]*)?\s([^<>]{1,200})>/g;
const entities: Record<string, string> = {
  amp: '&',
  lt: '<',
  gt: '>',
  quot: '"',
  apos: "'",
  nbsp: '\u00a0',
  lrm: '\u200e',
  rlm: '\u200f',
};

interface PlacedLine {
  number: number;
  text: string;
  start: number;
}

interface Cue {
  /** Where its counter or name starts, and where the next thing in the file does. */
  span: [number, number];
  times: PlacedLine;
  lines: PlacedLine[];
}

/** Reads SRT or WebVTT. Cues are found by their times, since counters and blank lines are often wrong. */
export function parseSubtitles(content: string): TimedText {
  const isVtt = /^\s*WEBVTT/.test(content);
  const { cues, problems } = findCues(content, isVtt);
  const clean = (text: string) => decodeEntities(text.replace(tag, '')).trim();

  const timed = cues.flatMap((cue) => {
    const [start = null, end = null] = cue.times.text
      .split(/(?<!-)-+\s?>/)
      .map((part) => parseClock(part.trim().split(/\s/)[0]!));
    if (start !== null && end !== null)
      return [{ ...cue, start, end, texts: cue.lines.map(({ text }) => clean(text)) }];
    problems.push({
      line: cue.times.number,
      message: `${quote(cue.times.text)} is not a start and an end, like 00:00:04,000 --> 00:00:06,500.`,
    });
    return [];
  });
  const isFlash = ({ start, end }: { start: number; end: number }) => end >= start && end - start <= maxFlashSeconds;
  const rolls = timed.some(
    (cue, index) => isFlash(cue) && cue.texts[0] && timed[index - 1]?.texts.at(-1) === cue.texts[0],
  );

  const utterances: Utterance[] = [];
  let shown: string | undefined;
  for (const cue of timed) {
    if (rolls && isFlash(cue)) continue;
    const { lines, times, span } = cue;
    const repeats = rolls && lines.length > 1 && cue.texts[0] === shown;
    const texts = cue.texts.slice(repeats ? 1 : 0).filter((text) => text !== '');
    if (rolls && texts.length === 0) continue;
    shown = texts.at(-1);

    const voices = [
      ...lines
        .map(({ text }) => text)
        .join(' ')
        .matchAll(voice),
    ];
    const names = new Set(voices.map(([, name]) => clean(name!)));
    const opening = names.size === 1 ? voices[0]![0] : '';
    const last = lines.at(-1) ?? times;
    const end = last.start + last.text.length;
    utterances.push({
      line: times.number,
      startSeconds: cue.start,
      endSeconds: cue.end,
      text: texts.join(' '),
      speaker: names.size === 1 ? [...names][0]! : null,
      edit: rolls
        ? undefined
        : {
            span: [lines[0]?.start ?? end, end],
            spell: (text) => (lines.length === 0 ? '\n' : '') + opening + (isVtt ? escape(text) : text),
            removal: { span, text: '' },
          },
    });
  }
  return { utterances, problems };
}

function findCues(content: string, isVtt: boolean): { cues: Cue[]; problems: TimedText['problems'] } {
  const lines = [...content.matchAll(/([^\r\n]*)(?:\r\n|\n|\r|$)/g)].map(({ 1: text, index: start }, at) => ({
    number: at + 1,
    text: text!,
    start,
  }));
  const isBlank = (at: number) => (lines[at]?.text.trim() ?? '') === '';
  const isTimes = (at: number) => timeLine.test(lines[at]?.text.slice(0, 200) ?? '');
  const isName = (at: number) =>
    isTimes(at + 1) &&
    !isBlank(at) &&
    !isTimes(at) &&
    (/^\s*\d+\s*$/.test(lines[at]!.text) || (isVtt && at > 0 && lines[at - 1]!.text === ''));

  const cues: Cue[] = [];
  const problems: TimedText['problems'] = [];
  for (let at = 0; at < lines.length;) {
    const first = at;
    if (isName(at)) at++;
    const times = isTimes(at) ? lines[at] : undefined;
    if (!times && isBlank(at)) {
      at++;
      continue;
    }
    // In WebVTT only an empty line ends a block: one with a space is part of it. In SRT only the next cue does.
    const textStart = ++at;
    while (at < lines.length && !isTimes(at) && !isName(at) && !(isVtt && lines[at]!.text === '')) at++;
    let textEnd = at;
    while (textEnd > textStart && (isVtt ? lines[textEnd - 1]!.text === '' : isBlank(textEnd - 1))) textEnd--;
    while (at < lines.length && isBlank(at)) at++;

    const { number, text, start } = lines[first]!;
    if (times)
      cues.push({ span: [start, lines[at]?.start ?? content.length], times, lines: lines.slice(textStart, textEnd) });
    else if (!/^\s*(WEBVTT|NOTE|STYLE|REGION)/.test(text))
      problems.push({ line: number, message: `${quote(text)} belongs to no cue.` });
  }
  return { cues, problems };
}

/** SRT has no escapes, but files converted from WebVTT keep the common ones. */
function decodeEntities(text: string): string {
  return text.replace(
    /&(?:([a-z]+)|#(\d{1,7})|#x([\da-f]{1,6}));/gi,
    (whole, name?: string, decimal?: string, hex?: string) => {
      if (name) return Object.hasOwn(entities, name) ? entities[name]! : whole;
      const code = decimal ? Number(decimal) : parseInt(hex!, 16);
      return code <= 0x10ffff ? String.fromCodePoint(code) : whole;
    },
  );
}

function escape(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}
