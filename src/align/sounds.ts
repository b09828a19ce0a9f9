// A rough spelling of English by sound. Words with the same one, such as "right" and "write", cannot be told apart by ear.

const IRREGULAR: Record<string, string> = {
  ...{ one: 'wun', won: 'wun', once: 'wuns', two: 'too', to: 'too', do: 'doo', who: 'hoo', you: 'yoo', eye: 'I' },
  ...{
    their: 'thair',
    there: 'thair',
    theyre: 'thair',
    hour: 'our',
    are: 'ar',
    four: 'for',
    your: 'yor',
    youre: 'yor',
  },
  ...{ would: 'wood', through: 'throo', buy: 'by', some: 'sum', son: 'sun', where: 'wair', wear: 'wair', owe: 'o' },
};

/** In order. Capitals are long vowels and the sounds that English spells with two letters. */
const RULES: [RegExp, string][] = [
  [/^[kgp]n/, 'n'],
  [/^wr/, 'r'],
  [/^wh/, 'w'],
  [/mb$/, 'm'],
  [/eigh/g, 'A'],
  [/igh/g, 'I'],
  [/(?<=.)gh/g, ''],
  [/ph/g, 'f'],
  [/th/g, 'T'],
  [/t?ch/g, 'C'],
  [/sh|[ts]i(?=on)/g, 'S'],
  [/s?c(?=[eiy])|z/g, 's'],
  [/d?g(?=[eiy])/g, 'j'],
  [/qu/g, 'kw'],
  [/[cq]/g, 'k'],
  [/x/g, 'ks'],
  [/a[iy]|(?<![aeiou])a(?=[^aeiou]e[sd]?$)/g, 'A'],
  [/(?<=^[^aeiou]+)(?:ye?|ie)$|(?<![aeiou])[iy](?=[^aeiou]e[sd]?$)|^i$/g, 'I'],
  [/oo|ew|u[ei]|(?<![aeiou])u(?=[^aeiou]e[sd]?$)/g, 'U'],
  [/o[ae]|o[wh]?$|(?<![aeiou])o(?=[^aeiour]e[sd]?$)/g, 'O'],
  [/e[ea]|ie|ei|(?<=.)e?y$|(?<=^[^aeiouAIOU]*)e$|(?<![aeiou])e(?=[^aeiou]e$)/g, 'E'],
  [/(?<=[aeiouAEIOU].*)e(?=[sd]?$)/g, ''],
  [/[eiu]r/g, 'er'],
  [/(?<=[aeiouAEIOU])h(?![aeiouAEIOU])/g, ''],
];

export function soundOf(words: string[]): string {
  const sounds = words.map((word) => {
    const letters = word.replace(/[^a-z]/g, '');
    const start = Object.hasOwn(IRREGULAR, letters) ? IRREGULAR[letters]! : letters;
    return RULES.reduce((sound, [pattern, to]) => sound.replace(pattern, to), start);
  });
  return sounds.join('').replace(/(.)\1+/g, '$1');
}
