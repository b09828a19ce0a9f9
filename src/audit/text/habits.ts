// What is a slip in one dataset is the convention of another. A sighting that many clips share is only a note.
import { describeCharacter } from '../../text/characters.ts';
import type { Observation } from '../finding.ts';
import type { TextCode } from './codes.ts';

/** The share of clips from which a sighting is the dataset's habit. */
const usualFrom = {
  /** A matter of house style, such as digits. */
  style: 0.003,
  /** Seldom meant, but some languages and tools do it throughout. */
  quirk: 0.25,
  never: Infinity,
};
const FEWEST_USUAL_CLIPS = 3;

export interface Sighting extends Observation<TextCode> {
  /** Sightings with the same name are counted together. */
  habit: [name: string, kind: keyof typeof usualFrom];
}

export class Habits {
  private readonly clipsWith = new Map<string, number>();
  private clips = 0;

  /** Takes one clip's sightings. */
  add(sightings: Sighting[]): void {
    this.clips++;
    if (sightings.length === 0) return;
    for (const name of new Set(sightings.map(({ habit }) => habit[0])))
      this.clipsWith.set(name, (this.clipsWith.get(name) ?? 0) + 1);
  }

  /** One observation for each code: its first warning, or else its first note. */
  judge(sightings: Sighting[]): Observation<TextCode>[] {
    const chosen: Observation<TextCode>[] = [];
    for (const { habit, ...observation } of sightings) {
      const clips = this.clipsWith.get(habit[0]) ?? 0;
      if (!observation.severity && clips >= FEWEST_USUAL_CLIPS && clips >= this.clips * usualFrom[habit[1]]) {
        observation.severity = 'info';
        observation.message += ' That is usual in this dataset.';
      }
      const place = chosen.findIndex(({ code }) => code === observation.code);
      if (place < 0) chosen.push(observation);
      else if (chosen[place]!.severity && !observation.severity) chosen[place] = observation;
    }
    return chosen;
  }
}

const LONGEST_QUOTE = 40;

/** Users' text inside a message. Right-to-left text is isolated, or it would drag the numbers beside it out of order. */
export function quote(text: string): string {
  const characters = [...text.slice(0, 2 * LONGEST_QUOTE + 2).replace(/[\p{Cc}\p{Bidi_Control}]/gu, ' ')];
  const shown = characters.slice(0, LONGEST_QUOTE).join('') + (characters.length > LONGEST_QUOTE ? '…' : '');
  return /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/.test(shown) ? `"\u2068${shown}\u2069"` : `"${shown}"`;
}

/** `zero-width space (U+200B)`, or `"ß" (U+00DF)`. */
export function nameOf(character: string): string {
  const { name, display, codePoint } = describeCharacter(character);
  return `${name && name !== 'combining mark' ? name : quote(display)} (${codePoint})`;
}
