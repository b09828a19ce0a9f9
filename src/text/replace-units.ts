/**
 * Replaces single UTF-16 units by a table. V8 takes about 100 ns for each match of a pattern, which is most of the time
 * of a fix where every space or vowel is one.
 */
export function unitReplacer(replacements: Map<string, string>): (text: string) => string {
  const list = ['', ...replacements.values()];
  const longest = list.reduce((most, { length }) => Math.max(most, length), 1);
  /** By unit, the place of its replacement in `list`, or 0. */
  const places = new Uint32Array(2 ** 16);
  [...replacements.keys()].forEach((unit, at) => (places[unit.charCodeAt(0)] = at + 1));
  let units = new Uint16Array(0);
  let bytes = Buffer.from(units.buffer);
  return (text) => {
    if (units.length < text.length * longest)
      bytes = Buffer.from((units = new Uint16Array(2 * text.length * longest)).buffer);
    const length = writeReplaced(text, places, list, units);
    return length < 0 ? text : bytes.toString('utf16le', 0, 2 * length);
  };
}

/** Returns how many units it wrote, or -1 if nothing was to be replaced. */
function writeReplaced(text: string, places: Uint32Array, list: string[], units: Uint16Array): number {
  let length = 0;
  let isChanged = false;
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    const place = places[unit]!;
    if (place === 0) units[length++] = unit;
    else {
      const replacement = list[place]!;
      for (let each = 0; each < replacement.length; each++) units[length++] = replacement.charCodeAt(each);
      isChanged = true;
    }
  }
  return isChanged ? length : -1;
}
