/** `JSON.parse` takes any depth, but `JSON.stringify` and other code that recurses run out of stack at a few thousand. */
const MOST_LEVELS = 500;

function nestsDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => nestsDeeper(inner, levels - 1));
}

/** `JSON.parse` for text from outside, which also throws a SyntaxError for a value that is nested too deeply to use. */
export function parseShallowJson(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (text.length > 2 * MOST_LEVELS && nestsDeeper(value, MOST_LEVELS))
    throw new SyntaxError(`It nests more than ${MOST_LEVELS} levels deep`);
  return value;
}
