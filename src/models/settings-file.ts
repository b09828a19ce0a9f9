import { readFileSync, statSync } from 'node:fs';
import type { ZodType } from 'zod';
import { messageOf, UserError } from '../errors.ts';
import { parseShallowJson } from '../formats/shallow-json.ts';
import { formatBytes } from '../units.ts';

/** The largest tokenizers are about a third of this. */
const MOST_BYTES = 100e6;

/** One of a model's JSON files. With a schema, a setting of the wrong kind is refused by name. */
export function readModelJson<T>(file: string, schema?: ZodType<T>): T {
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > MOST_BYTES) throw new Error(`it is over the limit of ${formatBytes(MOST_BYTES)}`);
    const json = parseShallowJson(readFileSync(file, 'utf8'));
    const issue = schema?.safeParse(json).error?.issues[0];
    if (issue) throw new Error([issue.path.join('.'), issue.message].filter(Boolean).join(': '));
    return json as T;
  } catch (error) {
    throw new UserError('bad-request', `${file} cannot be read: ${messageOf(error)}`);
  }
}
