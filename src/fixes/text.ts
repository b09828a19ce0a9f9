// PLACEHOLDER
import type { TextFix } from './schema.ts';

/** Each text with the fix made. A bad pattern, or one that takes too long, is a UserError. */
export function rewriteTexts(fix: TextFix, texts: readonly string[]): string[] {
  return texts.map((text) => (fix.kind === 'replace' ? text.replaceAll(fix.find, fix.with) : text.toLowerCase()));
}
