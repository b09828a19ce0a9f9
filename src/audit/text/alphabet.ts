// The characters of a transcript that the recipe erases, or cannot spell.
import { byCodePoint, scripts, type Range } from '../../text/code-points.ts';
import { createNormaliser, explainText } from '../../text/normalise.ts';
import type { TextSettings } from '../../text/settings.ts';
import { nameOf, quote, type Sighting } from './habits.ts';

/** Where the first of the `unknown` characters, which are those of the normalised text, stands in the transcript. */
export function rangeOfUnknown(text: string, settings: TextSettings, unknown: readonly string[]): Range | undefined {
  const normalise = createNormaliser(settings);
  const holdsUnknown = (each: string) => unknown.some((character) => each.includes(character));
  for (const { 0: letter, index } of text.matchAll(/.[\p{M}\u1160-\u11ff]*/gsu)) {
    // By itself, any space would be trimmed away.
    if (holdsUnknown(letter.trim() ? normalise(letter) : letter)) return { start: index, end: index + letter.length };
  }
  return undefined;
}

/** Marks that are vowels, tones or voicing, which `strip-accents` takes off like any accent. */
const spellingMark = new RegExp(
  String.raw`(?!${scripts('Inherited Arabic Hebrew Cyrillic')})\p{Mn}|[\u3099\u309a]`,
  'u',
);
const spoken = /[\p{L}\p{M}\p{N}\p{Sc}\p{Sm}%&@#§°_]/u;

/** Returns the check of what the recipe's normalising erases. */
export function erasureCheck(settings: TextSettings): (text: string) => Sighting[] {
  const has = (step: TextSettings['normalise'][number]) => settings.normalise.includes(step);
  if (!has('unknown-to-space') && !has('strip-accents') && !has('korean-readings')) return () => [];
  const losesMark = (character: string) => has('strip-accents') && spellingMark.test(character.normalize('NFD'));
  const isLostAlone = byCodePoint((character) =>
    Number(losesMark(character) || explainText(character, settings).pieces[0]!.lost),
  );

  function lostRuns(text: string): Range[] {
    const runs: Range[] = [];
    for (let at = 0; at < text.length; at++) {
      const [start, code] = [at, text.codePointAt(at)!];
      if (code > 0xffff) at++;
      if (!isLostAlone(code)) continue;
      if (runs.at(-1)?.end === start) runs.at(-1)!.end = at + 1;
      else runs.push({ start, end: at + 1 });
    }
    if (!has('korean-readings') || (runs.length === 0 && !text.includes('('))) return runs;
    // Only these readings depend on what stands beside a character, and following each one through them is slow.
    let end = 0;
    return explainText(text, settings).pieces.flatMap(({ text: { length }, lost }) => {
      end += length;
      return lost ? [{ start: end - length, end }] : [];
    });
  }

  return (text) => {
    const runs = lostRuns(text);
    if (runs.length === 0) return [];
    const textOf = ({ start, end }: Range) => text.slice(start, end);
    const isGloss = (run: Range) => has('korean-readings') && /^\(.+\)$/.test(textOf(run));
    const heard = runs.filter((run) => spoken.test(textOf(run)) && !isGloss(run));
    const shown = [...new Set((heard.length > 0 ? heard : runs).map(textOf))];
    const observed =
      shown
        .slice(0, 4)
        .map((run) => (/^[\p{C}\p{M}]$/u.test(run) ? nameOf(run) : quote(run)))
        .join(', ') + (shown.length > 4 ? ' and more' : '');
    const reserved =
      has('jamo') && /[~_]/.test(shown.join(''))
        ? ' The Korean Tacotron itself would read ~ as the end and _ as padding.'
        : '';
    const what =
      heard[0] && losesMark(textOf(heard[0])) && !has('unknown-to-space') ? 'marks that are spelling, in ' : '';
    return [
      {
        code: 'erased-characters',
        message: `The recipe's normalising erases ${what}${observed}${heard[0] ? '' : ', but nothing that is spoken'}.${reserved}`,
        observed,
        expected: 'characters that the recipe keeps',
        weight: heard.reduce((sum, { start, end }) => sum + end - start, 0),
        range: heard[0] ?? runs[0]!,
        ...(heard.length === 0 && { severity: 'info' }),
        habit: ['erased', 'never'],
      },
    ];
  };
}
