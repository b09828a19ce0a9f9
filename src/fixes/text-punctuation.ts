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

export function punctuationRemover(keep: string): (text: string) => string {
  const kept = [...meaningful, ...Array.from(keep, escapePattern)].join('|');
  // Taking the mark first, and then looking back, lets the search skip over letters.
  const runs = new RegExp(`(?:${punctuation}(?<=(?!${kept}).))+`, 'gu');
  return (text) => {
    const bare = text.replace(runs, (run, at: number) => {
      const before = endsInWord.exec(text.slice(Math.max(0, at - 2), at))?.[0];
      const after = startsWord.exec(text.slice(at + run.length, at + run.length + 2))?.[0];
      if (!before || !after || hasCjk.test(before + after)) return '';
      // A Korean particle follows a closing quote or bracket with no space.
      return /\p{sc=Hangul}/u.test(after) && /^[\p{Pe}\p{Pf}'"]+$/u.test(run) ? '' : ' ';
    });
    // French sets its marks off with no-break spaces, which would be left behind.
    return bare === text ? text : bare.replace(/\s{2,}/g, ' ').trim();
  };
}

const plainMarks = { "'": '‘’‚‛‹›′`´', '"': '“”„‟«»″', '-': '‐‑‒–—―−', '...': '…' };

export function punctuationSimplifier(keep: string): (text: string) => string {
  const plain = new Map(Object.entries(plainMarks).flatMap(([to, marks]) => Array.from(marks, (mark) => [mark, to])));
  for (const mark of keep) plain.delete(mark);
  const pattern = new RegExp(`[${[...plain.keys()].join('')}]`, 'g');
  return (text) => text.replace(pattern, (mark) => plain.get(mark)!);
}
