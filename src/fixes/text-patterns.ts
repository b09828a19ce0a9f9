// Users' regular expressions. They are JavaScript's, but most users learned Python's, and write in any script.
import { createContext, Script } from 'node:vm';
import { messageOf, UserError } from '../errors.ts';
import { rangesOf } from '../text/code-points.ts';

const wordMembers = String.raw`\p{L}\p{M}\p{N}_\u200c\u200d`;
const w = `[${wordMembers}]`;
const escaped = (code: number) => `\\u{${code.toString(16)}}`;

const anywhere: Record<string, string> = { '\\d': '\\p{Nd}', '\\D': '\\P{Nd}' };
const outsideClass: Record<string, string> = {
  ...anywhere,
  '\\w': w,
  '\\W': `[^${wordMembers}]`,
  '\\b': `(?:(?<=${w})(?!${w})|(?<!${w})(?=${w}))`,
  '\\B': `(?:(?<=${w})(?=${w})|(?<!${w})(?!${w}))`,
  '\\A': '^',
  '\\Z': '$',
  '(?P<': '(?<',
};

/** Unicode mode refuses a needless escape, such as \' or \-, which every other dialect takes as the character. */
const plainEscape = (token: string) => (/^\\[^a-z\d]$/iu.test(token) ? escaped(token.codePointAt(1)!) : token);

function translateClass(source: string): string {
  return source.replace(/(\\[wdWD])(-(?!\]$))?|\\./gsu, (token, set?: string, hyphen?: string) => {
    if (!set) return plainEscape(token);
    const others = () => rangesOf(`[^${wordMembers}]`).map((range) => range.map(escaped).join('-'));
    return (anywhere[set] ?? (set === '\\w' ? wordMembers : others().join(''))) + (hyphen ? '\\-' : '');
  });
}

/** Gives \w, \d and \b their meaning in every script, and accepts Python's spellings. */
export function compilePattern(typed: string, ignoreCase: boolean): RegExp {
  const [prefix = '', inlineFlags = ''] = /^\(\?([ims]+)\)/.exec(typed) ?? [];
  const source = typed
    .slice(prefix.length)
    .replace(/\[(?:\\.|[^\]\\])*\]|\\.|\(\?P<|\(\?P=(\w+)\)|\{,\d+\}/gsu, (token, name?: string) => {
      if (token.startsWith('[')) return translateClass(token);
      if (token.startsWith('{')) return `{0${token.slice(1)}`;
      return name ? `\\k<${name}>` : (outsideClass[token] ?? plainEscape(token));
    });
  try {
    return new RegExp(source, [...new Set(`gu${inlineFlags}${ignoreCase ? 'i' : ''}`)].join(''));
  } catch (error) {
    const reason = messageOf(error).split(': ').pop()!.toLowerCase();
    throw new UserError('bad-request', `"${typed}" is not a regular expression: ${reason}.`);
  }
}

/** A replacement as `String.replace` takes it. A group is $1, $<name>, \1 or \g<name>, and must exist. */
export function compileReplacement(typed: string, pattern: RegExp): string {
  const empty = withinTime(FIRST_MS, () => new RegExp(`|${pattern.source}`, 'u').exec('')!);
  const escapes: Record<string, string> = { '\\\\': '\\', '\\n': '\n', '\\t': '\t', '\\$': '$$', $: '$$' };
  return typed.replace(/\\g<[^>]+>|\$<[^>]+>|\$\{\w+\}|[\\$]\d\d?|\\[\\nt$]|\$[$&]?/g, (token) => {
    let group = /[<{](.+)[>}]/.exec(token)?.[1] ?? /\d+/.exec(token)?.[0];
    if (group === undefined) return escapes[token] ?? token;
    if (empty.groups && group in empty.groups) return `$<${group}>`;
    // With fewer than ten groups, $10 is the first group and a zero.
    const rest = /^.\d\d$/.test(token) && Number(group) >= empty.length ? group[1]! : '';
    if (rest) group = group[0]!;
    if (/^\d\d?$/.test(group) && Number(group) < empty.length)
      return (Number(group) === 0 ? '$&' : `$${group.padStart(2, '0')}`) + rest;
    const hint = token.startsWith('$') ? ' Write $$ for a dollar sign.' : '';
    throw new UserError('bad-request', `The replacement uses ${token}, but the pattern has no such group.${hint}`);
  });
}

/** A run of texts may take this long, and all of them a microsecond more for each character. */
const FIRST_MS = 2000;
const RUN_TEXTS = 2000;
let sandbox: { script: Script; context: { work?: () => unknown } } | undefined;

/** Only a script's timeout can stop a regular expression in mid-match. */
function withinTime<Result>(ms: number, work: () => Result): Result {
  sandbox ??= { script: new Script('work()'), context: createContext({}) };
  sandbox.context.work = work;
  try {
    return sandbox.script.runInContext(sandbox.context, { timeout: Math.max(1, Math.ceil(ms)) }) as Result;
  } catch (error) {
    // It is made in the script's realm, so it is no instance of our Error.
    if ((error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') {
      const advice = 'A repeat inside a repeat, such as (a+)+, is the usual cause.';
      throw new UserError('refused', `That regular expression takes too long, and was stopped. ${advice}`);
    }
    if (error instanceof RangeError || error instanceof SyntaxError)
      throw new UserError('refused', 'That regular expression, or the text that it makes, is too large.');
    throw error;
  } finally {
    sandbox.context.work = undefined;
  }
}

/** Like `texts.map(rewrite)`, but a UserError once its calls have together taken too long. */
export function mapperWithinTime(rewrite: (text: string) => string): (texts: readonly string[]) => string[] {
  let leftMs = FIRST_MS;
  return (texts) => {
    const rewritten: string[] = [];
    for (let start = 0; start < texts.length; start += RUN_TEXTS) {
      const run = texts.slice(start, start + RUN_TEXTS);
      leftMs += run.reduce((sum, { length }) => sum + length, 0) / 1000;
      const startedMs = performance.now();
      rewritten.push(...withinTime(Math.min(FIRST_MS, leftMs), () => run.map(rewrite)));
      leftMs -= performance.now() - startedMs;
    }
    return rewritten;
  };
}
