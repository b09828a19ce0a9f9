import { escapePattern } from '../text/code-points.ts';

const letter = String.raw`[\p{L}\p{M}\p{N}]`;
const cjk = String.raw`[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}]`;

/** Each matches punctuation that is spelling, or is read aloud. */
const meaningful = [
  String.raw`(?<=${letter})(?<!${cjk}|\p{sc=Hangul})['’](?!${cjk})(?=${letter})`,
  String.raw`(?<=\p{Nd})[.,:/\u066b\u066c．](?=\p{Nd})`,
  String.raw`(?<=^|[\s(])[-.](?=\p{Nd})`,
  String.raw`(?<=\p{sc=Hebrew})(?:\u05f3|["\u05f4](?=\p{sc=Hebrew}))`,
  String.raw`(?<=[lL])·(?=[lL])`,
  String.raw`[%‰٪％&＆@#§\u0f0b]`,
];

/** Unicode files the wave dash and these stand-ins for quotes under symbols. */
const punctuation = '[\\p{P}`´~～]';
const endsInWord = new RegExp(`(?:${letter}|[%\\p{S}])$`, 'u');
const startsWord = new RegExp(`^(?:${letter}|\\p{S})`, 'u');
const hasCjk = new RegExp(cjk, 'u');

/** What takes the place of a run of punctuation: a space where it was all that kept two words apart. */
function gapFor(run: string, at: number, text: string): string {
  const after = startsWord.exec(text.slice(at + run.length, at + run.length + 2))?.[0];
  const before = after && endsInWord.exec(text.slice(Math.max(0, at - 2), at))?.[0];
  if (!before || hasCjk.test(before + after)) return '';
  // A Korean particle follows a closing quote or bracket with no space.
  return /\p{sc=Hangul}/u.test(after) && /^[\p{Pe}\p{Pf}'"]+$/u.test(run) ? '' : ' ';
}

export function punctuationRemover(keep: string): (text: string) => string {
  const kept = [...meaningful, ...Array.from(keep, escapePattern)].join('|');
  // Taking the mark first, and then looking back, lets the search skip over letters.
  const runs = new RegExp(`(?:${punctuation}(?<=(?!${kept}).))+`, 'gu');
  return (text) => {
    // `replace` with a function takes twice as long as this loop.
    let bare = '';
    let end = 0;
    for (let run; (run = runs.exec(text)); end = runs.lastIndex)
      bare += text.slice(end, run.index) + gapFor(run[0], run.index, text);
    // French sets its marks off with no-break spaces, which would be left behind.
    return end === 0 ? text : (bare + text.slice(end)).replace(/\s\s+/g, ' ').trim();
  };
}

const plainMarks = { "'": '‘’‚‛‹›′`´', '"': '“”„‟«»″', '-': '‐‑‒–—―−', '...': '…' };

export function punctuationSimplifier(keep: string): (text: string) => string {
  const plain = new Map(Object.entries(plainMarks).flatMap(([to, marks]) => Array.from(marks, (mark) => [mark, to])));
  for (const mark of keep) plain.delete(mark);
  const pattern = new RegExp(`[${[...plain.keys()].join('')}]`, 'g');
  return (text) => text.replace(pattern, (mark) => plain.get(mark)!);
}
