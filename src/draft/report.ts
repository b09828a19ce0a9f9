// What a run of drafting did. Pure, so the page uses it too.

export const undraftedTitles = {
  'no-speech': 'No speech was heard',
  looped: 'The model only repeated itself',
  'too-long': 'Too long to draft',
  changed: 'Edited while the model was listening',
  broken: 'Its audio cannot be used',
};

export interface Undrafted {
  id: string;
  code: keyof typeof undraftedTitles;
  /** Null where the title says all. */
  message: string | null;
}

export interface DraftReport {
  model: string;
  drafted: number;
  /** The clips that a cancellation left for the next run. */
  remaining: number;
  /** How many drafts are in each language, where the model tells. */
  languages: Record<string, number>;
  undrafted: Undrafted[];
}

/** With the first `most` clips of each reason. */
export function groupUndrafted(undrafted: Undrafted[], most: number) {
  return Object.entries(undraftedTitles).flatMap(([code, title]) => {
    const clips = undrafted.filter((clip) => clip.code === code);
    return clips.length > 0 ? { code, title, count: clips.length, clips: clips.slice(0, most) } : [];
  });
}

/** "en 120, cy 2", the commonest first. Null unless there are several, which on short clips is often a mistake. */
export function describeLanguages(languages: DraftReport['languages']): string | null {
  const counts = Object.entries(languages).sort(([, a], [, b]) => b - a);
  return counts.length > 1 ? counts.map((each) => each.join(' ')).join(', ') : null;
}
