/** A step of normalising is a list of these, in a form that lets each character be traced through it. */
export type Rule = Mapping | Rewrite;

/** Respells every letter and loses none. `map` works on a whole text and on one letter with its marks alike. */
export interface Mapping {
  map: (text: string) => string;
}

/** Replaces each match of a global pattern, which never matches the empty string. */
export interface Rewrite {
  pattern: RegExp;
  to: string | ((match: RegExpExecArray) => string);
  /** What it matches is dropped unspoken, rather than written another way. */
  erases?: boolean;
  /** A quick way to rule out any match, where the pattern is slow to search for. */
  onlyIf?: (text: string) => boolean;
}

export function replacementOf({ to }: Rewrite, match: RegExpExecArray): string {
  return typeof to === 'string' ? to : to(match);
}

export function applyRule(rule: Rule, text: string): string {
  if ('map' in rule) return rule.map(text);
  if (rule.onlyIf?.(text) === false) return text;
  if (typeof rule.to === 'string') return text.replace(rule.pattern, rule.to);

  // The same as replace(), but with the match that tracing gets. `to` may use the pattern, and so move its lastIndex.
  let result = '';
  for (let done = 0; ;) {
    rule.pattern.lastIndex = done;
    const match = rule.pattern.exec(text);
    if (!match) return result + text.slice(done);
    result += text.slice(done, match.index) + rule.to(match);
    done = match.index + match[0].length;
  }
}
