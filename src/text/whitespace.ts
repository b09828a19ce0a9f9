// Python's whitespace, which the pipelines strip. JavaScript's has U+FEFF, and lacks U+001C to U+001F and U+0085.
export const whitespace = String.raw`\p{White_Space}\x1c-\x1f`;

const visible = new RegExp(`[^${whitespace}]`, 'u');

export function isBlank(text: string): boolean {
  return !visible.test(text);
}

/** Leaves no space doubled, and none at either end. */
export function tidySpaces(text: string): string {
  return text.replace(/ {2,}/g, ' ').replace(/^ | $/g, '');
}
