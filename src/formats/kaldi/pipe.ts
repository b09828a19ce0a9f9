// Recognises the commands that only decode a file, and never runs one. Each program has a list of the options that
// leave the speech as it is, apart from its rate and sample format. Anything else is refused.
import { BadRow } from '../manifest.ts';
import { quote } from '../values.ts';

export interface Decoded {
  file: string;
  /** From 0. */
  channel?: number;
  isMono?: boolean;
}

/** Why a command is not a plain decoding, as the end of a sentence. */
class NotPlain extends Error {}

const STDIN = '-';
const maxCommandLength = 8192;

/** `command` is without its final "|". */
export function readPipe(command: string): Decoded {
  try {
    if (command.length > maxCommandLength) throw new NotPlain(`is over the limit of ${maxCommandLength} characters`);
    const [first, ...later] = splitStages(command).map(readStage) as [Decoded, ...Decoded[]];
    if (first.file === STDIN) throw new NotPlain('names no file');
    return later.reduce((decoded, next) => {
      if (next.file !== STDIN) throw new NotPlain('reads more than one file');
      if (decoded.isMono && next.channel) throw new NotPlain('takes a second channel from mono audio');
      return decoded.isMono ? decoded : { ...next, file: decoded.file };
    }, first);
  } catch (error) {
    if (!(error instanceof NotPlain)) throw error;
    throw new BadRow(
      `The command ${quote(command.trim())} ${error.message}. Earmark runs none: save its output and give that file's path.`,
    );
  }
}

/** The words of each stage, as a shell would read them if nothing is to be expanded. */
function splitStages(command: string): string[][] {
  const piece = /(\s+)|(\|)|(2> ?\/dev\/null)|'([^']*)'|"([^"$`\\]*)"|\\(.)|([^\s|'"\\$`;&<>(){}*?[#]+)|(.)/gs;
  const stages: string[][] = [[]];
  let inWord = false;
  for (const [, space, bar, quiet, single, double, escaped, bare, other] of command.matchAll(piece)) {
    const words = stages.at(-1)!;
    const text: string | undefined =
      single ?? double ?? escaped ?? bare ?? (inWord && other === '#' ? other : undefined);
    if (text !== undefined) words.push((inWord ? words.pop() : '') + text);
    else if (bar) stages.push([]);
    else if (!space && !quiet) throw new NotPlain(`needs a shell to read its ${quote(other)}`);
    inWord = text !== undefined;
  }
  return stages;
}

const programs = new Map<string, (words: string[]) => Decoded>([
  ['cat', (words) => onlyFile(words, /^$/)],
  ['flac', readFlac],
  ['sph2pipe', readSph2pipe],
  ['sox', readSox],
  ['ffmpeg', readFfmpeg],
]);

function readStage([program = '', ...words]: string[]): Decoded {
  const name = program.slice(program.lastIndexOf('/') + 1);
  const read = programs.get(name);
  if (!read) throw new NotPlain(`runs ${quote(name)}, whose output cannot be known`);
  return read(words);
}

const isOption = (word: string) => word.startsWith('-') && word !== STDIN;

function refuse(word: string): never {
  throw new NotPlain(`uses ${quote(word)}, so its audio may not be what the file holds`);
}

function onlyFile(words: string[], harmless: RegExp): Decoded {
  const [file = STDIN, ...others] = words.filter((word) => !harmless.test(word));
  const option = [file, ...others].find(isOption);
  if (option) refuse(option);
  if (others.length > 0) throw new NotPlain('names more than one file');
  return { file };
}

function channelOf(word: string | undefined, firstNumber: number): Omit<Decoded, 'file'> {
  if (!/^\d{1,3}$/.test(word ?? '') || Number(word) < firstNumber) refuse(`channel ${word ?? ''}`);
  return { channel: Number(word) - firstNumber, isMono: true };
}

function mixedTo(channels: string | undefined): Omit<Decoded, 'file'> {
  return channels === '1' ? { isMono: true } : refuse(`${channels ?? ''} channels`);
}

function readFlac(words: string[]): Decoded {
  return onlyFile(words, /^(-[cdsf]+|--(stdout|decode|silent|totally-silent|force))$/);
}

function readSph2pipe(words: string[]): Decoded {
  const rest: string[] = [];
  let choice = {};
  for (let word; (word = words.shift()) !== undefined;) {
    if (word === '-c') choice = channelOf(words.shift(), 1);
    else if (word === '-f') words.shift();
    else rest.push(word);
  }
  return { ...onlyFile(rest, /^-p$/), ...choice };
}

/** `sox [options] input [options] - [effects]`. A rate before the input overrides the file's, which changes the speed. */
function readSox(words: string[]): Decoded {
  const files: string[] = [];
  let choice: Omit<Decoded, 'file'> = {};
  for (let word; files.length < 2 && (word = words.shift()) !== undefined;) {
    if (/^(-[RDq]|-V\d?|--no-dither|--ignore-length)$/.test(word)) continue;
    const [, option, joined] = /^(-[trbec]|--(?:type|rate|bits|encoding|channels))=?(.*)$/.exec(word) ?? [];
    const letter = option?.replace(/^-+/, '')[0];
    if (!letter) files.push(isOption(word) ? refuse(word) : word);
    else if (letter !== 't' && files.length === 0) refuse(word);
    else if (letter === 'c') choice = mixedTo(joined || words.shift());
    else if (!joined) words.shift();
  }
  if (files[1] !== STDIN) throw new NotPlain('does not turn one file into its output');

  let chosen: Omit<Decoded, 'file'> | undefined;
  for (let word; (word = words.shift()) !== undefined;) {
    if (word === 'remix' && !chosen)
      chosen = words[0] === '-' ? mixedTo(words.shift() && '1') : channelOf(words.shift(), 1);
    else if (word === 'channels') chosen = { ...mixedTo(words.shift()), ...chosen };
    else if (word === 'rate') while (/^(-[qlmhv]|[\d.]+k?)$/.test(words[0] ?? '')) words.shift();
    else if (word !== 'dither') refuse(word);
  }
  return { file: files[0]!, ...(chosen ?? choice) };
}

function readFfmpeg(words: string[]): Decoded {
  let file: string | undefined;
  let choice: Omit<Decoded, 'file'> = {};
  const named = (word = STDIN) => (/^pipe:[01]?$/.test(word) ? STDIN : word);
  for (let word; (word = words.shift()) !== undefined;) {
    if (/^-(y|nostdin|nostats|hide_banner|vn|bitexact)$/.test(word)) continue;
    if (/^-(v|loglevel|threads)$/.test(word)) words.shift();
    else if (word === '-i' && file === undefined) file = named(words.shift());
    else if (file === undefined) refuse(word);
    else if (/^-(f|ar|ab|b:a|sample_fmt)$/.test(word)) words.shift();
    else if (/^-(acodec|c:a)$/.test(word) && /^pcm_[sf](16|24|32)le$/.test(words[0] ?? '')) words.shift();
    else if (word === '-ac') choice = { ...mixedTo(words.shift()), ...choice };
    else if (word === '-map_channel' && choice.channel === undefined)
      choice = channelOf(words.shift()?.replace(/^0\.0\./, ''), 0);
    else if (named(word) !== STDIN) refuse(word);
  }
  return { file: file ?? STDIN, ...choice };
}
