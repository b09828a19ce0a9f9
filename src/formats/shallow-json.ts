/** `JSON.parse` takes any depth, but `JSON.stringify` and other code that recurses run out of stack at a few thousand. */
const MOST_LEVELS = 500;

const isNest = (value: unknown): value is object => typeof value === 'object' && value !== null;

function nestsDeeper(nest: object, levels: number): boolean {
  if (levels === 0) return true;
  const items: unknown[] = Array.isArray(nest) ? nest : Object.values(nest);
  // This runs for every long row, so it makes no call for a number or a string.
  for (let at = 0; at < items.length; at++) {
    const item = items[at];
    if (isNest(item) && nestsDeeper(item, levels - 1)) return true;
  }
  return false;
}

/** `JSON.parse` for text from outside, which also throws a SyntaxError for a value that is nested too deeply to use. */
export function parseShallowJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (text.length > 2 * MOST_LEVELS && isNest(value) && nestsDeeper(value, MOST_LEVELS))
    throw new SyntaxError(`It nests more than ${MOST_LEVELS} levels deep`);
  return value;
}
